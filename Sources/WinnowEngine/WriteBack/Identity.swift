import WinnowCore

/// What tells one object from another of its kind.
enum IdentityRule: BitwiseCopyable, Equatable {
  /// A member named `id` or `_id`, in any case.
  case id
  /// These members, and the id beside them.
  case uniqueBy(UnsafeBufferPointer<KeyName>)
  case sameBy(Bytes)
  case place

  static func == (left: Self, right: Self) -> Bool {
    switch (left, right) {
    case (.id, .id), (.place, .place): true
    case (.uniqueBy(let left), .uniqueBy(let right)): left.baseAddress == right.baseAddress
    case (.sameBy(let left), .sameBy(let right)): left.equals(right)
    default: false
    }
  }

  /// Whether a member of this name is part of an identity.
  func reads(_ key: Bytes) -> Bool {
    switch self {
    case .id: key.isIDName
    case .uniqueBy(let names): key.isIDName || names.contains { $0.bytes.equals(key) }
    case .sameBy(let name): name.equals(key)
    case .place: false
    }
  }
}

/// The hashes of the members that say which thing an object is: those that the contract names, `id`, and `_id`.
struct Identity: BitwiseCopyable {
  enum Relation { case same, other, unknown }

  /// Zero for a part that it lacks.
  var hashes = SIMD3<UInt64>.zero
  /// A bit for each part that settles the matter where the parts disagree.
  var deciding = 0

  /// A bit for each part that it has.
  var parts: Int { (hashes.x == 0 ? 0 : 1) | (hashes.y == 0 ? 0 : 2) | (hashes.z == 0 ? 0 : 4) }
  var all: [UInt64] { [hashes.x, hashes.y, hashes.z].filter { $0 != 0 } }

  func relation(to other: Identity) -> Relation {
    let shared = parts & other.parts
    let equal = shared & ~Identity(hashes: hashes ^ other.hashes).parts
    if equal == 0 { return shared == 0 ? .unknown : .other }
    return equal == shared || shared & deciding != 0 && shared & deciding & ~equal == 0 ? .same : .unknown
  }
}

extension Bytes {
  var isIDName: Bool { count <= 3 && (equalsIgnoringCase("id") || equalsIgnoringCase("_id")) }
}
