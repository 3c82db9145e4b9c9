/// `unevaluatedProperties` and `unevaluatedItems` (JSON Schema Core 2020-12, §11).
extension Walker {
  mutating func unevaluatedRules(for node: NodeID, _ shape: ShapeID) throws(Halt) -> [UnevaluatedRule]? {
    let isObject = tape[node].kind == .object
    func keyword(in schema: Schema) -> Schema? {
      isObject ? schema.subschemas.unevaluatedProperties : schema.subschemas.unevaluatedItems
    }
    let merged = shapes.schemas(of: shape)
    if let known = isObject ? merged.unevaluated.members : merged.unevaluated.items {
      return known.isEmpty ? nil : known
    }
    var rules: [UnevaluatedRule] = []
    var dependsOnValue = false
    for part in merged.parts {
      guard let rest = keyword(in: part) else { continue }
      let applied = try appliedSchemas(under: part, to: node)
      if applied.contains(where: { !$0.subschemas.choices.isEmpty }) { dependsOnValue = true }
      let leavesNothing = applied.contains { schema in
        (isObject ? schema.subschemas.additionalProperties : schema.subschemas.items) != nil
          || schema !== part && keyword(in: schema) != nil
      }
      if leavesNothing { continue }
      let evaluated = shapes.settledShape(of: applied)
      try shapes.prepare(evaluated, budget)
      let containing = applied.compactMap(\.subschemas.evaluatingContains).map { shapes.shape(of: $0) }
      rules.append(UnevaluatedRule(shape: shapes.shape(of: rest), evaluated: evaluated, containing: containing))
    }
    if !dependsOnValue {
      if isObject { merged.unevaluated.members = rules } else { merged.unevaluated.items = rules }
    }
    return rules.isEmpty ? nil : rules
  }

  mutating func applying(_ rules: [UnevaluatedRule], toMember member: NodeID, _ shape: ShapeID) throws(Halt) -> ShapeID
  {
    var shape = shape
    let key = tape.key(of: member)
    for rule in rules {
      if shapes.entry(for: key, in: rule.evaluated)?.member.isProperty == true { continue }
      if try !shapes.matchesPattern(key, in: rule.evaluated, budget) { shape = shapes.join(shape, rule.shape) }
    }
    return shape
  }

  mutating func applying(
    _ rules: [UnevaluatedRule], toItem item: NodeID, at position: Int, _ shape: ShapeID
  ) throws(Halt) -> ShapeID {
    var shape = shape
    rules: for rule in rules where position >= shapes[rule.evaluated].prefixItems.count {
      for wanted in rule.containing where try probe(item, wanted, .test).holds { continue rules }
      shape = shapes.join(shape, rule.shape)
    }
    return shape
  }

  /// The schemas at and under `root` whose annotations count for a value: all but the branches and conditions that it
  /// fails. Any other failure fails `root` anyway, or is repaired.
  private mutating func appliedSchemas(under root: Schema, to node: NodeID) throws(Halt) -> [Schema] {
    var applied = [root]
    var index = 0
    while index < applied.count {
      var found = applied[index].subschemas.always
      for choice in applied[index].subschemas.choices { found += try outcomes(of: choice, for: node) }
      applied += found.filter { new in !applied.contains { $0 === new } }
      try budget.spend(20 + applied.count)
      index += 1
    }
    return applied
  }

  private mutating func outcomes(of choice: Choice, for node: NodeID) throws(Halt) -> [Schema] {
    switch choice {
    case .dependency(let name, let schema):
      return tape[node].kind == .object && tape.member(name, of: node) != nil ? [schema] : []
    case .condition(let test, let then, let otherwise):
      let applied = try probe(node, shapes.shape(of: test), .test).holds ? [test, then] : [otherwise]
      return applied.compactMap { $0 }
    case .union(let union):
      switch try selectBranch(for: node, shapes.decision(for: union), findsClosest: true) {
      case .none, .foregone: return []
      case .only(let branch), .tagged(let branch), .closest(let branch): return [union.branches[branch]]
      case .held(let first, _):
        var holding = [union.branches[first]]
        for branch in union.branches[(first + 1)...] where try probe(node, shapes.shape(of: branch), .test).holds {
          holding.append(branch)
        }
        return holding
      }
    }
  }
}
