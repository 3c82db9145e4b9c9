import WinnowEngine

/// A schema of a whole server-sent event (OpenAPI 3.2, §4.14.4), taken apart into schemas for its data and one for its
/// other fields. Those refer to the parts of the document that they come from.
struct EventSchema {
  typealias Located = OpenAPIDocument.Located

  /// One way through the schema's unions and conditions, with all that applies on it.
  private struct Variant {
    var properties: [String: [Located]] = [:]
    var required: [String] = []
    /// The names that took the other side of a condition.
    var excludedNames: [String] = []

    func joined(with other: Variant) -> Variant {
      Variant(
        properties: properties.merging(other.properties, uniquingKeysWith: +), required: required + other.required,
        excludedNames: excludedNames + other.excludedNames)
    }
  }

  private static let fieldNames = ["event", "id", "retry"]
  /// Spring describes an event's comment too.
  private static let memberNames = Set(fieldNames + ["data", "comment"])
  /// The keywords that no event can fail, given its syntax.
  private static let idleKeywords: Set = ["type", "title", "description", "format", "minimum", "nullable", "example"]
  private static let variantLimit = 1000

  private let document: OpenAPIDocument
  private var variants: [Variant] = []
  private var visitsLeft = 4 * variantLimit

  /// Nil for a schema that describes the data itself.
  init?(_ schema: Located, in document: OpenAPIDocument) {
    self.document = document
    variants = variants(of: schema, within: [])
    let data = variants.flatMap { $0.properties["data"] ?? [] }
    let hasOnlyFields = variants.allSatisfy { variant in
      Self.memberNames.isSuperset(of: variant.properties.keys)
        && (variant.properties["id"] ?? []).allSatisfy { $0.node.types.isEmpty || $0.node.types.contains("string") }
    }
    lazy var parts = data.flatMap { document.parts(of: $0, throughUnions: true) }
    guard visitsLeft >= 0, !data.isEmpty, hasOnlyFields || parts.contains(where: { $0["contentSchema"] != nil }) else {
      return nil
    }
  }

  /// The names of events that have variants of their own.
  var names: [String] { variants.flatMap { names(of: $0) ?? [] }.distinct }

  /// The data of events with one of `names`, or with any other name.
  func data(named name: String?) -> EventData {
    let named = variants.filter { variant in
      name.map { names(of: variant)?.contains($0) == true } ?? (names(of: variant) == nil)
    }
    return .anyOf(named.map(data))
  }

  /// Allows any data, and still names every `writeOnly` member.
  var anyData: EventData { EventData(json: variants.flatMap { data(of: $0).json }, mayBeAnyText: true) }

  /// The schema for the other fields. Nil if it would allow every event.
  var fields: JSONNode? {
    var schemas: [JSONNode] = []
    for variant in variants {
      let properties = Self.fieldNames.compactMap { name in
        let telling = (variant.properties[name] ?? []).filter {
          !Self.idleKeywords.isSuperset(of: resolved($0).node.members?.map(\.key) ?? [])
        }
        return document.combining("allOf", telling).map { JSONNode.Member(name, document.referring(to: $0)) }
      }
      let required = Self.fieldNames.filter(variant.required.contains).map(JSONNode.string)
      if properties.isEmpty, required.isEmpty { return nil }
      schemas.append(
        .object(["properties": JSONNode(.object(properties)), "required": required.isEmpty ? nil : .array(required)]))
    }
    return schemas.count > 1 ? .object(["anyOf": .array(schemas)]) : schemas.first
  }

  /// - Parameter outer: The schemas that led here. One that extends its own union would lead back to them.
  private mutating func variants(of schema: Located, within outer: [JSONNode]) -> [Variant] {
    visitsLeft -= 1
    guard visitsLeft >= 0, outer.count < 32, !outer.contains(where: { $0 === schema.node }) else { return [Variant()] }
    var own = Variant(required: schema.node["required"]?.items?.compactMap(\.string) ?? [])
    if let properties = schema["properties"] {
      for member in properties.node.members ?? [] {
        own.properties[member.key] = [properties.child(member.key, member.value)]
      }
    }
    let path = outer + [schema.node]
    var forks = (document.conjuncts(of: schema).map { [$0] } + schema.unions).map {
      $0.flatMap { variants(of: $0, within: path) }
    }
    if let condition = schema["if"] { forks.append(sides(of: condition, in: schema, within: path)) }
    var found = [own]
    for choices in forks {
      if found.count * choices.count > Self.variantLimit { visitsLeft = -1 }
      guard visitsLeft >= 0 else { break }
      found = found.flatMap { choices.map($0.joined) }.filter { names(of: $0)?.isEmpty != true }
    }
    return found
  }

  /// The variants of `then` and of `else`.
  private mutating func sides(of condition: Located, in schema: Located, within path: [JSONNode]) -> [Variant] {
    var (met, unmet) = (Variant(), Variant())
    let tests = variants(of: condition, within: path)
    if tests.count == 1, Set(tests[0].properties.keys) == ["event"], let names = names(of: tests[0]) {
      (met, unmet) = (Variant(properties: tests[0].properties), Variant(excludedNames: names))
    }
    return [("then", met), ("else", unmet)].flatMap { keyword, side in
      schema[keyword].map { variants(of: $0, within: path).map(side.joined) } ?? [side]
    }
  }

  /// Nil if it allows any name.
  private func names(of variant: Variant) -> [String]? {
    let lists = (variant.properties["event"] ?? []).compactMap { resolved($0).node.allowedStrings }
    return lists.first?.filter { name in !variant.excludedNames.contains(name) && lists.allSatisfy { $0.contains(name) }
    }
  }

  private func data(of variant: Variant) -> EventData { .allOf(variant.properties["data"] ?? [], in: document) }

  /// The compiler reports a reference that leads nowhere.
  private func resolved(_ schema: Located) -> Located { (try? document.resolve(schema)) ?? schema }
}
