import WinnowCore

/// What `minLength` and `maxLength` count.
package enum LengthUnit: String, CaseIterable, BitwiseCopyable {
  case scalars, graphemes, utf16, utf8

  func length(of text: Bytes) -> Int {
    switch self {
    case .utf8: text.count
    case .scalars: text.count { $0 & 0xC0 != 0x80 }
    case .utf16: Self.scalars.length(of: text) + text.count { $0 >= 0xF0 }
    case .graphemes:
      text.allScalars { !ScalarTraits.of($0).contains(.joining) }
        ? Self.scalars.length(of: text) : String(decoding: text, as: UTF8.self).count
    }
  }

  /// The size of the longest prefix that is within `limit` and ends between graphemes.
  func prefixByteCount(of text: Bytes, limit: Int) -> Int {
    var end = 0
    var used = 0
    for grapheme in String(decoding: text, as: UTF8.self) {
      let next = end + grapheme.utf8.count
      used += self == .graphemes ? 1 : length(of: text.slice(end, next))
      if used > limit { break }
      end = next
    }
    return end
  }
}
