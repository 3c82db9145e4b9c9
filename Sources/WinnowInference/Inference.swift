import WinnowCore
import WinnowEngine

/// Drafts contracts from samples.
///
/// A false violation deletes good data, so a draft states only types, presence and plain formats. It has no enums,
/// limits or examples, which also keeps the samples' values out of it.
package enum Inference {
  /// A JSON Schema that every sample conforms to.
  package static func schema(from samples: [JSONNode]) -> JSONNode {
    let dialect = JSONNode.Member("$schema", .string("https://json-schema.org/draft/2020-12/schema"))
    return JSONNode(.object([dialect] + Column(values: samples).keywords))
  }
}

/// Every value that the samples have at one place.
struct Column {
  let values: [JSONNode]
  var name = FieldName("")
  var depth = 0

  /// Nobody reads a draft that nests deeper.
  private static var deepest: Int { 24 }

  var draft: JSONNode { JSONNode(.object(keywords)) }

  /// A value that was only ever null could be anything.
  var isUnknown: Bool { values.allSatisfy(\.isNull) }

  var keywords: [JSONNode.Member] {
    guard !isUnknown, depth < Self.deepest else { return [] }
    let types = types.map(JSONNode.string)
    let items = child(values.flatMap { $0.items ?? [] }, named: name.text)
    let own = JSONNode.object([
      "type": types.count == 1 ? types[0] : .array(types),
      "format": format.map { .string($0.rawValue) },
      "items": items.isUnknown ? nil : items.draft,
    ])
    return (own.members ?? []) + ObjectDraft(self).keywords
  }

  func child(_ values: [JSONNode], named name: String) -> Column {
    Column(values: values, name: FieldName(name), depth: depth + 1)
  }

  private var types: [String] {
    let found = Set(values.map(Self.type))
    return ["object", "array", "string", "number", "boolean", "null"].filter(found.contains)
      .map { $0 == "number" && holdsOnlyIntegers ? "integer" : $0 }
  }

  private static func type(of node: JSONNode) -> String {
    switch node.value {
    case .object: "object"
    case .array: "array"
    case .string: "string"
    case .number: "number"
    case .bool: "boolean"
    case .null: "null"
    }
  }

  /// A few whole prices or ratings do not show that the next has no fraction.
  private var holdsOnlyIntegers: Bool {
    let numbers = values.compactMap(\.number)
    return numbers.allSatisfy { $0.utf8.allSatisfy { $0.isDigit || $0 == .minus } }
      && (name.suggestsInteger || Set(numbers).count >= 10)
  }

  private var format: Format? {
    let strings = values.compactMap(\.string)
    guard let first = strings.first else { return nil }
    // Many words with a colon are URIs, and one 13-digit number in ten has an ISBN's checksum.
    let candidates: [Format] =
      [.dateTime, .date, .uuid, .email] + (first.hasPrefix("http://") || first.hasPrefix("https://") ? [.uri] : [])
      + (name.words.contains { $0.hasPrefix("isbn") } ? [.isbn13] : [])
    return candidates.first { format in
      strings.allSatisfy { string in
        var string = string
        return string.withUTF8(format.accepts)
      }
    }
  }
}
