import WinnowCore
import WinnowHTTP

/// Tells an item's JSON from the other text that streams carry.
extension Bytes {
  /// Without the blanks and record separators at its ends.
  var withoutFraming: Range<Int> {
    var (start, end) = (0, count)
    while start < end, self[start].isJSONSpace || self[start] == .recordSeparator { start += 1 }
    while start < end, self[end - 1].isJSONSpace { end -= 1 }
    return start..<end
  }

  /// Whether it is a word in brackets, such as `[DONE]`.
  var isMarker: Bool {
    first == .openBracket && last == .closeBracket && count > 2 && self[1].isLetter && !beginsAsContainer
      && !mayHoldMembers
  }

  /// Whether it begins as an object or a list does, so that it is JSON even if it is malformed.
  var beginsAsContainer: Bool {
    guard first == .openBracket else { return first == .openBrace }
    let word = dropFirst().drop(while: \.isJSONSpace).prefix(while: \.isLetter)
    return word.isEmpty || ["true", "false", "null", "NaN", "Infinity"].contains(word.text)
  }

  var mayBeScalar: Bool {
    first == .quote || dropFirst(first == .minus ? 1 : 0).first?.isDigit == true || equals("true") || equals("false")
      || equals("null")
  }

  /// Whether text that cannot be read could carry a member of an object.
  var mayHoldMembers: Bool { contains { $0 == .openBrace || $0 == .quote } }
}
