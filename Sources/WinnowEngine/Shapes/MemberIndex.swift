/// Finds what a shape says of a member, by the hash of its key.
///
/// SAFETY: the slots lie in the shape's `MergedSchemas`. Their number is a power of two, and most are empty.
struct MemberIndex: BitwiseCopyable {
  /// Stands for every member that is not declared, and in the empty slots. The declared ones follow it, in their order.
  let others: Shape.Entry
  private let slots: UnsafePointer<Shape.Entry>
  private let mask: Int

  /// The members must all be there. For a shape that is not built there are none, and it must not be asked.
  init(of merged: MergedSchemas) {
    others = Shape.Entry(firstOf: merged.members)
    let size = merged.members.isEmpty ? 0 : Self.size(for: merged.members.all.dropFirst().map(\.name.hash))
    merged.memberSlots.append(others, times: size)
    (slots, mask) = (UnsafePointer(merged.memberSlots.base), size - 1)
    for position in (0..<merged.members.count).dropFirst() {
      let entry = others.advanced(by: position)
      merged.memberSlots[slot(for: entry.member.name.hash)] = entry
    }
  }

  /// A small index grows until each member has its first slot, so that its speed does not depend on the seed.
  private static func size(for hashes: [UInt64]) -> Int {
    var size = 1
    while size < hashes.count * 4 || size < 256 && Set(hashes.map { $0 % UInt64(size) }).count < hashes.count {
      size *= 2
    }
    return size
  }

  @inline(always)
  func entry(for keyHash: UInt64) -> Shape.Entry {
    let first = slots[Int(truncatingIfNeeded: keyHash) & mask]
    return _fastPath(first.member.name.hash == keyHash) ? first : slots[slot(for: keyHash)]
  }

  /// Zero for a member that is not declared.
  @inline(always)
  func position(of keyHash: UInt64) -> Int { others.distance(to: entry(for: keyHash)) }

  @inline(always)
  private func slot(for keyHash: UInt64) -> Int {
    var slot = Int(truncatingIfNeeded: keyHash) & mask
    while slots[slot] != others, slots[slot].member.name.hash != keyHash { slot = (slot &+ 1) & mask }
    return slot
  }
}
