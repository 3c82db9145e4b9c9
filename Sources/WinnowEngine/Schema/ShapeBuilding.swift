import WinnowCore

/// Merges a blend's schemas into its `Shape`.
extension ShapeTable {
  mutating func build(_ identifier: ShapeID) {
    let blend = blend(identifier)
    let parts = blend.parts
    let sizeBefore = steps.count
    var shape = self[identifier]
    shape.isBuilt = true
    shape.hasUnevaluated = parts.contains(where: \.subschemas.hasUnevaluated)
    if shape.isDynamic { shape.trail = trail(-1, adding: identifier) }
    if shape.hasChoice {
      let start = decisions.count
      for choice in parts.flatMap(\.subschemas.choices) {
        let decision = Decision(choice, among: parts, table: &self)
        blend.decisions.append(decision)
        decisions.append(Unretained(decision))
      }
      shape.decisions = Shape.Slice(start..<decisions.count)
    }
    shape.isNullable = parts.contains(where: \.isNullable)
    shape.isWriteOnly = parts.contains(where: \.isWriteOnly)
    shape.isPlain = !shape.isDynamic && !shape.isWriteOnly
    shape.kinds = parts.compactMap(\.kinds).reduce(.all) { $0.intersection($1) }
    if shape.kinds != .all {
      let named = shape.isNullable ? shape.kinds.union(Kinds(.null)) : shape.kinds
      shape.wrongType = self.identifier(of: Fault(rule: .type, message: "must be \(named.phrase)"))
    }
    shape.text = blend.repair.text
    shape.lengthUnit = blend.repair.lengthUnit ?? .scalars
    shape.onInvalid = blend.repair.onInvalid
    shape.picks = blend.repair.picks == true
    shape.isGathered = blend.repair.gather != nil
    addSteps(of: parts, to: &shape)
    addMembers(of: blend, to: &shape)
    addKeyRules(of: parts, to: &shape)
    addItems(of: blend, to: &shape)
    size += steps.count - sizeBefore + blend.members.count
    self[identifier] = shape
  }

  private mutating func addSteps(of parts: [Schema], to shape: inout Shape) {
    var all: [Shape.Step] = []
    var given = Set<Rule>()
    for constraint in parts.flatMap(\.constraints) {
      let rule = constraint.fault.rule
      // Like the other keys of `x-winnow`, these give way to an outer one.
      if rule == .url || rule == .references, !given.insert(rule).inserted { continue }
      // Several closed parts forbid a member only once.
      if case .never = constraint.check, !given.insert(rule).inserted { continue }
      if constraint.check.checksTextAsItCame { shape.text = .raw }
      let subshape = constraint.check.subschema.map { self.shape(of: $0) } ?? .open
      let step = Shape.Step(check: constraint.check, fault: identifier(of: constraint.fault), shape: subshape)
      all.append(step)
    }
    all.sort { $0.check.stage < $1.check.stage }
    shape.stringSteps = add(all, for: .string)
    if shape.isPlain {
      shape.screen = Screen(
        kinds: shape.kinds, isNullable: shape.isNullable, text: shape.text, checks: all.map(\.check))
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

  private mutating func addMembers(of blend: Blend, to shape: inout Shape) {
    let parts = blend.parts
    let names = (parts.flatMap(\.subschemas.propertyNames) + parts.flatMap(\.required)).filter { name in
      name.withBytes { blend.names.insert($0).isNew }
    }
    blend.members.grow(toHold: names.count + 1, atMost: names.count + 1)
    shape.beforeMembers = blend.members.base
    let unnamed = Shape.Member(followers: (shape.beforeMembers, shape.beforeMembers))
    blend.members.append(unnamed)
    for (index, name) in names.enumerated() {
      let key = Array(name.utf8)
      // Its name upstream and whether it may be sent at all must be known before any branch is chosen.
      let declarations = Schema.closure(of: parts.compactMap { $0.subschemas.properties[key] }, through: \.withBranches)
      let rules = RepairRules(merging: declarations)
      if let source = rules.from { blend.renames.append((source, index)) }
      if let gather = rules.gather { blend.gatherings.append((gather, index)) }
      var member = unnamed
      (member.name, member.isProperty) = (KeyPattern(blend.names[index]), !declarations.isEmpty)
      if let rule = parts.first(where: { $0.required.contains(name) })?.requiredRule,
        !declarations.contains(where: \.isWriteOnly)
      {
        member.tally = .required
        let names = (blend.names[index], rules.from ?? blend.names[index])
        member.missing = add(Fault(rule: rule, message: "is required, and missing"), missing: names)
        shape.requiredCount += 1
      }
      blend.members.append(member)
    }
    shape.names = blend.names.count > 0 ? blend.names.view : nil
    shape.reshapes = !blend.renames.isEmpty || !blend.gatherings.isEmpty
    let hasPatterns = parts.contains { !$0.subschemas.patternProperties.isEmpty }
    shape.otherMembers = hasPatterns ? .unknown : self.shape(of: parts.compactMap(\.subschemas.additionalProperties))
    guard shape.otherMembers == .open, !shape.picks else { return }
    shape.ignoredKeyLengths = names.reduce(.max) { $0 & ~(1 &<< UInt64($1.utf8.count)) }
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

  private mutating func addItems(of blend: Blend, to shape: inout Shape) {
    let lists = blend.parts.map(\.subschemas)
    let tuple = (0..<(lists.map(\.prefixItems.count).max() ?? 0)).map { index in
      self.shape(of: lists.compactMap { index < $0.prefixItems.count ? $0.prefixItems[index] : $0.items })
    }
    shape.prefixItems = Shape.Slice(prefixItems.count..<prefixItems.count + tuple.count)
    for item in tuple { prefixItems.append(item) }
    shape.otherItems = self.shape(of: lists.compactMap(\.items))
    shape.hasUniqueItems = blend.parts.contains(where: \.hasUniqueItems)
    if let names = blend.repair.uniqueBy?.map(\.text).joined(separator: " and ") {
      shape.hasUniqueKeys = true
      for name in blend.repair.uniqueBy ?? [] { blend.uniqueKeys.append(KeyPattern(name)) }
      blend.repeatedKey = identifier(of: Fault(rule: .uniqueBy, message: "has the same \(names) as an earlier item"))
    }
    shape.maxRejected = blend.repair.maxRejected
    if shape.maxRejected != nil {
      blend.tooManyRejected = identifier(
        of: Fault(rule: .maxRejected, message: "more items fail than the list may lose"))
    }
  }
}
