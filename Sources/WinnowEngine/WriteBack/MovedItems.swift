/// Follows the items that the app has moved to another list or member, so that what they hide goes with them.
///
/// The merge notes here what has no partner at its own place. Nothing more is done unless the filter had changed some of
/// what left.
struct MovedItems: ~Copyable {
  /// A value without a partner, and the written node at whose place it was looked for.
  private typealias Stray = (node: NodeID, place: NodeID?)

  private var left = Buffer<Stray>()
  private var arrived = Buffer<Stray>()
  private var hasChangeLeft = false
  /// The pairs in which the filter changed nothing.
  private var postponed = Buffer<(shown: NodeID, written: NodeID, isWhole: Bool)>()
  private var doubts = Buffer<(shown: NodeID, written: NodeID)>()
  /// By node, the round in which it was paired here.
  private var shownRounds = NodeNotes<UInt8>(0)
  private var writtenRounds = NodeNotes<UInt8>(0)

  mutating func leave(_ shown: NodeID, from place: NodeID?, _ versions: inout Versions) {
    guard versions.shown.tape[shown].kind.isContainer else { return }
    left.append((shown, place))
    if versions.isChanged(shown) { hasChangeLeft = true }
  }

  mutating func arrive(_ written: NodeID, at place: NodeID, _ versions: inout Versions) {
    if versions.written.tape[written].kind.isContainer { arrived.append((written, place)) }
  }

  mutating func replace(_ shown: NodeID, by written: NodeID, _ versions: inout Versions) {
    leave(shown, from: written, &versions)
    arrive(written, at: written, &versions)
  }

  mutating func postpone(_ shown: NodeID, _ written: NodeID, isWhole: Bool) {
    postponed.append((shown, written, isWhole))
  }

  /// For two items that may or may not be the same.
  mutating func doubt(_ shown: NodeID, _ written: NodeID) { doubts.append((shown, written)) }

  /// Says whether all hidden data has found its item, or has evidently been deleted with it.
  /// - Parameter root: The place of the write's root.
  static func restore(in merge: inout Merge, _ root: RequestPlace?) throws(Halt) -> Bool {
    guard merge.moves.hasChangeLeft else { return true }
    merge.walksAll = true
    while let (shown, written, isWhole) = merge.moves.postponed.popLast() {
      try merge.merge(shown, written, nil, isWhole: isWhole)
    }
    var strays = Leftovers()
    // An item that moved may itself have lost or gained items.
    for round: UInt8 in 1...4 where !merge.moves.arrived.isEmpty {
      try merge.moves.list(into: &strays, &merge.versions)
      try strays.link(in: .body, &merge.versions)
      guard try mergePairs(of: &strays, round: round, in: &merge, root) else { break }
    }
    for link in strays.links.all { merge.moves.doubt(strays.shown[link.shown].node, strays.written[link.written].node) }
    for (shown, written) in merge.moves.doubts.all
    where merge.moves.shownRounds[shown] == 0 && merge.moves.writtenRounds[written] == 0 {
      if try merge.versions.hidesData(shown) { return false }
    }
    return true
  }

  /// Says whether there were any. What lies inside a pair is that pair's to merge, so outer ones come first.
  private static func mergePairs(of strays: inout Leftovers, round: UInt8, in merge: inout Merge, _ root: RequestPlace?)
    throws(Halt) -> Bool
  {
    var pairs = Buffer<(shown: NodeID, written: NodeID)>()
    for link in strays.links.all where link.isPair {
      pairs.append((strays.shown[link.shown].node, strays.written[link.written].node))
    }
    pairs.sort { $0.written.index < $1.written.index }
    for (shown, written) in pairs.all {
      guard try !merge.moves.shownRounds.hasAround(shown, round, &merge.versions.shown.tape, merge.versions.budget),
        try !merge.moves.writtenRounds.hasAround(written, round, &merge.versions.written.tape, merge.versions.budget)
      else { continue }
      (merge.moves.shownRounds[shown], merge.moves.writtenRounds[written]) = (round, round)
      try merge.merge(shown, written, try root?.descendant(written, &merge.versions), isWhole: true)
    }
    return !pairs.isEmpty
  }

  private mutating func list(into strays: inout Leftovers, _ versions: inout Versions) throws(Halt) {
    strays.reset()
    for (node, place) in left.all {
      // A member that only has another spelling is not worth a guess.
      let isItem = versions.shown.tape[versions.shown.tape.parent(of: node)].kind == .array
      let counts = try isItem ? true : versions.hidesData(node)
      try Self.list(node, at: place, if: counts, of: &versions.shown, shownRounds, into: &strays.shown, versions.budget)
    }
    for (node, place) in arrived.all {
      try Self.list(
        node, at: place, if: true, of: &versions.written, writtenRounds, into: &strays.written, versions.budget)
    }
  }

  /// Lists an object, and the objects in all the lists inside it: a group may be deleted once it has been emptied.
  private static func list(
    _ node: NodeID, at place: NodeID?, if counts: Bool, isInStranger: Bool = false, of values: inout ComparedTape,
    _ rounds: borrowing NodeNotes<UInt8>, into items: inout Buffer<Leftovers.Item>, _ budget: Budget
  ) throws(Halt) {
    guard rounds[node] == 0 else { return }
    try budget.checkStack()
    try budget.spend(32)
    let (id, kind) = (try values.id(of: node, budget), values.tape[node].kind)
    if counts, kind == .object {
      var item = Leftovers.Item(node, identities: [0, id], index: place?.index ?? -1)
      item.isInStranger = isInStranger
      items.append(item)
    }
    for child in values.tape.children(of: node) where values.tape[child].kind.isContainer {
      try list(
        child, at: nil, if: kind == .array, isInStranger: isInStranger || id != 0, of: &values, rounds, into: &items,
        budget)
    }
  }
}

extension NodeNotes<UInt8> {
  /// Whether one of the containers around a node has this note.
  fileprivate func hasAround(_ node: NodeID, _ note: UInt8, _ tape: inout Tape, _ budget: Budget) throws(Halt) -> Bool {
    var node = node
    while node != .root, self[node] != note {
      try budget.spend(1)
      node = tape.parent(of: node)
    }
    return node != .root
  }
}
