import WinnowCore

/// Picking the branch of a union that a value is meant to satisfy.
extension Repairer {
  enum Selection {
    /// No branch applies, or none holds and the closest was not asked for.
    case none
    case foregone
    /// The only branch that could hold. The value stands or falls with it.
    case only(Int)
    /// The first branch that holds, and whether a second one does under `oneOf`.
    case held(Int, isOneOfSeveral: Bool)
    case closest(Int)
  }

  mutating func selectBranch(
    for node: Int, _ decision: Decision, findsClosest: Bool
  ) throws(Halt) -> Selection {
    if decision.isForegone { return .foregone }
    if let branch = try discriminatedBranch(for: node, decision) { return .only(branch) }
    if decision.isByTagOnly { return .foregone }
    let value = decision.hasOnlyValues ? decision.values.index(of: try canonical(node)) : nil
    if let value, decision.tellingTag == nil, !decision.branchByValue.isEmpty, decision.branchByValue[value] >= 0,
      tape[node].kind != .null
    {
      return .only(Int(decision.branchByValue[value]))
    }
    let start = candidates.count
    defer { candidates.truncate(to: start) }
    try pushCandidates(for: node, decision, excusing: Tolerance())
    if candidates.count == start, findsClosest { try pushCandidates(for: node, decision, excusing: options.tolerate) }
    let range = start..<candidates.count
    if range.count <= 1 { return range.isEmpty ? .none : .only(Int(candidates[start])) }

    var held: Int?
    for index in range {
      let branch = Int(candidates[index])
      let only = decision.outcomes[branch].onlyValue
      guard only < 0 || only == value || tape[node].kind == .null,
        try probe(node, decision.outcomes[branch].shape, .test).holds
      else { continue }
      if let held { return .held(held, isOneOfSeveral: true) }
      held = branch
      if !decision.isExclusive { break }
    }
    if let held { return .held(held, isOneOfSeveral: false) }
    return findsClosest ? .closest(try closestBranch(for: node, decision, among: range)) : .none
  }

  private mutating func closestBranch(for node: Int, _ decision: Decision, among range: Range<Int>) throws(Halt) -> Int
  {
    var closest = (branch: Int(candidates[range.lowerBound]), violations: Int32.max)
    // No branch holds, so one violation is the fewest, unless some are tolerated.
    let fewest: Int32 = options.tolerate == Tolerance() ? 1 : 0
    for index in range where closest.violations > fewest {
      let branch = Int(candidates[index])
      let violations = try probe(node, decision.outcomes[branch].shape, .count).violations
      if violations < closest.violations { closest = (branch, violations) }
    }
    return closest.branch
  }

  private mutating func discriminatedBranch(for node: Int, _ decision: Decision) throws(Halt) -> Int? {
    guard let discriminator = decision.discriminator, tape[node].kind == .object else { return nil }
    guard let member = tape.member(discriminator, of: node), !tape[member].kind.isContainer, tape[member].kind != .null
    else { return decision.defaultBranch }
    let tag = tape[member].kind == .string ? try text(ofTag: member, as: options.text) : tape.spelling(of: member)
    return decision.branchNames.index(of: tag).map { decision.branchByName[$0] } ?? decision.defaultBranch
  }

  /// A tag is read as it will be once it is clean.
  private mutating func text(ofTag member: Int, as profile: TextProfile) throws(Halt) -> Bytes {
    let text = try tape.text(of: member)
    return mayNeedCleaning(tape.nodes.base + member, as: profile) ? cleaner.clean(text, as: profile) ?? text : text
  }

  private static var absentTag: Int32 { -1 }
  private static var unknownTag: Int32 { -2 }
  private static var nullTag: Int32 { -3 }

  /// Pushes the branches that allow the value's type and have no tag that one of its members contradicts.
  private mutating func pushCandidates(for node: Int, _ decision: Decision, excusing excused: Tolerance) throws(Halt) {
    var branches = 0..<decision.outcomes.count
    let isObject = tape[node].kind == .object
    if isObject {
      tagValues.truncate(to: 0)
      for name in 0..<decision.tagNames.count { tagValues.append(try value(ofTag: name, in: node, decision)) }
      if let name = decision.tellingTag, tagValues[name] >= 0,
        case let branch = Int(decision.branchByValue[Int(tagValues[name])]), branch >= 0
      {
        branches = branch..<branch + 1
      }
    }
    try spend(branches.count &+ decision.tagNames.count)
    let isAnyType = excused.allows(.type) || excused.allowsNulls && tape[node].kind == .null
    for index in branches where isAnyType || tape.value(node, isOf: decision.outcomes[index].kinds) {
      let isContradicted =
        isObject
        && decision.outcomes[index].tags.indices.contains { index in
          let tag = decision.tags[index]
          let value = tagValues[tag.name]
          let agrees =
            value == Self.nullTag
            ? tag.allowsNull || excused.allowsNulls : value == Self.absentTag || value == tag.value
          return !agrees && !excused.allows(tag.rule)
        }
      if !isContradicted { candidates.append(Int32(truncatingIfNeeded: index)) }
    }
  }

  private mutating func value(ofTag name: Int, in object: Int, _ decision: Decision) throws(Halt) -> Int32 {
    guard let member = tape.member(decision.tagNames[name], of: object) else { return Self.absentTag }
    if tape[member].kind == .null { return Self.nullTag }
    var index = decision.values.index(of: try canonical(member))
    if index == nil, tape[member].kind == .string {
      index = decision.values.index(of: try text(ofTag: member, as: decision.tagProfiles[name] ?? options.text))
    }
    return index.map(Int32.init(truncatingIfNeeded:)) ?? Self.unknownTag
  }
}
