/// Follows the brackets and quotes of JSON that comes in pieces, to find where a value ends. The engine's scanner cannot
/// stop in the middle of one, and reads it afterwards.
@usableFromInline package struct JSONNesting {
  @usableFromInline package var depth = 0
  @usableFromInline package var isInString = false
  @usableFromInline package var isEscaped = false

  package init() {}

  /// Says whether the byte stands outside all strings.
  @inlinable @inline(always) @discardableResult
  package mutating func pass(_ byte: UInt8) -> Bool {
    if isInString {
      (isInString, isEscaped) = (isEscaped || byte != .quote, !isEscaped && byte == .backslash)
      return false
    }
    if byte == .openBrace || byte == .openBracket { depth += 1 }
    if byte == .closeBrace || byte == .closeBracket { depth -= 1 }
    isInString = byte == .quote
    return true
  }
}
