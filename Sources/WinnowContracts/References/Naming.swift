import WinnowEngine

extension SchemaName {
  /// Names the schema that a reference leads to.
  /// - Parameter entry: The document that loading began with, from which `amend` resolves its keys.
  static func of(fragment: String, in document: String, entry: String) -> SchemaName {
    let file = document == entry ? "" : URIReference.relative(document, to: entry)
    guard let segments = JSONPointer.segments(fragment) else {
      return SchemaName(fragment, reference: file + "#" + fragment)
    }
    let isComponent = segments.count > 2 && segments.starts(with: ["components", "schemas"])
    let isDefinition = segments.count > 1 && holdsDefinitions(segments[0])
    let nameEnd = isComponent ? 3 : isDefinition ? 2 : nil
    // Elsewhere in a file, the declaration is as far as the pointer goes before it enters a schema's keywords.
    let length = nameEnd ?? segments.firstIndex(where: subschemaKeywords.contains) ?? segments.count
    let pointer = length == 0 ? "" : "#" + JSONPointer.string(Array(segments[..<length]))
    var name =
      nameEnd == nil
      ? SchemaName(length == 0 ? URIReference.relative(document, to: entry).percentDecoded : file + pointer)
      : SchemaName(segments[length - 1], reference: file.isEmpty && segments[0] != "$defs" ? nil : file + pointer)
    var rest = segments[length...]
    while let keyword = rest.popFirst() {
      let hasKey = keyedKeywords.contains(keyword) || keyword == "items" && rest.first.flatMap { Int($0) } != nil
      name = SchemaName(keyword, hasKey ? rest.popFirst() : nil, in: name)
    }
    return name
  }

  private static func holdsDefinitions(_ keyword: String) -> Bool { keyword == "$defs" || keyword == "definitions" }

  private static let keyedKeywords: Set = [
    "properties", "patternProperties", "dependentSchemas", "dependencies", "prefixItems", "allOf", "anyOf", "oneOf",
    "$defs", "definitions",
  ]
  private static let subschemaKeywords = keyedKeywords.union(["items", "additionalProperties", "then", "else", "not"])
}
