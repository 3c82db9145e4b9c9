/// The JSON grammar (RFC 8259), strictly, written onto the tape.
extension Tape {
  /// Scans the source. The root is node 0.
  mutating func scan(maxDepth: Int) throws(Halt) {
    guard source.count < Self.sizeLimit else { throw .tooLarge }
    distinctKeySets.reset()
    distinctKeySets.append(0, times: Self.rememberedKeySets)
    try scanText(source, from: startsWithByteOrderMark ? 3 : 0, maxDepth: maxDepth)
  }

  var startsWithByteOrderMark: Bool { source.starts(with: [0xEF, 0xBB, 0xBF]) }

  /// Appends the one value that `input` holds from `start`.
  mutating func scanText(_ input: Bytes, from start: Int, maxDepth: Int) throws(Halt) {
    var inside: Node.Traits = []
    let end = try scanValue(Node(), input, at: input.skippingSpace(from: start), depthLeft: maxDepth, noting: &inside)
    let rest = input.skippingSpace(from: end)
    guard rest == input.count else { throw .syntax(expected: .end, offset: rest.narrow) }
  }

  private static var rememberedKeySets: Int { 64 }

  /// Appends `member`, filled in with the value at `start`, and returns where the value ends.
  @inline(always)
  private mutating func scanValue(
    _ member: Node, _ input: Bytes, at start: Int, depthLeft: Int, noting inside: inout Node.Traits
  ) throws(Halt) -> Int {
    var node = member
    var end = start
    node.start = start.narrow
    // Tests in order of frequency: a `switch` becomes an indirect jump, which costs more than all of them.
    let first = input.byte(at: start)
    if first == .quote {
      (end, node.traits) = try StringSyntax.scan(input, from: start &+ 1)
      end &+= 1
      node.kind = .string
      inside.formUnion(node.traits)
      if node.traits.contains(.malformed) { irregular.append(nodes.count.narrow) }
    } else if first <= UInt8(ascii: "9") {
      end = try input.scanNumber(at: start, into: &node)
    } else if first | 0x20 == .openBrace {
      guard depthLeft > 0 else { throw input.depthFault }
      let index = nodes.count
      let isObject = first == .openBrace
      node.kind = isObject ? .object : .array
      try append(node)
      end =
        try isObject
        ? scanMembers(of: index, input, from: start &+ 1, depthLeft: depthLeft &- 1)
        : scanItems(of: index, input, from: start &+ 1, depthLeft: depthLeft &- 1)
      self[index].end = end.narrow
      inside.formUnion(self[index].traits)
      return end
    } else if first == UInt8(ascii: "n") {
      end = try input.expect("null", at: start)
    } else {
      end = try first == UInt8(ascii: "t") ? input.expect("true", at: start) : input.expect("false", at: start)
      node.kind = .boolean
    }
    node.end = end.narrow
    try append(node)
    return end
  }

  @inline(always)
  mutating func append(_ node: Node) throws(Halt) {
    if nodes.count & 0xFFF == 0, freeMemory < 0 { throw .tooLarge }
    nodes.append(node)
  }

  private mutating func scanItems(of array: Int, _ input: Bytes, from start: Int, depthLeft: Int) throws(Halt) -> Int {
    var at = input.skippingSpace(from: start)
    if input.byte(at: at) == .closeBracket { return at &+ 1 }
    self[array].payload = nodes.count.narrow
    var inside: Node.Traits = []
    var position: UInt32 = 0
    while true {
      let item = nodes.count
      let node = Node(parent: array.narrow, keyStart: position)
      at = input.skippingSpace(from: try scanValue(node, input, at: at, depthLeft: depthLeft, noting: &inside))
      guard input.byte(at: at) == .comma else { break }
      self[item].next = nodes.count.narrow
      position &+= 1
      at = input.skippingSpace(from: at &+ 1)
    }
    guard input.byte(at: at) == .closeBracket else { throw .syntax(expected: .commaOrBracket, offset: at.narrow) }
    self[array].traits = inside.intersection(.suspect)
    return at &+ 1
  }

  private mutating func scanMembers(
    of object: Int, _ input: Bytes, from start: Int, depthLeft: Int
  ) throws(Halt) -> Int {
    var at = input.skippingSpace(from: start)
    if input.byte(at: at) == .closeBrace { return at &+ 1 }
    self[object].payload = nodes.count.narrow
    var inside: Node.Traits = []
    var inKeys: Node.Traits = []
    var keySet: UInt64 = 0
    while true {
      guard input.byte(at: at) == .quote else { throw .syntax(expected: .key, offset: at.narrow) }
      let (quote, traits) = try StringSyntax.scan(input, from: at &+ 1)
      var key = input.slice(at &+ 1, quote)
      var node = Node(keyTraits: traits, parent: object.narrow, keyStart: (at &+ 1).narrow)
      if !traits.isEmpty {
        inKeys.formUnion(traits)
        if !traits.isDisjoint(with: [.escaped, .malformed]) {
          key = decode(key, isMalformed: traits.contains(.malformed))
          node.keyStart = try store(key, header: [node.keyStart, (quote &- at &- 1).narrow])
        }
      }
      node.keyLength = key.count.narrow
      keySet &+= hash(key)
      at = input.skippingSpace(from: quote &+ 1)
      guard input.byte(at: at) == .colon else { throw .syntax(expected: .colon, offset: at.narrow) }
      let member = nodes.count
      at = try scanValue(node, input, at: input.skippingSpace(from: at &+ 1), depthLeft: depthLeft, noting: &inside)
      at = input.skippingSpace(from: at)
      guard input.byte(at: at) == .comma else { break }
      self[member].next = nodes.count.narrow
      at = input.skippingSpace(from: at &+ 1)
    }
    guard input.byte(at: at) == .closeBrace else { throw .syntax(expected: .commaOrBrace, offset: at.narrow) }
    self[object].traits = inside.intersection(.suspect)
    let slot = Int(truncatingIfNeeded: keySet) & (Self.rememberedKeySets - 1)
    if inKeys.contains(.suspect) {
      irregular.append(object.narrow)
    } else if distinctKeySets[slot] != keySet {
      if hasRepeatedKey(object) { irregular.append(object.narrow) } else { distinctKeySets[slot] = keySet }
    }
    return at &+ 1
  }

  @inline(never)
  private mutating func hasRepeatedKey(_ object: Int) -> Bool {
    let count = count(of: object)
    if count == 1 { return false }
    keys.reset(expecting: count)
    for member in children(of: object) where !keys.insert(key(of: member)).isNew { return true }
    return false
  }
}

extension Bytes {
  /// Whether these bytes spell a JSON number and nothing else.
  var isJSONNumber: Bool {
    var node = Node()
    return (try? scanNumber(at: 0, into: &node)) == count
  }

  /// A text that does not even end in a bracket is malformed, and no higher depth limit would help it.
  fileprivate var depthFault: Halt {
    let ending = last { $0 > .space }
    return ending == .closeBrace || ending == .closeBracket ? .tooDeep : .syntax(expected: .value, offset: count.narrow)
  }

  /// NUL past the end, which no rule of the grammar accepts.
  @inline(always)
  fileprivate func byte(at offset: Int) -> UInt8 { offset < count ? self[offset] : 0 }

  @inline(always)
  fileprivate func skippingSpace(from start: Int) -> Int {
    if byte(at: start) > .space { return start }
    if byte(at: start) == .space, byte(at: start &+ 1) > .space { return start &+ 1 }
    return skippingIndentation(from: start)
  }

  @inline(never)
  private func skippingIndentation(from start: Int) -> Int {
    var at = start
    while case let byte = byte(at: at), byte == .newline || byte == .space || byte == 0x0D || byte == 0x09 {
      at = endOfSpaces(from: at &+ 1)
    }
    return at
  }

  @inline(always)
  fileprivate func expect(_ word: StaticString, at start: Int) throws(Halt) -> Int {
    let end = start &+ word.utf8CodeUnitCount
    guard end <= count, slice(start, end).equals(word.bytes) else {
      throw .syntax(expected: .value, offset: start.narrow)
    }
    return end
  }

  @inline(always)
  fileprivate func scanNumber(at start: Int, into node: inout Node) throws(Halt) -> Int {
    let isNegative = byte(at: start) == .minus
    let firstDigit = isNegative ? start &+ 1 : start
    guard byte(at: firstDigit).isDigit else {
      throw .syntax(expected: isNegative ? .digit : .value, offset: firstDigit.narrow)
    }
    var value = UInt32(self[firstDigit] &- .digitZero)
    var at = firstDigit &+ 1
    if value != 0 {
      while byte(at: at).isDigit {
        value = value &* 10 &+ UInt32(self[at] &- .digitZero)
        at &+= 1
      }
    }
    if byte(at: at) == .period || byte(at: at) | 0x20 == UInt8(ascii: "e") {
      node.kind = .decimal
      return try skippingFractionAndExponent(from: at)
    }
    node.kind = .integer
    if at &- firstDigit <= 9 {
      node.traits = .small
      node.payload = isNegative ? 0 &- value : value
    }
    return at
  }

  private func skippingFractionAndExponent(from start: Int) throws(Halt) -> Int {
    var at = start
    if byte(at: at) == .period { at = try skippingDigits(from: at &+ 1) }
    guard byte(at: at) | 0x20 == UInt8(ascii: "e") else { return at }
    let isSigned = byte(at: at &+ 1) == .plus || byte(at: at &+ 1) == .minus
    return try skippingDigits(from: at &+ (isSigned ? 2 : 1))
  }

  @inline(always)
  private func skippingDigits(from start: Int) throws(Halt) -> Int {
    guard byte(at: start).isDigit else { throw .syntax(expected: .digit, offset: start.narrow) }
    return endOfDigits(from: start)
  }
}
