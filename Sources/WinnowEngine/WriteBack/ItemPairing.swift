/// Finds which item of a written list is which of the shown ones: by its identity, or else by being equal.
struct ItemPairing: ~Copyable {
  struct Item {
    let node: NodeID
    /// An index among the items of the other side, or -1.
    var mate = -1
    fileprivate var identity = Identity()
    fileprivate var hash: UInt64 = 0
    /// The next shown item that is equal.
    fileprivate var next = -1
  }

  /// The shown items of one value that no identity has paired.
  struct EqualItems {
    var firstFree = -1
    var surplus = 0
    var isWritten = false
    /// The hash of the first one as the upstream has it, or zero if it hides nothing.
    let hidden: UInt64
    var hideTheSame = true
  }

  private(set) var shown = Buffer<Item>()
  private(set) var written = Buffer<Item>()
  /// By an identity, the index of the item that has it on each side: -1 for none, and -2 for several.
  private var holders = HashIndex<(shown: Int, written: Int)>()
  private var groups = HashIndex<EqualItems>()

  /// Returns a shown item whose equals the write has more or fewer of, if it matters which ones those are.
  mutating func pair(_ shownList: NodeID, _ writtenList: NodeID, _ versions: inout Versions) throws(Halt) -> NodeID? {
    shown.truncate(to: 0)
    written.truncate(to: 0)
    // The branches of a union can each have their own.
    var rules: [IdentityRule] = []
    for node in versions.shown.tape.children(of: shownList) {
      shown.append(Item(node: node))
      guard versions.shown.tape[node].kind.isContainer else { continue }
      if case let rule = versions.trace.identityRule(of: node, on: versions.shown.tape), !rules.contains(rule) {
        rules.append(rule)
      }
    }
    for node in versions.written.tape.children(of: writtenList) { written.append(Item(node: node)) }
    for rule in rules { try pair(by: rule, isOnlyRule: rules.count == 1, &versions) }
    return try pairEqualItems(&versions)
  }

  private mutating func join(_ index: Int, _ position: Int) {
    (shown[index].mate, written[position].mate) = (position, index)
  }

  private mutating func pair(by rule: IdentityRule, isOnlyRule: Bool, _ versions: inout Versions) throws(Halt) {
    try versions.budget.spend(32 * (shown.count + written.count))
    var parts = 0
    for index in 0..<shown.count {
      let applies = isOnlyRule || versions.trace.identityRule(of: shown[index].node, on: versions.shown.tape) == rule
      if applies, rule == .place, index < written.count, written[index].mate < 0 { join(index, index) }
      shown[index].identity =
        applies ? try versions.shown.identity(of: shown[index].node, by: rule, versions.budget) : Identity()
      parts |= shown[index].identity.parts
    }
    guard parts != 0 else { return }
    for position in 0..<written.count {
      // Most items come back in their place, as they were.
      let isSame =
        isOnlyRule && position < shown.count && versions.areSpelledAlike(shown[position].node, written[position].node)
      written[position].identity =
        isSame
        ? shown[position].identity
        : try versions.written.identity(of: written[position].node, by: rule, versions.budget)
    }
    for part in 0..<3 where parts >> part & 1 == 1 && written.all.contains(where: { $0.mate < 0 }) {
      pair(byPart: part)
    }
  }

  private mutating func pair(byPart part: Int) {
    holders.reset()
    for index in 0..<shown.count {
      guard case let key = shown[index].identity.hashes[part], key != 0 else { continue }
      holders.set((holders.value(for: key) == nil ? index : -2, -1), for: key)
    }
    for position in 0..<written.count {
      guard case let key = written[position].identity.hashes[part], let known = holders.value(for: key) else {
        continue
      }
      holders.set((known.shown, known.written == -1 ? position : -2), for: key)
    }
    for position in 0..<written.count where written[position].mate < 0 {
      guard let (index, holder) = holders.value(for: written[position].identity.hashes[part]), index >= 0,
        holder == position,
        shown[index].mate < 0, shown[index].identity.relation(to: written[position].identity) == .same
      else { continue }
      join(index, position)
    }
  }

  private mutating func pairEqualItems(_ versions: inout Versions) throws(Halt) -> NodeID? {
    guard written.all.contains(where: { $0.mate < 0 }) else { return nil }
    groups.reset()
    for index in (0..<shown.count).reversed() where shown[index].mate < 0 {
      let node = shown[index].node
      let hash = try versions.shown.hash(node, versions.budget)
      var hidden: UInt64 = 0
      if try versions.hidesData(node), let origin = versions.origin(of: node) {
        hidden = try versions.upstream.hash(origin, versions.budget)
      }
      var group = groups.value(for: hash) ?? EqualItems(hidden: hidden)
      (shown[index].hash, shown[index].next) = (hash, group.firstFree)
      (group.firstFree, group.surplus, group.hideTheSame) = (
        index, group.surplus + 1, group.hideTheSame && hidden == group.hidden
      )
      groups.set(group, for: hash)
    }
    guard !groups.isEmpty else { return nil }
    for position in 0..<written.count where written[position].mate < 0 {
      let hash = try versions.written.hash(written[position].node, versions.budget)
      guard var group = groups.value(for: hash) else { continue }
      if group.firstFree >= 0 {
        join(group.firstFree, position)
        group.firstFree = shown[group.firstFree].next
      }
      (group.surplus, group.isWritten) = (group.surplus - 1, true)
      groups.set(group, for: hash)
    }
    return shown.all.first { item in
      groups.value(for: item.hash).map { $0.isWritten && $0.surplus != 0 && !$0.hideTheSame } == true
    }?.node
  }
}
