import WinnowCore

/// Finds which item of a written list is which of the upstream's.
///
/// A hidden item takes part too. The app may have added it again, or read it by another route, and it must not be
/// stored twice.
struct ItemPairing: ~Copyable {
  struct Item {
    let node: NodeID
    /// The hashes of its value, of its `uniqueBy` members and of its `id`. Zero for what it lacks, and for an
    /// item that is paired at its own place.
    var hashes = SIMD4<UInt64>.zero
    /// An index among the items of the other side.
    var mate: Int32 = -1
    /// The next free item with the same hash.
    var next: Int32 = -1

    var identities: SIMD2<UInt64> { [hashes.y, hashes.z] }
  }

  private enum Likeness: Int, CaseIterable { case value, key, id }

  /// The shown items, and then the hidden ones.
  private var known = Buffer<Item>()
  private var shownCount = 0
  private var written = Buffer<Item>()
  private var unpairedCount = 0
  private var keyNames = UnsafeBufferPointer<KeyName>(start: nil, count: 0)
  private var firstFree = HashIndex<Int32>()
  private var shownList = NodeID.root
  private var leftovers = Leftovers()

  /// A node is of the upstream's tape if it is hidden, and else of the shown one. Valid until the next `begin`.
  var pairs: some Sequence<(node: NodeID, isHidden: Bool, written: NodeID)> {
    written.all.lazy.filter { $0.mate >= 0 }.map { [known = known.all, shownCount] in
      (known[Int($0.mate)].node, $0.mate >= shownCount, $0.node)
    }
  }

  /// The shown and the written items that have no partner.
  var unpaired: (shown: some Sequence<NodeID>, written: some Sequence<NodeID>) {
    (
      known.all.prefix(shownCount).lazy.filter { $0.mate < 0 }.map(\.node),
      written.all.lazy.filter { $0.mate < 0 }.map(\.node)
    )
  }

  mutating func begin(
    shown: NodeID, written list: NodeID, uniqueBy: UnsafeBufferPointer<KeyName>, _ versions: inout Versions
  ) throws(Halt) {
    known.truncate(to: 0)
    written.truncate(to: 0)
    (shownList, keyNames) = (shown, uniqueBy)
    for node in versions.shown.tape.children(of: shown) { known.append(Item(node: node)) }
    for node in versions.written.tape.children(of: list) { written.append(Item(node: node)) }
    (shownCount, unpairedCount) = (known.count, written.count)
    try versions.budget.spend(16 * (known.count + written.count))
  }

  mutating func add(hidden node: NodeID) { known.append(Item(node: node)) }

  /// Equal values come first, since they have equal ids too, and ids may repeat.
  /// - Parameter moves: Is told of the items that may or may not be each other.
  mutating func pair(_ versions: inout Versions, _ moves: inout MovedItems) throws(Halt) {
    try pairUnmoved(&versions)
    guard unpairedCount > 0 else { return }
    for index in 0..<known.count where known[index].mate < 0 {
      known[index].hashes =
        try index < shownCount
        ? hashes(of: known[index].node, in: &versions.shown, versions.budget)
        : hashes(of: known[index].node, in: &versions.upstream, versions.budget)
    }
    for position in 0..<written.count where written[position].mate < 0 {
      written[position].hashes = try hashes(of: written[position].node, in: &versions.written, versions.budget)
    }
    for candidates in [0..<shownCount, shownCount..<known.count] {
      for likeness in Likeness.allCases { pair(among: candidates, by: likeness) }
    }
    guard unpairedCount > 0 else { return }
    let unedited = unpairedCount
    try pairEdited(&versions)
    for link in leftovers.links.all {
      let (before, after) = (leftovers.shown[link.shown], leftovers.written[link.written])
      if known[before.index].mate < 0, written[after.index].mate < 0 { moves.doubt(before.node, after.node) }
    }
    if unpairedCount < unedited, shownCount != written.count { try keepOrderOfEqualItems(&versions) }
  }

  private func hashes(of node: NodeID, in tape: inout ComparedTape, _ budget: Budget) throws(Halt) -> SIMD4<UInt64> {
    try budget.spend(32)
    let key = try tape.identity(of: node, by: keyNames.lazy.map(\.bytes), budget)
    return [try tape.hash(node, budget), key, try tape.id(of: node, budget), 0]
  }

  private mutating func join(_ index: Int, _ position: Int) {
    known[index].mate = Int32(truncatingIfNeeded: position)
    written[position].mate = Int32(truncatingIfNeeded: index)
    unpairedCount -= 1
  }

  /// Items that look the same need not be the same upstream, so each stays with the one at its own place.
  private mutating func pairUnmoved(_ versions: inout Versions) throws(Halt) {
    let (shorter, shift) = (min(shownCount, written.count), written.count - shownCount)
    var start = 0
    while start < shorter {
      if try versions.areEqual(shown: known[start].node, written: written[start].node) {
        join(start, start)
      } else if shift != 0 {
        break
      }
      start += 1
    }
    for index in (shownCount - (shorter - start)..<shownCount).reversed() {
      guard try versions.areEqual(shown: known[index].node, written: written[index + shift].node) else { return }
      join(index, index + shift)
    }
  }

  private mutating func pair(among candidates: Range<Int>, by likeness: Likeness) {
    guard unpairedCount > 0 else { return }
    firstFree.reset()
    for index in candidates.reversed() where known[index].mate < 0 {
      guard case let hash = known[index].hashes[likeness.rawValue], hash != 0 else { continue }
      known[index].next = firstFree.value(for: hash) ?? -1
      firstFree.set(Int32(truncatingIfNeeded: index), for: hash)
    }
    for position in 0..<written.count where written[position].mate < 0 {
      let hash = written[position].hashes[likeness.rawValue]
      guard let index = firstFree.value(for: hash), index >= 0 else { continue }
      firstFree.set(known[Int(index)].next, for: hash)
      join(Int(index), position)
    }
  }

  // MARK: Edited items

  /// Each round's pairs are the next one's neighbours, and take rivals away.
  private mutating func pairEdited(_ versions: inout Versions) throws(Halt) {
    for _ in 0..<4 {
      leftovers.reset()
      let items = UnsafeBufferPointer(rebasing: known.all[..<shownCount])
      Self.list(items, of: &versions.shown.tape, into: &leftovers.shown) { index, _ in index }
      Self.list(written.all, of: &versions.written.tape, into: &leftovers.written) { [shownCount] _, mate in
        mate < shownCount ? mate : nil
      }
      try versions.budget.spend(4 * (shownCount + written.count))
      try leftovers.link(in: .list(shownList, isAsLong: shownCount == written.count), &versions)
      let before = unpairedCount
      for link in leftovers.links.all where link.isPair {
        join(leftovers.shown[link.shown].index, leftovers.written[link.written].index)
      }
      if unpairedCount == before || unpairedCount == 0 { return }
    }
  }

  /// Lists the containers that have no partner, each with the run that it is part of.
  /// - Parameter neighbour: A paired item's index in the shown list, from its own and its mate's. Nil if it was hidden.
  private static func list(
    _ items: UnsafeBufferPointer<Item>, of tape: inout Tape, into leftovers: inout Buffer<Leftovers.Item>,
    neighbour: (Int, Int) -> Int?
  ) {
    var gap = Leftovers.Gap()
    func close(before after: Int) {
      (gap.after, gap.count) = (after, leftovers.count - gap.start)
      for index in gap.start..<leftovers.count { leftovers[index].gap = gap }
      gap = Leftovers.Gap(before: after, start: leftovers.count)
    }
    for (index, item) in items.enumerated() {
      if item.mate >= 0 {
        if let after = neighbour(index, Int(item.mate)) { close(before: after) }
      } else if tape[item.node].kind.isContainer {
        leftovers.append(Leftovers.Item(item.node, identities: item.identities, index: index))
      }
    }
    close(before: -1)
  }

  /// Of several items that look the same, the edited one is told by its place among them.
  private mutating func keepOrderOfEqualItems(_ versions: inout Versions) throws(Halt) {
    firstFree.reset()
    for index in (0..<shownCount).reversed() where known[index].mate >= 0 {
      let hash = try versions.shown.hash(known[index].node, versions.budget)
      (known[index].hashes.x, known[index].next) = (hash, firstFree.value(for: hash) ?? -1)
      firstFree.set(Int32(truncatingIfNeeded: index), for: hash)
    }
    for position in 0..<written.count where (0..<shownCount).contains(Int(written[position].mate)) {
      let hash = known[Int(written[position].mate)].hashes.x
      guard let index = firstFree.value(for: hash), index >= 0 else { continue }
      firstFree.set(known[Int(index)].next, for: hash)
      (known[Int(index)].mate, written[position].mate) = (Int32(truncatingIfNeeded: position), index)
    }
  }
}
