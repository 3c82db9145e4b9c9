import WinnowCore

/// Reads the members that tell a union's branches apart, each as it will be once it is clean.
struct TagReader: BitwiseCopyable {
  /// What an object has under the name of a tag.
  enum Value: BitwiseCopyable, Equatable {
    case absent, null, unknown
    /// By its index in the decision's values.
    case known(Int32)
  }

  fileprivate let decision: Unretained<Decision>
  private let profile: TextProfile
  fileprivate let budget: Budget
  /// Whether a tag counts as the value that it would be converted to.
  var converts = false

  @inline(always)
  init(_ decision: Decision, profile: TextProfile, _ budget: Budget) {
    (self.decision, self.profile, self.budget) = (Unretained(decision), profile, budget)
  }

  /// The branch that an object's discriminator names.
  func namedBranch(of object: NodeID, _ tape: inout Tape, _ cleaner: inout TextCleaner) throws(Halt) -> Int? {
    guard let name = decision.use({ $0.discriminator }), let member = tape.member(name, of: object),
      !tape[member].kind.isContainer, tape[member].kind != .null
    else { return nil }
    let tag =
      tape[member].kind == .string ? try text(of: member, as: profile, &tape, &cleaner) : tape.spelling(of: member)
    return decision.use { decision in decision.branchNames.index(of: tag).map { decision.branchByName[$0] } }
  }

  fileprivate func value(
    ofTag name: Int, in object: NodeID, _ tape: inout Tape, _ cleaner: inout TextCleaner
  ) throws(Halt) -> Value {
    guard let member = tape.member(decision.use { $0.tagNames[name] }, of: object) else { return .absent }
    if tape[member].kind == .null { return .null }
    let values = decision.use { $0.values.view }
    var index = values.index(of: try tape.canonical(member, budget))
    if index == nil, tape[member].kind == .string {
      let profile = decision.use { $0.tagProfiles[name] } ?? profile
      let text = try text(of: member, as: profile, &tape, &cleaner)
      index = values.index(of: converts ? decision.use { $0.listedValues.value(resembling: text) } ?? text : text)
    }
    return index.map { .known(Int32(truncatingIfNeeded: $0)) } ?? .unknown
  }

  private func text(
    of member: NodeID, as profile: TextProfile, _ tape: inout Tape, _ cleaner: inout TextCleaner
  ) throws(Halt) -> Bytes {
    let text = try tape.text(of: member)
    return tape.mayNeedCleaning(member, as: profile) ? cleaner.clean(text, as: profile.standard) ?? text : text
  }
}

/// The branches that allow a value's type and have no tag that one of its members contradicts. Unions nest, so they
/// are kept on a stack.
struct BranchCandidates: ~Copyable {
  private var stack = Buffer<Int32>()
  private var tagValues = Buffer<TagReader.Value>()

  subscript(index: Int) -> Int { Int(stack[index]) }

  /// Returns where they lie.
  @inline(always)
  mutating func push(
    for node: NodeID, _ reader: TagReader, excusing excused: Tolerance, _ tape: inout Tape, _ cleaner: inout TextCleaner
  ) throws(Halt) -> Range<Int> {
    let start = stack.count
    try reader.decision.use { decision throws(Halt) in
      var branches = 0..<decision.outcomes.count
      tagValues.truncate(to: 0)
      let isObject = tape[node].kind == .object
      if isObject {
        for name in 0..<decision.tagNames.count {
          tagValues.append(try reader.value(ofTag: name, in: node, &tape, &cleaner))
        }
        if let name = decision.tellingTag, case .known(let value) = tagValues[name],
          case let branch = Int(decision.branchByValue[Int(value)]), branch >= 0
        {
          branches = branch..<branch + 1
        }
      }
      try reader.budget.spend(branches.count &+ decision.tagNames.count)
      let isAnyType = excused.allows(.type) || excused.allowsNulls && tape[node].kind == .null
      for branch in branches where isAnyType || tape.value(node, isOf: decision.outcomes[branch].kinds) {
        let tags = decision.outcomes[branch].tags.indices
        if isObject, tags.contains(where: { contradicts(decision.tags[$0], excusing: excused) }) { continue }
        stack.append(Int32(truncatingIfNeeded: branch))
      }
    }
    return start..<stack.count
  }

  mutating func pop(_ range: Range<Int>) { stack.truncate(to: range.lowerBound) }

  /// The branches that a value could be meant for. A tag or a type that no branch knows rules none out.
  mutating func possible(
    for node: NodeID, _ reader: TagReader, _ tape: inout Tape, _ cleaner: inout TextCleaner
  ) throws(Halt) -> [Int] {
    let decision = reader.decision.object
    let all = Array(0..<decision.outcomes.count)
    if decision.discriminator != nil, tape[node].kind == .object {
      return try reader.namedBranch(of: node, &tape, &cleaner).map { [$0] } ?? all
    }
    let range = try push(for: node, reader, excusing: Tolerance(), &tape, &cleaner)
    defer { pop(range) }
    let isTagged = range.contains { index in
      decision.outcomes[self[index]].tags.indices.contains { isConfirmed(decision.tags[$0]) }
    }
    return range.isEmpty || !isTagged && tagValues.all.contains(.unknown) ? all : range.map { self[$0] }
  }

  private func isConfirmed(_ tag: Decision.Tag) -> Bool {
    tag.name < tagValues.count && tagValues[tag.name] == .known(Int32(truncatingIfNeeded: tag.value))
  }

  @inline(always)
  private func contradicts(_ tag: Decision.Tag, excusing excused: Tolerance) -> Bool {
    let agrees =
      switch tagValues[tag.name] {
      case .absent: true
      case .null: tag.allowsNull || excused.allowsNulls
      case .unknown: false
      case .known(let value): Int(value) == tag.value
      }
    return !agrees && !excused.allows(tag.rule)
  }
}
