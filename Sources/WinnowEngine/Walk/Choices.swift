import WinnowCore

/// What the choices around the value in hand have done.
struct ChoiceState {
  /// How many choices and tests enclose it.
  fileprivate var depth = 0
  /// Whether one of them has cleaned its text already.
  fileprivate var hasCleanedText = false
}

/// Values under unions and conditions, where what applies depends on the value and a repair can change it.
extension Walker {
  /// A repair that still changes the choices after this many rounds is going in circles.
  private static var roundLimit: Int { 16 }

  @inline(always)
  mutating func enter() throws(Halt) {
    try budget.spend(8)
    try budget.checkStack()
    choices.depth &+= 1
  }

  @inline(always)
  mutating func leave() {
    choices.depth &-= 1
    if choices.depth == 0 { validities.forget(&tape) }
  }

  /// Tests a value as it is, changing and logging nothing.
  mutating func probe(_ node: NodeID, _ shape: ShapeID, _ pass: Pass) throws(Halt) -> Validity {
    if let known = validities.validity(on: node, shape, pass, tape: tape) { return known }
    try shapes.prepare(shape, budget)
    try enter()
    defer { leave() }
    var validity = Validity(shape: shape)
    if !shapes[shape].hasChoice || isPermittedNull(node, shape) {
      validity = try visitSettled(node, shape, pass)
    } else if try !isCleanWithoutMerging(node, shape) {
      let resolution = try resolve(node, shape, pass)
      if pass == .count || !resolution.fails { validity = try probe(node, under: resolution, pass) }
      try report(resolution, on: node, pass, &validity)
    }
    remember(validity, on: node, shape, pass)
    return validity
  }

  /// The validity is known if the test of a branch found it. It is not kept, since the one under the whole choice is.
  @inline(always)
  private mutating func probe(_ node: NodeID, under resolution: Resolution, _ pass: Pass) throws(Halt) -> Validity {
    if let known = validities.validity(on: node, resolution.shape, pass, tape: tape) { return known }
    return try visitSettled(node, resolution.shape, pass)
  }

  @inline(always)
  private mutating func remember(_ validity: Validity, on node: NodeID, _ shape: ShapeID, _ pass: Pass) {
    guard tape[node].kind.isContainer, choices.depth > 1, shapes.takesShortcuts else { return }
    validities.remember(validity, on: node, shape, pass, tape: &tape)
  }

  /// Keeps the validities inside a value for its tests, or each level of a recursive schema would walk all below it.
  mutating func visitRemembering(_ node: NodeID, _ shape: ShapeID, _ pass: Pass) throws(Halt) -> Validity {
    if pass == .test || pass == .count { return try probe(node, shape, pass) }
    try enter()
    defer { leave() }
    return try visitSettled(node, shape, pass)
  }

  /// Makes the choices once, and walks the value under them.
  @inline(never)
  mutating func visitChoosing(_ node: NodeID, _ shape: ShapeID, _ pass: Pass) throws(Halt) -> Validity {
    try enter()
    defer { leave() }
    if try isCleanWithoutMerging(node, shape) { return Validity(shape: shape) }
    if pass.edits { try reshape(node, shape) }
    let resolution = try resolve(node, shape, pass)
    var validity = try visitSettled(node, resolution.shape, pass)
    try report(resolution, on: node, pass, &validity)
    return validity
  }

  /// Chooses and repairs until a round changes nothing. That last round is the check on what leaves, and it is what
  /// a second filtering would see, which makes the result stable.
  mutating func repairChoosing(_ node: NodeID, _ shape: ShapeID) throws(Halt) -> Validity {
    // A value that was repaired and has not changed since has had its warnings too.
    if let known = validities.validity(on: node, shape, .repair, tape: tape) { return known }
    try enter()
    let hadCleanedText = choices.hasCleanedText
    defer {
      choices.hasCleanedText = hadCleanedText
      leave()
    }
    if try isCleanWithoutMerging(node, shape) { return Validity(shape: shape) }
    if shapes[shape].reshapes { try reshape(node, shape) }
    let mark = log.mark
    var validity = Validity(shape: shape)
    var hasRepairedOperands = false
    for _ in 0..<Self.roundLimit {
      let edits = tape.editCount
      let resolution = try resolve(node, shape, .repair)
      validity = try probe(node, under: resolution, .test)
      if validity.isClean, resolution.isClear, shapes.takesShortcuts { return validity }
      if !resolution.isForced { references.noteOpenChoice(at: node) }
      // Nothing may be lost to a choice that was made on unclean text, or on a member that is about to change.
      if !choices.hasCleanedText, !validity.holds || !resolution.isForced {
        choices.hasCleanedText = true
        _ = try visitSettled(node, resolution.shape, .clean)
        if tape.editCount != edits { continue }
      }
      if !validity.holds, !hasRepairedOperands {
        hasRepairedOperands = true
        try repairOperands(of: node, shape)
        if tape.editCount != edits { continue }
      }
      // A branch that merely holds does not make a member required, since another might hold without it.
      let mayLoosen = resolution.hasHeldBranch && !validity.holds && tape[node].kind == .object
      let requiring = mayLoosen ? try resolve(node, shape, .repair, skippingHeldBranches: true).shape : .unknown
      validity = try visitSettled(node, resolution.shape, .repair, requiring: requiring)
      // In `mend` a value that fails will probably stay, so it needs its last round too.
      if tape.editCount == edits || validity.hasFailedChild && !options.mode.keepsFaults {
        try report(resolution, on: node, .repair, &validity)
        if validity.holds { remember(validity, on: node, shape, .repair) }
        return validity
      }
      log.withdrawPending(since: mark)
      log.valueChanged(since: mark)
    }
    try note(node, FaultID(.unsettled), nil)
    return Validity(violations: 1, shape: validity.shape)
  }

  /// Repairs the members that conditions read and that fail whatever is chosen, since rules see repaired children.
  @inline(never)
  private mutating func repairOperands(of object: NodeID, _ shape: ShapeID) throws(Halt) {
    let operands = shapes.schemas(of: shape).conditionOperands
    guard tape[object].kind == .object, operands.value.count > 0 else { return }
    for member in tape.children(of: object) {
      guard operands.value.index(of: try tape.name(of: member)) != nil else { continue }
      if tape[member].state.contains(.spared), options.mode != .clean, try cleanOperand(member, of: object, shape) {
        return
      }
      guard let entry = shapes.entry(for: try tape.name(of: member), in: shape),
        try !probe(member, try shapes.memberShape(for: try tape.name(of: member), in: shape, budget), .test).holds
      else { continue }
      let mark = log.mark
      var validity = Validity(shape: shape)
      _ = try visitMember(member, entry: entry, Surroundings(shape: shape, pass: .repair), &validity)
      // A failure that rises is found again by the round that follows.
      log.withdrawPending(since: mark)
      log.mayRepeat = true
    }
  }
}
