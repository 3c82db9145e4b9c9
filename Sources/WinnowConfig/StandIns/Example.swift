import WinnowEngine
import WinnowHTTP

/// What a document gives as an example of a response's body.
struct Example {
  let name: String?
  let value: JSONNode

  /// - Parameter holder: The object with the schema: a media type's, or in Swagger 2.0 the response.
  static func all(in holder: OpenAPIDocument.Located, as type: [UInt8], of document: OpenAPIDocument) -> [Example] {
    let listed =
      holder["examples"].map { list in (list.node.members ?? []).map { (name: $0.key, list.child($0.key, $0.value)) } }
      ?? []
    let found: [(String?, JSONNode?)] =
      if document.isSwagger {
        listed.filter {
          $0.name.utf8.elementsEqual(type)
            || Array($0.name.utf8).isJSONMediaType && (type.isJSONMediaType || type.last == UInt8(ascii: "*"))
        }.map { (nil, $1.node) }
      } else {
        [(nil, holder.node["example"])]
          + listed.map { name, example in
            let node = try? document.resolve(example).node
            return (name, node?["value"] ?? node?["dataValue"] ?? node?["serializedValue"])
          }
      }
    // Only JSON has a contract that would bring its schema's example.
    let ofSchema =
      type.isJSONMediaType
      ? nil
      : holder["schema"].flatMap { try? document.resolve($0).node }.flatMap {
        $0["example"] ?? $0["examples"]?.items?.first
      }
    return (found + [(nil, type.last == UInt8(ascii: "*") ? nil : ofSchema)]).compactMap { name, value in
      // Many documents give a JSON example as a string that holds it.
      let written = value?.string.flatMap { try? JSONNode(json: Array($0.utf8), file: "") }.flatMap {
        type.isJSONMediaType && ($0.items != nil || $0.members != nil) ? $0 : nil
      }
      return (written ?? value).map { Example(name: name, value: $0) }
    }
  }
}
