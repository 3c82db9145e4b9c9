import WinnowCore

/// `from` and `gather`. Neither does anything to an object that it has reshaped before.
extension Repairer {
  private struct Source {
    let node: Int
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

  mutating func reshape(_ object: Int, _ shape: ShapeID) throws(Halt) {
    guard shapes[shape].reshapes, tape[object].kind == .object else { return }
    let blend = shapes.blend(shape)
    for (source, member) in blend.renames {
      guard let node = tape.member(source, of: object) else { continue }
      if let displaced = tape.member(blend.names[member], of: object) { tape.remove(displaced) }
      try tape.rename(node, to: blend.names[member])
    }
    for (rule, member) in blend.gatherings { try gather(rule, into: blend.names[member], of: object) }
  }

  private mutating func gather(_ rule: Gathering, into name: Bytes, of object: Int) throws(Halt) {
    var sources: [Source] = []
    var first: (node: Int, previous: Int?)?
    var previous: Int?
    for member in tape.children(of: object, includingRemoved: true) {
      try spend(20)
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

    let array = try appendGathered(.array)
    try tape.setKey(of: array, to: name, upstream: first.flatMap { tape.upstreamKeySpan(of: $0.node) })
    tape.link(array, into: object, after: first.map(\.previous) ?? previous)
    tape.touch(array)
    gatherings[array] = rule

    sources.sort { $0.precedes($1) }
    var rest = sources[...]
    var last: Int?
    while let head = rest.first {
      let slot = rest.prefix { $0.digits.equals(head.digits) }
      let item = rule.fields[0].name == nil ? head.node : try gatheredItem(from: slot, rule)
      tape.link(item, into: array, after: last)
      last = item
      rest = rest[slot.endIndex...]
    }
  }

  /// An item carries the key of its first source, which is where the report points for it.
  private mutating func gatheredItem(from slot: ArraySlice<Source>, _ rule: Gathering) throws(Halt) -> Int {
    let item = try appendGathered(.object)
    let head = slot[slot.startIndex]
    tape[item].keyStart = tape[head.node].keyStart
    tape[item].keyLength = tape[head.node].keyLength
    tape[item].keyTraits = tape[head.node].keyTraits
    var last: Int?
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

  private mutating func appendGathered(_ kind: Node.Kind) throws(Halt) -> Int {
    try tape.append(Node(kind: kind, traits: .suspect, state: [.gathered, .edited]))
  }
}
