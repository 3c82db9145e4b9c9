import WinnowCore

/// `from` and `gather`. Neither does anything to an object that it has reshaped before.
struct Reshaper: ~Copyable {
  struct Source: BitwiseCopyable {
    let node: NodeID
    let field: Int
    /// The key's digits, and the same without leading zeros.
    let digits: Bytes
    let number: Bytes

    func precedes(_ other: Source) -> Bool {
      if number.count != other.number.count { return number.count < other.number.count }
      if !number.equals(other.number) { return number.lexicographicallyPrecedes(other.number) }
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
    for (source, member) in schemas.renames {
      guard let node = tape.member(source, of: object) else { continue }
      if let displaced = tape.member(schemas.names[member], of: object) { tape.remove(displaced) }
      try tape.rename(node, to: schemas.names[member])
    }
    for (rule, member) in schemas.gatherings {
      try gather(rule, into: schemas.names[member], of: object, &tape, budget)
    }
  }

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
      if tape[member].kind == .null || tape[member].kind == .string && isBlank(tape.transientText(of: member)) {
        tape[member].state.insert(.removed)
        continue
      }
      let zeros = digits.dropLast().prefix { $0 == .digitZero }.count
      sources.append(Source(node: member, field: field, digits: digits, number: digits.slice(zeros, digits.count)))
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
    var rest = sources.all[...]
    var last: NodeID?
    while let head = rest.first {
      let slot = rest.prefix { $0.digits.equals(head.digits) }
      let item = rule.fields[0].name == nil ? head.node : try Self.item(from: slot, rule, &tape)
      tape.link(item, into: array, after: last)
      last = item
      rest = rest[slot.endIndex...]
    }
  }

  /// An item carries the key of its first source, which is where the report points for it.
  private static func item(
    from slot: some Collection<Source>, _ rule: Gathering, _ tape: inout Tape
  ) throws(Halt) -> NodeID {
    let item = try tape.appendGathered(.object)
    let head = slot[slot.startIndex]
    tape[item].keyStart = tape[head.node].keyStart
    tape[item].keyLength = tape[head.node].keyLength
    tape[item].keyTraits = tape[head.node].keyTraits
    var last: NodeID?
    for (index, field) in rule.fields.enumerated() {
      let isNumber = field.source == nil
      guard let name = field.name,
        let member = isNumber ? try tape.appendValue(head.number) : slot.first(where: { $0.field == index })?.node
      else { continue }
      try tape.setKey(of: member, to: name, upstream: isNumber ? nil : tape.upstreamKeySpan(of: member))
      tape.link(member, into: item, after: last)
      last = member
    }
    return item
  }
}

extension Tape {
  fileprivate mutating func appendGathered(_ kind: Node.Kind) throws(Halt) -> NodeID {
    try append(Node(kind: kind, traits: .suspect, state: [.gathered, .edited]))
  }
}
