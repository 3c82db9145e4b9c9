import WinnowCore

/// What becomes of a value that fails: conversion, then its `onInvalid`, then the default for its place.
extension Repairer {
  enum Place { case root, optionalMember, requiredMember, item, positionalItem }

  /// Finishes a child's repair. Afterwards `verdict` holds unless the failure rises to the parent.
  @inline(never)
  mutating func conclude(
    _ node: Int, _ shape: ShapeID, _ verdict: inout Verdict, at place: Place, since mark: IssueLog.Mark
  ) throws(Halt) {
    if references.isTracking { markFate(of: node, shape, chosen: verdict.shape, at: place) }
    guard !verdict.holds else { return }
    if try absorb(node, shape, verdict, at: place, since: mark) {
      verdict.violations = 0
    } else {
      tape[node].state.insert(.invalid)
      if shapes[verdict.shape].onInvalid == .reject { verdict.breaksExtension = true }
    }
  }

  /// Says whether the failures that are pending since `mark` end at this value.
  mutating func absorb(
    _ node: Int, _ shape: ShapeID, _ verdict: Verdict, at place: Place, since mark: IssueLog.Mark
  ) throws(Halt) -> Bool {
    let chosen = verdict.shape
    let attempts = log.mark
    if let action = try replace(node, shape, chosen: chosen) {
      log.withdrawWarnings(at: node, from: mark, to: attempts)
      return settle(node, as: action, since: mark)
    }
    let onInvalid = shapes[chosen].onInvalid
    if onInvalid == .reject { return false }
    if onInvalid == .keep {
      tape[node].state.insert(.invalid)
      return settle(node, as: .warned, since: mark)
    }
    if options.mode == .mend, !verdict.breaksExtension, onInvalid != .drop {
      guard place == .item || place == .optionalMember || place == .requiredMember && allowsNull(shape) else {
        return false
      }
      tape[node].state.insert(.invalid)
      return settle(node, as: .kept, since: mark)
    }
    switch place {
    case .root: return false
    case .requiredMember: return try useNull(node, shape) ? settle(node, as: .replaced, since: mark) : false
    case .positionalItem where onInvalid != .drop: return false
    case .item, .positionalItem: remove(node, as: .rejected, since: mark)
    case .optionalMember where tape[node].state.contains(.gathered) && tape.upstreamKeySpan(of: node) == nil:
      // `gather` found no sources, and its empty list is not wanted. That is no fault of the upstream's.
      log.withdrawPending(since: mark)
      tape.remove(node)
      tape.cancelledEdits += 2
    case .optionalMember:
      // Without it, a second filtering would find no sources and add an empty list.
      if shapes[chosen].isGathered, try attempt(node, shape, json: ("[]" as StaticString).bytes) {
        return settle(node, as: .dropped, since: mark)
      }
      if onInvalid != .drop, tape[node].kind == .string, isBlank(try tape.text(of: node)) {
        log.withdrawPending(since: mark)
        try note(node, FaultID(.blank), nil)
        tape[node].traits.insert(.blank)
        remove(node, as: .sanitized, since: mark)
      } else {
        remove(node, as: .dropped, since: mark)
      }
    }
    return true
  }

  /// Gives a value a valid one in its place, by conversion or by its `onInvalid`.
  @inline(always)
  private mutating func replace(_ node: Int, _ shape: ShapeID, chosen: ShapeID) throws(Halt) -> Report.Action? {
    if options.convert, try convert(node, shape, chosen: chosen) { return .converted }
    switch shapes[chosen].onInvalid {
    case .default: return try useDefault(node, shape, chosen: chosen) ? .replaced : nil
    case .clamp: return try clamp(node, shape, chosen: chosen) ? .replaced : nil
    case .truncate: return try truncate(node, shape, chosen: chosen) ? .replaced : nil
    case .reject, .keep, .drop, nil: return nil
    }
  }

  private mutating func settle(_ node: Int, as action: Report.Action, since mark: IssueLog.Mark) -> Bool {
    log.settle(since: mark, as: action, at: node)
    return true
  }

  mutating func remove(_ node: Int, as action: Report.Action, since mark: IssueLog.Mark) {
    log.settle(since: mark, as: action, at: node)
    tape.remove(node)
  }

  /// Gives a missing required member its default or null, if its schema allows.
  mutating func fill(_ name: Bytes, in object: Int, _ shape: ShapeID, since mark: IssueLog.Mark) throws(Halt) -> Bool {
    try prepare(shape)
    let onInvalid = shapes[shape].onInvalid
    guard onInvalid == .default || onInvalid != .reject && allowsNull(shape) else { return false }
    if options.mode == .mend, onInvalid != .default { return settle(object, as: .kept, since: mark) }
    let edits = tape.editCount
    let (member, previous) = try tape.appendMember(name, json: Self.null, to: object)
    tape[member].keyTraits.insert(.declared)
    if onInvalid == .default, try useDefault(member, shape, chosen: shape, isMissing: true) {
      return settle(member, as: .replaced, since: mark)
    }
    if try useNull(member, shape) { return settle(member, as: .replaced, since: mark) }
    tape.unlink(member, after: previous)
    tape.editCount = edits
    return false
  }

  private static var null: Bytes { ("null" as StaticString).bytes }

  func allowsNull(_ shape: ShapeID) -> Bool { shapes.allowedKinds(shape).invitesNull }

  private mutating func useNull(_ node: Int, _ shape: ShapeID) throws(Halt) -> Bool {
    allowsNull(shape) ? try attempt(node, shape, json: Self.null) : false
  }

  private mutating func useDefault(
    _ node: Int, _ shape: ShapeID, chosen: ShapeID, isMissing: Bool = false
  ) throws(Halt) -> Bool {
    guard let json = shapes.blend(chosen).defaultJSON, isMissing || !tape.spelling(of: node).elementsEqual(json) else {
      return false
    }
    return try attempt(node, shape, json: json)
  }

  private mutating func convert(_ node: Int, _ shape: ShapeID, chosen: ShapeID) throws(Halt) -> Bool {
    let kinds = shapes.allowedKinds(shape).possible
    guard !tape.value(node, isOf: kinds.intersection(shapes.allowedKinds(chosen).possible)) else { return false }
    switch tape[node].kind {
    case .string:
      let text = try tape.text(of: node)
      let isBoolean = text.equals("true") || text.equals("false")
      return isBoolean || text.isJSONNumber ? try attempt(node, shape, json: text) : false
    case .integer, .decimal:
      let spelling = tape.spelling(of: node)
      if kinds.contains(Kinds(.string)), try attempt(node, shape, json: tape.quoted(spelling)) { return true }
      guard spelling.count == 1, let bit = tape[node].smallInteger, bit <= 1 else { return false }
      return try attempt(node, shape, json: (bit == 1 ? "true" as StaticString : "false").bytes)
    case .null, .boolean, .array, .object: return false
    }
  }

  @inline(never)
  private mutating func clamp(_ node: Int, _ shape: ShapeID, chosen: ShapeID) throws(Halt) -> Bool {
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
  private mutating func truncate(_ node: Int, _ shape: ShapeID, chosen: ShapeID) throws(Halt) -> Bool {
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
    let items = Array(tape.children(of: node))
    guard limit < items.count else { return false }
    // The cut items are unlinked, so that `maxRejected` does not count them.
    let last = limit > 0 ? items[limit - 1] : nil
    let cut = last.map { tape[$0].next }
    let isValid = try attempt(node, shape) { tape in
      if let last { tape[last].next = 0 } else { tape[node].payload = 0 }
      tape.touch(node)
    }
    if !isValid, let last, let cut { tape[last].next = cut }
    if isValid { for item in items[limit...] { tape[item].state.insert(.removed) } }
    return isValid
  }

  private mutating func attempt(_ node: Int, _ shape: ShapeID, json: [UInt8]) throws(Halt) -> Bool {
    try json.withUnsafeBufferPointer { json throws(Halt) in try attempt(node, shape, json: json) }
  }

  private mutating func attempt(_ node: Int, _ shape: ShapeID, json: Bytes) throws(Halt) -> Bool {
    let formerChildren = Array(tape.children(of: node))
    let isValid = try attempt(node, shape) { tape throws(Halt) in try tape.replace(node, with: json) }
    if isValid { for child in formerChildren { tape[child].state.insert(.removed) } }
    return isValid
  }

  /// Makes an edit, and takes it back unless the value then passes: only what passed a check may leave.
  private mutating func attempt(
    _ node: Int, _ shape: ShapeID, edit: (inout Tape) throws(Halt) -> Void
  ) throws(Halt) -> Bool {
    let (original, edits, mark) = (tape[node], tape.editCount, log.mark)
    try edit(&tape)
    if try visit(node, shape, .repair).holds {
      log.mayRepeat = log.mayRepeat || original.kind.isContainer
      return true
    }
    tape[node] = original
    tape[node].state.remove(.remembered)
    tape.forgetRecent()
    tape.editCount = edits
    log.rollBack(to: mark)
    return false
  }
}
