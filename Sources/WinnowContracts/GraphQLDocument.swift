import WinnowCore

/// The outline of a GraphQL document (GraphQL, October 2021, section 2).
package struct GraphQLDocument {
  package private(set) var operations: [(name: String?, isMutation: Bool)] = []
  private var fields: [UInt8] = []
  /// Each literal that a field is given, under the names that lead to it. A string is without its quotes.
  package private(set) var arguments: [(field: String, name: String, value: String)] = []

  /// Such as `{book{id title}}`: without arguments, which can be secret.
  package var selection: String { fields.text }

  /// Nil for other text, such as JSON or a search for shoes.
  /// - Parameter onlyFirst: Stops at the start of the first operation.
  package init?(_ text: [UInt8], onlyFirst: Bool = false) {
    var (rest, braces, parentheses) = (text[...], 0, 0)
    var head: [ArraySlice<UInt8>] = []
    var (literals, field) = (LiteralReader(), text[..<0])
    while let token = Self.takeToken(from: &rest), let first = token.first {
      if first == UInt8(ascii: "(") { parentheses += 1 }
      defer { if first == UInt8(ascii: ")") { parentheses -= 1 } }
      if braces == 0, head.count < 2, first != .openBrace, first != .quote { head.append(token) }
      guard parentheses == 0 else {
        if braces > 0, !onlyFirst, let literal = literals.read(token, isName: rest.first { $0 > .space } == .colon) {
          arguments.append((field.prefix(64).text, literal.name, literal.value))
        }
        continue
      }
      field = token
      if braces == 0, case let keyword = head.first?.text ?? "query", keyword != "fragment" {
        guard ["query", "mutation", "subscription"].contains(keyword) else { return nil }
        let name = head.dropFirst().first { $0.allSatisfy(Self.isInName) }?.text
        if first == .openBrace { operations.append((name, keyword == "mutation")) }
        if onlyFirst, !operations.isEmpty { return }
      }
      if first == .quote, braces > 0 { return nil }
      if first == .openBrace { (braces, head) = (braces + 1, []) }
      if !onlyFirst, first.isAny(of: "{}") || !fields.isEmpty && Self.isInName(first) {
        fields += (Self.isInName(first) && fields.last.map(Self.isInName) == true ? [.space] : []) + token
      }
      if first == .closeBrace { braces -= 1 }
    }
    guard braces == 0, !operations.isEmpty else { return nil }
  }

  static func isInName(_ byte: UInt8) -> Bool { byte.isLetter || byte.isDigit || byte == UInt8(ascii: "_") }

  private static func takeToken(from rest: inout ArraySlice<UInt8>) -> ArraySlice<UInt8>? {
    while let first = rest.first, first <= .space || first >= 0x80 || first.isAny(of: ",#") {
      rest = first == UInt8(ascii: "#") ? rest.drop { !$0.isAny(of: "\r\n") } : rest.dropFirst()
    }
    guard let first = rest.first else { return nil }
    var end =
      isInName(first) || first.isAny(of: "$-") ? rest.dropFirst().prefix(while: isInName).endIndex : rest.startIndex + 1
    if first == .quote {
      let mark = rest.starts(with: #"""""#.utf8) ? rest.prefix(3) : rest.prefix(1)
      end = mark.endIndex
      while end < rest.endIndex, !rest[end...].starts(with: mark) { end += rest[end] == .backslash ? 2 : 1 }
      end = min(end + mark.count, rest.endIndex)
    }
    defer { rest = rest[end...] }
    return rest[..<end]
  }
}

/// Follows the tokens between a field's parentheses.
private struct LiteralReader {
  private var names = [""]

  mutating func read(_ token: ArraySlice<UInt8>, isName: Bool) -> (name: String, value: String)? {
    if isName {
      names[names.count - 1] = token.prefix(64).text
    } else if token.first == .openBrace {
      names.append("")
    } else if token.first == .closeBrace, names.count > 1 {
      names.removeLast()
    } else if token.first?.isAny(of: "$()[]:.") == false {
      let value = token.drop { $0 == .quote }
      return (names.prefix(8).joined(separator: "."), value.dropLast(token.count - value.count).text)
    }
    return nil
  }
}
