import WinnowCore

/// The tokens of JSON other than strings (RFC 8259), and the whitespace between them.
extension Bytes {
  /// Whether these bytes spell a JSON number and nothing else.
  var isJSONNumber: Bool {
    var node = Node()
    let start = first == .minus ? 1 : 0
    return byte(at: start).isDigit && (try? scanMagnitude(at: start, into: &node)) == count
  }

  /// A text that does not even end in a bracket is malformed, and no higher depth limit would help it.
  var depthFault: Halt {
    let ending = last { $0 > .space }
    return ending == .closeBrace || ending == .closeBracket ? .tooDeep : .syntax(expected: .value, offset: count.narrow)
  }

  /// NUL past the end, which no rule of the grammar accepts.
  @inline(always)
  func byte(at offset: Int) -> UInt8 { _fastPath(offset < count) ? self[unchecked: offset] : 0 }

  @inline(always)
  func skippingSpace(from start: Int) -> Int {
    var at = start
    while case let byte = byte(at: at), byte <= .space {
      guard _fastPath(byte == .newline) || byte.isJSONSpace else { break }
      at = endOfSpaces(from: at &+ 1)
    }
    return at
  }

  /// Moves past whitespace, and says whether `token` stands there.
  @inline(always)
  func finds(_ token: UInt8, at offset: inout Int) -> Bool {
    if byte(at: offset) == token { return true }
    offset = skippingSpace(from: offset)
    return byte(at: offset) == token
  }

  @inline(always)
  func scanLiteral(at start: Int, into node: inout Node) -> Int? {
    guard start <= count &- 4, case let word = load(UInt32.self, unchecked: start) else { return nil }
    @inline(always) func spells(_ text: StaticString) -> Bool { word == text.bytes.load(UInt32.self, unchecked: 0) }
    if spells("null") { return start &+ 4 }
    guard spells("true") || spells("fals") && byte(at: start &+ 4) == UInt8(ascii: "e") else { return nil }
    node.kind = .boolean
    return start &+ (spells("true") ? 4 : 5)
  }

  /// Reads a number from its first digit.
  @inline(always)
  func scanMagnitude(at start: Int, into node: inout Node) throws(Halt) -> Int {
    let (value, end) = leadingDigits(from: start)
    let next = byte(at: end)
    guard next.continuesNumber else {
      (node.kind, node.traits, node.payload) = (.integer, .small, value)
      return end
    }
    let endOfWhole = _slowPath(next.isDigit && value != 0) ? endOfDigits(from: end) : end
    let endOfAll = try skippingFractionAndExponent(from: endOfWhole)
    node.kind = endOfAll == endOfWhole ? .integer : .decimal
    return endOfAll
  }

  /// Reads a zero, or else up to nine digits. There must be one.
  @inline(always)
  func leadingDigits(from start: Int) -> (value: UInt32, end: Int) {
    var value = UInt32(self[unchecked: start] &- .digitZero)
    for count in 1..<9 {
      let digit = UInt32(byte(at: start &+ count)) &- UInt32(UInt8.digitZero)
      guard digit < 10 else { return (value, start &+ count) }
      value = value &* 10 &+ digit
      if count == 1, _slowPath(value < 10) { return (0, start &+ 1) }
    }
    return (value, start &+ 9)
  }

  @inline(always)
  private func skippingFractionAndExponent(from start: Int) throws(Halt) -> Int {
    var at = start
    if byte(at: at) == .period { at = try skippingDigits(from: at &+ 1) }
    guard byte(at: at) | 0x20 == UInt8(ascii: "e") else { return at }
    let isSigned = byte(at: at &+ 1) == .plus || byte(at: at &+ 1) == .minus
    return try skippingDigits(from: at &+ (isSigned ? 2 : 1))
  }

  @inline(always)
  private func skippingDigits(from start: Int) throws(Halt) -> Int {
    guard _fastPath(byte(at: start).isDigit) else { throw .syntax(expected: .digit, offset: start.narrow) }
    return endOfDigits(from: start)
  }
}

extension UInt8 {
  @inline(always)
  var continuesNumber: Bool { self != .comma && (self == .period || isDigit || self | 0x20 == UInt8(ascii: "e")) }

  @inline(always)
  var isJSONSpace: Bool { self == .space || self == .newline || self == 0x0D || self == 0x09 }
}
