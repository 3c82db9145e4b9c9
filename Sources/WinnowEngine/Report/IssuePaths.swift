import WinnowCore

/// Tells where an issue was in the upstream body, which reshaping and removals must not change.
struct IssuePaths: ~Copyable {
  /// The container that an issue lies in, and the step from there. There is none for the root.
  typealias End = (parent: NodeID, step: PathStep?)

  private var spelling = Buffer<UInt8>()
  /// Grouped paths, each as the number of the one before it and its last step.
  private var groups = ByteSet()
  /// By container, the number of its grouped path. The root's is 0, which otherwise means not known yet.
  private var numbers = Buffer<Int32>()

  private static var pathLimit: Int { 2048 }

  mutating func reset() {
    spelling.reset()
    groups.reset()
    numbers.reset()
  }

  static func end(of entry: IssueLog.Entry, in walker: inout Walker) throws(Halt) -> End {
    let node = entry.node
    guard let (name, upstreamName) = walker.shapes.missingMember(of: entry.fault) else {
      let node = walker.tape[node].state.contains(.wrapped) ? walker.tape.parent(of: node) : node
      return (walker.tape.parent(of: node), node == .root ? nil : try step(to: node, &walker.tape, walker.reshaper))
    }
    guard walker.tape[node].state.contains(.gathered) else { return (node, .key(upstreamName, isDeclared: true)) }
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
    end.step?.hidden(if: isSecret).spell(style, into: &spelling)
    if spelling.count > Self.pathLimit {
      spelling.truncate(to: Self.pathLimit)
      spelling.append(.period, times: 3)
    }
    return spelling.all
  }

  /// Says whether the node is a secret, or lies in one.
  private mutating func spellPath(
    through node: NodeID, _ style: PathStep.Style, in walker: inout Walker
  ) throws(Halt) -> Bool {
    var isInSecret = false
    if node != .root {
      isInSecret = try spellPath(through: walker.tape.parent(of: node), style, in: &walker)
      if spelling.count <= Self.pathLimit {
        try Self.step(through: node, in: &walker)?.hidden(if: isInSecret).spell(style, into: &spelling)
      }
    }
    return isInSecret ? true : try walker.tape.isSecret(node, walker.options.secrets)
  }

  /// The same for issues whose grouped paths are the same. Paths are numbered step by step, so depth costs nothing.
  mutating func number(of end: End, in walker: inout Walker) throws(Halt) -> Int32 {
    number(of: end.step, after: try number(of: end.parent, in: &walker))
  }

  private mutating func number(of node: NodeID, in walker: inout Walker) throws(Halt) -> Int32 {
    if node == .root { return 0 }
    if numbers.isEmpty { numbers.append(0, times: walker.tape.nodes.count) }
    if numbers[node.index] == 0 {
      let outer = try number(of: walker.tape.parent(of: node), in: &walker)
      let number = number(of: try Self.step(through: node, in: &walker), after: outer)
      numbers[node.index] = number
    }
    return numbers[node.index]
  }

  private mutating func number(of step: PathStep?, after outer: Int32) -> Int32 {
    guard let step else { return outer }
    spelling.truncate(to: 0)
    spelling.append(bytesOf: outer)
    step.spell(.group, into: &spelling)
    return Int32(truncatingIfNeeded: groups.insert(spelling.all).index + 1)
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
