import WinnowCore
import WinnowEngine

/// The keywords that check a value itself (JSON Schema Validation 2020-12, §6 and §7).
extension KeywordReader {
  func readValidation(_ keyword: Keyword) throws(Problem) -> Bool {
    switch keyword.key {
    case "type": try readType(keyword)
    case "required": try readRequired(keyword)
    case "enum": try readValues(try keyword.list(), .enum)
    case "const" where dialect >= .draft6: try readValues([keyword.value], .const)
    case "minimum": try readBound(keyword, isLower: true, isExclusive: site.node["exclusiveMinimum"]?.bool == true)
    case "maximum": try readBound(keyword, isLower: false, isExclusive: site.node["exclusiveMaximum"]?.bool == true)
    case "exclusiveMinimum", "exclusiveMaximum":
      // Draft 4 writes a flag beside the bound. OpenAPI documents of every version use both forms.
      if keyword.value.bool != nil, dialect == .draft4 || reading.isOpenAPI { break }
      try readBound(keyword, isLower: keyword.key == "exclusiveMinimum", isExclusive: true)
    case "multipleOf": try readMultiple(keyword)
    case "minLength": try readLimit(keyword, .minLength, "at least", "character", Check.minLength)
    case "maxLength": try readLimit(keyword, .maxLength, "at most", "character", Check.maxLength)
    case "minItems": try readLimit(keyword, .minItems, "at least", "item") { .minCount($0, of: .array) }
    case "maxItems": try readLimit(keyword, .maxItems, "at most", "item") { .maxCount($0, of: .array) }
    case "minProperties": try readLimit(keyword, .minProperties, "at least", "member") { .minCount($0, of: .object) }
    case "maxProperties": try readLimit(keyword, .maxProperties, "at most", "member") { .maxCount($0, of: .object) }
    case "pattern":
      let pattern = try compiler.pattern(try keyword.text())
      add(.text(.pattern(store.keep(pattern))), .pattern, "must match \(pattern.source.abridged())")
    case "uniqueItems": schema.hasUniqueItems = try keyword.flag()
    case "dependentRequired" where dialect >= .draft2019:
      for dependency in try keyword.object() { try requireMembers(dependency, rule: .dependentRequired) }
    default: return false
    }
    return true
  }

  private func readRequired(_ keyword: Keyword) throws(Problem) {
    // Authors write it on a member as they do on a parameter. Nothing enforces that, so an API may not keep to it.
    let isFlag = keyword.value.bool != nil || keyword.value.isNull || ["true", "false"].contains(keyword.value.string)
    if !isFlag || !isInOpenAPIDocument(keyword) { schema.required = try keyword.names() }
  }

  private func readType(_ keyword: Keyword) throws(Problem) {
    var kinds: Kinds = []
    for item in keyword.value.items ?? [keyword.value] {
      // YAML reads an unquoted `null` as no string.
      guard let name = item.isNull && keyword.value.items != nil ? "null" : item.string else {
        throw keyword.wrong("a type's name or a list of them, with \"null\" in quotes")
      }
      if name == "file", reading.isOpenAPI { return }
      guard let named = Kinds.named.first(where: { $0.key == name }) else {
        let names = Kinds.named.map(\.key)
        let hint = names.nearest(to: name, within: name.utf8.count / 3).map { "did you mean '\($0)'?" }
        throw Problem("unknown type '\(name)'; \(hint ?? "use one of " + names.joined(separator: ", "))")
      }
      kinds.formUnion(named.value)
    }
    guard !kinds.isEmpty else { throw keyword.wrong("at least one type") }
    schema.kinds = asDialectReads(kinds)
  }

  /// In draft 4, and so in OpenAPI 2.0 and 3.0, `3.0` is no integer.
  private func asDialectReads(_ kinds: Kinds) -> Kinds {
    dialect == .draft4 && !kinds.contains(Kinds(.decimal)) ? kinds.subtracting(.wholeDecimal) : kinds
  }

  /// Kubernetes writes `type: string`, or no type, for a value that is either.
  func readIntegerOrString() {
    guard site.node["format"]?.string == "int-or-string" || site.node["x-kubernetes-int-or-string"]?.bool == true,
      let written = schema.kinds ?? (schema.subschemas.choices.isEmpty ? [] : nil)
    else { return }
    schema.kinds = asDialectReads(written.union([Kinds(.string), Kinds(.integer), .wholeDecimal]))
  }

  private func readValues(_ values: [JSONNode], _ rule: Rule) throws(Problem) {
    guard let set = try? ValueSet(.array(values)) else { throw Problem("\(rule.rawValue) is nested too deeply") }
    let listed = values.prefix(10).map { String(decoding: $0.serialized, as: UTF8.self) }.joined(separator: ", ")
    let rest = values.count > 10 ? ", ..." : ""
    add(.among(store.keep(set)), rule, "must be \(values.count == 1 ? "" : "one of ")\((listed + rest).abridged())")
  }

  private func readBound(_ keyword: Keyword, isLower: Bool, isExclusive: Bool) throws(Problem) {
    guard let spelling = keyword.value.number else { throw keyword.wrong("a number") }
    let bound = Bound(store.keep(text: spelling))
    let relation = isLower ? (isExclusive ? "above" : "at least") : (isExclusive ? "below" : "at most")
    add(
      isLower ? .minimum(bound, isExclusive: isExclusive) : .maximum(bound, isExclusive: isExclusive),
      Rule(rawValue: keyword.key) ?? .minimum, "must be \(relation) \(spelling.abridged())")
  }

  private func readMultiple(_ keyword: Keyword) throws(Problem) {
    let spelling = store.keep(text: keyword.value.number ?? "0")
    let divisor = ExactNumber(spelling)
    guard !divisor.isZero, !divisor.isNegative, divisor.digitCount <= ExactNumber.divisorDigits else {
      throw keyword.wrong("a number above 0, of at most \(ExactNumber.divisorDigits) significant digits")
    }
    add(.multipleOf(Bound(spelling)), .multipleOf, "must be a multiple of \(spelling.text.abridged())")
  }

  private func readLimit(
    _ keyword: Keyword, _ rule: Rule, _ relation: String, _ unit: String, _ check: (Int) -> Check
  ) throws(Problem) {
    let limit = try keyword.count()
    let forbidsEmpty = limit == 1 && relation == "at least"
    add(check(limit), rule, forbidsEmpty ? "must not be empty" : "must have \(relation) \(limit.counting(unit))")
  }

  func requireMembers(_ dependency: Keyword, rule: Rule) throws(Problem) {
    let requirement = store.makeSchema(dependency.value, named: schema.name)
    requirement.required = try dependency.names()
    requirement.requiredRule = rule
    schema.subschemas.choices.append(.dependency(member: store.keep(text: dependency.key), requirement))
  }

  func readFormat(_ keyword: Keyword) throws(Problem) {
    let name = try keyword.text()
    if name == "password" { schema.isSecret = true }
    guard compiler.assertsFormats || reading.vocabularies.contains(.formatAssertion) else { return }
    func add(_ check: Check, _ message: String) {
      schema.constraints.append(Constraint(check, .format, message, format: FormatName(name)))
    }
    if let format = Format(rawValue: name) {
      return add(.text(.format(reading.isOpenAPI ? format.inOpenAPI : format)), "must be a valid \(name)")
    }
    guard name == "int32" || name == "int64" else { return review(format: name, at: keyword) }
    let range = name == "int32" ? Int64(Int32.min)...Int64(Int32.max) : Int64.min...Int64.max
    let (lowest, highest) = (store.keep(text: "\(range.lowerBound)"), store.keep(text: "\(range.upperBound)"))
    add(.minimum(Bound(lowest), isExclusive: false), "must fit an \(name)")
    add(.maximum(Bound(highest), isExclusive: false), "must fit an \(name)")
    add(.multipleOf(Bound(("1" as StaticString).bytes)), "must fit an \(name)")
  }
}

extension Format {
  /// Generators give these names to whatever their language writes for a duration or a time of day.
  fileprivate var inOpenAPI: Format { self == .duration ? .isoDuration : self == .time ? .isoTime : self }
}
