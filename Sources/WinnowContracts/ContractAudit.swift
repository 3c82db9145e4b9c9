import WinnowCore
import WinnowEngine

/// Finds what is wrong with a contract as a whole, where no single keyword is.
struct ContractAudit {
  /// Only for an OpenAPI document, which is not the user's to correct.
  var quarantine: Quarantine?
  private var reshapes = false
  private var usesDefaults = false
  private var hasClosedObjects = false
  private var finite = Set<ObjectIdentifier>()
  private var reach = ReachIndex()
  private lazy var filter = Filter()

  /// Examines schemas that were just read. All that they refer to must have been read too.
  mutating func examine(_ read: [Schema], store: SchemaStore) {
    var schemas = read
    for schema in schemas {
      reshapes = reshapes || schema.repair.from != nil || schema.repair.gather != nil
      usesDefaults = usesDefaults || schema.repair.onInvalid == .default
      hasClosedObjects = hasClosedObjects || schema.isClosed
      markVariants(of: schema)
    }
    for schema in schemas { findEndlessReference(from: schema) }
    schemas += quarantine?.isolate(among: read) ?? []
    for schema in schemas {
      if reshapes { schema.problems += clashingSources(in: schema) }
      if hasClosedObjects { markJoinedParts(of: schema) }
      allowNullForWriteOnlyItems(of: schema)
    }
    for schema in schemas where usesDefaults {
      schema.problems += schema.subschemas.children.compactMap { unusableDefault(at: $0, store: store) }
    }
    reach.add(schemas)
  }

  mutating func contract(root: Schema, store: SchemaStore) throws(Problems) -> Contract {
    let findings = reach.findings(from: root)
    var problems = Array(findings?.problems ?? []) + (quarantine?.flaws(atRoot: root) ?? [])
    if usesDefaults, let problem = unusableDefault(at: root, store: store) { problems.append(problem) }
    guard problems.isEmpty else { throw Problems(problems.inReadingOrder) }
    return Contract(root: root, referenceTargets: findings?.referenceTargets ?? [], store: store)
  }

  private func markVariants(of schema: Schema) {
    for case .union(let union) in schema.subschemas.choices where union.toleratesOverlap {
      for (index, branch) in union.branches.enumerated()
      where Schema.closure(of: [branch]).contains(where: { $0 === schema }) {
        // A branch that is written in the list only points at its variant.
        let isNamed = union.isInheritance || index == union.defaultBranch && branch.node["$ref"] == nil
        let variant = isNamed ? branch : branch.subschemas.always.first ?? branch
        guard variant !== schema else { continue }
        variant.isVariant = true
        union.variants[index] = variant
      }
    }
  }

  /// The branch that a value takes in a union is one more part.
  private func markJoinedParts(of schema: Schema) {
    let own = schema.subschemas
    guard own.always.count + own.choices.count + (own.describesChildren ? 1 : 0) > 1 else { return }
    let parts = Schema.closure(of: [schema])
    var groups = parts.map { [$0] }
    for case .union(let union) in parts.flatMap(\.subschemas.choices) where union.variants.isEmpty {
      groups.append(Schema.closure(of: union.branches, through: \.withBranches))
    }
    let describing = groups.filter { $0.contains(where: \.subschemas.describesChildren) }
    schema.joinsParts = describing.count > 1 && describing.joined().contains(where: \.isClosed)
  }

  /// A null keeps such an item's place in its tuple, and must not fail the list.
  private func allowNullForWriteOnlyItems(of schema: Schema) {
    for item in schema.subschemas.prefixItems
    where Schema.closure(of: [item], through: \.withBranches).contains(where: \.isWriteOnly) {
      item.isNullable = true
    }
  }

  /// A depth-first search for a schema that applies itself to the same value.
  private mutating func findEndlessReference(from start: Schema) {
    guard !finite.contains(ObjectIdentifier(start)) else { return }
    var path = [(schema: start, unvisited: Self.appliedInPlace(by: start))]
    var onPath: Set = [ObjectIdentifier(start)]
    while let schema = path.last?.schema {
      guard let next = path[path.count - 1].unvisited.popLast() else {
        finite.insert(ObjectIdentifier(schema))
        onPath.remove(ObjectIdentifier(schema))
        path.removeLast()
        continue
      }
      if finite.contains(ObjectIdentifier(next)) { continue }
      if onPath.insert(ObjectIdentifier(next)).inserted {
        path.append((next, Self.appliedInPlace(by: next)))
      } else {
        let message = "endless $ref: it leads back to itself without entering a member or an item"
        schema.problems.append(Problem(message, at: schema.position))
      }
    }
  }

  private static func appliedInPlace(by schema: Schema) -> [Schema] {
    let choices = schema.subschemas.choices.flatMap { choice in
      guard case .union(let union) = choice else { return choice.schemas }
      return union.branches.indices.filter { union.variants[$0] == nil }.map { union.branches[$0] }
    }
    return schema.subschemas.always + choices + schema.subschemas.tests
  }

  /// A key that is both moved and declared would be reshaped again on every pass.
  private func clashingSources(in schema: Schema) -> [Problem] {
    let parts = Schema.closure(of: [schema])
    let names = parts.flatMap(\.subschemas.propertyNames)
    var problems: [Problem] = []
    var takers: [String: [UInt8]] = [:]
    for (name, member) in parts.flatMap(\.subschemas.properties) {
      let rules = RepairRules(merging: Schema.closure(of: [member], through: \.withBranches))
      if let source = rules.from?.text, takers.updateValue(name, forKey: source) ?? name != name {
        problems.append(Problem("two members are taken from '\(source)'", at: schema.position))
      }
      guard rules.from != nil || rules.gather != nil else { continue }
      for declared in names
      where declared.withBytes({ rules.from?.equals($0) == true || rules.gather?.match($0) != nil }) {
        problems.append(Problem("'\(declared)' is a source key, so it cannot be a member too", at: member.position))
      }
    }
    return problems
  }

  private mutating func unusableDefault(at position: Schema, store: SchemaStore) -> Problem? {
    let parts = Schema.closure(of: [position])
    guard RepairRules(merging: parts).onInvalid == .default else { return nil }
    guard let value = parts.lazy.compactMap(\.defaultValue).first else {
      return Problem("onInvalid: default needs a default beside it", at: position.position)
    }
    let contract = Contract(root: position, referenceTargets: [], store: store)
    guard filter.holds(value.serialized, under: position, in: contract) == false else { return nil }
    return Problem("the default that onInvalid uses fails its own schema", at: value.position)
  }
}
