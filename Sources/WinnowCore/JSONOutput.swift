/// Writing JSON in printable ASCII, so that it is safe in a header, a log line or a terminal.
extension [UInt8] {
  /// Appends a string literal.
  package mutating func appendJSON(_ string: String) { string.withBytes { append($0, named: nil) } }

  /// Appends `,"name":"value"` to an open object.
  package mutating func appendMember(_ name: StaticString, _ value: String) {
    value.withBytes { append($0, named: name.bytes) }
  }

  /// The number must not be negative.
  package mutating func appendMember(_ name: StaticString, _ value: Int) {
    append(addingCapacity: name.utf8CodeUnitCount + 4) { $0.append(name: name.bytes) }
    append(decimal: value)
  }

  /// Room is made for many bytes at a time, since that costs more than writing them.
  private mutating func append(_ text: Bytes, named name: Bytes?) {
    var at = 0
    repeat {
      append(addingCapacity: (name?.count ?? 0) + Swift.min(text.count - at, 64 << 10) + 32) { output in
        if at == 0 {
          if let name { output.append(name: name) }
          output.append(.quote)
        }
        at = output.append(escaping: text, from: at)
        if at == text.count { output.append(.quote) }
      }
    } while at < text.count
  }
}

extension OutputSpan<UInt8> {
  @inline(always)
  fileprivate mutating func append(name: Bytes) {
    append(.comma)
    append(.quote)
    for byte in name { append(byte) }
    append(.quote)
    append(.colon)
  }

  /// Takes valid UTF-8 for as long as there is room for a word, the longest escape and a quote. Returns where it stopped.
  @inline(always)
  fileprivate mutating func append(escaping text: Bytes, from start: Int) -> Int {
    var at = start
    while at < text.count, freeCapacity > 20 {
      if at &+ 8 <= text.count {
        let word = text.load(UInt64.self, at: at)
        let plain = (UInt64(littleEndian: word).unplainBytes.trailingZeroBitCount) &>> 3
        // SAFETY: there is room for the whole word, of which only the plain start counts as written.
        withUnsafeMutableBufferPointer { space, count in
          UnsafeMutableRawBufferPointer(space).storeBytes(of: word, toByteOffset: count, as: UInt64.self)
          count &+= plain
        }
        at &+= plain
        if plain == 8 { continue }
      }
      let byte = text[at]
      if _fastPath(byte &- .space < 0x5F) {
        if byte == .quote || byte == .backslash { append(.backslash) }
        append(byte)
        at &+= 1
      } else {
        let width = Swift.max(1, (~byte).leadingZeroBitCount)
        let value = text.slice(at + 1, at + width).reduce(UInt32(byte & 0xFF >> width)) { $0 << 6 | UInt32($1 & 0x3F) }
        for unit in (Unicode.Scalar(value) ?? "\u{FFFD}").utf16 { spellJSONEscape(unit) { append($0) } }
        at += width
      }
    }
    return at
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
