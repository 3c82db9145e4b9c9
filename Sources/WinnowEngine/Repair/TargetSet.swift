import WinnowCore

/// The values at a path of one response, which `references` may name.
final class TargetSet {
  struct Target: BitwiseCopyable {
    /// How many of its occurrences survived repair.
    var survivors: Int32 = 0
    /// One that did not, or else the root.
    var lost = NodeID.root
  }

  private(set) var values = ByteSet()
  /// In the order of `values`.
  private(set) var targets = Buffer<Target>()
  /// The surviving nodes, each with the index of its value.
  private(set) var nodes = Buffer<(node: NodeID, value: Int32)>()

  var byteCount: Int { values.byteCount + targets.byteCount + nodes.byteCount }

  init(at path: [String], _ tape: inout Tape, _ budget: Budget) throws(Halt) {
    var segments = Buffer<Bytes>()
    for segment in path { segments.append(try tape.keep(segment)) }
    try collect(segments.all[...], at: .root, isAlive: true, &tape, budget)
  }

  private func collect(
    _ path: Slice<UnsafeBufferPointer<Bytes>>, at node: NodeID, isAlive: Bool, _ tape: inout Tape, _ budget: Budget
  ) throws(Halt) {
    guard let segment = path.first else {
      let (value, isNew) = values.insert(try tape.canonical(node, budget))
      if isNew { targets.append(Target()) }
      guard isAlive else { return targets[value].lost = node }
      targets[value].survivors += 1
      return nodes.append((node, Int32(truncatingIfNeeded: value)))
    }
    let isObject = tape[node].kind == .object
    let isWildcard = segment.equals("*")
    let wantedPosition = isObject || isWildcard ? nil : Int(segment.text)
    var position = 0
    for child in tape.children(of: node, includingRemoved: true) {
      try budget.spend(8)
      let survives = !tape[child].isRemoved
      if isWildcard || (isObject ? tape.key(of: child).equals(segment) : position == wantedPosition) {
        try collect(path.dropFirst(), at: child, isAlive: isAlive && survives, &tape, budget)
      }
      if survives { position += 1 }
    }
  }

  static func collect(
    _ targets: some Sequence<Reference.Target>, _ tape: inout Tape, _ budget: Budget
  ) throws(Halt) -> [Reference.Target: TargetSet] {
    var sets: [Reference.Target: TargetSet] = [:]
    for target in targets { sets[target] = try TargetSet(at: target.path, &tape, budget) }
    return sets
  }
}

/// What one contract's `references` need from another route's response. It does not change once it is made.
package final class Lookup: @unchecked Sendable {
  let targets: [Reference.Target: TargetSet]

  init(_ targets: [Reference.Target: TargetSet]) { self.targets = targets }

  /// About how much memory it holds.
  package var byteCount: Int { targets.values.reduce(0) { $0 + $1.byteCount } }
}
