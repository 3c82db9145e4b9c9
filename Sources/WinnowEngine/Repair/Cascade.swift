/// The values that must be walked again because a target of theirs has gone, so that a chain of references of any
/// length takes no more passes over the body than a single link does.
///
/// The smallest come first. A list that loses one item after another is then walked once, when they have all gone.
struct Cascade: ~Copyable {
  private final class Index {
    let set: TargetSet
    /// By node, the value that it provides; by value, its first referrer. Both are -1 for none.
    var valueByNode = Buffer<Int32>()
    var firstReferrer = Buffer<Int32>()

    init(_ set: TargetSet, nodeCount: Int) {
      self.set = set
      valueByNode.append(-1, times: nodeCount)
      firstReferrer.append(-1, times: set.values.count)
      for (node, value) in set.nodes.all { valueByNode[node.index] = value }
    }
  }

  private var indexes: [Index] = []
  /// By referrer, the next one with the same value.
  private var nextReferrer = Buffer<Int32>()
  /// A stack for each power of two of a value's size, linked through `queued`.
  private var heads = Buffer<Int32>()
  private var queued = Buffer<(node: NodeID, next: Int32)>()
  private let budget: Budget

  init(_ references: inout ReferenceTracker, _ tape: inout Tape, _ budget: Budget) throws(Halt) {
    self.budget = budget
    heads.append(-1, times: UInt32.bitWidth + 1)
    nextReferrer.append(-1, times: references.referrers.count)
    let nodeCount = tape.nodes.count
    indexes = references.local.values.map { Index($0, nodeCount: nodeCount) }
    for number in 0..<references.referrers.count {
      let referrer = references.referrers[number]
      // One that the pass saw fail has met its fate.
      guard !tape[referrer.node].state.contains(.invalid), !tape.isDetached(referrer.node),
        let set = references.targets(of: referrer.reference.object, lookups: [:])?.object,
        let index = indexes.first(where: { $0.set === set }),
        let value = set.values.index(of: try tape.canonical(referrer.node, budget))
      else { continue }
      nextReferrer[number] = index.firstReferrer[value]
      index.firstReferrer[value] = Int32(truncatingIfNeeded: number)
      if set.targets[value].survivors == 0 { add(referrer.node, whoLost: set.targets[value].lost, references, &tape) }
    }
  }

  mutating func next(_ references: borrowing ReferenceTracker) -> NodeID? {
    guard let size = heads.all.firstIndex(where: { $0 >= 0 }) else { return nil }
    let (node, next) = queued[Int(heads[size])]
    heads[size] = next
    references.visits[node.index].isQueued = false
    return node
  }

  /// What is most of the body is left to the next pass.
  mutating func add(_ node: NodeID, _ references: borrowing ReferenceTracker, _ tape: inout Tape) {
    var spelled = node
    while tape[spelled].state.contains(.gathered) { spelled = tape.parent(of: spelled) }
    let size = tape.spelling(of: spelled).count
    guard node != .root, size <= tape.source.count / 2, references.visit(to: node)?.isQueued == false else { return }
    references.visits[node.index].isQueued = true
    let power = Int.bitWidth - size.leadingZeroBitCount
    queued.append((node, heads[power]))
    heads[power] = Int32(truncatingIfNeeded: queued.count - 1)
  }

  /// A union or a condition around the referrer may go another way now, so the walk begins there. One that holds the
  /// lost target too has been decided with the loss in sight.
  private mutating func add(
    _ referrer: NodeID, whoLost target: NodeID, _ references: borrowing ReferenceTracker, _ tape: inout Tape
  ) {
    var (start, node) = (referrer, referrer)
    while node != .root {
      if references.visit(to: node)?.hasOpenChoice == true {
        if tape.contains(target, within: node) { break }
        start = node
      }
      node = tape.parent(of: node)
    }
    add(start, references, &tape)
  }

  /// Finds the targets that went with a change to this value, and queues those who referred to them.
  mutating func noteLosses(
    in node: NodeID, isLost: Bool = false, _ references: borrowing ReferenceTracker, _ tape: inout Tape
  ) throws(Halt) {
    let isLost = isLost || tape[node].isRemoved
    guard isLost || tape[node].state.contains(.edited) else { return }
    try budget.spend(8)
    for index in indexes where isLost && node.index < index.valueByNode.count && index.valueByNode[node.index] >= 0 {
      let value = Int(index.valueByNode[node.index])
      index.valueByNode[node.index] = -1
      index.set.targets[value].survivors -= 1
      var referrer = index.set.targets[value].survivors == 0 ? Int(index.firstReferrer[value]) : -1
      while referrer >= 0 {
        add(references.referrers[referrer].node, whoLost: node, references, &tape)
        referrer = Int(nextReferrer[referrer])
      }
    }
    for child in tape.children(of: node, includingRemoved: true) {
      try noteLosses(in: child, isLost: isLost, references, &tape)
    }
  }
}
