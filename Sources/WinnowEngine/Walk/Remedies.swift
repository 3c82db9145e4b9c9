import WinnowCore

/// What becomes of a value that fails: a valid one in its place if there is one, and else its `Fate`.
extension Walker {
  /// Finishes a value's repair. Afterwards `verdict` holds unless the failures since `mark` rise to the parent.
  @inline(never)
  mutating func conclude(
    _ node: NodeID, _ shape: ShapeID, _ verdict: inout Verdict, at place: Place, since mark: IssueLog.Mark
  ) throws(Halt) {
    let onInvalid = shapes[verdict.shape].onInvalid
    if references.isTracking, verdict.needsWork { references.noteVisit(to: node, shape, at: place, onInvalid) }
    guard !verdict.holds else { return }
    if shape != .open, try replace(node, shape, chosen: verdict.shape, since: mark) {
      verdict.violations = 0
      return
    }
    if place == .optionalMember, tape[node].state.contains(.gathered), tape.upstreamKeySpan(of: node) == nil,
      onInvalid != .reject, onInvalid != .keep
    {
      // `gather` found no sources, and its empty list is not wanted. That is no fault of the upstream's.
      log.withdrawPending(since: mark)
      tape.remove(node)
      (tape.cancelledEdits, verdict.violations) = (tape.cancelledEdits + 2, 0)
      return
    }
    switch fate(at: place, shape, verdict) {
    case .warned: keep(node, as: .warned, since: mark)
    case .kept: keep(node, as: .kept, since: mark)
    case .becomesNull where try attempt(node, shape, json: Self.null): log.settle(since: mark, as: .replaced, at: node)
    case .removed where place == .optionalMember: try drop(node, shape, chosen: verdict.shape, since: mark)
    case .removed: remove(node, as: .rejected, since: mark)
    case .failsParent, .becomesNull:
      tape[node].state.insert(.invalid)
      if onInvalid == .reject || onInvalid == .drop { verdict.breaksExtension = true }
      return
    }
    verdict.violations = 0
  }

  /// The same for a required member that is missing, whose shape is the verdict's. Says whether it was filled in.
  mutating func concludeMissing(
    _ name: Bytes, in object: NodeID, _ verdict: inout Verdict, since mark: IssueLog.Mark
  ) throws(Halt) -> Bool {
    let shape = verdict.shape
    try shapes.prepare(shape, budget)
    let onInvalid = shapes[shape].onInvalid
    // There is no value for `keep` to keep.
    let fate = Fate(
      at: .requiredMember, onInvalid: onInvalid == .keep ? nil : onInvalid, allowsNull: allowsNull(shape),
      mayDelete: options.mode != .mend)
    let fallback = onInvalid == .default ? shapes.schemas(of: shape).defaultJSON : nil
    for case let json? in [fallback, fate == .becomesNull ? Array(Self.null) : nil] {
      var member = NodeID.root
      let isFilled = try transact { walker throws(Halt) in
        member = try json.withUnsafeBufferPointer { json throws(Halt) in
          try walker.tape.appendMember(name, json: json, to: object)
        }
        walker.tape[member].keyTraits.insert(.declared)
        return try walker.visit(member, shape, .repair).holds
      }
      guard isFilled else { continue }
      log.settle(since: mark, as: .replaced, at: member)
      verdict.violations = 0
      return true
    }
    if fate == .kept {
      log.settle(since: mark, as: .kept, at: object)
      verdict.violations = 0
    } else if onInvalid == .reject || onInvalid == .drop {
      verdict.breaksExtension = true
    }
    return false
  }

  private func fate(at place: Place, _ shape: ShapeID, _ verdict: Verdict) -> Fate {
    Fate(
      at: place, onInvalid: shapes[verdict.shape].onInvalid, allowsNull: allowsNull(shape),
      mayDelete: options.mode != .mend || verdict.breaksExtension)
  }

  func allowsNull(_ shape: ShapeID) -> Bool { shapes.allowedKinds(shape).invitesNull }

  private static var null: Bytes { ("null" as StaticString).bytes }

  private mutating func keep(_ node: NodeID, as action: Report.Action, since mark: IssueLog.Mark) {
    tape[node].state.insert(.invalid)
    log.settle(since: mark, as: action, at: node)
  }

  private mutating func remove(_ node: NodeID, as action: Report.Action, since mark: IssueLog.Mark) {
    log.settle(since: mark, as: action, at: node)
    tape.remove(node)
  }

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
    remove(member, as: .sanitized, since: mark)
  }

  /// Gives a value a valid one in its place: its clean text, a conversion, or what its `onInvalid` names.
  @inline(always)
  private mutating func replace(
    _ node: NodeID, _ shape: ShapeID, chosen: ShapeID, since mark: IssueLog.Mark
  ) throws(Halt) -> Bool {
    let attempts = log.mark
    let action: Report.Action?
    if tape[node].state.contains(.spared), try cleanSparedText(node, shape, chosen: chosen) {
      action = tape[node].kind == .string ? nil : .converted
    } else if try convert(node, shape, chosen: chosen) {
      action = .converted
    } else if try followOnInvalid(node, shape, chosen: chosen) {
      action = .replaced
    } else {
      return false
    }
    log.withdrawWarnings(at: node, from: mark, to: attempts)
    if let action { log.settle(since: mark, as: action, at: node) } else { log.withdrawPending(since: mark) }
    return true
  }

  /// An identifier is cleaned after all, if that makes it valid.
  @inline(never)
  private mutating func cleanSparedText(_ node: NodeID, _ shape: ShapeID, chosen: ShapeID) throws(Halt) -> Bool {
    try transact { walker throws(Halt) in
      let profile = walker.options.text
      guard let cleaned = try walker.cleanText(of: node, as: profile) else { return false }
      try walker.replace(node, withClean: cleaned, as: profile)
      return try walker.attempt(node, shape) { _ in } ? true : walker.convert(node, shape, chosen: chosen)
    }
  }

  private mutating func convert(_ node: NodeID, _ shape: ShapeID, chosen: ShapeID) throws(Halt) -> Bool {
    guard options.convert else { return false }
    let conversion = Conversion(
      allowed: shapes.allowedKinds(shape).possible, chosen: shapes.allowedKinds(chosen).possible)
    for candidate in Conversion.Kind.allCases {
      guard let json = try conversion.spelling(of: node, as: candidate, &tape) else { continue }
      if try attempt(node, shape, json: json) { return true }
    }
    return false
  }

  @inline(always)
  private mutating func followOnInvalid(_ node: NodeID, _ shape: ShapeID, chosen: ShapeID) throws(Halt) -> Bool {
    switch shapes[chosen].onInvalid {
    case .default: try useDefault(node, shape, chosen: chosen)
    case .clamp: try clamp(node, shape, chosen: chosen)
    case .truncate: try truncate(node, shape, chosen: chosen)
    case .reject, .keep, .drop, nil: false
    }
  }

  private mutating func useDefault(_ node: NodeID, _ shape: ShapeID, chosen: ShapeID) throws(Halt) -> Bool {
    guard let json = shapes.schemas(of: chosen).defaultJSON, !tape.spelling(of: node).elementsEqual(json) else {
      return false
    }
    return try json.withUnsafeBufferPointer { json throws(Halt) in try attempt(node, shape, json: json) }
  }

  @inline(never)
  private mutating func clamp(_ node: NodeID, _ shape: ShapeID, chosen: ShapeID) throws(Halt) -> Bool {
    guard tape[node].kind.isNumber else { return false }
    for step in shapes[chosen].numberSteps.indices where shapes.rule(of: shapes.steps[step].fault) != .format {
      switch shapes.steps[step].check {
      case .minimum(let bound, false) where try compare(node, bound) < 0,
        .maximum(let bound, false) where try compare(node, bound) > 0:
        if try attempt(node, shape, json: bound.spelling) { return true }
      default: break
      }
    }
    return false
  }

  @inline(never)
  private mutating func truncate(_ node: NodeID, _ shape: ShapeID, chosen: ShapeID) throws(Halt) -> Bool {
    let isString = tape[node].kind == .string
    guard isString || tape[node].kind == .array else { return false }
    let limits = (isString ? shapes[chosen].stringSteps : shapes[chosen].arraySteps).indices.compactMap {
      step -> Int? in
      switch shapes.steps[step].check {
      case .maxLength(let most), .maxCount(let most, _): most
      default: nil
      }
    }
    guard let limit = limits.min() else { return false }
    if isString {
      let text = try tape.text(of: node)
      let kept = shapes[chosen].lengthUnit.prefixByteCount(of: text, limit: limit)
      return kept < text.count ? try attempt(node, shape, json: tape.quoted(text.slice(0, kept))) : false
    }
    guard limit < tape.count(of: node) else { return false }
    log.valueChanged(since: IssueLog.Mark())
    return try attempt(node, shape) { $0.truncate(node, to: limit) }
  }

  private mutating func attempt(_ node: NodeID, _ shape: ShapeID, json: Bytes) throws(Halt) -> Bool {
    try attempt(node, shape) { tape throws(Halt) in try tape.replace(node, with: json) }
  }

  /// Makes an edit, and takes it back unless the value then passes: only what passed a check may leave.
  private mutating func attempt(
    _ node: NodeID, _ shape: ShapeID, edit: (inout Tape) throws(Halt) -> Void
  ) throws(Halt) -> Bool {
    if tape[node].kind.isContainer { log.mayRepeat = true }
    return try transact { walker throws(Halt) in
      try edit(&walker.tape)
      return try walker.visit(node, shape, .repair).holds
    }
  }

  /// Takes back all that `work` edited and logged, unless it succeeds.
  private mutating func transact(_ work: (inout Walker) throws(Halt) -> Bool) throws(Halt) -> Bool {
    let (transaction, mark, referrers) = (tape.beginTransaction(), log.mark, references.referrers.count)
    if try work(&self) {
      tape.commit(transaction)
      return true
    }
    tape.rollBack(transaction)
    log.rollBack(to: mark)
    references.referrers.truncate(to: referrers)
    return false
  }
}
