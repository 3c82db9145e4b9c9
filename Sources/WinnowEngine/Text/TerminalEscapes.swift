import WinnowCore

/// A terminal's escape sequences. A colour is data, as in a notebook's traceback; the rest can move the cursor and
/// overwrite what was shown.
enum TerminalEscapes {
  static var escape: UInt8 { 0x1B }

  /// The text without its `ESC [` sequences and lone ESCs. The output needs as much room as the text takes.
  static func removing(from text: Bytes, keepingColours: Bool, into output: inout TextOutput) -> Bytes {
    var copied = 0
    var index = 0
    while let start = text[index...].firstIndex(of: escape) {
      let sequence = controlSequence(in: text, at: start)
      index = sequence?.end ?? start + 1
      if keepingColours, sequence?.isColour == true { continue }
      output.append(text, copied..<start)
      copied = index
    }
    guard copied > 0 else { return text }
    output.append(text, copied..<text.count)
    return output.bytes
  }

  /// `ESC [`, parameters and a final byte (ECMA-48, section 5.4).
  private static func controlSequence(in text: Bytes, at start: Int) -> (end: Int, isColour: Bool)? {
    guard start + 1 < text.count, text[start + 1] == .openBracket else { return nil }
    let parameters = text[(start + 2)...].prefix { $0.isDigit || ";:?".utf8.contains($0) }
    guard parameters.endIndex < text.count, case let final = text[parameters.endIndex], (0x40...0x7E).contains(final)
    else { return nil }
    return (parameters.endIndex + 1, "mK".utf8.contains(final) && !parameters.contains(UInt8(ascii: "?")))
  }
}
