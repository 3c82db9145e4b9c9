import WinnowCore

/// Walks a tape beside a contract's shapes. Every keyword is checked by this one walk; the pass says what a failure
/// leads to.
struct Walker: ~Copyable {
  var tape = Tape()
  var shapes = ShapeTable()
  var log = IssueLog()
  let budget: Budget
  var options = FilterOptions()

  var choices = ChoiceState()
  var validities = ValidityCache()
  var branches = BranchCandidates()
  var references = ReferenceTracker()
  var repeats = RepeatFinders()
  var reshaper = Reshaper()
  var cleaner = TextCleaner()
  /// A stack: which of its shape's members each object has that lacks a required one.
  var presence = Buffer<Bool>()
  var identifiers = IdentifierFinder()
  /// Only for write-back.
  var trace: WalkTrace?
  /// The root's shape, until the contract's secrets have been marked under it.
  private var unmarkedRoot: ShapeID?

  init(budget: Budget) { self.budget = budget }

  /// Lets go of the body, and of any unusual amount of memory.
  mutating func reset() {
    tape.reset()
    log.reset()
    validities.reset()
    references.reset()
    repeats.reset()
    reshaper.reset()
    identifiers.reset()
    (choices, unmarkedRoot, trace) = (ChoiceState(), nil, nil)
    if !options.lookups.isEmpty { options.lookups = [:] }
  }

  /// Repairs all that can be repaired in a scanned body, and says whether no failure reached its root.
  mutating func repairBody(under root: ShapeID, of contract: Contract?) throws(Halt) -> Bool {
    if contract?.hasSecrets == true { unmarkedRoot = root }
    if tape.needsInputRepair { try repairInput(under: root, hasSecrets: contract?.hasSecrets == true) }
    let hasWriteOnly = contract?.hasWriteOnly == true
    if hasWriteOnly { try removeWriteOnlyValues(in: .root, root) }
    if options.scope == .secretsOfItem { return true }
    let start = log.mark
    var walksLeft = 4
    while true {
      let edits = tape.editCount
      let isSound =
        if let contract, contract.hasLocalReferences {
          try repairFollowingReferences(root, to: contract.referenceTargets)
        } else {
          try repairRoot(root)
        }
      // A repair can bring a value under a branch that calls it write-only.
      let editsOfWalk = tape.editCount
      if hasWriteOnly, editsOfWalk != edits, options.mode != .clean { try removeWriteOnlyValues(in: .root, root) }
      walksLeft -= 1
      guard walksLeft > 0, tape.editCount != editsOfWalk || log.mayKeepTooMuch else {
        log.settleAtRoot(as: options.mode.keepsFaults ? .kept : .rejected)
        if options.mode == .clean {
          if tape.needsInputRepair || contract?.root.reachesReshaping == true { try cleanRemovedValues() }
        } else if let unit = options.dates.format {
          try DateSpeller(unit: unit).spellTimes(in: .root, root, &self)
        }
        return isSound
      }
      log.expectAnotherWalk(since: start)
    }
  }

  @inline(never)
  private mutating func repairInput(under root: ShapeID, hasSecrets: Bool) throws(Halt) {
    try markSecrets()
    try InputRepair(options).run(on: &tape, &log, &cleaner)
    // Keys may have changed.
    if hasSecrets { unmarkedRoot = root }
    try markSecrets()
  }

  mutating func repairRoot(_ root: ShapeID) throws(Halt) -> Bool {
    let mark = log.mark
    if try isEvidentlyFine(.root, root) { return true }
    var validity = try visit(.root, root, .repair)
    try conclude(.root, root, &validity, at: .root, since: mark)
    return validity.holds
  }

  /// Whether a value passes with nothing to do. Most do, and are spared a visit.
  @inline(always)
  mutating func isEvidentlyFine(_ node: NodeID, _ shape: ShapeID) throws(Halt) -> Bool {
    try quickResult(for: node, shape) == .fine
  }

  @inline(always)
  mutating func quickResult(for node: NodeID, _ shape: ShapeID) throws(Halt) -> QuickResult {
    if shape == .open { return tape.mayNeedCleaning(node, as: options.text) ? .needsVisit : .fine }
    if tape[node].kind.isContainer { return .needsVisit }
    let quick = quickResult(for: node, shapes[shape].quickCheck)
    return try finish(quick, at: node, shapes[shape].quickCheck)
  }

  @inline(always)
  func quickResult(for node: NodeID, _ check: QuickCheck) -> QuickResult {
    check.quickResult(for: tape[node], QuickCheck.Setting(options.text)) { tape.view.hasStraySpace(node) }
  }

  @inline(always)
  mutating func finish(_ quick: QuickResult, at node: NodeID, _ check: QuickCheck) throws(Halt) -> QuickResult {
    guard quick == .needsTextCheck, let textCheck = check.textCheck else { return quick }
    return try passes(textCheck, node) ? .fine : .failsTextCheck
  }

  /// The validity on a value that a glance did not pass.
  @inline(always)
  mutating func visit(_ node: NodeID, _ shape: ShapeID, _ pass: Pass, after quick: QuickResult) throws(Halt) -> Validity
  {
    guard quick == .failsTextCheck, shapes[shape].isPlain else { return try visit(node, shape, pass) }
    var validity = Validity(shape: shape)
    try fail(node, shapes[shape].quickCheck.textFault, pass, &validity)
    return validity
  }

  @inline(always)
  mutating func visit(_ node: NodeID, _ shape: ShapeID, _ pass: Pass) throws(Halt) -> Validity {
    try shapes[shape].isPlain ? visitSettled(node, shape, pass) : visitUnusual(node, shape, pass)
  }

  @inline(never)
  private mutating func visitUnusual(_ node: NodeID, _ shape: ShapeID, _ pass: Pass) throws(Halt) -> Validity {
    try shapes.prepare(shape, budget)
    guard shapes[shape].isDynamic, !isPermittedNull(node, shape) else {
      let isWalkedTwice = shapes[shape].hasTests && tape[node].kind.isContainer
      return try isWalkedTwice ? visitRemembering(node, shape, pass) : visitSettled(node, shape, pass)
    }
    if let settled = try shapeSettledByKind(of: node, shape) {
      return try isEvidentlyFine(node, settled) ? Validity(shape: settled) : try visitSettled(node, settled, pass)
    }
    switch pass {
    case .test, .count: return try probe(node, shape, pass)
    case .warn, .clean: return try visitChoosing(node, shape, pass)
    case .repair: return try repairChoosing(node, shape)
    }
  }

  @inline(always)
  func isPermittedNull(_ node: NodeID, _ shape: ShapeID) -> Bool {
    tape[node].kind == .null && shapes[shape].isNullable
  }

  /// Walks a value under a built shape with no choice left: its text, then its children, then its own rules. Every
  /// visit comes through here.
  /// - Parameter requiring: If given, a member counts as required only if this shape requires it too.
  @inline(never)
  mutating func visitSettled(
    _ node: NodeID, _ shape: ShapeID, _ pass: Pass, requiring: ShapeID = .unknown
  ) throws(Halt) -> Validity {
    try budget.checkStack()
    var validity = Validity(shape: shape)
    if isPermittedNull(node, shape) { return validity }
    let hasRightType = tape.value(node, isOf: shapes[shape].kinds)
    if !hasRightType {
      try fail(node, shapes[shape].wrongType, pass, &validity)
      if pass == .test { return validity }
    }
    var count = 0
    let steps: Shape.Slice
    switch tape[node].kind {
    case .string:
      if tape.mayNeedCleaning(node, as: shapes[shape].text ?? options.text), try clean(node, under: shape, pass) {
        validity.needsWork = true
      }
      steps = shapes[shape].stringSteps
    case .integer, .decimal: steps = shapes[shape].numberSteps
    case .boolean: steps = shapes[shape].booleanSteps
    case .null: steps = shapes[shape].nullSteps
    case .object:
      if _slowPath(trace != nil) { noteInTrace(node, shape, pass) }
      count = try visitMembers(of: node, shape, pass, requiring: requiring, &validity)
      steps = shapes[shape].objectSteps
    case .array:
      if _slowPath(trace != nil) { noteInTrace(node, shape, pass) }
      count = try visitItems(of: node, shape, pass, &validity)
      steps = shapes[shape].arraySteps
    }
    if !steps.isEmpty, pass != .clean {
      try take(steps, on: node, count: count, hasRightType: hasRightType, pass, &validity)
    }
    return validity
  }

  @inline(never)
  private mutating func noteInTrace(_ container: NodeID, _ shape: ShapeID, _ pass: Pass) {
    trace?.note(container, under: shapes.schemas(of: shape), isRepair: pass == .repair)
  }

  /// Records a violation. In a repair it stays pending until some place absorbs it.
  @inline(never)
  mutating func fail(_ node: NodeID, _ fault: FaultID, _ pass: Pass, _ validity: inout Validity) throws(Halt) {
    switch pass {
    case .clean: return
    case .test: break
    case .count: if isTolerated(fault, at: node) { return }
    case .warn: return try note(node, fault, .warned)
    case .repair where isTolerated(fault, at: node):
      if shapes.missingMember(of: fault) == nil { tape[node].state.insert(.invalid) }
      return try note(node, fault, .warned)
    case .repair:
      try note(node, fault, nil)
      if shapes.rule(of: fault).isExtension { validity.breaksExtension = true }
    }
    validity.violations = Int32(clamping: Int(validity.violations) + 1)
  }

  @inline(always)
  private mutating func isTolerated(_ fault: FaultID, at node: NodeID) -> Bool {
    (options.tolerate != Tolerance() || options.isForModel) && isAmongTolerated(fault, at: node)
  }

  @inline(never)
  private mutating func isAmongTolerated(_ fault: FaultID, at node: NodeID) -> Bool {
    if options.tolerate.allowsMasks, (try? markSecrets()) != nil,
      tape.isMask(node, spelled: tape.spelling(of: node), options.secrets)
    {
      return true
    }
    if options.tolerate.allowsDeletions, tape[node].kind == .null, tape.isMemberOutsideLists(node) { return true }
    let rule = shapes.rule(of: fault)
    if rule == .format, let times = shapes[fault].times, times.mayTake(tape.transientText(of: node)) {
      return true
    }
    return options.tolerate.allows(rule) || options.tolerate.allowsNulls && tape[node].kind == .null
      || rule == .format && options.tolerate.allows(shapes[fault].format)
  }

  /// A clean body needs no marks. Any other gets them before its first repair, which might cut a secret off from the
  /// place that makes it one.
  @inline(always)
  mutating func markSecrets() throws(Halt) {
    if let root = unmarkedRoot { try markSecrets(under: root) }
  }

  @inline(never)
  private mutating func markSecrets(under root: ShapeID) throws(Halt) {
    unmarkedRoot = nil
    try SecretMarker(budget: budget, names: options.secrets).mark(.root, root, &tape, &shapes)
  }

  /// Logs an issue; without an action, as pending.
  @inline(always)
  mutating func note(_ node: NodeID, _ fault: FaultID, _ action: Report.Action?) throws(Halt) {
    try markSecrets()
    log.add(fault, at: node, tape[node], action)
    try budget.spend(2)
  }
}
