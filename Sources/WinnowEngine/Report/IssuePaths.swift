import WinnowCore

/// Tells where an issue was in the upstream body, which reshaping and removals must not change.
struct IssuePaths: ~Copyable {
  /// The container that an issue lies in, and the step from there. There is none for the root.
  typealias End = (parent: NodeID, step: PathStep?)

  private var spelling = Buffer<UInt8>()
  /// The hashes of the grouped paths of containers that were met lately, each in the slot that its index ends in.
  private var recent = Buffer<(container: NodeID, hash: UInt64)>()
  private let hash = SeededHash.shared

  private static var recentCount: Int { 64 }
  private static var pathLimit: Int { 2048 }

  mutating func reset() {
    spelling.reset()
    recent.reset()
  }

  static func end(of entry: IssueLog.Entry, in walker: inout Walker) throws(Halt) -> End {
    let node = entry.node
    guard let (name, upstreamName) = walker.shapes.missingMember(of: entry.fault) else {
      let node = walker.tape[node].state.contains(.wrapped) ? walker.tape.parent(of: node) : node
      return (walker.tape.parent(of: node), node == .root ? nil : try step(to: node, &walker.tape, walker.reshaper))
    }
    guard walker.tape[node].state.contains(.gathered) else {
      return (node, .key(try walker.tape.key(forName: upstreamName), isDeclared: true))
    }
    let rule = walker.reshaper.gathering(of: walker.tape.parent(of: node))
    guard let source = rule?.fields.all.first(where: { $0.name?.equals(name) == true })?.source,
      let number = rule?.match(walker.tape.key(of: node))?.number
    else { return (node, try step(to: node, &walker.tape, walker.reshaper)) }
    return (node, .numbered(source, number: number))
  }

  /// Valid until the next path is asked for.
  mutating func path(to end: End, _ style: PathStep.Style, in walker: inout Walker) throws(Halt) -> Bytes {
    spelling.truncate(to: 0)
    let isSecret = try spellPath(through: end.parent, style, in: &walker)
    end.step?.hidden(if: isSecret, or: walker.options.masker).spell(style, into: &spelling)
    if spelling.count > Self.pathLimit {
      spelling.truncate(to: Self.pathLimit)
      spelling.append(.period, times: 3)
    }
    return spelling.bytes
  }

  /// Says whether the node is a secret, or lies in one.
  private mutating func spellPath(
    through node: NodeID, _ style: PathStep.Style, in walker: inout Walker
  ) throws(Halt) -> Bool {
    var isInSecret = false
    if node != .root {
      isInSecret = try spellPath(through: walker.tape.parent(of: node), style, in: &walker)
      if spelling.count <= Self.pathLimit {
        try Self.step(through: node, in: &walker)?.hidden(if: isInSecret, or: walker.options.masker).spell(
          style, into: &spelling)
      }
    }
    return isInSecret ? true : try walker.tape.isSecret(node, walker.options.secrets)
  }

  /// The same for issues whose grouped paths are the same, and for others only by a 64-bit chance.
  @inline(always)
  mutating func groupHash(of entry: IssueLog.Entry, in walker: inout Walker) throws(Halt) -> UInt64 {
    if recent.isEmpty { recent.append((.root, 0), times: Self.recentCount) }
    if walker.shapes.missingMember(of: entry.fault) == nil,
      let step = Self.hash(ofUsualStepTo: entry.node, &walker.tape)
    {
      return hash(try groupHash(through: walker.tape.parent(of: entry.node), in: &walker), step)
    }
    let end = try Self.end(of: entry, in: &walker)
    return hash(of: end.step, after: try groupHash(through: end.parent, in: &walker))
  }

  @inline(always)
  private mutating func groupHash(through container: NodeID, in walker: inout Walker) throws(Halt) -> UInt64 {
    let known = recent[container.index & (Self.recentCount - 1)]
    return known.container == container ? known.hash : try findGroupHash(through: container, in: &walker)
  }

  @inline(never)
  private mutating func findGroupHash(through container: NodeID, in walker: inout Walker) throws(Halt) -> UInt64 {
    if container == .root { return 0 }
    try walker.budget.spend(2)
    let outer = try groupHash(through: walker.tape.parent(of: container), in: &walker)
    let found =
      if let step = Self.hash(ofUsualStepTo: container, &walker.tape) {
        hash(outer, step)
      } else {
        hash(of: try Self.step(through: container, in: &walker), after: outer)
      }
    recent[container.index & (Self.recentCount - 1)] = (container, found)
    return found
  }

  /// What `hash(of:after:)` takes for the step. Nil for the root, and where a repair has reshaped or renamed.
  @inline(always)
  private static func hash(ofUsualStepTo node: NodeID, _ tape: inout Tape) -> UInt64? {
    let state = tape[node].state.union(tape[tape.parent(of: node)].state.intersection(.gathered))
    guard _fastPath(node != .root && state.isDisjoint(with: [.gathered, .wrapped])),
      _fastPath(!tape[node].keyTraits.contains(.renamed))
    else { return nil }
    return tape[node].keyTraits.contains(.declared) ? tape.keyHash(of: node) : 0
  }

  @inline(never)
  private mutating func hash(of step: PathStep?, after outer: UInt64) -> UInt64 {
    switch step {
    case nil: return outer
    case .key(let key, isDeclared: true): return hash(outer, KeyName(key).hash)
    case .key, .index, .hidden: return hash(outer, 0)
    case .numbered:
      spelling.truncate(to: 0)
      step?.spell(.group, into: &spelling)
      return hash(outer, hash(spelling.bytes))
    }
  }

  /// The step on the way to something inside a node. The upstream body lacks those that gathering and wrapping add.
  private static func step(through node: NodeID, in walker: inout Walker) throws(Halt) -> PathStep? {
    walker.tape[node].state.isDisjoint(with: [.gathered, .wrapped])
      ? try step(to: node, &walker.tape, walker.reshaper) : nil
  }

  private static func step(to node: NodeID, _ tape: inout Tape, _ reshaper: borrowing Reshaper) throws(Halt) -> PathStep
  {
    let parent = tape.parent(of: node)
    let isInGathered = tape[parent].state.contains(.gathered)
    if tape[parent].kind == .array, !isInGathered { return .index(tape[node].keyStart) }
    if isInGathered, tape.upstreamKeySpan(of: node) == nil { return try step(to: parent, &tape, reshaper) }
    let key = try tape.upstreamKey(of: node, limit: PathStep.keyLimit.narrow * 7)
    if isInGathered || tape[node].state.contains(.gathered) {
      var rule: Gathering?
      for array in [node, parent, tape.parent(of: parent)] where rule == nil { rule = reshaper.gathering(of: array) }
      if let (field, number) = rule?.match(key), let source = rule?.fields[field].source {
        return .numbered(source, number: number)
      }
    }
    // A key that needed cleaning is the upstream's text, whatever it became.
    let isCleaned = tape[node].keyTraits.isSuperset(of: [.suspect, .renamed])
    return .key(key, isDeclared: tape[node].keyTraits.contains(.declared) && !isCleaned)
  }
}
