import WinnowCore
import WinnowEngine

/// Tells apart the requests that GraphQL sends to one URL.
package enum GraphQL {
  /// The `operationName` of the body or of the URL's query, or else the name in the text of either one's `query`.
  /// - Parameter body: JSON, or the text itself as `application/graphql` has it.
  package static func operationName(urlQuery: ArraySlice<UInt8>, body: [UInt8]) -> String? {
    let (name, text) = members(of: body)
    let pairs = urlQuery.split(separator: UInt8(ascii: "&"))
    func parameter(_ key: String) -> String? {
      pairs.first { $0.starts(with: key.utf8) }?.dropFirst(key.utf8.count).map { $0 == .plus ? .space : $0 }.text
        .percentDecoded
    }
    return [name, parameter("operationName=")].lazy.compactMap(\.self).first { !$0.isEmpty }
      ?? firstOperation(in: (text ?? parameter("query=")).map { Array($0.utf8) } ?? body)
  }

  /// What a replay tells operations apart by: the name, or for a body's operation without one, the fields that it selects.
  package static func identity(urlQuery: ArraySlice<UInt8>, body: [UInt8]) -> String? {
    operationName(urlQuery: urlQuery, body: body) ?? members(of: body).query.flatMap { selection(in: Array($0.utf8)) }
  }

  /// Such as `{book{id title}}`, without arguments and strings, which can be secret. Nil for what is not GraphQL.
  private static func selection(in text: [UInt8]) -> String? {
    var selection: [UInt8] = []
    var (depth, index, isApart) = (0, 0, false)
    while index < text.count {
      let byte = text[index]
      index = byte == .quote ? endOfString(in: text, from: index) : index + 1
      if byte == UInt8(ascii: "(") { depth += 1 }
      if depth == 0, byte == .openBrace || !selection.isEmpty && (byte == .closeBrace || isInName(byte)) {
        if isApart, isInName(byte), selection.last.map(isInName) == true { selection.append(.space) }
        selection.append(byte)
      }
      if byte == UInt8(ascii: ")") { depth -= 1 }
      isApart = !isInName(byte)
    }
    return selection.last == .closeBrace ? selection.text : nil
  }

  private static func isInName(_ byte: UInt8) -> Bool { byte.isLetter || byte.isDigit || byte == UInt8(ascii: "_") }

  /// Whether the text of a `query` begins as GraphQL does, and not as a search for shoes.
  package static func hasDocument(urlQuery: ArraySlice<UInt8>, body: [UInt8]) -> Bool {
    let text =
      members(of: body).query
      ?? urlQuery.split(separator: UInt8(ascii: "&")).first { $0.starts(with: "query=".utf8) }?.text.percentDecoded
    return text?.contains("{") == true && text?.contains("}") == true
  }

  /// Reads two strings of a JSON object, and only skims the rest: the variables can be large.
  private static func members(of json: [UInt8]) -> (name: String?, query: String?) {
    var found: (name: String?, query: String?)
    var (depth, index) = (0, 0)
    var key: ArraySlice<UInt8>?
    while index < json.count {
      switch json[index] {
      case .openBracket where depth == 0: return (nil, nil)
      case .openBrace, .openBracket: depth += 1
      case .closeBrace, .closeBracket: depth -= 1
      case .comma where depth == 1: key = nil
      case .quote:
        let string = json[index..<endOfString(in: json, from: index)]
        index = string.endIndex - 1
        guard depth == 1 else { break }
        var text: String? { (try? JSONNode(json: Array(string), file: ""))?.string }
        if key?.elementsEqual(#""operationName""#.utf8) == true { found.name = text }
        if key?.elementsEqual(#""query""#.utf8) == true { found.query = text }
        key = key ?? string
      default: break
      }
      index += 1
    }
    return found
  }

  private static func endOfString(in text: [UInt8], from start: Int) -> Int {
    var index = start + 1
    while index < text.count, text[index] != .quote { index += text[index] == .backslash ? 2 : 1 }
    return min(index + 1, text.count)
  }

  /// Passes comments, strings and fragments (GraphQL, October 2021, section 2).
  private static func firstOperation(in text: [UInt8]) -> String? {
    let block = #"""""#.utf8
    var (depth, index) = (0, 0)
    var keyword: String?
    while index < text.count {
      let byte = text[index]
      var end = index + 1
      if byte == UInt8(ascii: "#") {
        end = text[index...].firstIndex { $0 == .newline || $0 == 0x0D } ?? text.count
      } else if byte == .quote {
        end =
          text[index...].starts(with: block)
          ? text[(index + 3)...].firstRange(of: block)?.upperBound ?? text.count : endOfString(in: text, from: index)
      } else if depth == 0, isInName(byte) {
        end = text[index...].firstIndex { !isInName($0) } ?? text.count
        if let keyword, keyword != "fragment" {
          return ["query", "mutation", "subscription"].contains(keyword) ? text[index..<end].text : nil
        }
        keyword = keyword ?? text[index..<end].text
      } else if "{(@".utf8.contains(byte), keyword != "fragment" {
        return nil
      } else if byte == .openBrace {
        depth += 1
      } else if byte == .closeBrace {
        depth -= 1
        if depth == 0 { keyword = nil }
      }
      index = end
    }
    return nil
  }
}
