/// The types that a schema allows.
package struct Kinds: OptionSet, BitwiseCopyable, Sendable {
  package let rawValue: UInt8

  package init(rawValue: UInt8) { self.rawValue = rawValue }
  package init(_ kind: Node.Kind) { rawValue = 1 &<< kind.rawValue }

  /// A number such as `1.0` or `1e3`, which is an integer in every draft but the fourth.
  package static var wholeDecimal: Kinds { Kinds(rawValue: 0x80) }
  static var number: Kinds { [Kinds(.integer), Kinds(.decimal), .wholeDecimal] }
  package static var all: Kinds { Kinds(rawValue: 0xFF) }

  package static let named: KeyValuePairs<String, Kinds> = [
    "object": Kinds(.object), "array": Kinds(.array), "string": Kinds(.string), "number": .number,
    "integer": [Kinds(.integer), .wholeDecimal], "boolean": Kinds(.boolean), "null": Kinds(.null),
  ]

  /// Such as "a string or null".
  var phrase: String {
    let names = Self.named.filter { name, kinds in
      name == "integer" ? contains(Kinds(.integer)) && !contains(Kinds(.decimal)) : isSuperset(of: kinds)
    }
    let phrases = names.map { name, _ in
      name == "null" ? name : ["object", "array", "integer"].contains(name) ? "an \(name)" : "a \(name)"
    }
    return phrases.isEmpty ? "of types that exclude each other" : phrases.joined(separator: " or ")
  }
}

extension Node.Kind {
  package var phrase: String {
    switch self {
    case .null: "null"
    case .boolean: "a boolean"
    case .integer: "an integer"
    case .decimal: "a decimal number"
    case .string: "a string"
    case .array: "an array"
    case .object: "an object"
    }
  }
}

extension Tape {
  @inline(always)
  func value(_ node: NodeID, isOf kinds: Kinds) -> Bool {
    kinds.contains(Kinds(self[node].kind))
      || self[node].kind == .decimal && kinds.contains(.wholeDecimal) && ExactNumber(spelling(of: node)).isWhole
  }
}
