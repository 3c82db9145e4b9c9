import WinnowCore

/// What becomes of a value that fails: a valid one in its place if there is one, and else its `Fate`.
extension Walker {
  /// Finishes a value's repair. Afterwards `validity` holds unless the failures since `mark` rise to the parent.
  @inline(never)
  mutating func conclude(
    _ node: NodeID, _ shape: ShapeID, _ validity: inout Validity, at place: Place, since mark: IssueLog.Mark
  ) throws(Halt) {
    let onInvalid = shapes[validity.shape].onInvalid
    if references.isTracking, validity.needsWork { references.noteVisit(to: node, shape, at: place, onInvalid) }
    guard !validity.holds else { return }
    if _slowPath(log.hasSparedText), options.mode != .clean, tape[node].kind.isContainer, case let attempts = log.mark,
      try cleanHiddenText(within: node, shape)
    {
      log.withdrawWarnings(at: nil, from: mark, to: attempts)
      log.withdrawPending(since: mark)
      validity.violations = 0
      return
    }
    if shape != .open, options.mode != .clean, mayReplace(node, shape, chosen: validity.shape),
      try replace(node, at: place, shape, chosen: validity.shape, since: mark)
    {
      validity.violations = 0
      return
    }
    if place == .optionalMember, tape[node].state.contains(.gathered), tape.upstreamKeySpan(of: node) == nil,
      onInvalid != .reject, onInvalid != .keep
    {
      // `gather` found no sources, and its empty list is not wanted. That is no fault of the upstream's.
      log.withdrawPending(since: mark)
      tape.remove(node)
      (tape.cancelledEdits, validity.violations) = (tape.cancelledEdits + 2, 0)
      return
    }
    guard options.mode != .clean else {
      validity.violations = 0
      return keep(node, as: onInvalid == .keep ? .warned : .kept, since: mark)
    }
    switch fate(at: place, shape, validity) {
    case .warned: keep(node, as: .warned, since: mark)
    case .kept: keep(node, as: .kept, since: mark)
    case .becomesNull where try attempt(node, shape, json: Self.null): log.settle(since: mark, as: .replaced, at: node)
    case .removed where place == .optionalMember: try drop(node, shape, chosen: validity.shape, since: mark)
    case .removed: remove(node, as: .rejected, since: mark)
    case .failsParent, .becomesNull:
      tape[node].state.insert(.invalid)
      if onInvalid == .reject || onInvalid == .drop { validity.breaksExtension = true }
      return
    }
    validity.violations = 0
  }

  /// The same for a required member that is missing, whose shape is the validity's. Says whether it was filled in.
  mutating func concludeMissing(
    _ name: Bytes, in object: NodeID, _ validity: inout Validity, since mark: IssueLog.Mark
  ) throws(Halt) -> Bool {
    guard options.mode != .clean else {
      log.settle(since: mark, as: .kept, at: object)
      validity.violations = 0
      return false
    }
    let shape = validity.shape
    try shapes.prepare(shape, budget)
    let onInvalid = shapes[shape].onInvalid
    // There is no value for `keep` to keep.
    let fate = Fate(
      at: .requiredMember, onInvalid: onInvalid == .keep ? nil : onInvalid, allowsNull: allowsNull(shape),
      mayDelete: options.mode != .mend)
    let fallback =
      onInvalid == .default || triesRemedies(under: onInvalid) ? shapes.schemas(of: shape).defaultJSON : nil
    for case let json? in [fallback, fate == .becomesNull ? Array(Self.null) : nil] {
      var member = NodeID.root
      let isFilled = try transact { walker throws(Halt) in
        member = try json.withBytes { json throws(Halt) in
          try walker.tape.appendMember(try walker.tape.key(forName: name), json: json, to: object)
        }
        walker.tape[member].keyTraits.insert(.declared)
        return try onInvalid == .default
          ? walker.visit(member, shape, .repair).holds : walker.holdsAsItIs(member, shape)
      }
      guard isFilled else { continue }
      log.settle(since: mark, as: .replaced, at: member)
      validity.violations = 0
      return true
    }
    if fate == .kept {
      log.settle(since: mark, as: .kept, at: object)
      validity.violations = 0
    } else if onInvalid == .reject || onInvalid == .drop {
      validity.breaksExtension = true
    }
    return false
  }

  @inline(always)
  private func fate(at place: Place, _ shape: ShapeID, _ validity: Validity) -> Fate {
    Fate(
      at: place, onInvalid: shapes[validity.shape].onInvalid, allowsNull: allowsNull(shape),
      mayDelete: options.mode != .mend || validity.breaksExtension)
  }

  @inline(always)
  func allowsNull(_ shape: ShapeID) -> Bool { shapes.allowedKinds(shape).invitesNull }

  private static var null: Bytes { ("null" as StaticString).bytes }

  @inline(always)
  private mutating func keep(_ node: NodeID, as action: Report.Action, since mark: IssueLog.Mark) {
    tape[node].state.insert(.invalid)
    log.settle(since: mark, as: action, at: node)
  }

  @inline(never)
  private mutating func remove(_ node: NodeID, as action: Report.Action, since mark: IssueLog.Mark) {
    log.settle(since: mark, as: action, at: node)
    tape.remove(node)
  }

  @inline(never)
  private mutating func drop(_ member: NodeID, _ shape: ShapeID, chosen: ShapeID, since mark: IssueLog.Mark)
    throws(Halt)
  {
    // Without it, a second filtering would find no sources and add an empty list.
    if shapes[chosen].isGathered, try attempt(member, shape, json: ("[]" as StaticString).bytes) {
      return log.settle(since: mark, as: .dropped, at: member)
    }
    guard shapes[chosen].onInvalid != .drop, tape[member].kind == .string, isBlank(try tape.text(of: member)) else {
      return remove(member, as: .dropped, since: mark)
    }
    log.withdrawPending(since: mark)
    try note(member, FaultID(.blank), nil)
    tape[member].traits.insert(.blank)
    log.hasBlanks = true
    remove(member, as: .sanitized, since: mark)
  }
}
