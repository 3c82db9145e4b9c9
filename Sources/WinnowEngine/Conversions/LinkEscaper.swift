import WinnowCore

/// Percent-encodes what a link may not hold after its host (RFC 3986, section 2.1).
///
/// The result must be the link that a browser would follow. So text that browsers read in a way of their own is left:
/// they trim spaces, drop line breaks, and take a backslash for a slash.
enum LinkEscaper {
  /// JSON that is valid until the tape is next used. Nil if the text needs nothing, or is not plainly one link.
  @inline(never)
  static func json(for text: Bytes, _ tape: inout Tape, _ cleaner: inout TextCleaner) -> Bytes? {
    var reader = FormatReader(text)
    guard reader.takeSchemeAndSlashes() else { return nil }
    reader.skip { !URIParts.endsSegment($0) }
    let origin = text.slice(0, reader.index)
    guard URIParts(origin) != nil, isOneLink(text), cleaner.clean(text, as: .strict) == nil else { return nil }
    tape.scratch.truncate(to: 0)
    tape.scratch.append(.quote)
    var (copied, isInFragment) = (0, false)
    while !reader.isAtEnd {
      if reader.skipEncoded(.path) > 0 { continue }
      if !isInFragment, reader.take("#") {
        isInFragment = true
        continue
      }
      tape.scratch.append(contentsOf: text.slice(copied, reader.index))
      let (byte, digits) = (Int(reader.next), ("0123456789ABCDEF" as StaticString).bytes)
      for escape in [UInt8(ascii: "%"), digits[byte >> 4], digits[byte & 0xF]] { tape.scratch.append(escape) }
      reader.index += 1
      copied = reader.index
    }
    guard copied > 0 else { return nil }
    tape.scratch.append(contentsOf: text.slice(copied, text.count))
    tape.scratch.append(.quote)
    return tape.scratch.bytes
  }

  /// It is not if it is a template, or damaged, or if a second link follows a space.
  private static func isOneLink(_ text: Bytes) -> Bool {
    guard text.trimmingWhitespace.count == text.count, text.allScalars(satisfy: { $0 != 0xFFFD }) else { return false }
    var reader = FormatReader(text)
    while true {
      reader.skip { $0 > .space && $0 != 0x7F && $0 != .backslash && $0 != .openBrace && $0 != .closeBrace }
      guard reader.take(" ") else { return reader.isAtEnd }
      if reader.takeSchemeAndSlashes() { return false }
    }
  }
}

extension FormatReader {
  fileprivate mutating func takeSchemeAndSlashes() -> Bool { skip(.scheme) > 0 && take(":") && take("/") && take("/") }
}
