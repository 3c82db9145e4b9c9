/// The items that the filter took out of one list, by their values and their identities.
struct HiddenItems: ~Copyable {
  private var values = HashIndex<NodeID>()
  private var identities = HashIndex<Bool>()
  private var rule = IdentityRule.id

  mutating func reset() {
    values.reset()
    identities.reset()
  }

  mutating func add(_ original: NodeID, _ versions: inout Versions) throws(Halt) {
    let node = versions.shownNode(madeFrom: original)
    rule = versions.trace.identityRule(of: node, on: versions.shown.tape)
    values.set(original, for: try versions.upstream.hash(original, versions.budget))
    // The filter may have renamed or cleaned its members before it gave up on the item.
    let asStored = try versions.upstream.identity(of: original, by: rule, versions.budget)
    let asFiltered = try versions.shown.identity(of: node, by: rule, versions.budget)
    for hash in asStored.all + asFiltered.all {
      identities.set(true, for: hash)
    }
  }

  func item(equalTo written: NodeID, _ versions: inout Versions) throws(Halt) -> NodeID? {
    values.isEmpty ? nil : values.value(for: try versions.written.hash(written, versions.budget))
  }

  func hasIdentity(of written: NodeID, _ versions: inout Versions) throws(Halt) -> Bool {
    guard !identities.isEmpty else { return false }
    let identity = try versions.written.identity(of: written, by: rule, versions.budget)
    return identity.all.contains { identities.value(for: $0) != nil }
  }
}
