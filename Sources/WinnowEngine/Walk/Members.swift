import WinnowCore

/// Walking an object.
extension Walker {
  /// What stays the same for all members of one object.
  struct Surroundings {
    let shape: ShapeID
    var requiring = ShapeID.unknown
    let pass: Pass
  }

  /// Returns how many members the object has afterwards.
  @inline(always)
  mutating func visitMembers(
    of object: NodeID, _ shape: ShapeID, _ pass: Pass, requiring: ShapeID, _ verdict: inout Verdict
  ) throws(Halt) -> Int {
    if _slowPath(shapes[shape].reshapes) {
      if pass.edits { try reshape(object, shape) } else { verdict.needsWork = true }
    }
    let surroundings = Surroundings(shape: shape, requiring: requiring, pass: pass)
    let tally =
      _slowPath(shapes[shape].hasUnevaluated)
      ? try visitEvaluatingMembers(of: object, surroundings, &verdict)
      : try visitEachMember(of: object, surroundings, unevaluated: nil, &verdict)
    var count = tally.count
    try budget.spend(4 &+ count &* 4)
    if tally.required < shapes[shape].requiredCount, pass != .clean, pass != .test || verdict.holds {
      count += try visitMissingMembers(of: object, shape, pass, &verdict)
    }
    return count
  }

  mutating func reshape(_ object: NodeID, _ shape: ShapeID) throws(Halt) {
    guard shapes[shape].reshapes, tape[object].kind == .object else { return }
    try reshaper.reshape(object, under: shapes.schemas(of: shape), &tape, budget)
  }

  @inline(never)
  private mutating func visitEvaluatingMembers(
    of object: NodeID, _ surroundings: Surroundings, _ verdict: inout Verdict
  ) throws(Halt) -> MemberTally {
    let rules = try unevaluatedRules(for: object, surroundings.shape)
    return try visitEachMember(of: object, surroundings, unevaluated: rules, &verdict)
  }

  @inline(always)
  private mutating func visitEachMember(
    of object: NodeID, _ surroundings: Surroundings, unevaluated: [UnevaluatedRule]?, _ verdict: inout Verdict
  ) throws(Halt) -> MemberTally {
    var cursor = MemberCursor(upcoming: tape[object].firstChild, previous: shapes[surroundings.shape].beforeMembers)
    while cursor.upcoming != .root {
      var entry: Shape.Entry?
      let member: NodeID
      var needsVisit = false
      if unevaluated == nil, let stop = passOverFineMembers(&cursor, surroundings.shape) {
        (member, entry, needsVisit) = (stop.member, cursor.previous, stop.lacksOnlyTextCheck)
        if stop.lacksOnlyTextCheck, let check = cursor.previous.member.quickCheck.textCheck, try passes(check, member) {
          continue
        }
      } else {
        member = cursor.upcoming
        guard member != .root else { break }
        cursor.upcoming = tape[member].next
        if tape[member].isRemoved { continue }
        if surroundings.pass == .repair { tape[member].state.remove(.invalid) }
        entry = shapes.entry(for: tape.key(of: member), in: surroundings.shape)
        if let entry {
          if shapes.takesShortcuts { cursor.previous.member.expect(entry) }
          meet(member, as: entry, &cursor)
        } else {
          cursor.tally.add(.optional)
        }
      }
      if try !visitMember(
        member, entry: entry, needsVisit: needsVisit, surroundings, unevaluated: unevaluated, &verdict)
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
  ) -> (member: NodeID, lacksOnlyTextCheck: Bool)? {
    var cursor = shared
    defer { shared = cursor }
    while cursor.upcoming != .root {
      let member = cursor.upcoming
      guard tape[member].state.isDisjoint(with: [.removed, .invalid]) else { return nil }
      var entry = cursor.previous.member.followers.0
      if !tape.key(of: member, is: entry.member.name) {
        entry = cursor.previous.member.followers.1
        guard tape.key(of: member, is: entry.member.name) else {
          guard shapes[shape].ignores(keyOfLength: tape[member].keyLength), options.text == .safe,
            !tape.mayNeedCleaning(member, as: .safe)
          else { return nil }
          cursor.tally.add(.optional)
          cursor.upcoming = tape[member].next
          continue
        }
      }
      meet(member, as: entry, &cursor)
      cursor.upcoming = tape[member].next
      guard passesButForTextCheck(member, entry.member.quickCheck) else { return (member, false) }
      if entry.member.quickCheck.hasTextCheck, tape[member].kind == .string { return (member, true) }
    }
    return nil
  }

  @inline(always)
  private func meet(_ member: NodeID, as entry: Shape.Entry, _ cursor: inout MemberCursor) {
    tape[member].keyTraits.formUnion(.declared)
    tape.noteRecent(member, keyLength: tape[member].keyLength)
    cursor.previous = entry
    cursor.tally.add(entry.member.tally)
  }

  /// Says whether the member stays, or would after a repair that only reshapes.
  /// - Parameters:
  ///   - entry: Nil if it is not declared.
  ///   - needsVisit: Whether it is known not to be evidently fine.
  @inline(never)
  mutating func visitMember(
    _ member: NodeID, entry: Shape.Entry?, needsVisit: Bool = false, _ surroundings: Surroundings,
    unevaluated: [UnevaluatedRule]? = nil, _ verdict: inout Verdict
  ) throws(Halt) -> Bool {
    let (shape, pass) = (surroundings.shape, surroundings.pass)
    if entry == nil, shapes[shape].picks, try !shapes.matchesPattern(tape.key(of: member), in: shape, budget),
      shapes.schemas(of: shape).conditionOperands.value.index(of: tape.key(of: member)) == nil
    {
      if pass == .repair { tape.remove(member) } else { verdict.needsWork = true }
      return false
    }
    var child = entry?.member.shape ?? shapes[shape].otherMembers
    if child == .unknown { child = try shapes.memberShape(for: tape.key(of: member), in: shape, budget) }
    if let unevaluated { child = try applying(unevaluated, toMember: member, child) }
    if !needsVisit, try isEvidentlyFine(member, child) {
      // A union's quick check grows as it meets each kind of value.
      if shapes[child].hasChoice, unevaluated == nil { entry?.member.quickCheck = shapes[child].quickCheck }
      return true
    }
    let mark = log.mark
    var found = try visit(member, child, pass)
    if pass == .repair, !found.holds || references.isTracking {
      let requiring = surroundings.requiring
      let entry = requiring == .unknown ? entry : shapes.entry(for: tape.key(of: member), in: requiring)
      let isRequired = entry?.member.tally == .required
      try conclude(member, child, &found, at: isRequired ? .requiredMember : .optionalMember, since: mark)
    }
    verdict.include(found)
    return !tape[member].isRemoved
  }

  /// Returns how many members were filled in.
  @inline(never)
  private mutating func visitMissingMembers(
    of object: NodeID, _ shape: ShapeID, _ pass: Pass, _ verdict: inout Verdict
  ) throws(Halt) -> Int {
    if pass == .test {
      verdict.violations += 1
      return 0
    }
    var isPresent = [Bool](repeating: false, count: shapes[shape].memberCount)
    try budget.spend(isPresent.count * 4)
    for member in tape.children(of: object) {
      if let index = shapes[shape].names?.index(of: tape.key(of: member)) { isPresent[index] = true }
    }
    var filled = 0
    for index in isPresent.indices where !isPresent[index] && shapes[shape].entry(index).member.tally == .required {
      let (mark, missing) = (log.mark, shapes[shape].entry(index))
      var found = Verdict(shape: shape)
      try fail(object, missing.member.missing, pass, &found)
      if pass == .repair, !found.holds {
        let name = missing.member.name.bytes
        found.shape = try shapes.memberShape(for: name, in: shape, budget)
        if try concludeMissing(name, in: object, &found, since: mark) { filled += 1 }
      }
      verdict.violations = Int32(clamping: Int(verdict.violations) + Int(found.violations))
      if found.breaksExtension { verdict.breaksExtension = true }
    }
    return filled
  }
}

/// How far the walk of an object has come.
private struct MemberCursor {
  var upcoming: NodeID
  /// The last declared member.
  var previous: Shape.Entry
  var tally = MemberTally()
}
