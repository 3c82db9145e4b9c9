/// The JSON grammar (RFC 8259), strictly, written onto the tape.
extension Tape {
  /// Scans the source. The root is node 0.
  mutating func scan(maxDepth: Int) throws(Halt) {
    guard source.count < Self.sizeLimit else { throw .tooLarge }
    try scanText(source, from: startsWithByteOrderMark ? 3 : 0, maxDepth: maxDepth)
  }

  var startsWithByteOrderMark: Bool { source.starts(with: [0xEF, 0xBB, 0xBF]) }

  /// Appends the one value that `input` holds from `start`.
  mutating func scanText(_ input: Bytes, from start: Int, maxDepth: Int) throws(Halt) {
    let root = try append(Node())
    let end = try scanValue(root, input, at: input.skippingSpace(from: start), depthLeft: maxDepth, under: 0)
    let rest = input.skippingSpace(from: end)
    guard rest == input.count else { throw .syntax(expected: .end, offset: rest.narrow) }
  }

  @inline(always)
  mutating func append(_ node: Node) throws(Halt) -> Int {
    if nodes.count == nodes.capacity { try makeRoomForNodes() }
    nodes.appendWithinCapacity(node)
    return nodes.count &- 1
  }

  @inline(never)
  private mutating func makeRoomForNodes() throws(Halt) {
    guard freeMemory >= MemoryLayout<Node>.stride else { throw .tooLarge }
    nodes.grow(toHold: nodes.count + 1, atMost: nodes.count + freeMemory / MemoryLayout<Node>.stride)
  }

  /// Fills in a node with the value at `start`, and returns where the value ends.
  /// - Parameter key: The predictor's slot for the nearest key above.
  @inline(always)
  private mutating func scanValue(
    _ node: Int, _ input: Bytes, at start: Int, depthLeft: Int, under key: Int
  ) throws(Halt) -> Int {
    let end: Int
    let value = nodes.base + node
    value.pointee.start = start.narrow
    // Tests in order of frequency: a `switch` becomes an indirect jump, which costs more than all of them.
    let first = input.byte(at: start)
    if first == .quote {
      let (quote, traits) = try StringSyntax.scan(input, from: start &+ 1)
      end = quote &+ 1
      value.pointee.kind = .string
      if !traits.isEmpty { note(traits, of: node) }
    } else if first <= UInt8(ascii: "9") {
      end = try input.scanNumber(at: start, into: &value.pointee)
    } else if first | 0x20 == .openBrace {
      guard depthLeft > 0 else { throw input.depthFault }
      value.pointee.kind = first == .openBrace ? .object : .array
      end =
        try first == .openBrace
        ? scanMembers(of: node, input, from: start &+ 1, depthLeft: depthLeft &- 1, under: key)
        : scanItems(of: node, input, from: start &+ 1, depthLeft: depthLeft &- 1, under: key)
      self[node].end = end.narrow
      return end
    } else if first == UInt8(ascii: "n") {
      end = try input.expect("null", at: start)
    } else {
      end = try first == UInt8(ascii: "t") ? input.expect("true", at: start) : input.expect("false", at: start)
      value.pointee.kind = .boolean
    }
    value.pointee.end = end.narrow
    return end
  }

  @inline(never)
  private mutating func note(_ traits: Node.Traits, of string: Int) {
    self[string].traits = traits
    if traits.contains(.malformed) { irregular.append(string.narrow) }
    guard traits.contains(.suspect) else { return }
    var container = Int(self[string].parent)
    while self[container].kind.isContainer, self[container].traits.insert(.suspect).inserted {
      container = Int(self[container].parent)
    }
  }

  private mutating func scanItems(
    of array: Int, _ input: Bytes, from start: Int, depthLeft: Int, under key: Int
  ) throws(Halt) -> Int {
    var at = input.skippingSpace(from: start)
    if input.byte(at: at) == .closeBracket { return at &+ 1 }
    self[array].payload = nodes.count.narrow
    var position: UInt32 = 0
    while true {
      let item = try append(Node(parent: array.narrow, keyStart: position))
      at = try scanValue(item, input, at: at, depthLeft: depthLeft, under: key)
      guard input.finds(.comma, at: &at) else { break }
      self[item].next = nodes.count.narrow
      position &+= 1
      at = input.skippingSpace(from: at &+ 1)
    }
    guard input.byte(at: at) == .closeBracket else { throw .syntax(expected: .commaOrBracket, offset: at.narrow) }
    return at &+ 1
  }

  private mutating func scanMembers(
    of object: Int, _ input: Bytes, from start: Int, depthLeft: Int, under context: Int
  ) throws(Halt) -> Int {
    var at = input.skippingSpace(from: start)
    if input.byte(at: at) == .closeBrace { return at &+ 1 }
    self[object].payload = nodes.count.narrow
    let (known, links) = predictor.tables()
    var link = links + (2 &* context &+ 1)
    var keySet: UInt64 = 0
    while true {
      let member = try append(Node(parent: object.narrow))
      var slot = Int(link.pointee)
      let key = known + slot
      if key.pointee.pattern.stands(in: input, at: at) {
        self[member].keyStart = (at &+ 1).narrow
        self[member].keyLength = key.pointee.length
        keySet &+= key.pointee.hash
        at &+= Int(key.pointee.length) &+ 3
      } else {
        let scanned = try scanKey(of: member, input, at: at, under: context)
        (at, slot, link.pointee) = (scanned.end, scanned.slot, UInt16(truncatingIfNeeded: scanned.slot))
        keySet &+= scanned.hash
      }
      at = try scanValue(member, input, at: input.skippingSpace(from: at), depthLeft: depthLeft, under: slot)
      guard input.finds(.comma, at: &at) else { break }
      self[member].next = nodes.count.narrow
      link = links + 2 &* slot
      at = input.skippingSpace(from: at &+ 1)
    }
    guard input.byte(at: at) == .closeBrace else { throw .syntax(expected: .commaOrBrace, offset: at.narrow) }
    if self[object].traits.contains(.malformed) {
      irregular.append(object.narrow)
    } else if !predictor.knowsAsDistinct(keySet) {
      if hasRepeatedKey(object) { irregular.append(object.narrow) } else { predictor.learnAsDistinct(keySet) }
    }
    return at &+ 1
  }

  /// Reads a key and its colon.
  @inline(never)
  private mutating func scanKey(
    of member: Int, _ input: Bytes, at start: Int, under context: Int
  ) throws(Halt) -> (end: Int, hash: UInt64, slot: Int) {
    guard input.byte(at: start) == .quote else { throw .syntax(expected: .key, offset: start.narrow) }
    let (quote, traits) = try StringSyntax.scan(input, from: start &+ 1)
    var key = input.slice(start &+ 1, quote)
    self[member].keyTraits = traits
    if traits.contains(.suspect) { self[Int(self[member].parent)].traits.insert(.malformed) }
    self[member].keyStart = (start &+ 1).narrow
    if !traits.isDisjoint(with: [.escaped, .malformed]) {
      key = decode(key, isMalformed: traits.contains(.malformed))
      self[member].keyStart = try store(key, header: [(start &+ 1).narrow, (quote &- start &- 1).narrow])
    }
    self[member].keyLength = key.count.narrow
    var colon = quote &+ 1
    guard input.finds(.colon, at: &colon) else { throw .syntax(expected: .colon, offset: colon.narrow) }
    let hash = hash(key)
    let slot = predictor.learn(
      input, at: start, length: key.count, hash: hash, isPlain: traits.isEmpty, inside: context)
    return (colon &+ 1, hash, slot)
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

  /// Moves past whitespace, and says whether `token` stands there.
  @inline(always)
  fileprivate func finds(_ token: UInt8, at offset: inout Int) -> Bool {
    if byte(at: offset) == token { return true }
    offset = skippingSpace(from: offset)
    return byte(at: offset) == token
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
