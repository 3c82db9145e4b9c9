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
    while at < text.count, freeCapacity > 24 {
      if at &+ 8 <= text.count, text[at] < 0x80 {
        let word = UInt64(littleEndian: text.load(UInt64.self, at: at))
        let plain = word.unplainBytes.trailingZeroBitCount &>> 3
        append(firstOf: word, count: plain)
        at &+= plain
        if plain == 8 { continue }
      }
      let byte = text[at]
      if _fastPath(byte &- .space < 0x5F) {
        if byte == .quote || byte == .backslash { append(.backslash) }
        append(byte)
        at &+= 1
      } else {
        for unit in (Unicode.Scalar(text.nextScalar(at: &at)) ?? "\u{FFFD}").utf16 {
          let escape = JSONEscape(unit)
          append(firstOf: escape.word, count: escape.count)
        }
      }
    }
    return at
  }

  /// SAFETY: there must be room for the whole word, of which only the start counts as written.
  @inline(always)
  private mutating func append(firstOf word: UInt64, count added: Int) {
    withUnsafeMutableBufferPointer { space, count in
      UnsafeMutableRawBufferPointer(space).storeBytes(of: word.littleEndian, toByteOffset: count, as: UInt64.self)
      count &+= added
    }
  }
}

/// The bytes that spell one UTF-16 code unit as a JSON escape.
package struct JSONEscape: RandomAccessCollection {
  /// The first lowest.
  fileprivate let word: UInt64
  package let endIndex: Int

  @inline(always)
  package init(_ unit: UInt16) {
    func escape(_ letter: Unicode.Scalar) -> UInt64 { UInt64(UInt8.backslash) | UInt64(letter.value) << 8 }
    switch unit {
    case 0x0A: (word, endIndex) = (escape("n"), 2)
    case 0x0D: (word, endIndex) = (escape("r"), 2)
    case 0x09: (word, endIndex) = (escape("t"), 2)
    default:
      // Each digit gets a byte. Adding six carries out of those that need a letter.
      let bytes = UInt64(unit >> 8) | UInt64(unit & 0xFF) << 16
      let digits = (bytes >> 4 | bytes << 8) & 0x0F0F_0F0F
      let letters = (digits &+ 0x0606_0606) >> 4 & 0x0101_0101
      (word, endIndex) = (escape("u") | (digits &+ 0x3030_3030 &+ letters &* 39) << 16, 6)
    }
  }

  package var startIndex: Int { 0 }
  package subscript(index: Int) -> UInt8 { UInt8(truncatingIfNeeded: word &>> (8 &* index)) }
}
