/// Walking an object.
extension Repairer {
  /// What stays the same for all members of one object.
  struct Surroundings {
    let shape: ShapeID
    var firm = ShapeID.unknown
    let pass: Pass
    var unevaluated: [UnevaluatedRule]?
  }

  private struct Progress {
    var upcoming: Int
    /// The last declared member's index in the table. The shape's last one stands in at the start.
    var previous: Int
    var count = 0
    var required: Int32 = 0
  }

  /// Returns how many members the object has afterwards.
  @inline(never)
  mutating func visitMembers(
    of object: Int, _ shape: ShapeID, _ pass: Pass, firm: ShapeID, _ verdict: inout Verdict
  ) throws(Halt) -> Int {
    if shapes[shape].reshapes {
      if pass.edits { try reshape(object, shape) } else { verdict.needsWork = true }
    }
    let unevaluated = shapes[shape].hasUnevaluated ? try unevaluatedRules(for: object, shape) : nil
    let surroundings = Surroundings(shape: shape, firm: firm, pass: pass, unevaluated: unevaluated)
    var progress = Progress(upcoming: Int(tape[object].payload), previous: Int(shapes[shape].members.end) &- 1)
    let hasNames = !shapes[shape].members.isEmpty
    while progress.upcoming != 0 {
      if hasNames, unevaluated == nil { try passOverFineMembers(&progress) }
      if progress.upcoming == 0 { break }
      try visitNextMember(&progress, surroundings, &verdict)
      if pass == .test, !verdict.holds { break }
    }
    var count = progress.count
    try spend(count &* 4)
    if progress.required < shapes[shape].requiredCount, pass != .clean, pass != .test || verdict.holds {
      count += try visitMissingMembers(of: object, shape, pass, &verdict)
    }
    return count
  }

  /// Passes the members that come in the order they did last time and are evidently fine. It is the walk's inner loop.
  @inline(never)
  private mutating func passOverFineMembers(_ progress: inout Progress) throws(Halt) {
    var local = progress
    defer { progress = local }
    // Nothing in here moves either buffer.
    let (nodes, members, source) = (tape.nodes.base, shapes.members.base, tape.source)
    while local.upcoming != 0 {
      let node = nodes + local.upcoming
      let entry = Int(members[local.previous].follower)
      let expected = members + entry
      guard node.pointee.state.isDisjoint(with: [.removed, .invalid]),
        node.pointee.keyLength == expected.pointee.nameLength,
        expected.pointee.name.stands(in: source, at: Int(node.pointee.keyStart)),
        try isEvidentlyFine(local.upcoming, expected.pointee.screen)
      else { return }
      meet(local.upcoming, as: entry, &local)
      local.count &+= 1
      local.upcoming = Int(node.pointee.next)
    }
  }

  @inline(always)
  private mutating func meet(_ member: Int, as entry: Int, _ progress: inout Progress) {
    tape.noteRecent(member)
    tape[member].keyTraits.insert(.declared)
    progress.previous = entry
    progress.required &+= shapes.members[entry].isRequired ? 1 : 0
  }

  @inline(always)
  private mutating func visitNextMember(
    _ progress: inout Progress, _ surroundings: Surroundings, _ verdict: inout Verdict
  ) throws(Halt) {
    let member = progress.upcoming
    progress.upcoming = Int(tape[member].next)
    if tape[member].isRemoved { return }
    if surroundings.pass == .repair { tape[member].state.remove(.invalid) }
    let entry = shapes.entry(for: tape.key(of: member), in: surroundings.shape)
    if entry >= 0 {
      shapes.members[progress.previous].follower = Int32(truncatingIfNeeded: entry)
      meet(member, as: entry, &progress)
    }
    if try visitMember(member, entry: entry, surroundings, &verdict) { progress.count &+= 1 }
  }

  /// Says whether the member stays, or would after a repair that only reshapes.
  /// - Parameter entry: Its index among the table's members, or -1 if it is not declared.
  @inline(never)
  mutating func visitMember(
    _ member: Int, entry: Int, _ surroundings: Surroundings, _ verdict: inout Verdict
  ) throws(Halt) -> Bool {
    let (shape, pass) = (surroundings.shape, surroundings.pass)
    if entry < 0, shapes[shape].picks, try !matchesPattern(tape.key(of: member), in: shape),
      shapes.blend(shape).conditionOperands.value.index(of: tape.key(of: member)) == nil
    {
      if pass == .repair { tape.remove(member) } else { verdict.needsWork = true }
      return false
    }
    var child = entry < 0 ? shapes[shape].otherMembers : shapes.members[entry].shape
    if child == .unknown { child = try memberShape(for: tape.key(of: member), in: shape) }
    if let rules = surroundings.unevaluated { child = try applying(rules, toMember: member, child) }
    if try isEvidentlyFine(member, child) { return true }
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
      let isRequired = entry >= 0 && shapes.members[entry].isRequired
      try conclude(member, child, &found, at: isRequired ? .requiredMember : .optionalMember, since: mark)
    }
    verdict.include(found)
    return !tape[member].isRemoved
  }

  /// The shape of the member with a key.
  mutating func memberShape(for key: Bytes, in shape: ShapeID) throws(Halt) -> ShapeID {
    let entry = shapes.entry(for: key, in: shape)
    var child = entry < 0 ? shapes[shape].otherMembers : shapes.members[entry].shape
    guard child == .unknown else { return child }
    child = try mergeShapes(for: key, in: shape, isDeclared: entry >= 0)
    try prepare(child)
    if entry >= 0 { (shapes.members[entry].shape, shapes.members[entry].screen) = (child, shapes[child].screen) }
    return child
  }

  /// Each schema's `additionalProperties` sees only its own `properties` and `patternProperties`.
  @inline(never)
  private mutating func mergeShapes(for key: Bytes, in shape: ShapeID, isDeclared: Bool) throws(Halt) -> ShapeID {
    var merged = ShapeID.open
    for part in shapes.blend(shape).parts {
      var isCovered = false
      if isDeclared, let property = part.subschemas.properties[Array(key)] {
        merged = shapes.join(merged, shapes.shape(of: property))
        isCovered = true
      }
      for (pattern, member) in part.subschemas.patternProperties where try matches(Unretained(pattern), key) {
        merged = shapes.join(merged, shapes.shape(of: member))
        isCovered = true
      }
      if !isCovered, let additional = part.subschemas.additionalProperties {
        merged = shapes.join(merged, shapes.shape(of: additional))
      }
    }
    return merged
  }

  mutating func matchesPattern(_ key: Bytes, in shape: ShapeID) throws(Halt) -> Bool {
    guard shapes[shape].otherMembers == .unknown else { return false }
    for part in shapes.blend(shape).parts {
      for (pattern, _) in part.subschemas.patternProperties where try matches(Unretained(pattern), key) { return true }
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
    for (index, entry) in shapes[shape].members.indices.enumerated()
    where !isPresent[index] && shapes.members[entry].isRequired {
      let mark = log.mark
      let violations = verdict.violations
      try fail(object, shapes.members[entry].missing, pass, &verdict)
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
