import WinnowCore

/// The tokens of JSON other than strings (RFC 8259), and the whitespace between them.
extension Bytes {
  /// Whether these bytes spell a JSON number and nothing else.
  var isJSONNumber: Bool {
    var node = Node()
    return (try? scanMagnitude(at: first == .minus ? 1 : 0, into: &node)) == count
  }

  /// A text that does not even end in a bracket is malformed, and no higher depth limit would help it.
  var depthFault: Halt {
    let ending = last { $0 > .space }
    return ending == .closeBrace || ending == .closeBracket ? .tooDeep : .syntax(expected: .value, offset: count.narrow)
  }

  /// NUL past the end, which no rule of the grammar accepts.
  @inline(always)
  func byte(at offset: Int) -> UInt8 { _fastPath(offset < count) ? self[offset] : 0 }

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
  func scanLiteral(at start: Int, into node: inout Node) throws(Halt) -> Int {
    let rest = slice(start, count)
    if rest.hasPrefix("null") { return start &+ 4 }
    node.kind = .boolean
    if rest.hasPrefix("true") { return start &+ 4 }
    guard _fastPath(rest.hasPrefix("false")) else { throw .syntax(expected: .value, offset: start.narrow) }
    return start &+ 5
  }

  /// Reads a number from after its sign.
  @inline(always)
  func scanMagnitude(at start: Int, into node: inout Node) throws(Halt) -> Int {
    guard _fastPath(byte(at: start).isDigit) else { throw .syntax(expected: .digit, offset: start.narrow) }
    var (value, at) = (UInt32(self[start] &- .digitZero), start &+ 1)
    var next = byte(at: at)
    var traits = Node.Traits.small
    if next.isDigit {
      if _slowPath(value == 0) { next = 0 }
      while next.isDigit {
        value = value &* 10 &+ UInt32(next &- .digitZero)
        at &+= 1
        next = byte(at: at)
      }
      if _slowPath(at &- start > 9) { (traits, value) = ([], 0) }
    }
    if next != .comma, next == .period || next | 0x20 == UInt8(ascii: "e") {
      node.kind = .decimal
      return try skippingFractionAndExponent(from: at)
    }
    (node.kind, node.traits, node.payload) = (.integer, traits, value)
    return at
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
  var isJSONSpace: Bool { self == .space || self == .newline || self == 0x0D || self == 0x09 }
}
