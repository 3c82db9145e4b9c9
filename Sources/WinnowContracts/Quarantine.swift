import WinnowCore
import WinnowEngine

/// Keeps a flaw in one subschema of an OpenAPI document from switching off the rest. That part accepts any value, with a
/// warning. So does a `not`, an `if` or a `oneOf` around it, where accepting too much would make good values fail.
struct Quarantine {
  private let store: SchemaStore
  private var flaws: [ObjectIdentifier: [Problem]] = [:]
  /// For each schema that leads to a flaw, one of them.
  private var reached: [ObjectIdentifier: Problem] = [:]

  init(store: SchemaStore) { self.store = store }

  var allFlaws: [Problem] { flaws.values.flatMap(\.self).inReadingOrder }

  /// Those of a root, or of the schema that it only refers to. Nothing would be left to check.
  func flaws(atRoot root: Schema) -> [Problem] {
    var schema = root
    while flaws[ObjectIdentifier(schema)] == nil, schema.node["$ref"] != nil, let next = schema.subschemas.always.first
    {
      schema = next
    }
    return flaws[ObjectIdentifier(schema)] ?? []
  }

  /// Takes their problems off schemas that were just read, and returns the schemas that it made.
  mutating func isolate(among schemas: [Schema]) -> [Schema] {
    let known = store.schemas.count
    for schema in schemas where !schema.problems.isEmpty {
      let standIn = unchecked(inPlaceOf: [schema], at: schema, for: schema.problems[0])
      (flaws[ObjectIdentifier(schema)], reached[ObjectIdentifier(schema)]) = (schema.problems, schema.problems[0])
      (schema.problems, schema.kinds, schema.constraints, schema.required) = ([], nil, [], [])
      (schema.hasUniqueItems, schema.repair.uniqueBy, schema.isClosed) = (false, nil, false)
      schema.subschemas = Subschemas()
      schema.subschemas.always = [standIn]
    }
    guard !flaws.isEmpty else { return [] }
    spreadReach(among: schemas)
    for schema in schemas where reached[ObjectIdentifier(schema)] != nil { removeTests(from: schema) }
    return Array(store.schemas[known...])
  }

  private mutating func spreadReach(among schemas: [Schema]) {
    var users: [ObjectIdentifier: [Schema]] = [:]
    for schema in schemas {
      for link in schema.subschemas.inPlace + schema.subschemas.children + schema.subschemas.others {
        users[ObjectIdentifier(link), default: []].append(schema)
      }
    }
    var pending = users.keys.filter { reached[$0] != nil }
    while let next = pending.popLast() {
      for user in (users[next] ?? []).map(ObjectIdentifier.init) where reached[user] == nil {
        reached[user] = reached[next]
        pending.append(user)
      }
    }
  }

  private func removeTests(from schema: Schema) {
    func remove(_ parts: [Schema], ifFlawIn tested: [Schema]) -> Bool {
      guard let flaw = tested.lazy.compactMap({ reached[ObjectIdentifier($0)] }).first else { return false }
      schema.subschemas.always.append(unchecked(inPlaceOf: parts, at: schema, for: flaw))
      return true
    }
    schema.subschemas.choices = schema.subschemas.choices.filter { choice in
      switch choice {
      case .union(let union):
        !union.isExclusive || union.isInheritance || !remove(union.branches, ifFlawIn: union.branches)
      case .condition(let test, _, _): !remove(choice.schemas, ifFlawIn: [test])
      case .dependency: true
      }
    }
    schema.constraints = schema.constraints.filter { constraint in
      switch constraint.check {
      // The last two could stay, but a test never gives its warning.
      case .not(let tested), .maxContains(_, let tested), .minContains(_, let tested), .propertyNames(let tested):
        !remove([], ifFlawIn: [tested.object])
      default: true
      }
    }
  }

  /// A schema that any value meets. It still names the secrets of those that it replaces.
  private func unchecked(inPlaceOf schemas: [Schema], at place: Schema, for flaw: Problem) -> Schema {
    func make() -> Schema { store.makeSchema(.object([:]), named: place.name) }
    let (standIn, warning, anything) = (make(), make(), make())
    warning.constraints = [Constraint(.never, .contractError, "was not checked: \(flaw)")]
    standIn.constraints = [Constraint(.warn(Unretained(warning)), .never, "")]
    standIn.subschemas.tests = [warning]
    // A closed schema beside it must not remove the members and items that it would have declared.
    standIn.subschemas.patternProperties = (try? Pattern("^")).map { [($0, anything)] } ?? []
    standIn.subschemas.items = anything
    let copies = Schema.closure(of: schemas, through: \.inPlace).filter {
      $0.isSecret || $0.subschemas.describesChildren
    }
    .map { part in
      let copy = store.makeSchema(part.node, named: part.name)
      (copy.subschemas, copy.isSecret, copy.isWriteOnly) = (part.subschemas, part.isSecret, part.isWriteOnly)
      (copy.subschemas.always, copy.subschemas.choices, copy.subschemas.tests) = ([], [], [])
      return copy
    }
    // The open branch always holds, and write-only values are removed under every branch.
    let union = Union(branches: [anything] + copies, isExclusive: false, toleratesOverlap: true)
    if !copies.isEmpty { standIn.subschemas.choices = [.union(union)] }
    return standIn
  }
}
