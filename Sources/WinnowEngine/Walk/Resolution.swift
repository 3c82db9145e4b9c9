import WinnowCore

/// The choices that a value made, under its unions and conditions.
struct Resolution: BitwiseCopyable {
  /// What the choices have read of the value.
  fileprivate enum Basis: BitwiseCopyable {
    case kind
    /// Also one member, by its name.
    case tag(Bytes)
    case more
  }

  /// All that applies to the value.
  var shape = ShapeID.unknown
  /// Of a union that no branch satisfies, or more than one.
  var failure: FaultID?
  /// Several branches hold where that is only worth a warning.
  var overlap: FaultID?
  /// A branch was taken because it holds, where others might hold as well.
  var hasHeldBranch = false
  /// Whether only the value's type and tags decided, so that no repair inside it leads elsewhere.
  var isForced = true
  /// Whether a condition may go the other way once references have been followed.
  var awaitsReferences = false
  fileprivate var basis = Basis.kind
  /// The shape and all that the choices added to it, as a path in the table.
  fileprivate var path: Int32

  var fails: Bool { failure != nil }
  var isClear: Bool { !fails && overlap == nil && !awaitsReferences }

  /// - Parameter tag: Nil for a choice that read more than one member.
  @inline(always)
  fileprivate mutating func noteReading(of tag: Bytes?) {
    switch (basis, tag) {
    case (.kind, let tag?): basis = .tag(tag)
    case (.tag(let earlier), let tag?) where earlier.equals(tag): break
    default: basis = .more
    }
  }
}

extension Walker {
  /// In a test, a resolution that fails has no shape.
  @inline(always)
  mutating func resolve(
    _ node: NodeID, _ shape: ShapeID, _ pass: Pass, skippingHeldBranches: Bool = false
  ) throws(Halt) -> Resolution {
    if let known = shapes[shape].resolutionsByTag, let tag = plainTag(known.use(\.tag), of: node),
      case let text = try tape.text(of: tag), let outcome = known.use({ $0[text] })
    {
      // As the condition that names it would have done.
      if !outcome.isForced { tape[tag].keyTraits.formUnion(.declared) }
      return Resolution(shape: outcome.shape, isForced: outcome.isForced, basis: .more, path: -1)
    }
    return try resolveAnew(node, shape, pass, skippingHeldBranches)
  }

  @inline(never)
  private mutating func resolveAnew(
    _ node: NodeID, _ shape: ShapeID, _ pass: Pass, _ skipsHeldBranches: Bool
  ) throws(Halt) -> Resolution {
    var resolution = Resolution(path: shapes[shape].path)
    try decide(node, shape, pass, skipsHeldBranches, &resolution)
    if pass == .test, resolution.fails { return resolution }
    resolution.shape = shapes.shape(atEndOf: resolution.path)
    try shapes.prepare(resolution.shape, budget)
    // How a tag is cleaned depends on the settings, which a table does not know.
    if case .tag(let name) = resolution.basis, resolution.isClear, shapes.takesShortcuts,
      let tag = plainTag(KeyName(name), of: node), !tape.mayNeedCleaning(tag, as: .line)
    {
      shapes.remember(resolution, of: shape, whereTag: name, is: try tape.text(of: tag))
    }
    return resolution
  }

  /// An object's member, if it is a string whose text is all that a choice can learn from it.
  @inline(always)
  private mutating func plainTag(_ name: KeyName, of node: NodeID) -> NodeID? {
    guard tape[node].kind == .object, !references.isTracking, let tag = tape.member(name, of: node) else { return nil }
    return tape[tag].kind == .string && tape[tag].traits.isDisjoint(with: [.cleaned, .malformed]) ? tag : nil
  }

  /// Whether a value needs nothing under its shape, nor under any one thing that its choices add. Then it needs nothing
  /// under all of them together, and no shape has to be merged for that combination.
  @inline(always)
  mutating func isCleanWithoutMerging(_ node: NodeID, _ shape: ShapeID) throws(Halt) -> Bool {
    shapes.hasManyCombinations ? try isCleanUnderEachChoice(node, shape) : false
  }

  @inline(never)
  private mutating func isCleanUnderEachChoice(_ node: NodeID, _ shape: ShapeID) throws(Halt) -> Bool {
    let alone = shapes.shape(atEndOf: shapes[shape].path)
    guard try probe(node, alone, .test).isClean else { return false }
    for index in shapes[shape].decisions.indices {
      var resolution = Resolution(path: -1)
      let added = try shapes.decisions[index].use { decision throws(Halt) in
        try outcome(of: decision, for: node, .test, false, &resolution).map { decision.outcomes[$0].shape }
      }
      guard resolution.isClear else { return false }
      if let added, added != .open, try !probe(node, added, .test).isClean { return false }
    }
    // One schema's `lengthUnit` changes what another's `maxLength` means.
    return !shapes.hasLengthUnits
  }

  /// The plain shape that a value's choices lead to if its kind alone makes them, as under "a string or null".
  @inline(always)
  mutating func shapeSettledByKind(of node: NodeID, _ shape: ShapeID) throws(Halt) -> ShapeID? {
    let kind = tape[node].kind
    if !shapes[shape].triedKinds.contains(Kinds(kind)) { try tryKind(of: node, shape) }
    let settled = ShapeID(index: shapes[shape].settledByKind[Int(kind.rawValue)])
    return settled == .unknown ? nil : settled
  }

  @inline(never)
  private mutating func tryKind(of node: NodeID, _ shape: ShapeID) throws(Halt) {
    let (kind, resolution) = (tape[node].kind, try resolve(node, shape, .test))
    shapes[shape].triedKinds.insert(Kinds(kind))
    guard case .kind = resolution.basis, resolution.isClear, shapes[resolution.shape].isPlain else { return }
    shapes[shape].settledByKind[Int(kind.rawValue)] = resolution.shape.index
    let check = shapes[resolution.shape].quickCheck
    shapes[shape].quickCheck.adopt(kind, from: check)
  }

  /// Makes a shape's choices, and then those of what each one adds.
  private mutating func decide(
    _ node: NodeID, _ shape: ShapeID, _ pass: Pass, _ skipsHeldBranches: Bool, _ resolution: inout Resolution
  ) throws(Halt) {
    for index in shapes[shape].decisions.indices {
      let decision = shapes.decisions[index]
      let taken = try decision.use { decision throws(Halt) in
        try outcome(of: decision, for: node, pass, skipsHeldBranches, &resolution)
      }
      if pass == .test, resolution.fails { return }
      guard let taken, case let outcome = decision.use({ $0.outcomes[taken] }), case let added = outcome.shape,
        added != .open
      else { continue }
      if outcome.lastStep.from == resolution.path {
        resolution.path = outcome.lastStep.to
      } else {
        let step = (from: resolution.path, to: shapes.path(resolution.path, adding: added))
        decision.use { $0.outcomes[taken].lastStep = step }
        resolution.path = step.to
      }
      guard shapes[added].hasChoice else { continue }
      try shapes.prepare(added, budget)
      if isPermittedNull(node, added) { continue }
      try enter()
      defer { leave() }
      try decide(node, added, pass, skipsHeldBranches, &resolution)
    }
  }

  @inline(always)
  private mutating func outcome(
    of decision: Decision, for node: NodeID, _ pass: Pass, _ skipsHeldBranches: Bool, _ resolution: inout Resolution
  ) throws(Halt) -> Int? {
    switch decision.question {
    case .condition(let test):
      resolution.isForced = false
      let validity = try probe(node, test, .test)
      if validity.needsWork, references.isTracking { resolution.awaitsReferences = true }
      resolution.noteReading(of: validity.needsWork ? nil : shapes[test].onlyMemberRead)
      return validity.holds ? 0 : 1
    case .dependency(let name):
      (resolution.isForced, resolution.basis) = (false, .more)
      try budget.spend(4)
      return tape[node].kind == .object && tape.member(name, of: node) != nil ? 0 : nil
    case .union:
      switch try selectBranch(for: node, decision, findsClosest: pass != .test) {
      case .foregone: return nil
      case .only(let branch):
        if !decision.tellingKinds.contains(Kinds(tape[node].kind)) { resolution.basis = .more }
        return branch
      case .tagged(let branch):
        if !decision.tellingKinds.contains(Kinds(tape[node].kind)) { resolution.noteReading(of: decision.leadingTag) }
        return branch
      case .closest(let branch):
        (resolution.isForced, resolution.basis) = (false, .more)
        return branch
      case .none:
        resolution.failure = decision.noBranch
        return nil
      case .held(let branch, let isOneOfSeveral):
        (resolution.hasHeldBranch, resolution.isForced, resolution.basis) = (true, false, .more)
        if isOneOfSeveral {
          if decision.toleratesOverlap {
            resolution.overlap = decision.severalBranches
          } else {
            resolution.failure = decision.severalBranches
          }
        }
        return skipsHeldBranches ? nil : branch
      }
    }
  }

  mutating func report(_ resolution: Resolution, on node: NodeID, _ pass: Pass, _ validity: inout Validity) throws(Halt)
  {
    if let fault = resolution.failure { try fail(node, fault, pass, &validity) }
    if resolution.awaitsReferences { validity.needsWork = true }
    guard let overlap = resolution.overlap else { return }
    validity.needsWork = true
    if pass == .repair { try note(node, overlap, .warned) }
  }
}
