import WinnowCore
import WinnowEngine

/// Tells apart the requests that GraphQL sends to one URL.
package enum GraphQL {
  /// The `operationName` of the body or of the URL's query, or else the name in the text of either one's `query`.
  /// - Parameter body: JSON, or the text itself as `application/graphql` has it.
  package static func operationName(urlQuery: ArraySlice<UInt8>, body: [UInt8]) -> String? {
    let (members, fields) = (body.strings(named: ["operationName", "query"]), urlQuery.queryFields())
    func parameter(_ name: String) -> String? { fields.first { $0.name == name }?.value }
    return [members[0], parameter("operationName")].lazy.compactMap(\.self).first { !$0.isEmpty }
      ?? GraphQLDocument((members[1] ?? parameter("query")).map { Array($0.utf8) } ?? body, onlyFirst: true)?
      .operations[0].name
  }

  /// What the log and the page call a request: its operation's name, or nothing if that has none. Nil unless it is GraphQL.
  package static func label(urlQuery: ArraySlice<UInt8>, body: [UInt8]) -> String? {
    let isNamed =
      urlQuery.withBytes { $0.holds("query=") || $0.holds("operationName=") }
      || body.withBytes { $0.holds(#""query""#) || $0.holds(#""operationName""#) }
    guard isNamed else { return nil }
    let name = operationName(urlQuery: urlQuery, body: body).flatMap {
      $0.utf8.count <= 80 && $0.utf8.allSatisfy(GraphQLDocument.isInName) ? $0 : nil
    }
    return name ?? (hasDocument(urlQuery: urlQuery, body: body) ? "" : nil)
  }

  /// Whether the text of a `query` begins as GraphQL does, and not as a search for shoes.
  package static func hasDocument(urlQuery: ArraySlice<UInt8>, body: [UInt8]) -> Bool {
    let text = body.strings(named: ["query"])[0] ?? urlQuery.queryFields().first { $0.name == "query" }?.value
    return text?.contains("{") == true && text?.contains("}") == true
  }

}
