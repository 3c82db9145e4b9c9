import WinnowCore

/// Finds the resource where the answer or the write wraps it, as `{"data": …}` does.
struct Envelope: ~Copyable {
  typealias Pair = (shown: NodeID, written: NodeID)

  private var keys = HashIndex<NodeID>()

  /// An object with more members is a resource in its own right.
  private static var mostMembers: Int { 16 }

  /// The two values that stand for the resource. Nil if that cannot be told, and hidden data depends on it.
  /// - Parameter isWhole: Whether the upstream will forget the members that the write leaves out.
  mutating func resource(in versions: inout Versions, isWhole: Bool) throws(Halt) -> Pair? {
    let areLists = versions.shown.tape[.root].kind == .array && versions.written.tape[.root].kind == .array
    guard !areLists else { return (.root, .root) }
    let found =
      try versions.relation(of: .root, to: .root) == .same
      ? (.root, .root) : try nearest(in: &versions, isWhole: isWhole)
    guard !isWhole, let found, found == (.root, .root) else { return found }
    return try mayMeanAnotherLevel(&versions) ? nil : found
  }

  /// Whether a PATCH has a new member that would erase hidden data, if it were meant for a level further in or out.
  private func mayMeanAnotherLevel(_ versions: inout Versions) throws(Halt) -> Bool {
    guard versions.written.tape[.root].kind == .object else { return false }
    var hiding = HidingKeys()
    let hasID = try versions.shown.identity(of: .root, by: .id, versions.budget).parts != 0
    try hiding.collect(in: .root, levels: hasID ? 0 : 3, &versions)
    var own = HashIndex<Bool>()
    for member in versions.shown.tape.children(of: .root, includingRemoved: true)
    where versions.shown.tape[.root].kind == .object {
      own.set(true, for: versions.shown.keyHash(member))
    }
    for member in versions.written.tape.children(of: .root)
    where own.value(for: versions.written.keyHash(member)) == nil {
      guard try Self.relation((.root, member), &versions) != .other else { continue }
      if try hiding.isTouched(by: member, levels: 3, &versions) { return true }
    }
    return false
  }

  private mutating func nearest(in versions: inout Versions, isWhole: Bool) throws(Halt) -> Pair? {
    let inShown = Self.wrapped(in: versions.shown.tape, lackedBy: versions.written.tape)
    let inWritten = Self.wrapped(in: versions.written.tape, lackedBy: versions.shown.tape)
    guard !inShown.isEmpty || !inWritten.isEmpty else { return (.root, .root) }
    let roots = try overlap((.root, .root), &versions)
    // Writes often leave out their id, and a member that they add can have the same one by chance.
    let pairs = inShown.map { ($0, NodeID.root) } + (roots.shared == 0 ? inWritten.map { (NodeID.root, $0) } : [])
    var same: [Pair] = []
    for pair in pairs where try Self.relation(pair, &versions) == .same { same.append(pair) }
    if same.count == 1, try !hasKeyOfRootOnly(beside: same[0].shown, &versions) { return same[0] }

    // The roots are plainly each other if the write only leaves out members of something with an id, or only adds some.
    let hasID = try versions.shown.identity(of: .root, by: .id, versions.budget).parts != 0
    let onlyLeavesOut = hasID && roots.shared == versions.written.tape.count(of: .root)
    let onlyAdds = versions.shown.tape[.root].kind == .object && roots.visible == versions.shown.tape.count(of: .root)
    for shown in [.root] + (onlyLeavesOut ? [] : inShown) {
      for written in [.root] + (onlyAdds && roots.shared > 0 ? [] : inWritten) where shown != .root || written != .root
      {
        guard try Self.relation((shown, written), &versions) != .other else { continue }
        let inner = try overlap((shown, written), &versions)
        guard inner.shared > 0 || roots.shared == 0 else { continue }
        if try isWhole ? versions.hidesData(.root) : inner.touchesHidden { return nil }
      }
    }
    return (.root, .root)
  }

  /// The objects that a root may be the envelope of. A list is how some servers answer a query for one row.
  static func wrapped(in tape: borrowing Tape, lackedBy other: borrowing Tape) -> [NodeID] {
    guard tape[.root].kind == .array || tape.count(of: .root) <= mostMembers else { return [] }
    let haveKeys = tape[.root].kind == .object && other[.root].kind == .object
    return tape.children(of: .root).filter {
      tape[$0].kind == .object
        && (!haveKeys || other.member(tape.key(of: $0), of: .root, includingRemoved: true) == nil)
    }
  }

  /// Whether the write has a key of the shown root that the object inside it lacks.
  private func hasKeyOfRootOnly(beside inner: NodeID, _ versions: inout Versions) throws(Halt) -> Bool {
    guard inner != .root, versions.shown.tape[.root].kind == .object else { return false }
    for member in versions.shown.tape.children(of: .root) {
      let key = versions.shown.tape.key(of: member)
      if versions.written.tape.member(key, of: .root) != nil,
        versions.shown.tape.member(key, of: inner, includingRemoved: true) == nil
      {
        return true
      }
    }
    return false
  }

  /// A place means nothing one level apart.
  private static func relation(_ pair: Pair, _ versions: inout Versions) throws(Halt) -> Identity.Relation {
    versions.trace.identityRule(of: pair.shown, on: versions.shown.tape) == .place
      ? .unknown : try versions.relation(of: pair.shown, to: pair.written)
  }

  /// How many of a written object's keys the upstream's has, how many of those were shown, and whether any hides data.
  private mutating func overlap(_ pair: Pair, _ versions: inout Versions) throws(Halt) -> (
    shared: Int, visible: Int, touchesHidden: Bool
  ) {
    var found = (shared: 0, visible: 0, touchesHidden: false)
    guard versions.shown.tape[pair.shown].kind == .object, versions.written.tape[pair.written].kind == .object else {
      return found
    }
    keys.reset()
    for member in versions.shown.tape.children(of: pair.shown, includingRemoved: true) {
      try versions.budget.spend(8)
      keys.set(member, for: versions.shown.keyHash(member))
    }
    for member in versions.written.tape.children(of: pair.written) {
      try versions.budget.spend(8)
      guard let known = keys.value(for: versions.written.keyHash(member)) else { continue }
      let isRemoved = versions.shown.tape[known].isRemoved
      (found.shared, found.visible) = (found.shared + 1, found.visible + (isRemoved ? 0 : 1))
      if try isRemoved ? versions.written.tape.isNull(member) : versions.hidesData(known) { found.touchesHidden = true }
    }
    return found
  }
}
