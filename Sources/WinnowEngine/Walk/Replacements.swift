import WinnowCore

/// Finding a valid value for the place of one that fails. Each candidate is tried in a transaction.
extension Walker {
  /// Gives a value a valid one in its place: its clean text, a conversion, what its `onInvalid` names, or a remedy
  /// that only `repair` has.
  @inline(always)
  mutating func replace(
    _ node: NodeID, at place: Place, _ shape: ShapeID, chosen: ShapeID, since mark: IssueLog.Mark
  ) throws(Halt) -> Bool {
    let attempts = log.mark
    let action: Report.Action?
    if tape[node].state.contains(.spared), tape[node].kind == .string,
      try cleanSparedText(node, at: place, shape, chosen: chosen)
    {
      action = tape[node].kind == .string ? nil : .converted
    } else if try convert(node, at: place, shape, chosen: chosen) {
      action = .converted
    } else if try followOnInvalid(node, shape, chosen: chosen) {
      action = .replaced
    } else if triesRemedies(under: shapes[chosen].onInvalid),
      let done = try rescue(node, at: place, shape, chosen: chosen)
    {
      action = done
    } else {
      return false
    }
    log.withdrawWarnings(at: node, from: mark, to: attempts)
    if let action { log.settle(since: mark, as: action, at: node) } else { log.withdrawPending(since: mark) }
    return true
  }

  /// Nothing but an `onInvalid` replaces a container of the right kind, and most that fail do so for a child.
  @inline(always)
  func mayReplace(_ node: NodeID, _ shape: ShapeID, chosen: ShapeID) -> Bool {
    guard shape == chosen, tape[node].kind.isContainer, shapes[shape].onInvalid == nil else { return true }
    return !shapes.allowedKinds(shape).possible.contains(Kinds(tape[node].kind))
  }

  /// Text that was spared is cleaned after all, if that makes it valid.
  @inline(never)
  private mutating func cleanSparedText(_ node: NodeID, at place: Place, _ shape: ShapeID, chosen: ShapeID) throws(Halt)
    -> Bool
  {
    try transact { walker throws(Halt) in
      let profile = (walker.shapes[chosen].text ?? walker.options.text).standard
      guard let cleaned = try walker.cleanText(of: node, as: profile) else { return false }
      try walker.replace(node, withClean: cleaned, as: profile)
      return try walker.attempt(node, shape) { _ in } ? true : walker.convert(node, at: place, shape, chosen: chosen)
    }
  }

  @inline(always)
  private mutating func convert(_ node: NodeID, at place: Place, _ shape: ShapeID, chosen: ShapeID) throws(Halt) -> Bool
  {
    guard options.convert else { return false }
    let conversion = Conversion(
      of: node, at: place, shape, chosen: chosen, knowsZone: options.dates.zone != nil, &tape, &shapes)
    return conversion.isExhausted ? false : try convert(node, shape, by: conversion)
  }

  @inline(never)
  private mutating func convert(_ node: NodeID, _ shape: ShapeID, by conversion: Conversion) throws(Halt) -> Bool {
    var conversion = conversion
    while let json = try conversion.next(in: &self) {
      let mark = log.mark
      // In `mend` a container holds even if it has faults inside, such as a missing member.
      let isValid = try transact { walker throws(Halt) in
        try walker.tape.replace(node, with: json)
        return try walker.holdsAfterEdit(node, shape) && !walker.log.hasKeptFault(since: mark)
      }
      if isValid { return true }
    }
    return false
  }

  /// Whether the remedies that change a shape or lose a little are tried. An `onInvalid` that names a fate rules them out.
  func triesRemedies(under onInvalid: RepairRules.OnInvalid?) -> Bool {
    !options.mode.keepsFaults && onInvalid != .keep && onInvalid != .drop && onInvalid != .reject
  }

  /// Tries those remedies, and says what was done.
  @inline(never)
  private mutating func rescue(
    _ node: NodeID, at place: Place, _ shape: ShapeID, chosen: ShapeID
  ) throws(Halt) -> Report.Action? {
    if tape[node].kind == .null {
      guard let json = shapes.schemas(of: chosen).defaultJSON else { return nil }
      let isFilled = try transact { walker throws(Halt) in
        try json.withBytes { json throws(Halt) in try walker.tape.replace(node, with: json) }
        return try walker.holdsAsItIs(node, shape)
      }
      return isFilled ? .replaced : nil
    }
    if options.convert, let change = try Restructuring(of: node, at: place, shape, chosen: chosen, &tape, &shapes),
      try restructure(node, shape, by: change)
    {
      return .converted
    }
    return try useCatchAll(node, shape) ? .replaced : nil
  }

  private mutating func restructure(_ node: NodeID, _ shape: ShapeID, by change: Restructuring) throws(Halt) -> Bool {
    try transact { walker throws(Halt) in
      guard try change.apply(to: node, in: &walker) else { return false }
      if walker.shapes.schemas(of: shape).reachesSecret {
        // Now that it can be seen into, only its secret parts are secret.
        if change == .unwrap { walker.tape[node].state.remove(.secret) }
        try SecretMarker(budget: walker.budget, names: walker.options.secrets).mark(
          node, shape, &walker.tape, &walker.shapes)
      }
      // Something that does not fit at all must not come to look like an empty list.
      let hadItems = walker.tape[node].kind == .array && walker.tape.hasChildren(node)
      return try walker.holdsAfterEdit(node, shape) && (!hadItems || walker.tape.hasChildren(node))
    }
  }

  /// A number counts as an unknown value too, since that is how Protocol Buffers write one.
  private mutating func useCatchAll(_ node: NodeID, _ shape: ShapeID) throws(Halt) -> Bool {
    guard shapes.conversionTargets(shape).listsStrings, case let listed = shapes.schemas(of: shape).listedValues,
      let catchAll = listed.catchAll,
      tape[node].kind == .string ? !listed.contains(try tape.text(of: node)) : tape[node].kind.isNumber
    else { return false }
    return try attempt(node, shape, json: tape.quoted(catchAll))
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

  @inline(never)
  private mutating func useDefault(_ node: NodeID, _ shape: ShapeID, chosen: ShapeID) throws(Halt) -> Bool {
    guard let json = shapes.schemas(of: chosen).defaultJSON, !tape.spelling(of: node).elementsEqual(json) else {
      return false
    }
    return try json.withBytes { json throws(Halt) in try attempt(node, shape, json: json) }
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

  @inline(never)
  mutating func attempt(_ node: NodeID, _ shape: ShapeID, json: Bytes) throws(Halt) -> Bool {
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

  private mutating func holdsAfterEdit(_ node: NodeID, _ shape: ShapeID) throws(Halt) -> Bool {
    if tape[node].kind.isContainer { log.mayRepeat = true }
    return try isEvidentlyFine(node, shape) ? true : visit(node, shape, .repair).holds
  }

  /// For a `default` that nobody has vouched for. If it were repaired, it could need itself without end.
  mutating func holdsAsItIs(_ node: NodeID, _ shape: ShapeID) throws(Halt) -> Bool {
    try probe(node, shape, .test).holds ? visit(node, shape, .repair).holds : false
  }

  /// Takes back all that `work` edited and logged, unless it succeeds.
  @inline(always)
  mutating func transact(_ work: (inout Walker) throws(Halt) -> Bool) throws(Halt) -> Bool {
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
