import WinnowCore

/// `from` and `gather`. Neither does anything to an object that it has reshaped before.
struct Reshaper: ~Copyable {
  struct Source: BitwiseCopyable {
    let node: NodeID
    let field: Int32
    /// The key's number, or the largest value if it has more than nine digits.
    let rank: Int32
    let digits: Bytes

    @inline(always)
    init(_ node: NodeID, field: Int, digits: Bytes) {
      (self.node, self.field, self.digits) = (node, Int32(truncatingIfNeeded: field), digits)
      let number = digits.withoutLeadingZeros
      rank = number.count <= 9 ? number.reduce(0) { $0 &* 10 &+ Int32($1 &- .digitZero) } : .max
    }

    @inline(always)
    func precedes(_ other: Source) -> Bool {
      rank == other.rank ? precedes(ofSameRank: other) : rank < other.rank
    }

    @inline(never)
    private func precedes(ofSameRank other: Source) -> Bool {
      if rank == .max, case let (own, others) = (digits.withoutLeadingZeros, other.digits.withoutLeadingZeros),
        !own.equals(others)
      {
        return own.count == others.count ? own.lexicographicallyPrecedes(others) : own.count < others.count
      }
      return (digits.count, field) < (other.digits.count, other.field)
    }
  }

  /// The rule behind each gathered array, for naming source keys in the report.
  private var arrays = ByteSet()
  private var rules = Buffer<Unretained<Gathering>>()
  private var sources = Buffer<Source>()

  mutating func reset() {
    guard !rules.isEmpty else { return }
    arrays.reset()
    rules.reset()
    sources.reset()
  }

  func gathering(of array: NodeID) -> Gathering? {
    array.rawValue.withBytes { arrays.index(of: $0) }.map { rules[$0].object }
  }

  mutating func reshape(
    _ object: NodeID, under schemas: MergedSchemas, _ tape: inout Tape, _ budget: Budget
  ) throws(Halt) {
    var keys = tape.keySummary(of: object)
    for (source, member) in schemas.renames {
      guard !keys.lacks(source), let node = tape.member(source, of: object) else { continue }
      let name = schemas.names[member]
      if !keys.lacks(name), let displaced = tape.member(name, of: object) { tape.remove(displaced) }
      try tape.rename(node, to: name)
      keys.insert(name)
    }
    for (rule, member) in schemas.gatherings {
      try gather(rule, into: schemas.names[member], of: object, &tape, budget)
    }
  }

  @inline(never)
  private mutating func gather(
    _ rule: Gathering, into name: Bytes, of object: NodeID, _ tape: inout Tape, _ budget: Budget
  ) throws(Halt) {
    sources.truncate(to: 0)
    var first: (node: NodeID, previous: NodeID?)?
    var previous: NodeID?
    for member in tape.children(of: object, includingRemoved: true) {
      try budget.spend(20)
      guard !tape[member].isRemoved, let (field, digits) = rule.match(tape.key(of: member)) else {
        previous = member
        continue
      }
      if first == nil { first = (member, previous) }
      tape.unlink(member, after: previous)
      if tape[member].kind == .null || tape[member].kind == .string && tape.isBlank(member) {
        tape[member].state.insert(.removed)
        continue
      }
      sources.append(Source(member, field: field, digits: digits))
    }
    if first == nil, tape.member(name, of: object, includingRemoved: true) != nil { return }
    if let displaced = tape.member(name, of: object) { tape.remove(displaced) }

    let array = try tape.appendGathered(.array)
    try tape.setKey(of: array, to: name, upstream: first.flatMap { tape.upstreamKeySpan(of: $0.node) })
    tape.link(array, into: object, after: first.map(\.previous) ?? previous)
    tape.touch(object)
    array.rawValue.withBytes { _ = arrays.insert($0) }
    rules.append(Unretained(rule))

    sources.sort { $0.precedes($1) }
    var (start, last) = (0, NodeID?.none)
    while start < sources.count {
      var end = start + 1
      while end < sources.count, sources[end].digits.equals(sources[start].digits) { end += 1 }

      let item = rule.fields[0].name == nil ? sources[start].node : try item(from: start..<end, rule, &tape)
      tape.link(item, into: array, after: last)
      (start, last) = (end, item)
    }
  }

  /// An item carries the key of its first source, which is where the report points for it.
  private func item(from slot: Range<Int>, _ rule: Gathering, _ tape: inout Tape) throws(Halt) -> NodeID {
    let item = try tape.appendGathered(.object)
    let head = sources[slot.lowerBound]
    tape[item].keyStart = tape[head.node].keyStart
    tape[item].keyTag = tape[head.node].keyTag
    tape[item].keyTraits = tape[head.node].keyTraits
    var last: NodeID?
    for index in 0..<rule.fields.count {
      let isNumber = rule.fields[index].source == nil
      guard let name = rule.fields[index].name,
        let member = isNumber
          ? try tape.appendValue(head.digits.withoutLeadingZeros)
          : slot.first(where: { sources[$0].field == index }).map({ sources[$0].node })
      else { continue }
      try tape.setKey(of: member, to: name, upstream: isNumber ? nil : tape.upstreamKeySpan(of: member))
      tape.link(member, into: item, after: last)
      last = member
    }
    return item
  }
}

extension Bytes {
  /// Of digits. The last always stays.
  @inline(always)
  fileprivate var withoutLeadingZeros: Bytes {
    var start = 0
    while start &+ 1 < count, self[start] == .digitZero { start &+= 1 }
    return slice(start, count)
  }
}

extension Tape {
  /// Most strings are empty, or show by their first byte that they are not blank.
  @inline(always)
  fileprivate mutating func isBlank(_ string: NodeID) -> Bool {
    let first = spelling(of: string)[1]
    return first == .quote || (first == .space || !first.isPlainText) && WinnowEngine.isBlank(transientText(of: string))
  }

  fileprivate mutating func appendGathered(_ kind: Node.Kind) throws(Halt) -> NodeID {
    try append(Node(kind: kind, traits: .suspect, state: [.gathered, .edited]))
  }
}
