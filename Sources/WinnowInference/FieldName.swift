import WinnowCore

/// An object's key or a path's segment, and what its spelling suggests.
struct FieldName {
  let text: String

  init(_ text: String) { self.text = text }

  /// In lower case, split at punctuation and where camel case starts a word.
  var words: [String] {
    var spaced: [UInt8] = []
    var previous = UInt8.space
    for byte in text.utf8 {
      if byte != byte.lowercased && previous == previous.lowercased { spaced.append(.space) }
      spaced.append(byte.isLetter || byte.isDigit || byte >= 0x80 ? byte.lowercased : .space)
      previous = byte
    }
    return spaced.split(separator: .space).map { String(decoding: $0, as: UTF8.self) }
  }

  var suggestsInteger: Bool { words.last.map(Self.integerWords.contains) ?? false }

  /// Whether the member's value could be what a URL calls its object.
  var suggestsIdentifier: Bool { words.last.map(Self.identifierWords.contains) ?? false }

  /// Whether it reads as a value, such as an id, a date, an address or a token, and not as a name that a programmer
  /// chose. Such text stays out of a draft.
  var isData: Bool {
    let scalars = text.unicodeScalars
    guard let first = scalars.first, scalars.count <= 64,
      first.properties.isAlphabetic || "_$@".unicodeScalars.contains(first),
      scalars.dropFirst().allSatisfy(Self.canBeInName)
    else { return true }
    let digitRuns = text.utf8.split { !$0.isDigit }
    let digits = digitRuns.reduce(0) { $0 + $1.count }
    let words = words
    // Random letters change case far more often than words do.
    let looksRandom = scalars.count >= 16 && words.count * 3 > scalars.count || words.contains { $0.utf8.count >= 24 }
    return digits >= 5 || digitRuns.count >= 3 || looksRandom
  }

  private static func canBeInName(_ scalar: Unicode.Scalar) -> Bool {
    let properties = scalar.properties
    let isLetter = properties.isAlphabetic || properties.isGraphemeExtend || properties.generalCategory == .spacingMark
    return isLetter && !properties.isDefaultIgnorableCodePoint || "0123456789_-.:$ ".unicodeScalars.contains(scalar)
  }

  static func camelCase(_ words: some Sequence<String>) -> String {
    words.enumerated().map { $0 == 0 ? $1 : $1.prefix(1).uppercased() + $1.dropFirst() }.joined()
  }

  private static let integerWords: Set = [
    "id", "ids", "count", "index", "number", "page", "pages", "year", "copies", "offset", "limit", "port", "code",
    "status",
  ]
  private static let identifierWords: Set = [
    "id", "slug", "login", "username", "handle", "name", "key", "code", "sku", "token",
  ]
}
