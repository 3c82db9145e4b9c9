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

/// The hashes of the members that say which thing an object is. Zero for those that it lacks.
struct Identity: BitwiseCopyable {
  enum Relation { case same, other, unknown }

  /// Of the members that the contract names.
  var declared: UInt64 = 0
  var id: UInt64 = 0

  var key: UInt64 { declared != 0 ? declared : id }
  /// A bit for each of the two that it has.
  var parts: Int { (declared == 0 ? 0 : 1) | (id == 0 ? 0 : 2) }

  /// Unknown also where the two parts disagree.
  func relation(to other: Identity) -> Relation {
    let (shared, equal) = (parts & other.parts, (declared == other.declared ? 1 : 0) | (id == other.id ? 2 : 0))
    return shared == 0 ? .unknown : shared & equal == shared ? .same : shared & equal == 0 ? .other : .unknown
  }
}

extension Bytes {
  var isIDName: Bool { count <= 3 && (equalsIgnoringCase("id") || equalsIgnoringCase("_id")) }
}
