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

  /// The walk's inner loop. Most members come in the order they did last time, and are evidently fine.
  @inline(always)
  private mutating func visitEachMember(
    of object: Int, _ surroundings: Surroundings, unevaluated: [UnevaluatedRule]?, _ verdict: inout Verdict
  ) throws(Halt) -> MemberTally {
    var tally = MemberTally()
    var previous = Int(shapes[surroundings.shape].firstMember)
    var upcoming = Int(tape[object].payload)
    while upcoming != 0 {
      let member = upcoming
      let node = tape.nodes.base + member
      upcoming = Int(node.pointee.next)
      if _slowPath(!node.pointee.state.isDisjoint(with: [.removed, .invalid])) {
        if node.pointee.isRemoved { continue }
        if surroundings.pass == .repair { node.pointee.state.remove(.invalid) }
      }
      let entry = entry(for: node, after: previous, in: surroundings.shape)
      if _fastPath(entry >= 0) {
        let declared = shapes.members.base + entry
        previous = entry
        node.pointee.keyTraits.formUnion(.declared)
        tape.noteRecent(member, keyLength: node.pointee.keyLength)
        tally.add(declared.pointee.tally)
        if unevaluated == nil, _fastPath(try isEvidentlyFine(node, declared.pointee.screen)) { continue }
      } else {
        tally.add(.optional)
        if unevaluated == nil, shapes[surroundings.shape].ignoresOthers, !mayNeedCleaning(node, as: options.text) {
          continue
        }
      }
      if try !visitMember(member, entry: entry, surroundings, unevaluated: unevaluated, &verdict) { tally.loseOne() }
      if surroundings.pass == .test, !verdict.holds { break }
    }
    return tally
  }

  /// A member's index in the table, or -1 if it is not declared.
  @inline(always)
  private mutating func entry(for member: UnsafeMutablePointer<Node>, after previous: Int, in shape: ShapeID) -> Int {
    @inline(always)
    func isNamed(_ entry: Int32) -> Bool {
      let declared = shapes.members.base + Int(entry)
      return declared.pointee.name.count == Int(member.pointee.keyLength)
        && declared.pointee.name.stands(in: tape.source, at: Int(member.pointee.keyStart))
    }
    let followers = shapes.members[previous].followers
    if _fastPath(isNamed(followers.0)) { return Int(UInt32(bitPattern: followers.0)) }
    if isNamed(followers.1) { return Int(UInt32(bitPattern: followers.1)) }
    guard shapes[shape].nameLengths &>> UInt64(member.pointee.keyLength) & 1 == 1 else { return -1 }
    return learnEntry(for: member, after: previous, in: shape)
  }

  @inline(never)
  private mutating func learnEntry(for member: UnsafeMutablePointer<Node>, after previous: Int, in shape: ShapeID)
    -> Int
  {
    let entry = shapes.entry(for: tape.key(of: member - tape.nodes.base), in: shape)
    let last = shapes.members[previous].followers.0
    if entry >= 0, entry != last { shapes.members[previous].followers = (Int32(truncatingIfNeeded: entry), last) }
    return entry
  }

  /// Says whether the member stays, or would after a repair that only reshapes.
  /// - Parameter entry: Its index among the table's members, or -1 if it is not declared.
  @inline(never)
  mutating func visitMember(
    _ member: Int, entry: Int, _ surroundings: Surroundings, unevaluated: [UnevaluatedRule]? = nil,
    _ verdict: inout Verdict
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
    if let unevaluated { child = try applying(unevaluated, toMember: member, child) }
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
      let isRequired = entry >= 0 && shapes.members[entry].tally == .required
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
    where !isPresent[index] && shapes.members[entry].tally == .required {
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
