/// Writing JSON in printable ASCII, so that it is safe in a header, a log line or a terminal.
extension [UInt8] {
  /// Appends a string literal.
  package mutating func appendJSON(_ string: String) {
    func isPlain(_ byte: UInt8) -> Bool { byte &- .space < 0x5F && byte != .quote && byte != .backslash }
    append(.quote)
    let wasPlain = string.withBytes { text in
      guard text.allSatisfy(isPlain) else { return false }
      append(contentsOf: text)
      return true
    }
    if !wasPlain {
      for unit in string.utf16 {
        if let byte = UInt8(exactly: unit), byte >= .space, byte < 0x7F {
          if !isPlain(byte) { append(.backslash) }
          append(byte)
        } else {
          spellJSONEscape(unit) { append($0) }
        }
      }
    }
    append(.quote)
  }

  /// Appends `,"name":"value"` to an open object.
  package mutating func appendMember(_ name: StaticString, _ value: String) {
    appendName(name)
    appendJSON(value)
  }

  /// The number must not be negative.
  package mutating func appendMember(_ name: StaticString, _ value: Int) {
    appendName(name)
    append(decimal: value)
  }

  private mutating func appendName(_ name: StaticString) {
    append(",\"")
    append(name)
    append("\":")
  }
}

/// Spells one UTF-16 code unit as a JSON escape.
package func spellJSONEscape(_ unit: UInt16, emit: (UInt8) -> Void) {
  emit(.backslash)
  switch unit {
  case 0x0A: emit(UInt8(ascii: "n"))
  case 0x0D: emit(UInt8(ascii: "r"))
  case 0x09: emit(UInt8(ascii: "t"))
  default:
    emit(UInt8(ascii: "u"))
    for shift in stride(from: 12, through: 0, by: -4) {
      let digit = UInt8(unit >> shift & 0xF)
      emit(digit < 10 ? .digitZero + digit : UInt8(ascii: "a") + digit - 10)
    }
  }
}
