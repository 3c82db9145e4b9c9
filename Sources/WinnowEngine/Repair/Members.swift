import WinnowCore

/// Walking an object.
extension Repairer {
  /// What stays the same for all members of one object.
  struct Surroundings {
    let shape: ShapeID
    var firm = ShapeID.unknown
    let pass: Pass
  }

  /// Returns how many members the object has afterwards.
  @inline(always)
  mutating func visitMembers(
    of object: Int, _ shape: ShapeID, _ pass: Pass, firm: ShapeID, _ verdict: inout Verdict
  ) throws(Halt) -> Int {
    if _slowPath(shapes[shape].reshapes) {
      if pass.edits { try reshape(object, shape) } else { verdict.needsWork = true }
    }
    let surroundings = Surroundings(shape: shape, firm: firm, pass: pass)
    let tally =
      _slowPath(shapes[shape].hasUnevaluated)
      ? try visitEvaluatingMembers(of: object, surroundings, &verdict)
      : try visitEachMember(of: object, surroundings, unevaluated: nil, &verdict)
    var count = tally.count
    try spend(count &* 4)
    if tally.required < shapes[shape].requiredCount, pass != .clean, pass != .test || verdict.holds {
      count += try visitMissingMembers(of: object, shape, pass, &verdict)
    }
    return count
  }

  @inline(never)
  private mutating func visitEvaluatingMembers(
    of object: Int, _ surroundings: Surroundings, _ verdict: inout Verdict
  ) throws(Halt) -> MemberTally {
    let rules = try unevaluatedRules(for: object, surroundings.shape)
    return try visitEachMember(of: object, surroundings, unevaluated: rules, &verdict)
  }

  @inline(always)
  private mutating func visitEachMember(
    of object: Int, _ surroundings: Surroundings, unevaluated: [UnevaluatedRule]?, _ verdict: inout Verdict
  ) throws(Halt) -> MemberTally {
    var cursor = MemberCursor(upcoming: tape[object].payload, previous: shapes[surroundings.shape].beforeMembers)
    while cursor.upcoming != 0 {
      var entry: Shape.Entry?
      let member: Int
      var isScreened = false
      if unevaluated == nil, let stop = passOverFineMembers(&cursor, surroundings.shape) {
        (member, entry, isScreened) = (stop.member, cursor.previous, stop.lacksOnlyTextCheck)
        if stop.lacksOnlyTextCheck, let check = cursor.previous.pointee.screen.textCheck, try passes(check, member) {
          continue
        }
      } else {
        member = Int(cursor.upcoming)
        guard member != 0 else { break }
        cursor.upcoming = tape[member].next
        if tape[member].isRemoved { continue }
        if surroundings.pass == .repair { tape[member].state.remove(.invalid) }
        entry = shapes.entry(for: tape.key(of: member), in: surroundings.shape)
        if let entry {
          cursor.previous.pointee.expect(entry)
          meet(tape.nodes.base + member, member.narrow, as: entry, &cursor)
        } else {
          cursor.tally.add(.optional)
        }
      }
      if try !visitMember(
        member, entry: entry, isScreened: isScreened, surroundings, unevaluated: unevaluated, &verdict)
      {
        cursor.tally.loseOne()
      }
      if surroundings.pass == .test, !verdict.holds { break }
    }
    return cursor.tally
  }

  /// Passes the members that come in an order seen before and are evidently fine, and returns the first that it has
  /// met but cannot pass. Nil leaves the cursor at the end, or before a member that it did not expect.
  ///
  /// It is the walk's inner loop, and calls nothing, so that its state stays in registers.
  @inline(never)
  private mutating func passOverFineMembers(
    _ shared: inout MemberCursor, _ shape: ShapeID
  ) -> (member: Int, lacksOnlyTextCheck: Bool)? {
    var cursor = shared
    defer { shared = cursor }
    while cursor.upcoming != 0 {
      let index = cursor.upcoming
      let member = tape.nodes.base + Int(index)
      guard member.pointee.state.isDisjoint(with: [.removed, .invalid]) else { return nil }
      var entry = cursor.previous.pointee.followers.0
      if !tape.key(of: member, is: entry.pointee.name) {
        entry = cursor.previous.pointee.followers.1
        guard tape.key(of: member, is: entry.pointee.name) else {
          guard shapes[shape].ignores(keyOfLength: member.pointee.keyLength), options.text == .safe,
            !mayNeedCleaning(member, as: .safe)
          else { return nil }
          cursor.tally.add(.optional)
          cursor.upcoming = member.pointee.next
          continue
        }
      }
      meet(member, index, as: entry, &cursor)
      cursor.upcoming = member.pointee.next
      guard passesButForTextCheck(member, entry.pointee.screen) else { return (Int(index), false) }
      if entry.pointee.screen.hasTextCheck, member.pointee.kind == .string { return (Int(index), true) }
    }
    return nil
  }

  @inline(always)
  private func meet(
    _ member: UnsafeMutablePointer<Node>, _ index: UInt32, as entry: Shape.Entry, _ cursor: inout MemberCursor
  ) {
    member.pointee.keyTraits.formUnion(.declared)
    tape.noteRecent(index, keyLength: member.pointee.keyLength)
    cursor.previous = entry
    cursor.tally.add(entry.pointee.tally)
  }

  /// Says whether the member stays, or would after a repair that only reshapes.
  /// - Parameters:
  ///   - entry: Nil if it is not declared.
  ///   - isScreened: Whether it is known not to be evidently fine.
  @inline(never)
  mutating func visitMember(
    _ member: Int, entry: Shape.Entry?, isScreened: Bool = false, _ surroundings: Surroundings,
    unevaluated: [UnevaluatedRule]? = nil,
    _ verdict: inout Verdict
  ) throws(Halt) -> Bool {
    let (shape, pass) = (surroundings.shape, surroundings.pass)
    if entry == nil, shapes[shape].picks, try !matchesPattern(tape.key(of: member), in: shape),
      shapes.blend(shape).conditionOperands.value.index(of: tape.key(of: member)) == nil
    {
      if pass == .repair { tape.remove(member) } else { verdict.needsWork = true }
      return false
    }
    var child = entry?.pointee.shape ?? shapes[shape].otherMembers
    if child == .unknown { child = try memberShape(for: tape.key(of: member), in: shape) }
    if let unevaluated { child = try applying(unevaluated, toMember: member, child) }
    if !isScreened, try isEvidentlyFine(member, child) { return true }
    try prepare(child)
    let mark = log.mark
    var found = shapes[child].isWriteOnly ? Verdict(shape: child) : try visit(member, child, pass)
    if shapes[found.shape].isWriteOnly {
      verdict.needsWork = true
      guard pass == .repair else { return false }
      log.withdrawPending(since: mark)
      try note(member, FaultID(.writeOnly), .dropped)
      tape.remove(member)
      return false
    }
    if pass == .repair, !found.holds || references.isTracking {
      let entry = surroundings.firm == .unknown ? entry : shapes.entry(for: tape.key(of: member), in: surroundings.firm)
      let isRequired = entry?.pointee.tally == .required
      try conclude(member, child, &found, at: isRequired ? .requiredMember : .optionalMember, since: mark)
    }
    verdict.include(found)
    return !tape[member].isRemoved
  }

  /// The shape of the member with a key.
  mutating func memberShape(for key: Bytes, in shape: ShapeID) throws(Halt) -> ShapeID {
    let entry = shapes.entry(for: key, in: shape)
    var child = entry?.pointee.shape ?? shapes[shape].otherMembers
    guard child == .unknown else { return child }
    child = try mergeShapes(for: key, in: shape, isDeclared: entry != nil)
    try prepare(child)
    if let entry { (entry.pointee.shape, entry.pointee.screen) = (child, shapes[child].screen) }
    return child
  }

  /// Each schema's `additionalProperties` sees only its own `properties` and `patternProperties`.
  @inline(never)
  private mutating func mergeShapes(for key: Bytes, in shape: ShapeID, isDeclared: Bool) throws(Halt) -> ShapeID {
    var merged = ShapeID.open
    var (closed, isCoveredByAny) = (ShapeID.open, false)
    for index in shapes[shape].keyRules.indices {
      let rules = shapes.keyRules[index]
      var isCovered = false
      if isDeclared, let property = rules.schema.object.subschemas.properties[Array(key)] {
        merged = shapes.join(merged, shapes.shape(of: property))
        isCovered = true
      }
      for index in rules.patterns.indices where try matches(shapes.keyPatterns[index].pattern, key) {
        merged = shapes.join(merged, shapes.keyPatterns[index].shape)
        isCovered = true
      }
      if isCovered {
        isCoveredByAny = true
      } else if rules.allowsOtherParts {
        closed = rules.additional
      } else {
        merged = shapes.join(merged, rules.additional)
      }
    }
    return isCoveredByAny ? merged : shapes.join(merged, closed)
  }

  mutating func matchesPattern(_ key: Bytes, in shape: ShapeID) throws(Halt) -> Bool {
    guard shapes[shape].otherMembers == .unknown else { return false }
    for rules in shapes[shape].keyRules.indices {
      for index in shapes.keyRules[rules].patterns.indices where try matches(shapes.keyPatterns[index].pattern, key) {
        return true
      }
    }
    return false
  }

  /// Returns how many members were filled in.
  @inline(never)
  private mutating func visitMissingMembers(
    of object: Int, _ shape: ShapeID, _ pass: Pass, _ verdict: inout Verdict
  ) throws(Halt) -> Int {
    if pass == .test {
      verdict.violations += 1
      return 0
    }
    let blend = shapes.blend(shape)
    var isPresent = [Bool](repeating: false, count: blend.names.count)
    try spend(isPresent.count * 4)
    for member in tape.children(of: object) {
      if let index = blend.names.index(of: tape.key(of: member)) { isPresent[index] = true }
    }
    var filled = 0
    for index in isPresent.indices where !isPresent[index] && shapes[shape].member(index).pointee.tally == .required {
      let mark = log.mark
      let violations = verdict.violations
      try fail(object, shapes[shape].member(index).pointee.missing, pass, &verdict)
      guard pass == .repair, verdict.violations > violations else { continue }
      let name = blend.names[index]
      if try fill(name, in: object, try memberShape(for: name, in: shape), since: mark) {
        verdict.violations = violations
        filled += 1
      }
    }
    return filled
  }
}

/// How far the walk of an object has come.
private struct MemberCursor {
  var upcoming: UInt32
  /// The last declared member.
  var previous: Shape.Entry
  var tally = MemberTally()
}

/// How many members there are, and how many of them are required, in one word so that one addition counts both.
struct MemberTally: BitwiseCopyable, Equatable {
  private var bits: Int

  private init(bits: Int) { self.bits = bits }
  init() { bits = 0 }

  static var optional: MemberTally { MemberTally(bits: 1) }
  static var required: MemberTally { MemberTally(bits: 1 << 32 | 1) }

  var count: Int { bits & 0xFFFF_FFFF }
  var required: Int { bits >> 32 }

  mutating func add(_ other: MemberTally) { bits &+= other.bits }
  mutating func loseOne() { bits &-= 1 }
}
