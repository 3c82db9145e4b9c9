/// The values that have no partner. One that hides data was deleted only if nothing in the write could be it.
struct Unpaired: ~Copyable {
  /// Shown values that hide data.
  private var left = Buffer<NodeID>()
  private var arrived = Buffer<NodeID>()
  /// Objects that only their key has paired. Another may have been moved there.
  private var overwritten = Buffer<(shown: NodeID, written: NodeID)>()
  /// The identities of the written objects, and the hashes of written values.
  private var known = HashIndex<Bool>()
  /// A bit for each combination of `Identity.parts` that some written object has.
  private var parts = 0
  private var hasContainer = false

  var hidesData: Bool { !left.isEmpty }

  /// What a value holds may have been moved out before it was deleted. A member without an identity is only a part of it.
  mutating func leave(_ node: NodeID, isPart: Bool = false, _ versions: inout Versions) throws(Halt) {
    guard try versions.hidesData(node) else { return }
    let rule = versions.trace.identityRule(of: node, on: versions.shown.tape)
    if try isPart ? versions.shown.identity(of: node, by: rule, versions.budget).parts != 0 : true { left.append(node) }
    for child in versions.shown.tape.children(of: node) {
      try leave(child, isPart: versions.shown.tape[node].kind == .object, &versions)
    }
  }

  /// For an item whose duplicates go with it.
  mutating func leave(withDuplicates item: NodeID) { left.append(item) }

  mutating func arrive(_ written: NodeID) { arrived.append(written) }

  mutating func arrive(_ written: NodeID, over shown: NodeID) { overwritten.append((shown, written)) }

  /// A shown value that hides data, and that the write may have in another form or place.
  mutating func firstInDoubt(_ versions: inout Versions) throws(Halt) -> NodeID? {
    var rules: [IdentityRule] = []
    for node in left.all {
      if case let rule = versions.trace.identityRule(of: node, on: versions.shown.tape), !rules.contains(rule) {
        rules.append(rule)
      }
    }
    for rule in rules {
      known.reset()
      parts = 0
      for node in arrived.all { try note(node, isPart: false, by: rule, &versions.written, versions.budget) }
      for (shown, written) in overwritten.all where try !versions.areEqual(shown: shown, written: written) {
        for hash in try versions.written.identity(of: written, by: rule, versions.budget).all {
          known.set(true, for: hash)
        }
        known.set(true, for: ~(try versions.written.hash(written, versions.budget)))
      }
      for node in left.all where versions.trace.identityRule(of: node, on: versions.shown.tape) == rule {
        if try couldHaveArrived(node, by: rule, &versions.shown, versions.budget) { return node }
      }
    }
    return nil
  }

  private mutating func note(
    _ node: NodeID, isPart: Bool, by rule: IdentityRule, _ written: inout ComparedTape, _ budget: Budget
  )
    throws(Halt)
  {
    try budget.checkStack()
    try budget.spend(8)
    let kind = written.tape[node].kind
    if kind.isContainer { hasContainer = true }
    if kind == .object {
      let identity = try written.identity(of: node, by: rule, budget)
      if !isPart { parts |= 1 << identity.parts }
      for hash in identity.all { known.set(true, for: hash) }
    } else if kind != .array, kind != .null, !isPart {
      known.set(true, for: ~(try written.hash(node, budget)))
    }
    for child in written.tape.children(of: node) {
      try note(child, isPart: kind == .object, by: rule, &written, budget)
    }
  }

  private func couldHaveArrived(_ node: NodeID, by rule: IdentityRule, _ shown: inout ComparedTape, _ budget: Budget)
    throws(Halt) -> Bool
  {
    if known.value(for: ~(try shown.hash(node, budget))) != nil { return true }
    guard shown.tape[node].kind.isContainer else { return false }
    guard shown.tape[node].kind == .object, node != .root else { return hasContainer }
    let identity = try shown.identity(of: node, by: rule, budget)
    let hasIncomparable = (0..<8).contains { parts >> $0 & 1 == 1 && $0 & identity.parts == 0 }
    return hasIncomparable || identity.all.contains { known.value(for: $0) != nil }
  }
}
