import WinnowCore

/// One schema object, read and with its references resolved. It does not change once its contract is handed out.
final class Schema {
  let position: SourcePosition
  var problems: [Problem] = []

  var kinds: Kinds?
  var constraints: [Constraint] = []
  var required: [String] = []
  var requiredRule = Rule.required
  var hasUniqueItems = false
  var defaultValue: JSONNode?
  var repair = RepairRules()
  var subschemas = Subschemas()

  /// OpenAPI's `nullable`: null passes, whatever else applies.
  var isNullable = false
  /// OpenAPI's `writeOnly`: never required, and dropped if sent.
  var isWriteOnly = false
  var isSecret = false
  /// Whether it extends the schema whose union lists it, as OpenAPI's `Cat` extends `Pet`.
  var isVariant = false

  init(at position: SourcePosition) { self.position = position }

  /// Whether it says anything by itself, beyond pointing at schemas that apply to the same value.
  var speaksForItself: Bool {
    kinds != nil || !constraints.isEmpty || !required.isEmpty || hasUniqueItems || defaultValue != nil
      || !repair.isEmpty || isNullable || isSecret || isVariant || subschemas.describesChildren
  }

  /// `schemas` and all that they always bring along, each once, outer ones first.
  static func closure(of schemas: [Schema], through links: (Subschemas) -> [Schema] = \.always) -> [Schema] {
    if schemas.count == 1, links(schemas[0].subschemas).isEmpty { return schemas }
    var seen = Set<ObjectIdentifier>()
    var closure: [Schema] = []
    var stack = Array(schemas.reversed())
    while let schema = stack.popLast() {
      guard seen.insert(ObjectIdentifier(schema)).inserted else { continue }
      closure.append(schema)
      stack += links(schema.subschemas).reversed()
    }
    return closure
  }
}

/// All of a schema's references to others. They form cycles, which `SchemaStore` breaks.
struct Subschemas {
  /// `$ref` and its relatives, then `allOf`.
  var always: [Schema] = []
  var choices: [Choice] = []

  var propertyNames: [String] = []
  var properties: [[UInt8]: Schema] = [:]
  var patternProperties: [(pattern: Pattern, schema: Schema)] = []
  var additionalProperties: Schema?
  var unevaluatedProperties: Schema?

  var prefixItems: [Schema] = []
  var items: Schema?
  var unevaluatedItems: Schema?
  /// `contains`, in the draft where the items that it matches count as evaluated.
  var evaluatingContains: Schema?

  /// `not` and `warn`, which look at the same value.
  var tests: [Schema] = []
  /// Those that repair nothing here but must load: `$defs`, `contains`, `propertyNames`.
  var others: [Schema] = []

  var describesChildren: Bool {
    !properties.isEmpty || !patternProperties.isEmpty || additionalProperties != nil || !prefixItems.isEmpty
      || items != nil || hasUnevaluated
  }

  var hasUnevaluated: Bool { unevaluatedProperties != nil || unevaluatedItems != nil }

  /// Those that describe a member or an item.
  var children: [Schema] {
    Array(properties.values) + patternProperties.map(\.schema) + prefixItems
      + [additionalProperties, unevaluatedProperties, items, unevaluatedItems].compactMap { $0 }
  }

  var withBranches: [Schema] {
    always + choices.flatMap { choice -> [Schema] in if case .union(let union) = choice { union.branches } else { [] } }
  }

  var inPlace: [Schema] { always + choices.flatMap(\.schemas) + tests }
}

/// Schemas that apply to some values only.
enum Choice {
  case union(Union)
  case condition(test: Schema, then: Schema?, otherwise: Schema?)
  case dependency(member: Bytes, Schema)

  /// What the choice can apply. A `nil` outcome applies nothing.
  var outcomes: [Schema?] {
    switch self {
    case .union(let union): union.branches
    case .condition(_, let then, let otherwise): [then, otherwise]
    case .dependency(_, let schema): [schema]
    }
  }

  var schemas: [Schema] {
    if case .condition(let test, _, _) = self {
      [test] + outcomes.compactMap { $0 }
    } else {
      outcomes.compactMap { $0 }
    }
  }
}

/// `anyOf` or `oneOf`.
final class Union {
  let branches: [Schema]
  let isExclusive: Bool
  /// OpenAPI authors often write `oneOf` for alternatives that overlap.
  let toleratesOverlap: Bool
  var discriminator: (member: Bytes, branches: [[UInt8]: Int])?
  /// The branches' targets that extend this union's own schema. A value that arrives through one has chosen already.
  var variants: [Schema] = []

  init(branches: [Schema], isExclusive: Bool, toleratesOverlap: Bool) {
    self.branches = branches
    self.isExclusive = isExclusive
    self.toleratesOverlap = toleratesOverlap
  }
}

/// Owns what a compiler makes, for as long as one of its contracts lives.
final class SchemaStore {
  private var schemas: [Schema] = []
  private var objects: [AnyObject] = []

  deinit {
    for schema in schemas { schema.subschemas = Subschemas() }
  }

  func makeSchema(at position: SourcePosition) -> Schema {
    let schema = Schema(at: position)
    schemas.append(schema)
    return schema
  }

  func keep<Object>(_ object: Object) -> Unretained<Object> {
    objects.append(object)
    return Unretained(object)
  }

  func keep(bytes: Bytes) -> Bytes {
    var buffer = Buffer<UInt8>()
    buffer.append(contentsOf: bytes)
    let kept = buffer.all
    objects.append(Box(buffer))
    return kept
  }

  func keep(text: String) -> Bytes { text.withBytes { keep(bytes: $0) } }
}

/// Gives a value an identity and a shared lifetime.
final class Box<Value: ~Copyable> {
  let value: Value

  init(_ value: consuming Value) { self.value = value }
}

extension Box: Sendable where Value: Sendable & ~Copyable {}
