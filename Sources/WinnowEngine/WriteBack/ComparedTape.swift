import WinnowCore

/// A tape whose values are compared with those of other tapes, by their hashes.
struct ComparedTape: ~Copyable {
  var tape = Tape()
  private var scalars = ValueHasher()
  /// Zero until a container has been hashed.
  private var containers = NodeNotes<UInt64>(0)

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

  /// Equal for values that an app's model reads as the same, and may write back in each other's place: those that JSON
  /// Schema calls equal, times of one instant, UUIDs in either case, and objects that differ only in their null
  /// members. The seed is secret, so others are equal only by a 64-bit chance.
  mutating func hash(_ node: NodeID, _ budget: Budget) throws(Halt) -> UInt64 {
    guard tape[node].kind.isContainer else { return try hash(scalar: node, budget) }
    if containers[node] != 0 { return containers[node] }
    try budget.checkStack()
    let isObject = tape[node].kind == .object
    var total: UInt64 = isObject ? 1 : 2
    for child in tape.children(of: node) where !isObject || !isNull(child) {
      let value = try hash(child, budget)
      total = isObject ? total &+ tape.hash(keyHash(child), value) : tape.hash(total, value)
    }
    containers[node] = total
    return total
  }

  @inline(always)
  private mutating func hash(scalar node: NodeID, _ budget: Budget) throws(Halt) -> UInt64 {
    let spelling = tape.spelling(of: node)
    // `NaN` is scanned as a null.
    if tape[node].kind == .null { return tape.hash(tape.hash(spelling), 3) }
    // A time's quotes hold 20 to 35 characters, unless some are escaped, and the fifth is a hyphen.
    if tape[node].kind == .string, (22...48).contains(spelling.count), spelling[5] == .minus,
      let time = Timestamp(tape.transientText(of: node))
    {
      return tape.hash(tape.hash(UInt64(truncatingIfNeeded: time.seconds), UInt64(time.nanoseconds)), 4)
    }
    // Swift writes every UUID in upper case.
    if tape[node].kind == .string, spelling.count == 38, Format.uuid.accepts(spelling.slice(1, 37)) {
      return spelling.map(\.lowercased).withUnsafeBufferPointer { tape.hash(tape.hash($0), 5) }
    }
    return try scalars.hash(node, on: &tape, budget)
  }

  /// Many models hold a numeric id as text, so `7` and `"7"` name one thing.
  private mutating func hash(identifier node: NodeID, _ budget: Budget) throws(Halt) -> UInt64 {
    if tape[node].kind == .string, case let text = tape.transientText(of: node), text.count < 20,
      text.first != .digitZero || text.count == 1, text.allSatisfy(\.isDigit), let whole = Int(text.text)
    {
      return scalars.hash(whole: whole)
    }
    return try hash(node, budget)
  }

  @inline(always)
  mutating func keyHash(_ member: NodeID) -> UInt64 { tape.hash(tape.key(of: member)) }

  @inline(always)
  mutating func isNull(_ node: NodeID) -> Bool { tape[node].kind == .null && tape.spelling(of: node).equals("null") }

  /// The hash of the members that say which thing an object is. Zero if one of them is missing or null.
  mutating func identity(of node: NodeID, by names: some Sequence<Bytes>, _ budget: Budget) throws(Halt) -> UInt64 {
    guard tape[node].kind == .object else { return 0 }
    var identity: UInt64 = 0
    for name in names {
      guard let member = tape.member(name, of: node), tape[member].kind != .null else { return 0 }
      let value = try hash(identifier: member, budget)
      identity = tape.hash(identity, value)
    }
    return identity
  }

  static var idKey: Bytes { ("id" as StaticString).bytes }

  mutating func id(of node: NodeID, _ budget: Budget) throws(Halt) -> UInt64 {
    try identity(of: node, by: CollectionOfOne(Self.idKey), budget)
  }
}
