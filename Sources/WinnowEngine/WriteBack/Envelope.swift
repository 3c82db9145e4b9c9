import WinnowCore

/// Looks through one wrapper around a resource, such as `{"data": …}`, that only the answer or only the write has.
enum Envelope {
  /// How well a shown and a written container fit.
  private struct Fit {
    var sharedKeys = 0
    var equalValues = 0
    var writtenCount = 0
  }

  /// An object with more members is a resource in its own right.
  private static let mostMembers = 16
  private static let usualNames: [StaticString] = ["data", "result", "results", "item", "items", "payload", "response"]

  /// The two values that stand for the same resource.
  static func content(of versions: inout Versions) throws(Halt) -> (shown: NodeID, written: NodeID) {
    var index = HashIndex<NodeID>()
    let direct = try fit(.root, .root, &versions, &index) ?? Fit()
    let kinds = (shown: versions.shown.tape[.root].kind, written: versions.written.tape[.root].kind)
    if kinds.shown == kinds.written, kinds.shown != .object || direct.sharedKeys == direct.writtenCount {
      return (.root, .root)
    }
    let inShown = contents(of: &versions.shown.tape, lackedBy: &versions.written.tape)
    let inWritten = contents(of: &versions.written.tape, lackedBy: &versions.shown.tape)
    let usual = inShown.filter { hasUsualName($0, &versions.shown.tape) }
    let candidates =
      inShown.map { ($0, NodeID.root) } + inWritten.map { (NodeID.root, $0) }
      + usual.prefix(1).flatMap { shown in inWritten.map { (shown, $0) } }
    var best = (score: 0, content: (NodeID.root, NodeID.root))
    for (shown, written) in candidates {
      guard let inner = try fit(shown, written, &versions, &index), inner.sharedKeys > direct.sharedKeys,
        try !versions.areStrangers(shown: shown, written: written)
      else { continue }
      let isUsual = usual.contains(shown)
      // A resource and its parent share their keys too.
      guard direct.sharedKeys == 0 || isUsual || inner.equalValues > direct.equalValues else { continue }
      let score = 2 * (inner.sharedKeys + inner.equalValues) + (isUsual ? 1 : 0)
      if score >= best.score { best = (score, score > best.score ? (shown, written) : (.root, .root)) }
    }
    return best.content
  }

  /// The container in an envelope, if it has a member that the envelope lacks.
  /// - Parameter mustExist: Whether the member cannot be a new one. The envelope may then have any name.
  static func content(holding key: Bytes, mustExist: Bool, in shown: inout Tape) -> NodeID? {
    guard shown[.root].kind == .object, shown.member(key, of: .root, includingRemoved: true) == nil else { return nil }
    let holders = contents(of: &shown).filter { content in
      shown[content].kind == .array
        ? key.allSatisfy(\.isDigit) : shown.member(key, of: content, includingRemoved: true) != nil
    }
    return holders.first { hasUsualName($0, &shown) } ?? (mustExist && holders.count == 1 ? holders[0] : nil)
  }

  /// A member that the other body has too is part of the resource, unless its name is usual for an envelope.
  private static func contents(of tape: inout Tape, lackedBy other: inout Tape) -> [NodeID] {
    guard tape[.root].kind == .object, other[.root].kind == .object else { return contents(of: &tape) }
    return contents(of: &tape).filter {
      hasUsualName($0, &tape) || other.member(tape.key(of: $0), of: .root, includingRemoved: true) == nil
    }
  }

  /// What the root could be the envelope of. A list of one is how some servers answer a query for one row.
  private static func contents(of tape: inout Tape) -> [NodeID] {
    let isList = tape[.root].kind == .array
    let children = Array(tape.children(of: .root, includingRemoved: isList).prefix(mostMembers + 1))
    guard children.count <= (isList ? 1 : mostMembers) else { return [] }
    return children.filter { tape[$0].kind.isContainer && !tape[$0].isRemoved }
  }

  private static func hasUsualName(_ content: NodeID, _ tape: inout Tape) -> Bool {
    tape[.root].kind == .object && usualNames.contains(where: tape.key(of: content).equals)
  }

  /// Nil unless both are objects or both are lists. Two lists count as having one key in common.
  private static func fit(
    _ shown: NodeID, _ written: NodeID, _ versions: inout Versions, _ index: inout HashIndex<NodeID>
  ) throws(Halt) -> Fit? {
    let kind = versions.shown.tape[shown].kind
    guard kind.isContainer, kind == versions.written.tape[written].kind else { return nil }
    var fit = Fit(sharedKeys: kind == .array ? 1 : 0)
    if kind == .array, shown == .root, written == .root { return fit }
    index.reset()
    for child in versions.shown.tape.children(of: shown, includingRemoved: kind == .object) {
      try versions.budget.spend(8)
      index.set(
        child, for: kind == .object ? versions.shown.keyHash(child) : try versions.shown.hash(child, versions.budget))
    }
    for child in versions.written.tape.children(of: written) {
      try versions.budget.spend(8)
      fit.writtenCount += 1
      let hash = kind == .object ? versions.written.keyHash(child) : try versions.written.hash(child, versions.budget)
      guard let former = index.value(for: hash) else { continue }
      guard kind == .object else {
        fit.equalValues += 1
        continue
      }
      fit.sharedKeys += 1
      // Scalars tell enough, and spare most writes the hashing of all that they hold.
      if !versions.written.tape[child].kind.isContainer, try versions.areEqual(shown: former, written: child) {
        fit.equalValues += 1
      }
    }
    return fit
  }
}
