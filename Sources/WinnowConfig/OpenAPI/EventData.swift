import WinnowEngine

/// What the data of a server-sent event may be. It is text, unless its schema says that it is JSON.
struct EventData {
  typealias Located = OpenAPIDocument.Located

  /// It may be JSON under any one of these.
  var json: [Located] = []
  /// False if the only texts are those that an `enum` or a `const` lists, such as `[DONE]`.
  var mayBeAnyText = false
  /// Those texts. One such as `42` is read as JSON too.
  var listed: [String] = []

  static func anyOf(_ alternatives: [EventData]) -> EventData {
    EventData(
      json: alternatives.flatMap(\.json), mayBeAnyText: alternatives.contains(where: \.mayBeAnyText),
      listed: alternatives.flatMap(\.listed))
  }

  static func allOf(_ schemas: [Located], in document: OpenAPIDocument, depth: Int = 0) -> EventData {
    let parts = schemas.flatMap { document.parts(of: $0) }
    if let content = document.combining("allOf", parts.compactMap { $0["contentSchema"] }) {
      return EventData(json: [content])
    }
    // Some generators write the data's JSON in place of its text.
    if let own = document.combining("allOf", schemas.filter { document.parts(of: $0).contains(where: \.node.saysJSON) })
    {
      let types = parts.map(\.node.types).filter { !$0.isEmpty }
      return EventData(json: [own], mayBeAnyText: types.contains { $0.contains("string") && $0.count > 1 })
    }
    guard let holder = parts.first(where: { !$0.unions.isEmpty }), depth < 4 else {
      let listed = parts.lazy.compactMap(\.node.allowedStrings).first
      return EventData(mayBeAnyText: listed == nil, listed: listed ?? [])
    }
    var data = anyOf(holder.unions[0].map { allOf([$0], in: document, depth: depth + 1) })
    // A union of JSON values stays as it is written, with its discriminator.
    if !data.json.isEmpty, document.parts(of: holder, throughUnions: true).allSatisfy({ $0["contentSchema"] == nil }) {
      data.json = [schemas.count == 1 ? schemas[0] : holder]
    }
    return data
  }
}

extension JSONNode {
  fileprivate var saysJSON: Bool {
    let keywords = [
      "type", "enum", "const", "properties", "required", "additionalProperties", "patternProperties",
      "unevaluatedProperties", "dependentSchemas", "dependencies", "if", "items", "prefixItems", "unevaluatedItems",
      "contains",
    ]
    return !describesText && keywords.contains { self[$0] != nil }
  }
}
