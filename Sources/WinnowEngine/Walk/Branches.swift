/// Picking the branch of a union that a value is meant to satisfy.
extension Walker {
  enum Selection {
    /// No branch applies, or none holds and the closest was not asked for.
    case none
    /// There is nothing to choose, as when the value came through one of the branches.
    case foregone
    /// The only branch that could hold. The value stands or falls with it.
    case only(Int)
    /// The same, where the text of the leading tag alone shows that.
    case tagged(Int)
    /// The first branch that holds, and whether a second one does under `oneOf`.
    case held(Int, isOneOfSeveral: Bool)
    case closest(Int)
  }

  mutating func selectBranch(for node: NodeID, _ decision: Decision, findsClosest: Bool) throws(Halt) -> Selection {
    if decision.isForegone { return .foregone }
    var reader = TagReader(decision, profile: options.text, budget)
    if decision.discriminator != nil, tape[node].kind == .object,
      let branch = try reader.namedBranch(of: node, &tape, &cleaner) ?? decision.defaultBranch
    {
      return .tagged(branch)
    }
    if decision.isByTagOnly { return .foregone }
    let value = decision.hasOnlyValues ? decision.values.index(of: try tape.canonical(node, budget)) : nil
    if let value, decision.tellingTag == nil, !decision.branchByValue.isEmpty, decision.branchByValue[value] >= 0,
      tape[node].kind != .null
    {
      return .only(Int(decision.branchByValue[value]))
    }
    var range = try branches.push(for: node, reader, excusing: Tolerance(), &tape, &cleaner)
    let isByTag =
      range.count == 1 && decision.discriminator == nil && !decision.spreadsConstants
      && decision.outcomes[branches[range.lowerBound]].tags.count <= 1
    if range.isEmpty, findsClosest {
      reader.converts = options.convert
      range = try branches.push(for: node, reader, excusing: options.tolerate, &tape, &cleaner)
    }
    defer { branches.pop(range) }
    if isByTag { return .tagged(branches[range.lowerBound]) }
    let needsExactBranch = decision.spreadsConstants && options.tolerate.allowsNoUnlistedValue
    if range.count <= 1, !needsExactBranch { return range.isEmpty ? .none : .only(branches[range.lowerBound]) }

    var held: Int?
    let keys = tape[node].kind == .object ? tape.keySummary(of: node) : nil
    for index in range {
      let branch = branches[index]
      let (only, shape) = (decision.outcomes[branch].onlyValue, decision.outcomes[branch].shape)
      guard only < 0 || only == value || tape[node].kind == .null,
        keys?.lacks(anyOf: shapes[shape].requiredKeys) != true,
        try probe(node, shape, .test).holds
      else { continue }
      if let held { return .held(held, isOneOfSeveral: true) }
      held = branch
      if !decision.isExclusive { break }
    }
    if let held { return .held(held, isOneOfSeveral: false) }
    return findsClosest && !needsExactBranch ? .closest(try closestBranch(for: node, decision, among: range)) : .none
  }

  private mutating func closestBranch(
    for node: NodeID, _ decision: Decision, among range: Range<Int>
  ) throws(Halt) -> Int {
    var closest = (branch: branches[range.lowerBound], violations: Int32.max)
    // No branch holds, so one violation is the fewest, unless some are tolerated.
    let fewest: Int32 = options.tolerate == Tolerance() ? 1 : 0
    for index in range where closest.violations > fewest {
      let branch = branches[index]
      let violations = try probe(node, decision.outcomes[branch].shape, .count).violations
      if violations < closest.violations { closest = (branch, violations) }
    }
    return closest.branch
  }
}
