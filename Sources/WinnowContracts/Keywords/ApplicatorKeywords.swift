import WinnowCore
import WinnowEngine

/// The keywords that apply other schemas (JSON Schema Core 2020-12, §10).
extension KeywordReader {
  func readApplicator(_ keyword: Keyword) throws(Problem) -> Bool {
    switch keyword.key {
    case "properties":
      for property in try keyword.object() {
        schema.subschemas.propertyNames.append(property.key)
        schema.subschemas.properties[Array(property.key.utf8)] = subschema(
          property.value, under: keyword.key, key: property.key)
      }
    case "patternProperties":
      for property in try keyword.object() {
        collectingProblem(in: property) { () throws(Problem) in
          let member = subschema(property.value, under: keyword.key, key: property.key)
          schema.subschemas.patternProperties.append((try compiler.pattern(property.key), member))
        }
      }
    case "additionalProperties":
      schema.subschemas.additionalProperties = subschema(keyword.value, under: keyword.key)
      schema.isClosed = reading.isOpenAPI && keyword.value.bool == false
    case "propertyNames" where dialect >= .draft6:
      let names = subschema(keyword.value, under: keyword.key, isTest: true)
      schema.subschemas.others.append(names)
      add(.propertyNames(Unretained(names)), .propertyNames, "has a key that is not allowed")
    case "items": try readItems(keyword)
    case "prefixItems" where dialect == .draft2020:
      schema.subschemas.prefixItems = try subschemas(keyword)
    case "contains" where dialect >= .draft6: try readContains(keyword)
    case "allOf": schema.subschemas.always += try subschemas(keyword)
    case "anyOf", "oneOf": try readUnion(keyword)
    case "not":
      let excluded = subschema(keyword.value, under: keyword.key, isTest: true)
      schema.subschemas.tests.append(excluded)
      add(.not(Unretained(excluded)), .not, "matches a schema that it must not")
    case "if" where dialect >= .draft7:
      let then = site.node["then"].map { subschema($0, under: "then") }
      let otherwise = site.node["else"].map { subschema($0, under: "else") }
      let test = subschema(keyword.value, under: keyword.key)
      schema.subschemas.choices.append(.condition(test: test, then: then, otherwise: otherwise))
    case "dependentSchemas" where dialect >= .draft2019: try readDependencies(keyword, .dependentSchemas)
    case "dependencies": try readDependencies(keyword, .dependencies)
    default: return false
    }
    return true
  }

  func subschemas(_ keyword: Keyword) throws(Problem) -> [Schema] {
    guard let items = keyword.value.items, !items.isEmpty else { throw keyword.wrong("a list of one or more schemas") }
    return items.enumerated().map { subschema($1, under: keyword.key, key: String($0)) }
  }

  private func readItems(_ keyword: Keyword) throws(Problem) {
    guard let tuple = keyword.value.items else {
      schema.subschemas.items = subschema(keyword.value, under: keyword.key)
      return
    }
    guard dialect < .draft2020 || reading.isOpenAPI else {
      throw keyword.wrong("one schema in draft 2020-12; write a tuple with prefixItems, or name an older $schema")
    }
    schema.subschemas.prefixItems = tuple.enumerated().map { subschema($1, under: keyword.key, key: String($0)) }
    schema.subschemas.items = site.node["additionalItems"].map { subschema($0, under: "additionalItems") }
  }

  private func readContains(_ keyword: Keyword) throws(Problem) {
    let wanted = subschema(keyword.value, under: keyword.key, isTest: true)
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
        let dependent = subschema(dependency.value, under: keyword.key, key: dependency.key)
        schema.subschemas.choices.append(.dependency(member: store.keep(text: dependency.key), dependent))
      }
    }
  }

}
