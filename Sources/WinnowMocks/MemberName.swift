import WinnowCore
import WinnowEngine

/// What a member's name says of its value.
struct MemberName {
  /// In lower case.
  let words: [String]
  private let isSentBack: Bool

  private static let codeWords: Set = [
    "status", "state", "type", "typename", "kind", "role", "code", "currency", "locale", "language", "lang", "color",
    "colour", "version", "sku", "sha", "uuid", "guid", "timezone", "url", "uri", "href", "email", "phone", "isbn",
    "identifier", "ref",
  ]

  init(_ name: String) {
    (words, isSentBack) = name.withBytes { bytes in
      (NameWords(bytes).map { bytes.slice($0.lowerBound, $0.upperBound).text.lowercased() }, bytes.namesIdentifier)
    }
  }

  var last: String { words.last ?? "" }

  /// Whether it is the identity of its own object.
  var isOwnID: Bool { words.count == 1 && ["id", "uuid", "guid", "uid", "pk"].contains(last) }

  /// Whether it is that of some object.
  var isID: Bool {
    isOwnID || words.first == "id" || ["id", "ids", "uuid", "key", "slug", "sku", "sid"].contains(last)
  }

  /// Whether a program reads the value, and not a person.
  var isForPrograms: Bool { isSentBack || isID || Self.codeWords.contains(last) }
}
