import WinnowEngine
import WinnowHTTP

/// Finds the example that a document gives for a response, or puts one together from those of its schema's members.
struct ExampleReader {
  typealias Located = OpenAPIDocument.Located

  private let document: OpenAPIDocument
  /// The schemas that are being filled in, since one may contain itself.
  private var open: Set<ObjectIdentifier> = []
  /// Schemas that share parts can describe a value of exponential size.
  private var schemasLeft = 2000

  static func example(of response: Located, in document: OpenAPIDocument) -> MadeUpAnswer.Content? {
    guard let response = try? document.resolve(response) else { return nil }
    var reader = ExampleReader(document: document)
    let byType = response[document.isSwagger ? "examples" : "content"]?.children ?? []
    let ordered = byType.filter { isJSON($0.key) } + byType.filter { !isJSON($0.key) }
    for (type, holder) in ordered {
      guard let value = document.isSwagger ? holder.node : reader.value(ofMedia: holder) else { continue }
      return content(value, as: type)
    }
    return response["schema"].flatMap { reader.value(of: $0) }.map { content($0, as: "application/json") }
  }

  private static func isJSON(_ type: String) -> Bool { ArraySlice(type.utf8).isJSONMediaType }

  private static func content(_ value: JSONNode, as type: String) -> MadeUpAnswer.Content {
    guard !type.contains("*") else { return MadeUpAnswer.Content(value) }
    // Many documents give a JSON example as a string that holds it.
    let isWrittenOut = value.string.map { !isJSON(type) || $0.first { !$0.isWhitespace }.map("{[".contains) == true }
    return MadeUpAnswer.Content(
      isWrittenOut == true ? Array((value.string ?? "").utf8) : value.serialized, mediaType: type)
  }

  private mutating func value(ofMedia media: Located) -> JSONNode? {
    guard let media = try? document.resolve(media) else { return nil }
    let named = (media["examples"]?.children ?? []).compactMap { try? document.resolve($0.value).node }
    return media.node["example"] ?? named.compactMap { $0["value"] ?? $0["dataValue"] ?? $0["serializedValue"] }.first
      ?? media["schema"].flatMap { value(of: $0) }
  }

  private mutating func value(of reference: Located) -> JSONNode? {
    func stated(_ schema: JSONNode) -> JSONNode? { schema["example"] ?? schema["examples"]?.items?.first }
    if let example = stated(reference.node) { return example }
    schemasLeft -= 1
    guard schemasLeft > 0, open.count < 32, let schema = try? document.resolve(reference),
      schema.node["writeOnly"]?.bool != true, open.insert(ObjectIdentifier(schema.node)).inserted
    else { return nil }
    defer { open.remove(ObjectIdentifier(schema.node)) }
    let node = schema.node
    if let given = stated(node) ?? node["const"] ?? node["default"] ?? node["enum"]?.items?.first { return given }
    if let items = schema["items"] { return value(of: items).map { .array([$0]) } }

    var parts = (schema["allOf"]?.children ?? []).compactMap { value(of: $0.value) }
    for (_, branch) in (schema["oneOf"] ?? schema["anyOf"])?.children ?? [] {
      guard let chosen = value(of: branch) else { continue }
      parts.append(chosen)
      break
    }
    let members = (schema["properties"]?.children ?? []).compactMap { key, member in
      value(of: member).map { JSONNode.Member(key, $0) }
    }
    if !members.isEmpty { parts.append(JSONNode(.object(members))) }
    return parts.dropFirst().reduce(parts.first) { $0?.merging($1) }
  }
}

extension OpenAPIDocument.Located {
  /// Members by their names, or items by their indexes.
  fileprivate var children: [(key: String, value: Self)] {
    let pairs = node.members?.map { ($0.key, $0.value) } ?? (node.items ?? []).enumerated().map { (String($0), $1) }
    return pairs.map { ($0, child($0, $1)) }
  }
}
