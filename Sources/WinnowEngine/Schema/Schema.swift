import WinnowCore

/// One schema object, read and with its references resolved. It does not change once its contract is handed out.
package final class Schema {
  package let name: SchemaName
  /// As it is written, after `amend`.
  package let node: JSONNode
  package var problems: [Problem] = []

  package var kinds: Kinds?
  package var constraints: [Constraint] = []
  package var required: [String] = []
  package var requiredRule = Rule.required
  package var hasUniqueItems = false
  package var defaultValue: JSONNode?
  package var repair = RepairRules()
  package var model: ModelRules?
  package var times: TimeSpellings?
  package var subschemas = Subschemas()

  /// OpenAPI's `nullable`: null passes, whatever else applies.
  package var isNullable = false
  /// OpenAPI's `writeOnly`: never required, and dropped if sent.
  package var isWriteOnly = false
  /// `readOnly` in the schema of a request: never required.
  package var isReadOnly = false
  package var isSecret = false
  /// Whether it extends the schema whose union lists it, as OpenAPI's `Cat` extends `Pet`.
  package var isVariant = false
  /// OpenAPI's `additionalProperties: false`. Under `joinsParts` it allows the members of the other parts.
  package var isClosed = false
  /// Whether its `allOf` has a closed part and other members, which generators write for one closed object.
  package var joinsParts = false
  /// Whether it, or any schema that it leads to, is write-only or a secret.
  package var reachesWriteOnly = false
  package var reachesSecret = false
  /// The same for `from`, `gather` and `pick`.
  package var reachesReshaping = false
  /// The same for the rules of `x-winnow` that can remove or replace a value in `mend`.
  package var reachesRemoval = false

  init(_ node: JSONNode, named name: SchemaName) { (self.node, self.name) = (node, name) }

  package var position: SourcePosition { node.position }

  /// Whether it says anything by itself, beyond pointing at schemas that apply to the same value.
  var speaksForItself: Bool {
    hasRules || defaultValue != nil || isNullable || isVariant || joinsParts || isReadOnly || model?.type != nil
      || times != nil
  }

  /// Whether a member under it may be missing even where it is `required`.
  var isOneWay: Bool { isWriteOnly || isReadOnly }

  /// The kinds of value that can pass it.
  package var possibleKinds: Kinds { AllowedKinds(Schema.closure(of: [self])).possible }

  package var mayRemove: Bool {
    repair.reshapes || repair.uniqueBy != nil || repair.onInvalid ?? .keep != .keep
      || constraints.contains(where: \.fault.rule.isExtension)
  }

  /// Whether null is allowed by name, and not only for lack of a rule.
  package static func inviteNull(_ parts: [Schema]) -> Bool { AllowedKinds(parts).invitesNull }

  var allowsAnything: Bool { !hasRules && subschemas.choices.isEmpty }

  private var hasRules: Bool {
    kinds != nil || !constraints.isEmpty || !required.isEmpty || hasUniqueItems || !repair.isEmpty || isSecret
      || subschemas.describesChildren
  }

  /// `schemas` and all that they always bring along, each once, outer ones first.
  package static func closure(of schemas: [Schema], through links: (Subschemas) -> [Schema] = \.always) -> [Schema] {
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
package struct Subschemas {
  /// `$ref` and its relatives, then `allOf`.
  package var always: [Schema] = []
  package var choices: [Choice] = []

  package var propertyNames: [String] = []
  package var properties: [[UInt8]: Schema] = [:]
  package var patternProperties: [(pattern: Pattern, schema: Schema)] = []
  package var additionalProperties: Schema?
  package var unevaluatedProperties: Schema?

  package var prefixItems: [Schema] = []
  package var items: Schema?
  package var unevaluatedItems: Schema?
  /// `contains`, in the draft where the items that it matches count as evaluated.
  package var evaluatingContains: Schema?

  /// `not` and `warn`, which look at the same value.
  package var tests: [Schema] = []
  /// Those that repair nothing here but must load: `$defs`, `contains`, `propertyNames`.
  package var others: [Schema] = []

  package init() {}

  package var describesChildren: Bool {
    !properties.isEmpty || !patternProperties.isEmpty || additionalProperties != nil || !prefixItems.isEmpty
      || items != nil || hasUnevaluated
  }

  var hasUnevaluated: Bool { unevaluatedProperties != nil || unevaluatedItems != nil }

  /// Those that describe a member or an item.
  package var children: [Schema] {
    Array(properties.values) + patternProperties.map(\.schema) + prefixItems
      + [additionalProperties, unevaluatedProperties, items, unevaluatedItems].compactMap { $0 }
  }

  package var withBranches: [Schema] {
    always + choices.flatMap { choice -> [Schema] in if case .union(let union) = choice { union.branches } else { [] } }
  }

  package var inPlace: [Schema] { always + choices.flatMap(\.schemas) + tests }
}

/// Schemas that apply to some values only.
package enum Choice {
  case union(Union)
  case condition(test: Schema, then: Schema?, otherwise: Schema?)
  case dependency(member: Bytes, Schema)

  /// What the choice can apply. A `nil` outcome applies nothing.
  package var outcomes: [Schema?] {
    switch self {
    case .union(let union): union.branches
    case .condition(_, let then, let otherwise): [then, otherwise]
    case .dependency(_, let schema): [schema]
    }
  }

  package var schemas: [Schema] {
    if case .condition(let test, _, _) = self {
      [test] + outcomes.compactMap { $0 }
    } else {
      outcomes.compactMap { $0 }
    }
  }
}

/// `anyOf` or `oneOf`.
package final class Union {
  package let branches: [Schema]
  package let isExclusive: Bool
  /// OpenAPI authors often write `oneOf` for alternatives that overlap.
  package let toleratesOverlap: Bool
  package var discriminator: (member: Bytes, branches: [[UInt8]: Int])?
  /// The branch for an object whose tag is missing or names none.
  package var defaultBranch: Int?
  /// Whether the branches are the children of a schema with a `discriminator`, among which only a tag chooses.
  package var isInheritance = false
  /// By branch, its target if that extends this union's own schema. A value that arrives through one can only go on to
  /// that one's children.
  package var variants: [Int: Schema] = [:]

  package init(branches: [Schema], isExclusive: Bool, toleratesOverlap: Bool) {
    self.branches = branches
    self.isExclusive = isExclusive
    self.toleratesOverlap = toleratesOverlap
  }
}

/// Owns what a compiler makes, for as long as one of its contracts lives.
package final class SchemaStore {
  package private(set) var schemas: [Schema] = []
  private var objects: [AnyObject] = []

  package init() {}

  deinit {
    for schema in schemas { schema.subschemas = Subschemas() }
  }

  package func makeSchema(_ node: JSONNode, named name: SchemaName) -> Schema {
    let schema = Schema(node, named: name)
    schemas.append(schema)
    return schema
  }

  package func keep<Object>(_ object: Object) -> Unretained<Object> {
    objects.append(object)
    return Unretained(object)
  }

  func keep(bytes: Bytes) -> Bytes {
    var buffer = Buffer<UInt8>()
    buffer.append(contentsOf: bytes)
    let kept = buffer.bytes
    objects.append(Box(buffer))
    return kept
  }

  package func keep(text: String) -> Bytes { text.withBytes { keep(bytes: $0) } }
}

/// Gives a value an identity and a shared lifetime.
package final class Box<Value: ~Copyable> {
  package let value: Value

  package init(_ value: consuming Value) { self.value = value }
}

extension Box: Sendable where Value: Sendable & ~Copyable {}
