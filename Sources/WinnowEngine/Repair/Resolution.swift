/// The choices that a value made, under its unions and conditions.
struct Resolution {
  /// All that applies to the value.
  var shape = ShapeID.unknown
  var failsAnyOf = false
  var oneOfFault: CommonFault?
  /// Several branches hold where that is only worth a warning.
  var overlaps = false
  /// A branch was taken because it holds, where others might hold as well.
  var hasHeldBranch = false
  /// Whether only the value's type and tags decided, so that no repair inside it leads elsewhere.
  var isForced = true
  /// Whether its kind alone decided.
  fileprivate var isByKind = true
  fileprivate var trail: Int32

  var fails: Bool { failsAnyOf || oneOfFault != nil }
  var isClear: Bool { !fails && !overlaps }
}

extension Repairer {
  /// In a test, a resolution that fails has no shape.
  mutating func resolve(
    _ node: Int, _ shape: ShapeID, _ pass: Repairer.Pass, skippingHeldBranches: Bool = false
  ) throws(Halt) -> Resolution {
    var resolution = Resolution(trail: shapes[shape].trail)
    try decide(node, shape, pass, skippingHeldBranches, &resolution)
    if pass == .test, resolution.fails { return resolution }
    resolution.shape = shapes.shape(endingTrail: resolution.trail)
    try prepare(resolution.shape)
    return resolution
  }

  /// The plain shape that a value's choices lead to if its kind alone makes them, as under "a string or null".
  @inline(always)
  mutating func shapeSettledByKind(of node: Int, _ shape: ShapeID) throws(Halt) -> ShapeID? {
    let kind = tape[node].kind
    if !shapes[shape].triedKinds.contains(Kinds(kind)) {
      let resolution = try resolve(node, shape, .test)
      shapes[shape].triedKinds.insert(Kinds(kind))
      if resolution.isByKind, resolution.isForced, resolution.isClear, shapes[resolution.shape].isPlain {
        shapes[shape].settledByKind[Int(kind.rawValue)] = resolution.shape.index
      }
    }
    let settled = ShapeID(index: shapes[shape].settledByKind[Int(kind.rawValue)])
    return settled == .unknown ? nil : settled
  }

  /// Makes a shape's choices, and then those of what each one adds.
  private mutating func decide(
    _ node: Int, _ shape: ShapeID, _ pass: Pass, _ skipsHeldBranches: Bool, _ resolution: inout Resolution
  ) throws(Halt) {
    for index in shapes[shape].decisions.indices {
      let taken = try shapes.decisions[index].use { decision throws(Halt) in
        try outcome(of: decision, for: node, pass, skipsHeldBranches, &resolution).map { decision.outcomes.base + $0 }
      }
      if pass == .test, resolution.fails { return }
      guard let taken, case let added = taken.pointee.shape, added != .open else { continue }
      if taken.pointee.lastStep.from != resolution.trail {
        taken.pointee.lastStep = (resolution.trail, shapes.trail(resolution.trail, adding: added))
      }
      resolution.trail = taken.pointee.lastStep.to
      guard shapes[added].hasChoice else { continue }
      try prepare(added)
      if isPermittedNull(node, added) { continue }
      try enter()
      defer { leave() }
      try decide(node, added, pass, skipsHeldBranches, &resolution)
    }
  }

  @inline(always)
  private mutating func outcome(
    of decision: Decision, for node: Int, _ pass: Pass, _ skipsHeldBranches: Bool, _ resolution: inout Resolution
  ) throws(Halt) -> Int? {
    switch decision.question {
    case .condition(let test):
      resolution.isForced = false
      return try probe(node, test, .test).holds ? 0 : 1
    case .dependency(let name):
      resolution.isForced = false
      try spend(4)
      return tape[node].kind == .object && tape.member(name, of: node) != nil ? 0 : nil
    case .union:
      switch try selectBranch(for: node, decision, findsClosest: pass != .test) {
      case .foregone: return nil
      case .only(let branch):
        if !decision.tellingKinds.contains(Kinds(tape[node].kind)) { resolution.isByKind = false }
        return branch
      case .closest(let branch):
        resolution.isForced = false
        return branch
      case .none:
        if decision.isExclusive { resolution.oneOfFault = .noBranchOfOne } else { resolution.failsAnyOf = true }
        return nil
      case .held(let branch, let isOneOfSeveral):
        (resolution.hasHeldBranch, resolution.isForced) = (true, false)
        if isOneOfSeveral {
          if decision.toleratesOverlap { resolution.overlaps = true } else { resolution.oneOfFault = .severalBranches }
        }
        return skipsHeldBranches ? nil : branch
      }
    }
  }

  mutating func report(_ resolution: Resolution, on node: Int, _ pass: Pass, _ verdict: inout Verdict) throws(Halt) {
    if resolution.failsAnyOf { try fail(node, FaultID(.noBranchOfAny), pass, &verdict) }
    if let fault = resolution.oneOfFault { try fail(node, FaultID(fault), pass, &verdict) }
    guard resolution.overlaps else { return }
    verdict.needsWork = true
    if pass == .repair { try note(node, FaultID(.severalBranches), .warned) }
  }
}
