import WinnowCore

/// The keywords that a value passes or fails as a whole.
extension Walker {
  /// - Parameter count: How many children a container has.
  @inline(always)
  mutating func take(
    _ steps: Shape.Slice, on node: NodeID, count: Int, hasRightType: Bool, _ pass: Pass, _ validity: inout Validity
  ) throws(Halt) {
    if tape[node].kind == .object, try areComparisonsThatHold(steps, on: node) { return }
    try takeEach(steps, on: node, count: count, hasRightType: hasRightType, pass, &validity)
  }

  @inline(never)
  private mutating func areComparisonsThatHold(_ steps: Shape.Slice, on object: NodeID) throws(Halt) -> Bool {
    guard shapes.takesShortcuts else { return false }
    for step in steps.indices {
      guard case .assert(let assertion) = shapes.steps[step].check,
        case let comparisons = assertion.use({ $0.comparisons.all }), !comparisons.isEmpty
      else { return false }
      try budget.spend(comparisons.count &* 12)
      for comparison in comparisons where !comparison.evidentlyHolds(on: object, &tape) { return false }
    }
    return true
  }

  @inline(never)
  private mutating func takeEach(
    _ steps: Shape.Slice, on node: NodeID, count: Int, hasRightType: Bool, _ pass: Pass, _ validity: inout Validity
  ) throws(Halt) {
    // An `assert` skips what is invalid. Only a repair marks which members are, and a scalar has only itself.
    let marksInvalid = pass == .repair && tape[node].kind.isContainer
    var isReadable = hasRightType && (marksInvalid || validity.holds)
    for step in steps.indices {
      if pass == .test, !validity.holds { break }
      if try passes(step, node, count: count, isReadable: isReadable, pass, &validity) { continue }
      let fault = shapes.steps[step].fault
      if !marksInvalid, shapes.rule(of: fault) != .assert { isReadable = false }
      try fail(node, fault, pass, &validity)
    }
  }

  @inline(always)
  private mutating func passes(
    _ step: Int, _ node: NodeID, count: Int, isReadable: Bool, _ pass: Pass, _ validity: inout Validity
  ) throws(Halt) -> Bool {
    switch shapes.steps[step].check {
    case .never: return false
    case .minimum(let bound, let isExclusive): return try compare(node, bound) >= (isExclusive ? 1 : 0)
    case .maximum(let bound, let isExclusive): return try compare(node, bound) <= (isExclusive ? -1 : 0)
    case .multipleOf(let divisor): return try isMultiple(node, of: divisor)
    case .minLength(let least):
      let text = try tape.text(of: node)
      // No unit is shorter than a byte, and any text has at least one.
      if least <= 1 || text.count < least { return text.count >= least }
      return try length(of: text, validity.shape) >= least
    case .maxLength(let most):
      let text = try tape.text(of: node)
      return text.count <= most ? true : try length(of: text, validity.shape) <= most
    case .text(let check): return try passes(check, node)
    case .among(let set): return try isAmong(node, set)
    case .minCount(let least, _): return count >= least ? true : try hasOnlyWriteOnlyItems(node, validity.shape)
    case .maxCount(let most, _): return count <= most || !validity.hasFailedChild && references.postponesCount()
    case .minContains(let least, _): return try matchingItems(of: node, step, upTo: least) >= least
    case .maxContains(let most, _): return try matchingItems(of: node, step, upTo: min(most, count) + 1) <= most
    case .propertyNames: return try keysHold(of: node, shapes.steps[step].shape)
    case .not:
      let negated = try probe(node, shapes.steps[step].shape, .test)
      if negated.needsWork, references.isTracking { validity.needsWork = true }
      return !negated.holds
    case .assert(let assertion): return isReadable ? try satisfies(node, assertion, pass, &validity) : true
    case .references(let reference):
      validity.needsWork = true
      guard validity.holds else { return true }
      try reference.use { reference throws(Halt) in
        try follow(reference, from: node, shapes.steps[step].fault, pass, &validity)
      }
      return true
    case .warn:
      validity.needsWork = true
      if pass == .repair, validity.holds { _ = try visit(node, shapes.steps[step].shape, .warn) }
      return true
    }
  }

  @inline(always)
  mutating func compare(_ number: NodeID, _ bound: Bound) throws(Halt) -> Int {
    if let limit = bound.integer, let value = tape.integer(at: number) { return value &- limit }
    return try compareDigits(number, bound.spelling)
  }

  @inline(never)
  private mutating func compareDigits(_ number: NodeID, _ limit: Bytes) throws(Halt) -> Int {
    try budget.spend(tape.spelling(of: number).count &* 2)
    return ExactNumber(tape.spelling(of: number)).compare(ExactNumber(limit))
  }

  @inline(never)
  private mutating func isMultiple(_ number: NodeID, of divisor: Bound) throws(Halt) -> Bool {
    if divisor.integer == 1, tape[number].kind == .integer { return true }
    if let step = divisor.integer, let value = tape.integer(at: number) { return value % step == 0 }
    try budget.spend(tape.spelling(of: number).count &* 20)
    return ExactNumber(tape.spelling(of: number)).isMultiple(of: ExactNumber(divisor.spelling))
  }

  @inline(never)
  private mutating func isAmong(_ node: NodeID, _ set: Unretained<ValueSet>) throws(Halt) -> Bool {
    guard !tape[node].kind.isContainer || set.use({ $0.kinds.contains(Kinds(tape[node].kind)) }) else { return false }
    let value = try tape.canonical(node, budget)
    return set.use { $0.contains(value) }
  }

  @inline(never)
  private mutating func length(of text: Bytes, _ shape: ShapeID) throws(Halt) -> Int {
    try budget.spend(text.count)
    return shapes[shape].lengthUnit.length(of: text)
  }

  @inline(always)
  mutating func passes(_ check: TextCheck, _ string: NodeID) throws(Halt) -> Bool {
    // Text that was cleaned under another branch must not come back as a link.
    if tape[string].traits.contains(.cleaned), check.readsTextAsItCame { return false }
    let text = try tape.text(of: string)
    try budget.spend(text.count)
    switch check {
    case .pattern(let pattern): return try budget.matches(pattern, text)
    case .format(let format): return format.accepts(text)
    case .time(let times): return times.use { $0.takes(text) }
    case .url(let rule): return rule.use { $0.value.accepts(text) }
    case .among(let set): return set.use { $0.contains(text) }
    }
  }

  @inline(never)
  private mutating func matchingItems(of array: NodeID, _ step: Int, upTo enough: Int) throws(Halt) -> Int {
    var matching = 0
    for item in tape.children(of: array) {
      guard matching < enough else { break }
      if try probe(item, shapes.steps[step].shape, .test).holds { matching += 1 }
    }
    return matching
  }

  @inline(never)
  private mutating func keysHold(of object: NodeID, _ shape: ShapeID) throws(Halt) -> Bool {
    let referrers = references.referrers.count
    for member in tape.children(of: object) {
      let key = try tape.appendValue(tape.quoted(tape.key(of: member)))
      defer {
        tape.nodes.truncate(to: key.index)
        references.referrers.truncate(to: referrers)
      }
      guard try isEvidentlyFine(key, shape) ? true : probe(key, shape, .test).holds else { return false }
    }
    return true
  }

  @inline(always)
  private mutating func satisfies(
    _ node: NodeID, _ assertion: Unretained<Assertion>, _ pass: Pass, _ validity: inout Validity
  ) throws(Halt) -> Bool {
    let outcome = try AssertEvaluator(assertion, subject: node, budget).evaluate(&tape)
    if outcome == .outOfRange {
      validity.needsWork = true
      if pass == .repair || pass == .warn { try note(node, FaultID(.outsideDecimal), .warned) }
    }
    return outcome != .fails
  }
}
