import WinnowCore

/// Values under unions and conditions, where what applies depends on the value and a repair can change it.
extension Repairer {
  /// A repair that still changes the choices after this many rounds is going in circles.
  private static var roundLimit: Int { 16 }

  @inline(always)
  mutating func enter() throws(Halt) {
    try spend(8)
    // Unions nest without entering the body, so its depth does not bound them. The other half is for that depth.
    // A slot of varying size is on the real stack, even under AddressSanitizer.
    let position = withUnsafeTemporaryAllocation(byteCount: 1 &+ nesting & 1, alignment: 1) {
      Int(bitPattern: $0.baseAddress)
    }
    if nesting == 0 { stackStart = position }
    guard stackStart &- position < ThreadStack.size / 2 else { throw .tooComplex }
    nesting &+= 1
  }

  @inline(always)
  mutating func leave() {
    nesting &-= 1
    if nesting == 0 { memo.forget() }
  }

  /// Tests a value as it is, changing and logging nothing.
  mutating func probe(_ node: Int, _ shape: ShapeID, _ pass: Pass) throws(Halt) -> Verdict {
    if let known = memo.verdict(on: node, shape, pass, tape: tape) { return known }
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
    try remember(verdict, on: node, shape, pass)
    return verdict
  }

  @inline(always)
  private mutating func remember(_ verdict: Verdict, on node: Int, _ shape: ShapeID, _ pass: Pass) throws(Halt) {
    guard tape[node].kind.isContainer, nesting > 1 else { return }
    guard memo.byteCount < tape.freeMemory else { throw .tooLarge }
    memo.remember(verdict, on: node, shape, pass, tape: tape)
  }

  /// Keeps the verdicts inside a value for its tests, or each level of a recursive schema would walk all below it.
  mutating func visitRemembering(_ node: Int, _ shape: ShapeID, _ pass: Pass) throws(Halt) -> Verdict {
    if pass == .test || pass == .count { return try probe(node, shape, pass) }
    try enter()
    defer { leave() }
    return try visitSettled(node, shape, pass)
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
    // A value that was repaired and has not changed since has had its warnings too.
    if let known = memo.verdict(on: node, shape, .repair, tape: tape) { return known }
    try enter()
    let outer = (isPrecleaned, references.isUnderOpenChoice)
    defer {
      (isPrecleaned, references.isUnderOpenChoice) = outer
      leave()
    }
    try reshape(node, shape)
    let mark = log.mark
    var verdict = Verdict(shape: shape)
    var hasRepairedOperands = false
    for _ in 0..<Self.roundLimit {
      let edits = tape.editCount
      let resolution = try resolve(node, shape, .repair)
      verdict = try probe(node, resolution.shape, .test)
      if verdict.holds, !verdict.needsWork, resolution.isClear { return verdict }
      references.isUnderOpenChoice = outer.1 || !resolution.isForced
      // Nothing may be lost to a choice that was made on unclean text, or on a member that is about to change.
      if !isPrecleaned, !verdict.holds || !resolution.isForced {
        isPrecleaned = true
        _ = try visitSettled(node, resolution.shape, .clean)
        if tape.editCount != edits { continue }
      }
      if !verdict.holds, !hasRepairedOperands {
        hasRepairedOperands = true
        try repairOperands(of: node, shape)
        if tape.editCount != edits { continue }
      }
      let mayLoosen = resolution.hasHeldBranch && !verdict.holds && tape[node].kind == .object
      let firm = mayLoosen ? try resolve(node, shape, .repair, skippingHeldBranches: true).shape : .unknown
      verdict = try visitSettled(node, resolution.shape, .repair, firm: firm)
      if tape.editCount == edits || verdict.hasFailedChild {
        try report(resolution, on: node, .repair, &verdict)
        if verdict.holds { try remember(verdict, on: node, shape, .repair) }
        return verdict
      }
      log.withdrawPending(since: mark)
      log.mayRepeat = true
    }
    try note(node, FaultID(.unsettled), nil)
    return Verdict(violations: 1, shape: verdict.shape)
  }

  /// Repairs the members that conditions read and that fail whatever is chosen, since rules see repaired children.
  private mutating func repairOperands(of object: Int, _ shape: ShapeID) throws(Halt) {
    let operands = shapes.blend(shape).conditionOperands
    guard tape[object].kind == .object, operands.value.count > 0 else { return }
    var upcoming = tape.first(in: object)
    while let member = upcoming {
      upcoming = tape.next(after: member)
      let key = tape.key(of: member)
      guard operands.value.index(of: key) != nil, let entry = shapes.entry(for: key, in: shape),
        try !probe(member, try memberShape(for: key, in: shape), .test).holds
      else { continue }
      let mark = log.mark
      var verdict = Verdict(shape: shape)
      _ = try visitMember(member, entry: entry, Surroundings(shape: shape, pass: .repair), &verdict)
      // A failure that rises is found again by the round that follows.
      log.withdrawPending(since: mark)
      log.mayRepeat = true
    }
  }
}
