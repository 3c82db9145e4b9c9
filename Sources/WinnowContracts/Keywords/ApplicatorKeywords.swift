import WinnowCore
import WinnowEngine

/// The keywords that apply other schemas (JSON Schema Core 2020-12, §10).
extension KeywordReader {
  func readApplicator(_ keyword: Keyword) throws(Problem) -> Bool {
    switch keyword.key {
    case "properties":
      for property in try keyword.object() {
        schema.subschemas.propertyNames.append(property.key)
        schema.subschemas.properties[Array(property.key.utf8)] = subschema(property.value, under: .properties)
      }
    case "patternProperties":
      for property in try keyword.object() {
        collectingProblem(in: property) { () throws(Problem) in
          let member = subschema(property.value, under: .patternProperties)
          schema.subschemas.patternProperties.append((try compiler.pattern(property.key), member))
        }
      }
    case "additionalProperties":
      schema.subschemas.additionalProperties = subschema(keyword.value, under: .additionalProperties)
    case "propertyNames" where dialect >= .draft6:
      let names = subschema(keyword.value)
      schema.subschemas.others.append(names)
      add(.propertyNames(Unretained(names)), .propertyNames, "has a key that is not allowed")
    case "items": try readItems(keyword)
    case "prefixItems" where dialect == .draft2020:
      schema.subschemas.prefixItems = try subschemas(keyword, under: .prefixItems)
    case "contains" where dialect >= .draft6: try readContains(keyword)
    case "allOf": schema.subschemas.always += try subschemas(keyword, under: .allOf)
    case "anyOf": try readUnion(keyword, .anyOf)
    case "oneOf": try readUnion(keyword, .oneOf)
    case "not":
      let excluded = subschema(keyword.value)
      schema.subschemas.tests.append(excluded)
      add(.not(Unretained(excluded)), .not, "matches a schema that it must not")
    case "if" where dialect >= .draft7:
      let then = site.node["then"].map { subschema($0, under: .then) }
      let otherwise = site.node["else"].map { subschema($0, under: .else) }
      schema.subschemas.choices.append(.condition(test: subschema(keyword.value), then: then, otherwise: otherwise))
    case "dependentSchemas" where dialect >= .draft2019: try readDependencies(keyword, .dependentSchemas)
    case "dependencies": try readDependencies(keyword, .dependencies)
    default: return false
    }
    return true
  }

  private func subschemas(_ keyword: Keyword, under rule: Rule) throws(Problem) -> [Schema] {
    guard let items = keyword.value.items, !items.isEmpty else { throw keyword.wrong("a list of one or more schemas") }
    return items.map { subschema($0, under: rule) }
  }

  private func readItems(_ keyword: Keyword) throws(Problem) {
    guard let tuple = keyword.value.items else {
      schema.subschemas.items = subschema(keyword.value, under: .items)
      return
    }
    guard dialect < .draft2020 || reading.isOpenAPI else {
      throw keyword.wrong("one schema in draft 2020-12; write a tuple with prefixItems, or name an older $schema")
    }
    schema.subschemas.prefixItems = tuple.map { subschema($0, under: .items) }
    schema.subschemas.items = site.node["additionalItems"].map { subschema($0, under: .additionalItems) }
  }

  private func readContains(_ keyword: Keyword) throws(Problem) {
    let wanted = subschema(keyword.value)
    schema.subschemas.others.append(wanted)
    if dialect == .draft2020 { schema.subschemas.evaluatingContains = wanted }
    let hasLimits = dialect >= .draft2019 && reading.vocabularies.contains(.validation)
    let least = hasLimits ? try sibling("minContains")?.count() : nil
    add(
      .minContains(least ?? 1, Unretained(wanted)), least == nil ? .contains : .minContains,
      "must contain at least \((least ?? 1).counting("matching item"))")
    guard hasLimits, let most = try sibling("maxContains")?.count() else { return }
    add(.maxContains(most, Unretained(wanted)), .maxContains, "must contain at most \(most.counting("matching item"))")
  }

  private func readDependencies(_ keyword: Keyword, _ rule: Rule) throws(Problem) {
    for dependency in try keyword.object() {
      if rule == .dependencies, dependency.value.items != nil {
        try requireMembers(dependency, rule: rule)
      } else {
        let dependent = subschema(dependency.value, under: rule)
        schema.subschemas.choices.append(.dependency(member: store.keep(text: dependency.key), dependent))
      }
    }
  }

  private func readUnion(_ keyword: Keyword, _ rule: Rule) throws(Problem) {
    let union = Union(
      branches: try subschemas(keyword, under: rule), isExclusive: rule == .oneOf, toleratesOverlap: reading.isOpenAPI)
    schema.subschemas.choices.append(.union(union))
    guard reading.isOpenAPI, let discriminator = site.node["discriminator"],
      let member = (discriminator["propertyName"] ?? discriminator).string
    else { return }
    let branches = branchNames(try keyword.list(), mapping: discriminator["mapping"]?.members ?? [])
    union.discriminator = (store.keep(text: member), branches)
  }

  /// A branch goes by the name of the schema that it refers to, and by the names that `mapping` gives it.
  private func branchNames(_ branches: [JSONNode], mapping: [Keyword]) -> [[UInt8]: Int] {
    var names: [[UInt8]: Int] = [:]
    var indexes: [ObjectIdentifier: Int] = [:]
    for (index, branch) in branches.enumerated() {
      guard let reference = branch["$ref"]?.string, let target = target(of: reference) else { continue }
      indexes[ObjectIdentifier(target)] = index
      if let name = JSONPointer.segments(URIReference.split(reference).fragment)?.last {
        names[Array(name.utf8)] = index
      }
    }
    let implicit = names
    for entry in mapping {
      guard let reference = entry.value.string else { continue }
      names[Array(entry.key.utf8)] =
        implicit[Array(reference.utf8)] ?? target(of: reference).flatMap { indexes[ObjectIdentifier($0)] }
    }
    return names
  }

  private func target(of reference: String) -> JSONNode? {
    try? compiler.resources.resolve(reference, from: site.resource).node
  }
}
