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
      ?? GraphQLDocument((text ?? parameter("query=")).map { Array($0.utf8) } ?? body, onlyFirst: true)?.operations[0]
      .name
  }

  /// Whether the text of a `query` begins as GraphQL does, and not as a search for shoes.
  package static func hasDocument(urlQuery: ArraySlice<UInt8>, body: [UInt8]) -> Bool {
    let text =
      members(of: body).query
      ?? urlQuery.split(separator: UInt8(ascii: "&")).first { $0.starts(with: "query=".utf8) }?.text.percentDecoded
    return text?.contains("{") == true && text?.contains("}") == true
  }

  /// Reads two strings of a JSON object, and only skims the rest: the variables can be large.
  private static func members(of json: [UInt8]) -> (name: String?, query: String?) {
    var found: (name: ArraySlice<UInt8>?, query: ArraySlice<UInt8>?)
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
        if key?.elementsEqual(#""operationName""#.utf8) == true { found.name = string }
        if key?.elementsEqual(#""query""#.utf8) == true { found.query = string }
        key = key ?? string
      default: break
      }
      index += 1
    }
    func text(_ string: ArraySlice<UInt8>?) -> String? {
      string.flatMap { try? JSONNode(json: Array($0), file: "") }?.string
    }
    return (text(found.name), text(found.query))
  }

  private static func endOfString(in text: [UInt8], from start: Int) -> Int {
    var index = start + 1
    while index < text.count, text[index] != .quote { index += text[index] == .backslash ? 2 : 1 }
    return min(index + 1, text.count)
  }
}
