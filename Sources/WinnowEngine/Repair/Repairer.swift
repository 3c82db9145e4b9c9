import WinnowCore

/// Walks a tape beside a contract's shapes. Every keyword is checked by this one walk; the pass says what a failure
/// leads to.
struct Repairer: ~Copyable {
  enum Pass {
    /// Stops at the first violation.
    case test
    /// Counts all violations.
    case count
    /// Logs each violation as a warning.
    case warn
    /// Reshapes and cleans text, and checks nothing.
    case clean
    case repair

    var edits: Bool { self == .clean || self == .repair }
  }

  /// What a walk found in one value.
  struct Verdict {
    var violations: Int32 = 0
    /// The shape that applied, once all choices were made.
    var shape: ShapeID
    /// Valid or not, a repair pass would have something to do or to report.
    var needsWork = false
    var hasFailedChild = false
    var breaksExtension = false

    var holds: Bool { violations == 0 }

    @inline(always)
    mutating func include(_ child: Verdict) {
      if child.needsWork { needsWork = true }
      guard !child.holds else { return }
      violations = Int32(clamping: Int(violations) &+ Int(child.violations))
      hasFailedChild = true
      if child.breaksExtension { breaksExtension = true }
    }
  }

  var tape = Tape()
  var shapes = ShapeTable()
  var log = IssueLog()
  var memo = Memo()
  var cleaner = TextCleaner()
  var matcher = PatternMatcher()
  private(set) var options = FilterOptions()
  private(set) var contract: Contract?
  /// What is left of the work that this body may take, in units of one to five nanoseconds.
  var budget = 0
  private var chargedShapeSize = 0
  /// The root's shape, until secrets have been marked under it.
  private var unmarkedRoot: ShapeID?

  /// How many choices and tests enclose the value in hand.
  var nesting = 0
  /// Where the stack stood at the outermost of them.
  var stackStart = 0
  /// Whether an enclosing choice has cleaned the text in hand already.
  var isPrecleaned = false
  var references = ReferenceState()
  /// The rule behind each gathered array, for naming source keys in the report.
  var gatherings: [Int: Gathering] = [:]

  /// Scratch space. `candidates` is a stack; the others are never held across a walk.
  var candidates = Buffer<Int32>()
  var tagValues = Buffer<Int32>()
  var form = Buffer<UInt8>()
  var seen = ByteSet()
  var paths = ByteSet()
  var pathNumbers = Buffer<Int32>()
  /// For `uniqueItems` and `uniqueBy`: arrays nest, so each takes one of its own while it is walked.
  var spareFinders: [RepeatFinder] = []

  mutating func begin(_ body: Bytes, contract: Contract?, options: FilterOptions) {
    tape.reset(to: body)
    tape.memoryLimit = min(options.maxMemory, Tape.sizeLimit)
    self.contract = contract
    self.options = options
    budget = 50_000_000 + 400 * body.count
    (nesting, isPrecleaned) = (0, false)
  }

  /// Lets go of the body and the contract, and of any unusual amount of memory.
  mutating func end() {
    tape.reset()
    log.reset()
    memo.reset()
    candidates.reset()
    form.reset()
    if seen.count > 0 {
      seen.reset()
      paths.reset()
    }
    references.reset()
    if !gatherings.isEmpty { gatherings = [:] }
    if !options.lookups.isEmpty { options.lookups = [:] }
    contract = nil
  }

  mutating func scan() throws(Halt) {
    (chargedShapeSize, unmarkedRoot) = (shapes.size, nil)
    try tape.scan(maxDepth: min(options.maxDepth, Filter.depthLimit))
  }

  /// Repairs all that can be repaired, and says whether the body then conforms.
  mutating func repairBody(under root: ShapeID) throws(Halt) -> Bool {
    try scan()
    if contract?.hasSecrets == true { unmarkedRoot = root }
    try regularize(under: root)
    let isSound = try contract?.hasLocalReferences == true ? repairFollowingReferences(root) : repairRoot(root)
    log.settle(
      since: IssueLog.Mark(), as: options.mode == .mend ? .kept : .rejected, at: 0, counting: options.mode == .mend)
    return isSound
  }

  mutating func repairRoot(_ root: ShapeID) throws(Halt) -> Bool {
    let mark = log.mark
    if try isEvidentlyFine(0, root) { return true }
    let verdict = try visit(0, root, .repair)
    return verdict.holds ? true : try absorb(0, root, verdict, at: .root, since: mark)
  }

  @inline(always)
  mutating func spend(_ work: Int) throws(Halt) {
    budget &-= work
    if budget < 0 { throw .tooComplex }
  }

  @inline(always)
  mutating func prepare(_ shape: ShapeID) throws(Halt) {
    guard !shapes[shape].isBuilt else { return }
    shapes.build(shape)
    try spend((shapes.size - chargedShapeSize) * 100)
    chargedShapeSize = shapes.size
  }

  /// Whether a value passes with nothing to do. Most do, and are spared a visit.
  @inline(always)
  mutating func isEvidentlyFine(_ node: Int, _ shape: ShapeID) throws(Halt) -> Bool {
    let value = tape.nodes.base + node
    if shape == .open { return !mayNeedCleaning(value, as: options.text) }
    guard passesButForTextCheck(value, shapes[shape].screen) else { return false }
    guard value.pointee.kind == .string, let check = shapes[shape].screen.textCheck else { return true }
    return try passes(check, node)
  }

  @inline(always)
  mutating func passesButForTextCheck(_ node: UnsafeMutablePointer<Node>, _ screen: Screen) -> Bool {
    guard node.pointee.kind == .string else { return screen.passes(other: node.pointee) }
    return screen.passes(string: node.pointee) ? !mayNeedCleaning(node, as: screen.text ?? options.text) : false
  }

  @inline(always)
  mutating func visit(_ node: Int, _ shape: ShapeID, _ pass: Pass) throws(Halt) -> Verdict {
    try shapes[shape].isPlain ? visitSettled(node, shape, pass) : visitUnusual(node, shape, pass)
  }

  private mutating func visitUnusual(_ node: Int, _ shape: ShapeID, _ pass: Pass) throws(Halt) -> Verdict {
    try prepare(shape)
    guard shapes[shape].isDynamic, !isPermittedNull(node, shape) else {
      let isWalkedTwice = shapes[shape].hasTests && tape[node].kind.isContainer
      return try isWalkedTwice ? visitRemembering(node, shape, pass) : visitSettled(node, shape, pass)
    }
    if let settled = try shapeSettledByKind(of: node, shape) {
      return try isEvidentlyFine(node, settled) ? Verdict(shape: settled) : try visitSettled(node, settled, pass)
    }
    switch pass {
    case .test, .count: return try probe(node, shape, pass)
    case .warn, .clean: return try visitChoosing(node, shape, pass)
    case .repair: return try repairChoosing(node, shape)
    }
  }

  @inline(always)
  func isPermittedNull(_ node: Int, _ shape: ShapeID) -> Bool { tape[node].kind == .null && shapes[shape].isNullable }

  /// Walks a value under a built shape with no choice left: its text, then its children, then its own rules.
  /// - Parameter firm: If given, only the members that it requires as well cannot be dropped.
  @inline(never)
  mutating func visitSettled(
    _ node: Int, _ shape: ShapeID, _ pass: Pass, firm: ShapeID = .unknown
  ) throws(Halt) -> Verdict {
    var verdict = Verdict(shape: shape)
    if isPermittedNull(node, shape) { return verdict }
    let hasRightType = tape.value(node, isOf: shapes[shape].kinds)
    if !hasRightType {
      try fail(node, shapes[shape].wrongType, pass, &verdict)
      if pass == .test { return verdict }
    }
    var count = 0
    let steps: Shape.Slice
    switch tape[node].kind {
    case .string:
      let profile = shapes[shape].text ?? options.text
      if mayNeedCleaning(tape.nodes.base + node, as: profile), try clean(node, as: profile, pass) {
        verdict.needsWork = true
      }
      steps = shapes[shape].stringSteps
    case .integer, .decimal: steps = shapes[shape].numberSteps
    case .boolean: steps = shapes[shape].booleanSteps
    case .null: steps = shapes[shape].nullSteps
    case .object:
      count = try visitMembers(of: node, shape, pass, firm: firm, &verdict)
      steps = shapes[shape].objectSteps
    case .array:
      count = try visitItems(of: node, shape, pass, &verdict)
      steps = shapes[shape].arraySteps
    }
    if !steps.isEmpty, pass != .clean {
      try take(steps, on: node, count: count, hasRightType: hasRightType, pass, &verdict)
    }
    return verdict
  }

  /// - Parameter count: How many children a container has.
  @inline(never)
  private mutating func take(
    _ steps: Shape.Slice, on node: Int, count: Int, hasRightType: Bool, _ pass: Pass, _ verdict: inout Verdict
  ) throws(Halt) {
    // An `assert` skips what is invalid. Only a repair marks which members are, and a scalar has only itself.
    let marksInvalid = pass == .repair && tape[node].kind.isContainer
    var isReadable = hasRightType && (marksInvalid || verdict.holds)
    for step in steps.indices {
      if pass == .test, !verdict.holds { break }
      if try passes(step, node, count: count, isReadable: isReadable, pass, &verdict) { continue }
      let fault = shapes.steps[step].fault
      if !marksInvalid, shapes.rule(of: fault) != .assert { isReadable = false }
      try fail(node, fault, pass, &verdict)
    }
  }

  /// Records a violation. In a repair it stays pending until some place absorbs it.
  @inline(never)
  mutating func fail(_ node: Int, _ fault: FaultID, _ pass: Pass, _ verdict: inout Verdict) throws(Halt) {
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
      if shapes.rule(of: fault).isExtension { verdict.breaksExtension = true }
    }
    verdict.violations = Int32(clamping: Int(verdict.violations) + 1)
  }

  func isTolerated(_ fault: FaultID, at node: Int) -> Bool {
    guard options.tolerate != Tolerance() else { return false }
    return options.tolerate.allows(shapes.rule(of: fault)) || options.tolerate.allowsNulls && tape[node].kind == .null
  }

  /// Logs an issue; without an action, as pending.
  /// - Parameter shown: The node whose value the report shows, if it is another.
  mutating func note(_ node: Int, _ fault: FaultID, _ action: Report.Action?, showing shown: Int? = nil) throws(Halt) {
    guard log.byteCount < tape.freeMemory else { throw .tooLarge }
    // A clean body needs no marks, and a repair may cut a secret off from the place that makes it one.
    if let root = unmarkedRoot.take() { try markSecrets(0, root) }
    log.add(fault, at: node, tape[shown ?? node], action)
  }
}
