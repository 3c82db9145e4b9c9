/// Walking an object.
extension Repairer {
  /// Returns how many members the object has afterwards.
  @inline(never)
  mutating func visitMembers(
    of object: Int, _ shape: ShapeID, _ pass: Pass, firm: ShapeID, _ verdict: inout Verdict
  ) throws(Halt) -> Int {
    if shapes[shape].reshapes {
      if pass.edits { try reshape(object, shape) } else { verdict.needsWork = true }
    }
    let unevaluated = shapes[shape].hasUnevaluated ? try unevaluatedRules(for: object, shape) : nil
    let declared = shapes[shape].members
    var previous = Int(declared.end) &- 1
    var count = 0
    var required: Int32 = 0
    var upcoming = Int(tape[object].payload)
    while upcoming != 0 {
      let member = upcoming
      upcoming = Int(tape[member].next)
      if tape[member].isRemoved { continue }
      tape[member].state.remove(.invalid)
      let key = tape.key(of: member)
      var entry = declared.isEmpty ? -1 : Int(shapes.members[previous].follower)
      var child: ShapeID
      if entry >= 0, shapes.members[entry].name.matches(key), shapes.members[entry].shape != .unknown {
        child = shapes.members[entry].shape
      } else {
        (child, entry) = try memberShape(for: key, in: shape)
        if entry >= 0 { shapes.members[previous].follower = Int32(truncatingIfNeeded: entry) }
      }
      if entry >= 0 {
        previous = entry
        tape[member].keyTraits.insert(.declared)
        required &+= shapes.members[entry].isRequired ? 1 : 0
      } else if shapes[shape].picks, try !matchesPattern(key, in: shape) {
        if pass == .repair { tape.remove(member) } else { verdict.needsWork = true }
        continue
      }
      count &+= 1
      if let unevaluated { child = try applying(unevaluated, toMember: member, child) }
      if isEvidentlyFine(member, child) { continue }
      if !shapes[child].isPlain, try dropsWriteOnly(member, child, pass, &verdict) {
        count &-= 1
        continue
      }
      let mark = log.mark
      var found = try visit(member, child, pass)
      if pass == .repair, !found.holds || references.isTracking {
        var isRequired = entry >= 0 && shapes.members[entry].isRequired
        if isRequired, firm != .unknown { isRequired = try requires(key, firm) }
        try conclude(member, child, &found, at: isRequired ? .requiredMember : .optionalMember, since: mark)
        if tape[member].isRemoved { count &-= 1 }
      }
      verdict.include(found)
      if pass == .test, !found.holds { break }
    }
    try spend(count &* 16)
    if pass == .test, !verdict.holds { return count }
    if required < shapes[shape].requiredCount, pass != .clean {
      count += try visitMissingMembers(of: object, shape, pass, &verdict)
    }
    return count
  }

  /// The shape of the member with a key, and its index among the table's members, or -1 if it is not declared.
  @inline(never)
  mutating func memberShape(for key: Bytes, in shape: ShapeID) throws(Halt) -> (shape: ShapeID, entry: Int) {
    guard let index = shapes[shape].names?.index(of: key) else {
      let others = shapes[shape].otherMembers
      return (others == .unknown ? try mergeShapes(for: key, in: shape, isDeclared: false) : others, -1)
    }
    let entry = Int(shapes[shape].members.start) &+ index
    if shapes.members[entry].shape == .unknown {
      let merged = try mergeShapes(for: key, in: shape, isDeclared: true)
      shapes.members[entry].shape = merged
    }
    return (shapes.members[entry].shape, entry)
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

  private mutating func requires(_ key: Bytes, _ shape: ShapeID) throws(Halt) -> Bool {
    let entry = try memberShape(for: key, in: shape).entry
    return entry >= 0 && shapes.members[entry].isRequired
  }

  private mutating func dropsWriteOnly(
    _ member: Int, _ shape: ShapeID, _ pass: Pass, _ verdict: inout Verdict
  ) throws(Halt) -> Bool {
    try prepare(shape)
    guard shapes[shape].isWriteOnly else { return false }
    verdict.needsWork = true
    if pass == .repair {
      try note(member, FaultID(.writeOnly), .dropped)
      tape.remove(member)
    }
    return true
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
      if try fill(name, in: object, try memberShape(for: name, in: shape).shape, since: mark) {
        verdict.violations = violations
        filled += 1
      }
    }
    return filled
  }
}
