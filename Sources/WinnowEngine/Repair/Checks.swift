import WinnowCore

/// The keywords that a value passes or fails as a whole.
extension Repairer {
  /// - Parameter count: How many children a container has.
  @inline(always)
  mutating func passes(
    _ step: Int, _ node: Int, count: Int, isReadable: Bool, _ pass: Pass, _ verdict: inout Verdict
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
      return try length(of: text, verdict.shape) >= least
    case .maxLength(let most):
      let text = try tape.text(of: node)
      return text.count <= most ? true : try length(of: text, verdict.shape) <= most
    case .text(let check): return try passes(check, node)
    case .among(let set): return try isAmong(node, set)
    case .minCount(let least, _): return count >= least
    case .maxCount(let most, _): return count <= most || references.postponesCheck()
    case .minContains(let least, _): return try matchingItems(of: node, step, upTo: least) >= least
    case .maxContains(let most, _): return try matchingItems(of: node, step, upTo: min(most, count) + 1) <= most
    case .propertyNames: return try keysHold(of: node, shapes.steps[step].shape)
    case .not: return try !probe(node, shapes.steps[step].shape, .test).holds
    case .assert(let assertion): return isReadable ? try satisfies(node, assertion, pass, &verdict) : true
    case .references(let reference):
      verdict.needsWork = true
      guard verdict.holds else { return true }
      try reference.use { reference throws(Halt) in
        try follow(reference, from: node, shapes.steps[step].fault, pass, &verdict)
      }
      return true
    case .warn:
      verdict.needsWork = true
      if pass == .repair, verdict.holds { _ = try visit(node, shapes.steps[step].shape, .warn) }
      return true
    }
  }

  @inline(always)
  mutating func compare(_ number: Int, _ bound: Bound) throws(Halt) -> Int {
    if let limit = bound.integer, let value = tape.integer(at: number) { return value &- limit }
    return try compareDigits(number, bound.spelling)
  }

  @inline(never)
  private mutating func compareDigits(_ number: Int, _ limit: Bytes) throws(Halt) -> Int {
    try spend(tape.spelling(of: number).count &* 2)
    return ExactNumber(tape.spelling(of: number)).compare(ExactNumber(limit))
  }

  @inline(never)
  private mutating func isMultiple(_ number: Int, of divisor: Bound) throws(Halt) -> Bool {
    if divisor.integer == 1, tape[number].kind == .integer { return true }
    if let step = divisor.integer, let value = tape.integer(at: number) { return value % step == 0 }
    try spend(tape.spelling(of: number).count &* 20)
    return ExactNumber(tape.spelling(of: number)).isMultiple(of: ExactNumber(divisor.spelling))
  }

  @inline(never)
  private mutating func isAmong(_ node: Int, _ set: Unretained<ValueSet>) throws(Halt) -> Bool {
    let value = try canonical(node)
    return set.use { $0.values.index(of: value) != nil }
  }

  @inline(never)
  private mutating func length(of text: Bytes, _ shape: ShapeID) throws(Halt) -> Int {
    try spend(text.count)
    return shapes[shape].lengthUnit.length(of: text)
  }

  @inline(never)
  mutating func passes(_ check: TextCheck, _ string: Int) throws(Halt) -> Bool {
    // Text that was cleaned under another branch must not come back as a link.
    if tape[string].traits.contains(.cleaned), check.readsTextAsItCame { return false }
    let text = try tape.text(of: string)
    try spend(text.count)
    switch check {
    case .pattern(let pattern): return try matches(pattern, text)
    case .format(let format): return format.accepts(text)
    case .url(let rule): return rule.use { $0.value.accepts(text) }
    case .among(let set): return try isAmong(string, set)
    }
  }

  /// A value's canonical form, valid until the next one is made.
  @inline(always)
  mutating func canonical(_ node: Int) throws(Halt) -> Bytes {
    let value = try tape.canonical(node, using: &form)
    try spend(value.count &* 2)
    return value
  }

  @inline(always)
  mutating func matches(_ pattern: Unretained<Pattern>, _ text: Bytes) throws(Halt) -> Bool {
    guard let isMatch = pattern.use({ matcher.matches($0, text, budget: &budget) }) else { throw .tooComplex }
    return isMatch
  }

  @inline(never)
  private mutating func matchingItems(of array: Int, _ step: Int, upTo enough: Int) throws(Halt) -> Int {
    var matching = 0
    var item = tape.first(in: array)
    while let current = item, matching < enough {
      if try probe(current, shapes.steps[step].shape, .test).holds { matching += 1 }
      item = tape.next(after: current)
    }
    return matching
  }

  @inline(never)
  private mutating func keysHold(of object: Int, _ shape: ShapeID) throws(Halt) -> Bool {
    var member = tape.first(in: object)
    while let current = member {
      let key = try tape.appendValue(tape.quoted(tape.key(of: current)))
      defer { tape.nodes.truncate(to: key) }
      guard try probe(key, shape, .test).holds else { return false }
      member = tape.next(after: current)
    }
    return true
  }

  @inline(always)
  private mutating func satisfies(
    _ node: Int, _ assertion: Unretained<Assertion>, _ pass: Pass, _ verdict: inout Verdict
  ) throws(Halt) -> Bool {
    let outcome = try evaluate(assertion, on: node)
    if outcome == .outOfRange {
      verdict.needsWork = true
      if pass == .repair || pass == .warn { try note(node, FaultID(.outsideDecimal), .warned) }
    }
    return outcome != .fails
  }
}
