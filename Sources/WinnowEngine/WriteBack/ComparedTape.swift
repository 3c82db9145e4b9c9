import WinnowCore

/// A tape whose values are compared with those of other tapes, by their hashes. The seed is secret, so values that differ
/// are equal only by a 64-bit chance.
struct ComparedTape: ~Copyable {
  var tape = Tape()
  private var hasher = ValueHasher(readsAsModel: true)

  init() {}

  /// A copy of a tape that has just been scanned. Each value has the same node in both.
  init(copying other: inout Tape) throws(Halt) {
    tape.reset(to: other.source)
    try tape.nodes.makeRoom(for: other.nodes.count)
    try tape.makeRoomForNodes()
    tape.nodes.append(contentsOf: other.nodes.all)
    tape.predictor.adoptNumbers(of: other.predictor)
    tape.irregular.append(contentsOf: other.irregular.all)
    _ = try tape.store(other.bytes(at: other.source.count.narrow, count: other.arenaSize.narrow))
  }

  mutating func hash(_ node: NodeID, _ budget: Budget) throws(Halt) -> UInt64 {
    try hasher.hash(node, on: &tape, budget)
  }

  @inline(always)
  mutating func keyHash(_ member: NodeID) -> UInt64 { tape.hash(tape.key(of: member)) }

  /// Whether a value is a null, or an object with one outside its lists.
  func holdsNull(_ node: NodeID, _ budget: Budget) throws(Halt) -> Bool {
    try budget.checkStack()
    guard tape[node].kind == .object else { return tape.isNull(node) }
    for member in tape.children(of: node) where try holdsNull(member, budget) { return true }
    return false
  }

  mutating func identity(of node: NodeID, by rule: IdentityRule, _ budget: Budget) throws(Halt) -> Identity {
    var identity = Identity()
    guard tape[node].kind == .object else { return identity }
    switch rule {
    case .place: return identity
    case .id: break
    case .sameBy(let name):
      (identity.hashes.x, identity.deciding) = (try hash(identifier: tape.member(name, of: node), budget), 1)
    case .uniqueBy(let names):
      for name in names {
        let value = try hash(identifier: tape.member(name.bytes, of: node), budget)
        identity.hashes.x = value == 0 ? 0 : tape.hash(identity.hashes.x, value)
        if value == 0 { break }
      }
      // A unique email can be edited, but an id that is unique only with a size names no one thing.
      if !names.contains(where: \.bytes.isIDName) { identity.deciding = 6 }
    }
    for member in tape.children(of: node) where tape[member].keyLength <= 3 && tape.key(of: member).isIDName {
      // With `id` beside `ID`, the result must not depend on their order.
      identity.hashes[tape[member].keyLength == 2 ? 1 : 2] &+= try hash(identifier: member, budget)
    }
    return identity
  }

  /// Zero for none. Many models hold a numeric id as text, so `7` and `"7"` name one thing.
  private mutating func hash(identifier node: NodeID?, _ budget: Budget) throws(Halt) -> UInt64 {
    guard let node, tape[node].kind != .null else { return 0 }
    if tape[node].kind == .string, case let text = tape.transientText(of: node), text.count < 20,
      text.first != .digitZero || text.count == 1, text.allSatisfy(\.isDigit), let whole = Int(text.text)
    {
      return hasher.hash(whole: whole)
    }
    return try hash(node, budget)
  }
}
