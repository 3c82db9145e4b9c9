/// Picking the branch of a union that a value is meant to satisfy.
extension Repairer {
  enum Selection {
    /// No branch applies, or none holds and the closest was not asked for.
    case none
    case foregone
    /// The only branch that could hold, or the closest. The value stands or falls with it.
    case chosen(Int)
    /// The first branch that holds, and whether a second one does under `oneOf`.
    case held(Int, isOneOfSeveral: Bool)
  }

  mutating func selectBranch(
    for node: Int, _ union: Union, _ decision: Decision, findsClosest: Bool
  ) throws(Halt) -> Selection {
    if decision.isForegone { return .foregone }
    if let branch = try discriminatedBranch(for: node, union) { return .chosen(branch) }
    let start = candidates.count
    defer { candidates.truncate(to: start) }
    try pushCandidates(for: node, decision)
    let range = start..<candidates.count
    if range.count <= 1 { return range.isEmpty ? .none : .chosen(Int(candidates[start])) }

    var held: Int?
    let value = decision.hasOnlyValues ? decision.values.index(of: try canonical(node)) : nil
    for index in range {
      let branch = Int(candidates[index])
      let only = decision.branches[branch].onlyValue
      guard only < 0 || only == value || tape[node].kind == .null,
        try probe(node, decision.branches[branch].shape, .test).holds
      else { continue }
      if let held { return .held(held, isOneOfSeveral: true) }
      held = branch
      if !union.isExclusive { break }
    }
    if let held { return .held(held, isOneOfSeveral: false) }
    guard findsClosest else { return .none }

    var closest = (branch: Int(candidates[start]), violations: Int32.max)
    for index in range where closest.violations > 1 {
      let branch = Int(candidates[index])
      let violations = try probe(node, decision.branches[branch].shape, .count).violations
      if violations < closest.violations { closest = (branch, violations) }
    }
    return .chosen(closest.branch)
  }

  private mutating func discriminatedBranch(for node: Int, _ union: Union) throws(Halt) -> Int? {
    guard let discriminator = union.discriminator, tape[node].kind == .object,
      let member = tape.member(discriminator.member, of: node), tape[member].kind == .string
    else { return nil }
    return discriminator.branches[Array(try tagText(of: member))]
  }

  /// A tag is read as it will be once it is clean.
  private mutating func tagText(of member: Int) throws(Halt) -> Bytes {
    let text = try tape.text(of: member)
    guard mayNeedCleaning(member, as: options.text) else { return text }
    return cleaner.clean(text, as: options.text) ?? text
  }

  private static var absentTag: Int32 { -1 }
  private static var unknownTag: Int32 { -2 }
  private static var nullTag: Int32 { -3 }

  /// Pushes the branches that allow the value's type and have no tag that one of its members contradicts.
  private mutating func pushCandidates(for node: Int, _ decision: Decision) throws(Halt) {
    try spend(decision.branches.count &+ decision.tags.count)
    let isObject = tape[node].kind == .object
    if isObject {
      tagValues.truncate(to: 0)
      for name in 0..<decision.tagNames.count {
        tagValues.append(try tagValue(decision.tagNames[name], of: node, decision))
      }
    }
    for index in 0..<decision.branches.count {
      let branch = decision.branches[index]
      guard tape.value(node, isOf: branch.kinds) else { continue }
      let isContradicted =
        isObject
        && branch.tags.indices.contains { index in
          let tag = decision.tags[index]
          let value = tagValues[tag.name]
          return value == Self.nullTag ? !tag.allowsNull : value != Self.absentTag && Int(value) != tag.value
        }
      if !isContradicted { candidates.append(Int32(truncatingIfNeeded: index)) }
    }
  }

  private mutating func tagValue(_ name: Bytes, of object: Int, _ decision: Decision) throws(Halt) -> Int32 {
    guard let member = tape.member(name, of: object) else { return Self.absentTag }
    if tape[member].kind == .null { return Self.nullTag }
    var index = decision.values.index(of: try canonical(member))
    if index == nil, tape[member].kind == .string { index = decision.values.index(of: try tagText(of: member)) }
    return index.map(Int32.init(truncatingIfNeeded:)) ?? Self.unknownTag
  }
}
