import WinnowCore

/// Hashes values so that those with one canonical form hash alike.
///
/// It remembers the hashes of large containers. Otherwise lists that nest would each hash all that lies below them.
struct ValueHasher: ~Copyable {
  /// For write-back. An app's model also reads as the same, and may write in each other's place: times of one instant,
  /// UUIDs in either case, and objects that differ only in their null members.
  private let readsAsModel: Bool
  private let hash = SeededHash.shared
  /// By where they begin, which tells the bytes of a container that has not been edited.
  private var containers = ByteSet()
  private var hashes = Buffer<UInt64>()

  private static var smallestRemembered: Int { 1024 }

  init(readsAsModel: Bool = false) { self.readsAsModel = readsAsModel }

  mutating func reset() {
    guard !hashes.isEmpty else { return }
    containers.reset()
    hashes.reset()
  }

  @inline(always)
  mutating func hash(_ node: NodeID, on tape: inout Tape, _ budget: Budget) throws(Halt) -> UInt64 {
    guard tape[node].kind == .string else { return try hash(other: node, on: &tape, budget) }
    let text = tape.transientText(of: node)
    try budget.spend(4 &+ text.count / 4)
    return readsAsModel && (20...36).contains(text.count) ? hash(timeOrUUID: text) : hash(text)
  }

  private func hash(timeOrUUID text: Bytes) -> UInt64 {
    if text[4] == .minus, let time = Timestamp(text) {
      return combine(hash(whole: time.seconds), UInt64(time.nanoseconds))
    }
    return Format.uuid.accepts(text) ? text.map(\.lowercased).withBytes { hash($0) } : hash(text)
  }

  @inline(always)
  func combine(_ first: UInt64, _ second: UInt64) -> UInt64 { hash(first, second) }

  @inline(always)
  func hash(whole: some BinaryInteger) -> UInt64 { combine(UInt64(truncatingIfNeeded: whole), 0) }

  private mutating func hash(other node: NodeID, on tape: inout Tape, _ budget: Budget) throws(Halt) -> UInt64 {
    try budget.spend(4)
    if tape[node].kind.isContainer { return try hash(container: node, on: &tape, budget) }
    if tape[node].kind.isNumber, let whole = tape.integer(at: node) ?? ExactNumber(tape.spelling(of: node)).integer {
      return hash(whole: whole)
    }
    // `NaN` is scanned as a null.
    return readsAsModel && tape[node].kind == .null ? ~hash(tape.spelling(of: node)) : hash(try tape.canonical(node))
  }

  private mutating func hash(container: NodeID, on tape: inout Tape, _ budget: Budget) throws(Halt) -> UInt64 {
    let isRemembered =
      !tape[container].state.contains(.edited) && tape.spelling(of: container).count >= Self.smallestRemembered
    let start = tape[container].start
    if isRemembered, let index = start.withBytes({ containers.index(of: $0) }) { return hashes[index] }
    try budget.checkStack()
    let isObject = tape[container].kind == .object
    var total: UInt64 = isObject ? 1 : 2
    for child in tape.children(of: container) where !readsAsModel || !isObject || !tape.isNull(child) {
      let value = try hash(child, on: &tape, budget)
      // A sum does not depend on the order of the members.
      total = isObject ? total &+ combine(hash(tape.key(of: child)), value) : combine(total, value)
    }
    if isRemembered {
      start.withBytes { _ = containers.insert($0) }
      hashes.append(total)
    }
    return total
  }
}
