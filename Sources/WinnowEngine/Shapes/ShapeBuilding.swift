import WinnowCore

/// Merges the schemas of a position into a `Shape`.
extension ShapeTable {
  /// Builds a shape if no body has needed it yet.
  @inline(always)
  mutating func prepare(_ shape: ShapeID, _ budget: Budget) throws(Halt) {
    guard !self[shape].isBuilt else { return }
    build(shape)
    try payForGrowth(budget)
  }

  private mutating func build(_ identifier: ShapeID) {
    let merged = schemas(of: identifier)
    let parts = merged.parts
    let sizeBefore = steps.count
    var shape = self[identifier]
    shape.isBuilt = true
    shape.hasUnevaluated = parts.contains(where: \.subschemas.hasUnevaluated)
    if shape.isDynamic { shape.path = path(-1, adding: identifier) }
    if shape.hasChoice {
      let start = decisions.count
      for choice in parts.flatMap(\.subschemas.choices) {
        let decision = Decision(choice, among: parts, table: &self)
        merged.decisions.append(decision)
        decisions.append(Unretained(decision))
      }
      shape.decisions = Shape.Slice(start..<decisions.count)
    }
    shape.isNullable = parts.contains(where: \.isNullable)
    shape.isWriteOnly = parts.contains(where: \.isWriteOnly)
    shape.reachesWriteOnly = parts.contains(where: \.reachesWriteOnly)
    shape.isPlain = !shape.isDynamic
    if !takesShortcuts { shape.triedKinds = .all }
    shape.kinds = parts.compactMap(\.kinds).reduce(.all) { $0.intersection($1) }
    if shape.kinds != .all {
      let named = shape.isNullable ? shape.kinds.union(Kinds(.null)) : shape.kinds
      let wrong = Fault(rule: .type, message: "must be \(named.phrase)", origin: parts.first { $0.kinds != nil }?.name)
      shape.wrongType = self.identifier(of: wrong.ofMember(describedBy: parts))
    }
    if let part = parts.first(where: \.isWriteOnly) {
      shape.writeOnlyFault = fault(.writeOnly, "is write-only and must not be in a response", from: part)
    }
    shape.text = merged.repair.text
    shape.lengthUnit = merged.repair.lengthUnit ?? .scalars
    if merged.repair.lengthUnit != nil { hasLengthUnits = true }
    shape.onInvalid = merged.repair.onInvalid
    shape.picks = merged.repair.picks == true
    shape.isGathered = merged.repair.gather != nil
    addSteps(of: parts, to: &shape)
    addMembers(of: merged, to: &shape)
    addKeyRules(of: parts, to: &shape)
    addItems(of: merged, to: &shape)
    size += steps.count - sizeBefore + merged.members.count
    self[identifier] = shape
  }

  private mutating func addSteps(of parts: [Schema], to shape: inout Shape) {
    var all: [Shape.Step] = []
    var given = Set<Rule>()
    for (part, constraint) in parts.flatMap({ part in part.constraints.map { (part, $0) } }) {
      let rule = constraint.fault.rule
      // Like the other keys of `x-winnow`, these give way to an outer one.
      if rule == .url || rule == .references, !given.insert(rule).inserted { continue }
      // Several closed parts forbid a member only once.
      if case .never = constraint.check, !given.insert(rule).inserted { continue }
      if constraint.check.checksTextAsItCame { shape.text = .raw }
      let subshape = constraint.check.subschema.map { self.shape(of: $0) } ?? .open
      var fault = constraint.fault
      fault.origin = part.name
      all.append(
        Shape.Step(check: constraint.check, fault: identifier(of: fault.ofMember(describedBy: parts)), shape: subshape))
    }
    all.sort { $0.check.stage < $1.check.stage }
    shape.stringSteps = add(all, for: .string)
    if shape.isPlain, takesShortcuts {
      shape.quickCheck = QuickCheck(
        kinds: shape.kinds, isNullable: shape.isNullable, text: shape.text, steps: all)
    }
    shape.hasTests = all.contains { [.contains, .minContains, .maxContains, .not].contains(rule(of: $0.fault)) }
    if shape.hasTests { shape.isPlain = false }
    shape.numberSteps = add(all, for: .integer)
    shape.arraySteps = add(all, for: .array)
    shape.objectSteps = add(all, for: .object)
    shape.booleanSteps = add(all, for: .boolean)
    shape.nullSteps = add(all, for: .null)
  }

  private mutating func add(_ all: [Shape.Step], for kind: Node.Kind) -> Shape.Slice {
    let start = steps.count
    for step in all where step.check.subjects.contains(Kinds(kind)) { steps.append(step) }
    return Shape.Slice(start..<steps.count)
  }

  private mutating func addMembers(of merged: MergedSchemas, to shape: inout Shape) {
    let parts = merged.parts
    let names = (parts.flatMap(\.subschemas.propertyNames) + parts.flatMap(\.required)).filter { name in
      name.withBytes { merged.names.insert($0).isNew }
    }
    merged.members.grow(toHold: names.count + 1)
    merged.members.append(Shape.Member())
    for (index, name) in names.enumerated() {
      let key = Array(name.utf8)
      // Its name upstream and whether it may be sent at all must be known before any branch is chosen.
      let declarations = Schema.closure(of: parts.compactMap { $0.subschemas.properties[key] }, through: \.withBranches)
      let rules = RepairRules(merging: declarations)
      if let source = rules.from { merged.renames.append((source, index)) }
      if let gather = rules.gather { merged.gatherings.append((gather, index)) }
      if declarations.contains(where: \.reachesWriteOnly) {
        shape.writeOnlyKeyLengths |= 1 &<< UInt64(key.count)
      }
      var member = Shape.Member(keyTraits: .declared)
      (member.name, member.isProperty) = (KeyName(merged.names[index]), !declarations.isEmpty)
      if let part = parts.first(where: { $0.required.contains(name) }),
        !declarations.contains(where: \.isOneWay)
      {
        member.tally = .required
        let names = (merged.names[index], rules.from ?? merged.names[index])
        let origin = SchemaName("properties", name, in: part.name)
        let fault = Fault(rule: part.requiredRule, message: "is required, and missing", origin: origin)
        member.missing = identifier(of: fault.ofMember(describedBy: declarations), missing: names)
        shape.requiredCount += 1
        if takesShortcuts, !shape.hasChoice { shape.requiredKeys.insert(merged.names[index]) }
      }
      merged.members.append(member)
    }
    (shape.members, shape.memberCount) = (MemberIndex(of: merged), names.count)
    shape.reshapes = !merged.renames.isEmpty || !merged.gatherings.isEmpty
    let hasPatterns = parts.contains { !$0.subschemas.patternProperties.isEmpty }
    shape.otherMembers = hasPatterns ? .unknown : self.shape(of: parts.compactMap(\.subschemas.additionalProperties))
    if shape.otherMembers != .open || shape.hasUnevaluated { shape.writeOnlyKeyLengths = .max }
  }

  private mutating func addKeyRules(of parts: [Schema], to shape: inout Shape) {
    let start = keyRules.count
    let joinsParts = parts.contains(where: \.joinsParts)
    for part in parts where part.subschemas.describesChildren {
      let firstPattern = keyPatterns.count
      for (pattern, member) in part.subschemas.patternProperties {
        keyPatterns.append((Unretained(pattern), self.shape(of: member)))
      }
      let additional = part.subschemas.additionalProperties.map { self.shape(of: $0) } ?? .open
      keyRules.append(
        .init(
          schema: Unretained(part), patterns: Shape.Slice(firstPattern..<keyPatterns.count), additional: additional,
          allowsOtherParts: part.isClosed && joinsParts)
      )
    }
    shape.keyRules = Shape.Slice(start..<keyRules.count)
  }

  private mutating func addItems(of merged: MergedSchemas, to shape: inout Shape) {
    let lists = merged.parts.map(\.subschemas)
    let tuple = (0..<(lists.map(\.prefixItems.count).max() ?? 0)).map { index in
      self.shape(of: lists.compactMap { index < $0.prefixItems.count ? $0.prefixItems[index] : $0.items })
    }
    shape.prefixItems = Shape.Slice(prefixItems.count..<prefixItems.count + tuple.count)
    for item in tuple { prefixItems.append(item) }
    shape.otherItems = self.shape(of: lists.compactMap(\.items))
    if let part = merged.parts.first(where: \.hasUniqueItems) {
      shape.hasUniqueItems = true
      merged.repeatedItem = fault(.uniqueItems, "repeats an earlier item", from: part)
    }
    if let part = merged.parts.first(where: { $0.repair.uniqueBy != nil }), let names = part.repair.uniqueBy {
      shape.hasUniqueKeys = true
      for name in names { merged.uniqueKeys.append(KeyName(name)) }
      let message = "has the same \(names.map(\.text).joined(separator: " and ")) as an earlier item"
      merged.repeatedKey = fault(.uniqueBy, message, from: part)
    }
    shape.maxRejected = merged.repair.maxRejected
  }

  /// For a list that has lost more items than it may.
  mutating func tooManyRejected(in shape: ShapeID) -> FaultID {
    let merged = schemas(of: shape)
    if let known = merged.tooManyRejected { return known }
    let limiting = merged.parts.first { $0.repair.maxRejected != nil }
    let message =
      limiting == nil
      ? "every item fails, and that must not look like an empty list" : "more items fail than the list may lose"
    let found = fault(.maxRejected, message, from: limiting ?? merged.parts.first)
    merged.tooManyRejected = found
    return found
  }

  mutating func fault(_ rule: Rule, _ message: String, from schema: Schema?) -> FaultID {
    identifier(of: Fault(rule: rule, message: message, origin: schema?.name))
  }
}
