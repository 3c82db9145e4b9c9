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
    of object: NodeID, _ shape: ShapeID, _ pass: Pass, requiring: ShapeID, _ validity: inout Validity
  ) throws(Halt) -> Int {
    if _slowPath(shapes[shape].reshapes) {
      if pass.edits { try reshape(object, shape) } else { validity.needsWork = true }
    }
    if _slowPath(tape[object].state.contains(.spared)), pass.edits { try cleanSparedKeys(of: object, under: shape) }
    let surroundings = Surroundings(shape: shape, requiring: requiring, pass: pass)
    let tally =
      _slowPath(shapes[shape].hasUnevaluated)
      ? try visitEvaluatingMembers(of: object, surroundings, &validity)
      : try visitEachMember(of: object, surroundings, unevaluated: nil, &validity)
    var count = tally.count
    try budget.spend(4 &+ count &* 4)
    if tally.required < shapes[shape].requiredCount, pass != .clean, pass != .test || validity.holds {
      count += try visitMissingMembers(of: object, shape, pass, &validity)
    }
    return count
  }

  mutating func reshape(_ object: NodeID, _ shape: ShapeID) throws(Halt) {
    guard shapes[shape].reshapes, tape[object].kind == .object else { return }
    try reshaper.reshape(object, under: shapes.schemas(of: shape), &tape, budget)
  }

  @inline(never)
  private mutating func visitEvaluatingMembers(
    of object: NodeID, _ surroundings: Surroundings, _ validity: inout Validity
  ) throws(Halt) -> MemberTally {
    let rules = try unevaluatedRules(for: object, surroundings.shape)
    return try visitEachMember(of: object, surroundings, unevaluated: rules, &validity)
  }

  @inline(always)
  private mutating func visitEachMember(
    of object: NodeID, _ surroundings: Surroundings, unevaluated: [UnevaluatedRule]?, _ validity: inout Validity
  ) throws(Halt) -> MemberTally {
    var (upcoming, tally) = (tape[object].firstChild, MemberTally())
    while upcoming != .root {
      let stop = passOverFineMembers(
        from: upcoming, surroundings.shape, tally, surroundings.pass)
      tally = stop.tally
      guard stop.member != .root else { break }
      upcoming = tape[stop.member].next
      let quick = try finish(stop.quick, at: stop.member, stop.entry.member.quickCheck)
      if quick == .fine { continue }
      if try !visitMember(
        stop.member, entry: stop.entry, after: quick, surroundings, unevaluated: unevaluated, &validity)
      {
        tally.loseOne()
      }
      if surroundings.pass == .test, !validity.holds { break }
    }
    return tally
  }

  /// Counts the members from `first` on, and returns at the first that is not fine at a glance, or else the root.
  ///
  /// It is the walk's inner loop, and as good as calls nothing, so that its state stays in registers.
  @inline(never)
  private mutating func passOverFineMembers(
    from first: NodeID, _ shape: ShapeID, _ tally: MemberTally, _ pass: Pass
  ) -> (member: NodeID, quick: QuickResult, entry: Shape.Entry, tally: MemberTally) {
    let (tape, index, setting) = (tape.view, shapes[shape].members, QuickCheck.Setting(options.text))
    var (member, tally) = (first, tally)
    repeat {
      if _slowPath(!tape[member].state.isDisjoint(with: [.removed, .invalid])) {
        guard !tape[member].isRemoved else {
          member = tape[member].next
          continue
        }
        if pass == .repair { tape[member].state.remove(.invalid) }
      }
      let keyHash = tape.keyHash(of: member)
      let entry = index.entry(for: keyHash)
      tape[recent: keyHash] = member
      tally.add(entry.member.tally)
      tape[member].keyTraits.formUnion(entry.member.keyTraits)
      let quick = entry.member.quickCheck.quickResult(for: tape[member], setting) { tape.hasStraySpace(member) }
      guard _fastPath(quick == .fine) else { return (member, quick, entry, tally) }
      member = tape[member].next
    } while member != .root
    return (.root, .fine, index.others, tally)
  }

  /// Says whether the member stays, or would after a repair that only reshapes.
  @inline(always)
  mutating func visitMember(
    _ member: NodeID, entry: Shape.Entry, after quick: QuickResult = .needsVisit, _ surroundings: Surroundings,
    unevaluated: [UnevaluatedRule]? = nil, _ validity: inout Validity
  ) throws(Halt) -> Bool {
    var child = entry.member.shape
    if _slowPath(child == .unknown || unevaluated != nil) {
      guard let found = try findShape(of: member, entry, in: surroundings.shape, unevaluated) else {
        if surroundings.pass == .repair { tape.remove(member) } else { validity.needsWork = true }
        return false
      }
      if try isEvidentlyFine(member, found) { return true }
      child = found
    } else if child == .open, try isEvidentlyFine(member, .open) {
      return true
    }
    let mark = log.mark
    var found = try visit(member, child, surroundings.pass, after: quick)
    // A union's quick check grows as it meets each kind of value.
    if !tape[member].kind.isContainer, shapes[child].hasChoice, entry.member.shape == child {
      shapes.renewQuickCheck(of: entry, in: surroundings.shape)
    }
    if !found.holds || references.isTracking, surroundings.pass == .repair {
      let requiring = surroundings.requiring
      let entry = try requiring == .unknown ? entry : shapes.entry(for: tape.name(of: member), in: requiring)
      let isRequired = entry?.member.tally == .required
      try conclude(member, child, &found, at: isRequired ? .requiredMember : .optionalMember, since: mark)
    }
    validity.include(found)
    return !tape[member].isRemoved
  }

  /// Nil for a member that `pick` leaves out.
  @inline(never)
  private mutating func findShape(
    of member: NodeID, _ entry: Shape.Entry, in shape: ShapeID, _ unevaluated: [UnevaluatedRule]?
  ) throws(Halt) -> ShapeID? {
    var child = entry.member.shape
    if child == .unknown {
      let key = try tape.name(of: member)
      if !entry.member.isDeclared {
        if shapes[shape].picks, try !shapes.matchesPattern(key, in: shape, budget),
          shapes.schemas(of: shape).conditionOperands.value.index(of: key) == nil
        {
          return nil
        }
        try shapes.learnOtherMembers(of: shape, budget)
      }
      child = try shapes.memberShape(for: key, in: shape, budget)
    }
    guard let unevaluated else { return child }
    return try applying(unevaluated, toMember: member, child)
  }

  /// Returns how many members were filled in.
  @inline(never)
  private mutating func visitMissingMembers(
    of object: NodeID, _ shape: ShapeID, _ pass: Pass, _ validity: inout Validity
  ) throws(Halt) -> Int {
    if pass == .test {
      validity.violations += 1
      return 0
    }
    let (members, count, start) = (shapes[shape].members, shapes[shape].memberCount, presence.count)
    presence.append(false, times: 1 + count)
    defer { presence.truncate(to: start) }
    try budget.spend(count &* 4)
    for member in tape.children(of: object) {
      presence[start &+ members.position(of: tape.keyHash(of: member))] = true
    }
    var filled = 0
    for index in 0..<count where !presence[start &+ 1 &+ index] && shapes[shape].entry(index).member.tally == .required
    {
      let (mark, missing) = (log.mark, shapes[shape].entry(index))
      var found = Validity(shape: shape)
      try fail(object, missing.member.missing, pass, &found)
      if pass == .repair, !found.holds {
        let name = missing.member.name.bytes
        found.shape = try shapes.memberShape(for: name, in: shape, budget)
        if try concludeMissing(name, in: object, &found, since: mark) { filled += 1 }
      }
      validity.violations = Int32(clamping: Int(validity.violations) + Int(found.violations))
      if found.breaksExtension { validity.breaksExtension = true }
    }
    return filled
  }
}
