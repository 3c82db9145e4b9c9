/// What the items of one array have shown so far, for `uniqueItems` and `uniqueBy`.
final class RepeatFinder {
  /// How an item repeats an earlier one.
  struct Repetition {
    let fault: FaultID
    let earlier: NodeID
    fileprivate let finder: Unretained<RepeatFinder>
    fileprivate let slot: Int

    /// For `uniqueBy`, when the earlier item is the one that went.
    func replaceEarlier(with item: NodeID) { finder.use { $0.keys.replace(at: slot, with: item) } }
  }

  fileprivate var items = NodeTable()
  fileprivate var keys = NodeTable()
  fileprivate var repeatedItem: FaultID?
  fileprivate var repeatedKey = FaultID(index: 0)
  fileprivate var keyNames = UnsafeBufferPointer<KeyName>(start: nil, count: 0)
}

/// The finders of the arrays that are being walked. Arrays nest, so each takes one of its own.
struct RepeatFinders: ~Copyable {
  private var finders: [RepeatFinder] = []
  private var inUse = 0
  private var hasher = ValueHasher()

  mutating func reset() {
    inUse = 0
    hasher.reset()
  }

  /// Nil for an array of under two items. Otherwise `finish` must follow.
  mutating func begin(
    _ array: NodeID, under schemas: MergedSchemas, comparingKeys: Bool, _ tape: inout Tape
  ) -> Unretained<RepeatFinder>? {

    let first = tape[array].firstChild
    guard first != .root, tape[first].next != .root else { return nil }
    if inUse == finders.count { finders.append(RepeatFinder()) }
    let finder = finders[inUse]
    inUse += 1
    (finder.repeatedItem, finder.repeatedKey) = (schemas.repeatedItem, schemas.repeatedKey)
    finder.keyNames = UnsafeBufferPointer(rebasing: schemas.uniqueKeys.all.prefix(comparingKeys ? .max : 0))
    // Growing a table costs more than filling it. The size of the first items gives a fair guess at their number.
    let size = max(tape.spelling(of: first).count, tape.spelling(of: tape[first].next).count) + 1
    let expected = min(inUse == 1 ? 1 << 16 : 64, tape.spelling(of: array).count / size)
    if finder.repeatedItem != nil { finder.items.reset(expecting: expected) }
    if !finder.keyNames.isEmpty { finder.keys.reset(expecting: expected) }
    return Unretained(finder)
  }

  mutating func finish() { inUse -= 1 }

  /// Notes an item, unless it repeats an earlier one.
  @inline(always)
  mutating func add(
    _ item: NodeID, to finder: Unretained<RepeatFinder>, _ tape: inout Tape, _ budget: Budget
  ) throws(Halt) -> RepeatFinder.Repetition? {
    if let fault = finder.use({ $0.repeatedItem }),
      let repetition = try add(whole: item, to: finder, fault, &tape, budget)
    {
      return repetition
    }
    let names = finder.use { $0.keyNames }
    guard !names.isEmpty, tape[item].kind == .object else { return nil }
    var hash: UInt64 = 0
    for name in names {
      // An item that lacks one of the members, or has null there, is not compared.
      guard let member = tape.recentMember(name, of: item), tape[member].kind != .null else { return nil }
      let value = try hasher.hash(member, on: &tape, budget)
      hash = hasher.combine(hash, value)
    }
    var slot = NodeTable.start
    while let earlier = finder.use({ $0.keys.findOrInsert(item, hash: hash, after: &slot) }) {
      guard try Self.agree(earlier, item, in: names, &tape, budget) else { continue }
      return .init(fault: finder.use { $0.repeatedKey }, earlier: earlier, finder: finder, slot: slot)
    }
    return nil
  }

  @inline(never)
  private mutating func add(
    whole item: NodeID, to finder: Unretained<RepeatFinder>, _ fault: FaultID, _ tape: inout Tape, _ budget: Budget
  ) throws(Halt) -> RepeatFinder.Repetition? {
    let hash = try hasher.hash(item, on: &tape, budget)
    var slot = NodeTable.start
    while let earlier = finder.use({ $0.items.findOrInsert(item, hash: hash, after: &slot) }) {
      if try tape.areEqual(earlier, item, budget) {
        return .init(fault: fault, earlier: earlier, finder: finder, slot: slot)
      }
    }
    return nil
  }

  @inline(never)
  private static func agree(
    _ first: NodeID, _ second: NodeID, in names: UnsafeBufferPointer<KeyName>, _ tape: inout Tape, _ budget: Budget
  ) throws(Halt) -> Bool {
    for name in names {
      guard let left = tape.member(name.bytes, of: first), let right = tape.member(name.bytes, of: second),
        try tape.areEqual(left, right, budget)
      else { return false }
    }
    return true
  }
}
