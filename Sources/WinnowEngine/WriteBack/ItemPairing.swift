import WinnowCore

/// Finds which item of a written list is which of the upstream's.
///
/// A hidden item takes part too. The app may have added it again, or read it by another route, and it must not be
/// stored twice.
struct ItemPairing: ~Copyable {
  struct Item {
    let node: NodeID
    /// The hashes of its value, of its `uniqueBy` members and of its `id`. Zero for what it lacks.
    let hashes: SIMD4<UInt64>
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
  private var keyNames = UnsafeBufferPointer<KeyPattern>(start: nil, count: 0)
  private var firstFree = HashIndex<Int32>()
  private var members = HashIndex<NodeID>()

  /// A node is of the upstream's tape if it is hidden, and else of the shown one. Valid until the next `begin`.
  var pairs: some Sequence<(node: NodeID, isHidden: Bool, written: NodeID)> {
    written.all.lazy.filter { $0.mate >= 0 }.map { [known = known.all, shownCount] in
      (known[Int($0.mate)].node, $0.mate >= shownCount, $0.node)
    }
  }

  mutating func begin(
    shown: NodeID, written list: NodeID, uniqueBy: UnsafeBufferPointer<KeyPattern>, _ versions: inout Versions
  ) throws(Halt) {
    known.truncate(to: 0)
    written.truncate(to: 0)
    keyNames = uniqueBy
    for node in versions.shown.tape.children(of: shown) {
      known.append(try item(node, of: &versions.shown, versions.budget))
    }
    for node in versions.written.tape.children(of: list) {
      written.append(try item(node, of: &versions.written, versions.budget))
    }
    (shownCount, unpairedCount) = (known.count, written.count)
  }

  mutating func add(hidden node: NodeID, _ versions: inout Versions) throws(Halt) {
    known.append(try item(node, of: &versions.upstream, versions.budget))
  }

  private func item(_ node: NodeID, of tape: inout ComparedTape, _ budget: Budget) throws(Halt) -> Item {
    try budget.spend(32)
    let key = try tape.identity(of: node, by: keyNames.lazy.map(\.bytes), budget)
    return Item(node: node, hashes: [try tape.hash(node, budget), key, try tape.id(of: node, budget), 0])
  }

  /// Equal values come first, since they have equal ids too, and ids may repeat.
  mutating func pair(_ versions: inout Versions) throws(Halt) {
    pairUnmoved()
    for candidates in [0..<shownCount, shownCount..<known.count] {
      for likeness in Likeness.allCases { pair(among: candidates, by: likeness) }
    }
    guard shownCount == written.count else { return }
    for index in 0..<shownCount where known[index].mate < 0 && written[index].mate < 0 {
      let (before, after) = (known[index].identities .!= 0, written[index].identities .!= 0)
      // These were not paired by their identities, so where both have one it is another.
      guard !any(before .& after),
        try isEdit(of: known[index].node, written[index].node, needsMost: any(before .| after), &versions)
      else { continue }
      join(index, index)
    }
  }

  private mutating func join(_ index: Int, _ position: Int) {
    known[index].mate = Int32(truncatingIfNeeded: position)
    written[position].mate = Int32(truncatingIfNeeded: index)
    unpairedCount -= 1
  }

  private func areEqual(_ index: Int, _ position: Int) -> Bool { known[index].hashes.x == written[position].hashes.x }

  /// Items that look the same need not be the same upstream, so each stays with the one at its own place.
  private mutating func pairUnmoved() {
    let (shorter, shift) = (min(shownCount, written.count), written.count - shownCount)
    var start = 0
    while start < shorter, shift == 0 || areEqual(start, start) {
      if areEqual(start, start) { join(start, start) }
      start += 1
    }
    for index in (shownCount - (shorter - start)..<shownCount).reversed() {
      guard areEqual(index, index + shift) else { return }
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

  /// Whether most of a written container is as it was shown, or all but one part of it.
  /// - Parameter needsMost: For an item that has lost or gained its identity, as a new one in an old one's place would.
  private mutating func isEdit(of shown: NodeID, _ written: NodeID, needsMost: Bool, _ versions: inout Versions)
    throws(Halt) -> Bool
  {
    let kind = versions.shown.tape[shown].kind
    guard kind.isContainer, kind == versions.written.tape[written].kind else { return false }
    members.reset()
    for child in versions.shown.tape.children(of: shown) {
      members.set(
        child, for: kind == .object ? versions.shown.keyHash(child) : try versions.shown.hash(child, versions.budget))
    }
    var (equal, different, isOverwritten) = (0, 0, false)
    for child in versions.written.tape.children(of: written) {
      try versions.budget.spend(16)
      let former = members.value(
        for: kind == .object ? versions.written.keyHash(child) : try versions.written.hash(child, versions.budget))
      if let former, try versions.areEqual(shown: former, written: child) {
        equal += 1
      } else if former != nil || kind == .array || !versions.written.isNull(child) {
        different += 1
        if let former, !versions.shown.tape[former].kind.isContainer { isOverwritten = true }
      }
    }
    // Nothing is left of an item whose only value is another.
    return equal > different || !needsMost && different <= 1 && (equal > 0 || !isOverwritten)
  }
}
