/// `references`.
extension Walker {
  /// Repairs until a pass changes nothing, each time against the targets that the last one left.
  mutating func repairFollowingReferences(_ root: ShapeID, to targets: Set<Reference.Target>) throws(Halt) -> Bool {
    references.localTargets = targets.filter { $0.route == nil }
    references.beginPass(.first)
    log.mayRepeat = true
    let mark = log.mark
    // A list that gets its items back would lose them again, for ever.
    var editsAfterRestoring = Set<Int>()
    while true {
      let edits = tape.editCount
      let isSound = try repairRoot(root)
      let hasEdited = tape.editCount != edits
      if references.stage == .first {
        try references.collectTargets(&tape, budget)
        let dangles = try noteReferencesInsideRemovedValues()
        guard dangles || references.hasPostponedCheck else { return isSound }
        log.expectAnotherWalk(since: mark)
        references.beginPass(dangles ? .removing : .last)
        continue
      }
      guard hasEdited || references.hasPostponedCheck else { return isSound }
      if references.stage == .last, references.hasRestoredItems, !editsAfterRestoring.insert(tape.editCount).inserted {
        return isSound
      }
      if hasEdited { try followCascade() }
      log.expectAnotherWalk(since: mark)
      references.beginPass(.last)
    }
  }

  /// Walks again each value whose target has gone, and those whose targets go with that one.
  private mutating func followCascade() throws(Halt) {
    try references.collectTargets(&tape, budget)
    var cascade = try Cascade(&references, &tape, budget)
    references.stage = .removing
    let editsBefore = tape.editCount
    while let node = cascade.next(references) {
      guard let last = references.visit(to: node), !tape.isDetached(node) else { continue }
      let (mark, edits, referrers) = (log.mark, tape.editCount, references.referrers.count)
      var found = try visit(node, last.shape, .repair)
      try conclude(node, last.shape, &found, at: last.place, since: mark)
      // A failure that rises is found again when its container is walked.
      log.withdrawPending(since: mark)
      references.referrers.truncate(to: referrers)
      if tape.editCount != edits { try cascade.noteLosses(in: node, references, &tape) }
      if tape.editCount != edits || !found.holds { cascade.add(tape.parent(of: node), references, &tape) }
    }
    if tape.editCount != editsBefore { try references.collectTargets(&tape, budget) }
  }

  /// - Parameter fault: One whose message names where the targets are.
  mutating func follow(
    _ reference: Reference, from node: NodeID, _ fault: FaultID, _ pass: Pass, _ validity: inout Validity
  ) throws(Halt) {
    if reference.isLocal, pass == .repair {
      references.referrers.append(.init(reference: Unretained(reference), node: node, fault: fault))
      if references.stage == .first { return }
    } else if reference.isLocal, references.stage == .first {
      // A test needs an answer now, and gets it from the targets as they stand. Reshaping may yet make them.
      references.hasPostponedCheck = true
      if references.local.isEmpty { try references.collectTargets(&tape, budget) }
      if pass == .warn || references.targets(of: reference, lookups: [:])?.object.values.count == 0 { return }
    }
    guard let (message, isFatal) = try complaint(about: node, reference) else {
      guard reference.isLocal, pass == .test, references.isTracking, references.stage != .first else { return }
      // The test will go the other way if this target is lost.
      references.referrers.append(.init(reference: Unretained(reference), node: node, fault: fault))
      return
    }
    if isFatal {
      try fail(node, shapes.fault(fault, after: message), pass, &validity)
    } else if pass == .repair || pass == .warn {
      try note(node, shapes.fault(fault, after: message), .warned)
    }
  }

  private mutating func complaint(about node: NodeID, _ reference: Reference) throws(Halt) -> (String, isFatal: Bool)? {
    guard let targets = references.targets(of: reference, lookups: options.lookups) else {
      return ("was not checked, for lack of", false)
    }
    let value = try tape.canonical(node, budget)
    guard let target = targets.use({ set in set.values.index(of: value).map { set.targets[$0] } }) else {
      let guess = reference.isComplete ? "refers to an unknown item" : "may refer to an item on another page"
      return ("\(guess): it is not among", reference.isComplete)
    }
    return target.survivors > 0 ? nil : ("refers to an item that was rejected, at", true)
  }

  /// No later pass comes to these, and a bad item's report lists all of its problems. Says whether any other reference
  /// does not hold.
  private mutating func noteReferencesInsideRemovedValues() throws(Halt) -> Bool {
    var dangles = false
    // A value under a choice is met in each round.
    var noted = ByteSet()
    for index in 0..<references.referrers.count {
      let referrer = references.referrers[index]
      let complaint = try referrer.reference.use { reference throws(Halt) in
        try self.complaint(about: referrer.node, reference)
      }
      guard let (message, isFatal) = complaint else { continue }
      guard tape.isDetached(referrer.node) else {
        dangles = true
        continue
      }
      guard isFatal, !options.tolerate.allows(.references),
        (referrer.node.index << 32 | Int(referrer.fault.index)).withBytes({ noted.insert($0).isNew })
      else { continue }
      var absorber = referrer.node
      while absorber != .root, let visit = references.visit(to: absorber),
        Fate(at: visit.place, onInvalid: visit.onInvalid, allowsNull: allowsNull(visit.shape), mayDelete: true)
          == .failsParent
      {
        absorber = tape.parent(of: absorber)
      }
      let (mark, isItem) = (log.mark, tape[tape.parent(of: absorber)].kind == .array)
      try note(referrer.node, shapes.fault(referrer.fault, after: message), nil)
      log.settle(since: mark, as: isItem ? .rejected : .dropped, at: absorber, counting: false)
    }
    return dangles
  }
}
