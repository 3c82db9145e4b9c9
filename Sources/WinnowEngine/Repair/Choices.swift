/// Values under unions and conditions, where what applies depends on the value and a repair can change it.
extension Repairer {
  /// A repair that still changes the choices after this many rounds is going in circles.
  private static var roundLimit: Int { 16 }

  @inline(always)
  private mutating func enter() throws(Halt) {
    try spend(40)
    // Unions nest without entering the body, so its depth does not bound them. The other half is for that depth.
    let position = withUnsafeTemporaryAllocation(byteCount: 1, alignment: 1) { Int(bitPattern: $0.baseAddress) }
    if nesting == 0 { stackStart = position }
    guard stackStart &- position < Filter.stackSize / 2 else { throw .tooComplex }
    nesting &+= 1
  }

  @inline(always)
  private mutating func leave() {
    nesting &-= 1
    if nesting == 0 { memo.forget() }
  }

  /// Tests a value as it is, changing and logging nothing.
  mutating func probe(_ node: Int, _ shape: ShapeID, _ pass: Pass) throws(Halt) -> Verdict {
    let isContainer = tape[node].kind.isContainer
    if isContainer, let known = memo.verdict(on: node, shape, isComplete: pass == .count, tape: tape) { return known }
    try prepare(shape)
    try enter()
    defer { leave() }
    var verdict = Verdict(shape: shape)
    if shapes[shape].hasChoice, !isPermittedNull(node, shape) {
      let resolution = try resolve(node, shape, pass)
      if pass == .count || !resolution.fails { verdict = try probe(node, resolution.shape, pass) }
      try report(resolution, on: node, pass, &verdict)
    } else {
      verdict = try visitSettled(node, shape, pass)
    }
    if isContainer, nesting > 1 {
      guard memo.byteCount < tape.freeMemory else { throw .tooLarge }
      memo.remember(verdict, on: node, shape, isComplete: pass == .count, tape: tape)
    }
    return verdict
  }

  /// Makes the choices once, and walks the value under them.
  mutating func visitChoosing(_ node: Int, _ shape: ShapeID, _ pass: Pass) throws(Halt) -> Verdict {
    try enter()
    defer { leave() }
    if pass.edits { try reshape(node, shape) }
    let resolution = try resolve(node, shape, pass)
    var verdict = try visitSettled(node, resolution.shape, pass)
    try report(resolution, on: node, pass, &verdict)
    return verdict
  }

  /// Chooses and repairs until a round changes nothing. That last round is the check on what leaves, and it is what
  /// a second filtering would see, which makes the result stable.
  mutating func repairChoosing(_ node: Int, _ shape: ShapeID) throws(Halt) -> Verdict {
    try enter()
    let wasPrecleaned = isPrecleaned
    defer {
      isPrecleaned = wasPrecleaned
      leave()
    }
    try reshape(node, shape)
    let mark = log.mark
    var verdict = Verdict(shape: shape)
    for _ in 0..<Self.roundLimit {
      let edits = tape.editCount
      let resolution = try resolve(node, shape, .repair)
      verdict = try probe(node, resolution.shape, .test)
      if verdict.holds, !verdict.needsWork, resolution.isClear { return verdict }
      if !verdict.holds, !isPrecleaned {
        // Nothing may be dropped for a choice that was made on unclean text.
        isPrecleaned = true
        _ = try visitSettled(node, resolution.shape, .clean)
        if tape.editCount != edits { continue }
      }
      let mayLoosen = resolution.hasHeldBranch && !verdict.holds && tape[node].kind == .object
      let firm = mayLoosen ? try resolve(node, shape, .repair, skippingHeldBranches: true).shape : .unknown
      verdict = try visitSettled(node, resolution.shape, .repair, firm: firm)
      if tape.editCount == edits || verdict.hasFailedChild {
        try report(resolution, on: node, .repair, &verdict)
        return verdict
      }
      log.withdrawPending(since: mark)
      log.mayRepeat = true
    }
    try note(node, FaultID(.unsettled), nil)
    return Verdict(violations: 1, shape: verdict.shape)
  }

  /// The choices that a value made.
  struct Resolution {
    var shape: ShapeID
    var failsAnyOf = false
    var oneOfFault: CommonFault?
    /// Several branches hold where that is only worth a warning.
    var overlaps = false
    /// A branch was taken because it holds, where others might hold as well.
    var hasHeldBranch = false

    var fails: Bool { failsAnyOf || oneOfFault != nil }
    var isClear: Bool { !fails && !overlaps }
  }

  private mutating func report(
    _ resolution: Resolution, on node: Int, _ pass: Pass, _ verdict: inout Verdict
  ) throws(Halt) {
    if resolution.failsAnyOf { try fail(node, FaultID(.noBranchOfAny), pass, &verdict) }
    if let fault = resolution.oneOfFault { try fail(node, FaultID(fault), pass, &verdict) }
    guard resolution.overlaps else { return }
    verdict.needsWork = true
    if pass == .repair { try note(node, FaultID(.severalBranches), .warned) }
  }

  private mutating func resolve(
    _ node: Int, _ shape: ShapeID, _ pass: Pass, skippingHeldBranches: Bool = false
  ) throws(Halt) -> Resolution {
    var resolution = Resolution(shape: shape)
    while let decision = shapes.decision(in: resolution.shape) {
      let size = shapes.size
      var outcome = decision.nothing
      switch decision.choice {
      case .condition: outcome = try probe(node, decision.test, .test).holds ? 0 : 1
      case .dependency(let name, _): if tape[node].kind == .object, tape.member(name, of: node) != nil { outcome = 0 }
      case .union(let union):
        switch try selectBranch(for: node, union, decision, findsClosest: pass != .test) {
        case .foregone: break
        case .chosen(let branch): outcome = branch
        case .none:
          if union.isExclusive { resolution.oneOfFault = .noBranchOfOne } else { resolution.failsAnyOf = true }
        case .held(let branch, let isOneOfSeveral):
          if !skippingHeldBranches { outcome = branch }
          resolution.hasHeldBranch = true
          if isOneOfSeveral {
            if union.toleratesOverlap { resolution.overlaps = true } else { resolution.oneOfFault = .severalBranches }
          }
        }
      }
      if pass == .test, resolution.fails { return resolution }
      resolution.shape = shapes.successor(of: resolution.shape, decision, outcome: outcome)
      try spend(20 &+ (shapes.size &- size) &* 100)
    }
    try prepare(resolution.shape)
    return resolution
  }
}
