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
    return Draft(document: JSONNode(.object([dialect] + column.keywords)), notes: column.notes)
  }
}

package struct Draft {
  package let document: JSONNode
  let notes: Column.Notes
  /// The servers that sent JSON too, with how many responses each sent.
  package var omittedServers: [(origin: String, responses: Int)] = []

  /// What its reader must know, as lines of comment.
  package var remarks: [String] {
    let names = notes.localTimes.distinct.prefix(8).map { $0.isEmpty ? "(root)" : $0 }.joined(separator: ", ")
    let times =
      notes.draftsLocalTimes
      ? [
        "Times come without a zone, in: \(names).",
        "They are read in dates.zone below. Change it unless the backend means UTC.",
      ]
      : [
        "Times come without a zone, in: \(names).",
        "To give them one, add format: date-time to each, and set dates: {zone: UTC} or whichever zone the backend means.",
      ]
    return
      (notes.gathers
      ? ["Each gather below replaces numbered keys with a list, less the empty ones. Remove it to keep the keys."] : [])
      + (names.isEmpty ? [] : times)
  }
}

/// Every value that the samples have at one place.
struct Column {
  /// What drafting found, for the whole of a draft.
  final class Notes {
    var gathers = false
    /// The members that hold times without a zone. Only whole settings can say what those mean.
    var localTimes: [String] = []
    var draftsLocalTimes = false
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

  static func isLocalTime(_ text: String) -> Bool {
    (19...40).contains(text.utf8.count) && (text.replacing(" ", with: "T") + "Z").withBytes(Format.dateTime.accepts)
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
    if strings.contains(where: Self.isLocalTime),
      strings.allSatisfy({ Self.isLocalTime($0) || $0.withBytes(Format.dateTime.accepts) })
    {
      notes.localTimes.append(name.text)
      return notes.draftsLocalTimes ? .dateTime : nil
    }
    // Many words with a colon are URIs, and one 13-digit number in ten has an ISBN's checksum.
    let isLink = first.hasPrefix("http://") || first.hasPrefix("https://")
    return Self.formats.first { format in
      (format != .uri || isLink) && (format != .isbn13 || name.words.contains { $0.hasPrefix("isbn") })
        && strings.allSatisfy { $0.withBytes(format.accepts) }
    }
  }
}
