import WinnowCore
import WinnowEngine

/// Finds what is wrong with a contract as a whole, where no single keyword is.
struct ContractAudit {
  private var reshapes = false
  private var usesDefaults = false
  private var finite = Set<ObjectIdentifier>()
  /// In a large document each of many contracts reaches most schemas, so a contract walks only those that lead to a
  /// problem, a default or a reference.
  private var leadsToFinding = Set<ObjectIdentifier>()
  private var leadsToSecret = Set<ObjectIdentifier>()
  private var leadsToWriteOnly = Set<ObjectIdentifier>()

  /// Examines schemas that were just read. All that they refer to must have been read too.
  mutating func examine(_ schemas: [Schema]) {
    for schema in schemas {
      reshapes = reshapes || schema.repair.from != nil || schema.repair.gather != nil
      usesDefaults = usesDefaults || schema.repair.onInvalid == .default
      markVariants(of: schema)
    }
    for schema in schemas {
      findEndlessReference(from: schema)
      if reshapes { schema.problems += clashingSources(in: schema) }
    }
    Self.mark(schemas, in: &leadsToSecret, where: \.isSecret)
    Self.mark(schemas, in: &leadsToWriteOnly, where: \.isWriteOnly)
    Self.mark(schemas, in: &leadsToFinding) { schema in
      !schema.problems.isEmpty || schema.repair.onInvalid == .default
        || schema.constraints.contains { if case .references = $0.check { true } else { false } }
    }
  }

  /// Adds to `marked` those of the new `schemas` that pass `test`, or lead to a schema that does.
  private static func mark(_ schemas: [Schema], in marked: inout Set<ObjectIdentifier>, where test: (Schema) -> Bool) {
    var referrers: [ObjectIdentifier: [Schema]] = [:]
    var pending = schemas.filter(test)
    for schema in schemas {
      for linked in links(of: schema) {
        if marked.contains(ObjectIdentifier(linked)) || test(linked) {
          pending += [schema, linked]
        } else {
          referrers[ObjectIdentifier(linked), default: []].append(schema)
        }
      }
    }
    while let schema = pending.popLast() {
      if marked.insert(ObjectIdentifier(schema)).inserted { pending += referrers[ObjectIdentifier(schema)] ?? [] }
    }
  }

  private static func links(of schema: Schema) -> [Schema] {
    schema.subschemas.inPlace + schema.subschemas.children + schema.subschemas.others
  }

  func contract(root: Schema, store: SchemaStore) throws(Problems) -> Contract {
    var reachable = [root]
    var seen: Set = [ObjectIdentifier(root)]
    var index = 0
    while index < reachable.count {
      reachable += Self.links(of: reachable[index]).filter {
        leadsToFinding.contains(ObjectIdentifier($0)) && seen.insert(ObjectIdentifier($0)).inserted
      }
      index += 1
    }
    let hasSecrets = leadsToSecret.contains(ObjectIdentifier(root))
    let contract = Contract(
      root: root, reachable: reachable, hasSecrets: hasSecrets,
      hasWriteOnly: leadsToWriteOnly.contains(ObjectIdentifier(root)), store: store)
    var problems = reachable.flatMap(\.problems)
    if usesDefaults {
      let positions = [root] + reachable.flatMap(\.subschemas.children)
      problems += positions.compactMap { unusableDefault(at: $0, in: contract) }
    }
    guard problems.isEmpty else { throw Problems(problems.inReadingOrder) }
    return contract
  }

  private func markVariants(of schema: Schema) {
    for case .union(let union) in schema.subschemas.choices where union.toleratesOverlap {
      for branch in union.branches where Schema.closure(of: [branch]).contains(where: { $0 === schema }) {
        let variant = branch.subschemas.always.first ?? branch
        guard variant !== schema else { continue }
        variant.isVariant = true
        union.variants.append(variant)
      }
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
    var variants: [Schema] = []
    for case .union(let union) in schema.subschemas.choices { variants += union.variants }
    return schema.subschemas.inPlace.filter { applied in
      !variants.contains { $0 === applied.subschemas.always.first ?? applied }
    }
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

  private func unusableDefault(at position: Schema, in contract: Contract) -> Problem? {
    let parts = Schema.closure(of: [position])
    guard RepairRules(merging: parts).onInvalid == .default else { return nil }
    guard let value = parts.lazy.compactMap(\.defaultValue).first else {
      return Problem("onInvalid: default needs a default beside it", at: position.position)
    }
    guard Filter().holds(value, under: position, in: contract) == false else { return nil }
    return Problem("the default that onInvalid uses fails its own schema", at: value.position)
  }
}
