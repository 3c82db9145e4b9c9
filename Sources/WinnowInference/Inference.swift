import WinnowCore
import WinnowEngine

/// Drafts contracts from samples.
///
/// A false violation deletes good data, so a draft states only types, presence and plain formats. It has no enums,
/// limits or examples, which also keeps the samples' values out of it.
package enum Inference {
  /// A JSON Schema that every sample conforms to.
  package static func schema(from samples: [JSONNode]) -> Draft {
    let dialect = JSONNode.Member("$schema", .string("https://json-schema.org/draft/2020-12/schema"))
    let column = Column(values: samples)
    return Draft(document: JSONNode(.object([dialect] + column.keywords)), gathers: column.notes.gathers)
  }
}

package struct Draft {
  package let document: JSONNode
  /// Whether it has a `gather`, which changes the shape of bodies.
  package let gathers: Bool
  /// The servers that sent JSON too, with how many responses each sent.
  package var omittedServers: [(origin: String, responses: Int)] = []
}

/// Every value that the samples have at one place.
struct Column {
  /// What drafting found, for the whole of a draft.
  final class Notes {
    var gathers = false
  }

  let values: [JSONNode]
  var notes = Notes()
  var name = FieldName("")
  var depth = 0

  /// Nobody reads a draft that nests deeper.
  static var deepest: Int { 24 }
  static let formats: [Format] = [.dateTime, .date, .uuid, .email, .uri, .isbn13]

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
    Column(values: values, notes: notes, name: FieldName(name), depth: depth + 1)
  }

  private var types: [String] {
    let found = Set(values.map(Self.type))
    return ["object", "array", "string", "number", "boolean", "null"].filter(found.contains)
      .map { $0 == "number" && holdsOnlyIntegers ? "integer" : $0 }
  }

  static func type(of node: JSONNode) -> String {
    switch node.value {
    case .object: "object"
    case .array: "array"
    case .string: "string"
    case .number: "number"
    case .bool: "boolean"
    case .null: "null"
    }
  }

  static func isInteger(_ spelling: String) -> Bool { spelling.utf8.allSatisfy { $0.isDigit || $0 == .minus } }

  /// A few whole prices or ratings do not show that the next has no fraction.
  private var holdsOnlyIntegers: Bool {
    let numbers = values.compactMap(\.number)
    return numbers.allSatisfy(Self.isInteger)
      && (name.suggestsInteger || Set(numbers).count >= 10)
  }

  private var format: Format? {
    let strings = values.compactMap(\.string)
    guard let first = strings.first else { return nil }
    // Many words with a colon are URIs, and one 13-digit number in ten has an ISBN's checksum.
    let isLink = first.hasPrefix("http://") || first.hasPrefix("https://")
    return Self.formats.first { format in
      (format != .uri || isLink) && (format != .isbn13 || name.words.contains { $0.hasPrefix("isbn") })
        && strings.allSatisfy { $0.withBytes(format.accepts) }
    }
  }
}
