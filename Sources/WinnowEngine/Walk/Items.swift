/// Walking an array.
extension Walker {
  /// Returns how many items the array has afterwards.
  @inline(never)
  mutating func visitItems(
    of array: NodeID, _ shape: ShapeID, _ pass: Pass, _ validity: inout Validity
  ) throws(Halt) -> Int {
    let unevaluated = shapes[shape].hasUnevaluated ? try unevaluatedRules(for: array, shape) : nil
    let finder = repeatFinder(for: array, shape, pass, &validity)
    defer { if finder != nil { repeats.finish() } }
    var count = 0
    // A cascade of references takes items out between two walks of their list.
    var lostItems = references.isTracking && pass == .repair && tape[array].state.contains(.edited)
    let (tupleCount, others) = (shapes[shape].prefixItems.count, shapes[shape].otherItems)
    let isUniform = tupleCount == 0 && unevaluated == nil
    let mayPassOver = isUniform && finder == nil
    var upcoming = tape[array].firstChild
    while upcoming != .root {
      if mayPassOver, !tape[upcoming].kind.isContainer, !shapes[others].quickCheck.hasTextCheck {
        let run = passOverFineItems(from: upcoming, others)
        (upcoming, count) = (run.stop, count &+ run.count)
        if upcoming == .root { break }
      }
      let item = upcoming
      upcoming = tape[item].next
      if _slowPath(!tape[item].state.isDisjoint(with: [.removed, .invalid])) {
        if tape[item].isRemoved { continue }
        if pass == .repair { tape[item].state.remove(.invalid) }
      }
      let isInTuple = count < tupleCount
      var child = others
      if _slowPath(!isUniform) {
        child = shapes.itemShape(at: count, in: shape)
        if let unevaluated { child = try applying(unevaluated, toItem: item, at: count, child) }
      }
      if case let quick = try quickResult(for: item, child), quick != .fine {
        let mark = log.mark
        var found = try visit(item, child, pass, after: quick)
        if !found.holds || references.isTracking, pass == .repair {
          try conclude(item, child, &found, at: isInTuple || holdsNumbers(child) ? .positionalItem : .item, since: mark)
        }
        validity.include(found)
      }
      if let finder, !tape[item].isRemoved, let repetition = try repeats.add(item, to: finder, &tape, budget),
        try reject(repetition, of: item, isInTuple: isInTuple, pass, &validity)
      {
        (count, lostItems) = (count &- 1, true)
      }
      if tape[item].isRemoved { lostItems = true } else { count &+= 1 }
      if pass == .test, !validity.holds { break }
    }
    try budget.spend(4 &+ count &* 4)
    if lostItems { count += try limitRejections(in: array, shape, count, &validity) }
    return count
  }

  /// Passes scalars that lie side by side on the tape, and so need not wait for each other's links to be read.
  @inline(never)
  private mutating func passOverFineItems(from first: NodeID, _ shape: ShapeID) -> (stop: NodeID, count: Int) {
    let (tape, setting) = (tape.view, QuickCheck.Setting(options.text))
    let check = shapes[shape].quickCheck.withoutText(setting)
    var item = first
    while tape[item].state.isDisjoint(with: [.removed, .invalid]),
      _fastPath(check.quickResult(for: tape[item], setting, hasStraySpace: { true }) == .fine)
    {
      let following = NodeID(rawValue: item.rawValue &+ 1)
      guard _fastPath(tape[item].next == following) else { return (tape[item].next, following.index &- first.index) }
      item = following
    }
    return (item, item.index &- first.index)
  }

  private func holdsNumbers(_ items: ShapeID) -> Bool {
    let kinds = shapes.allowedKinds(items).typed
    return kinds != .all && kinds.contains(Kinds(.integer))
  }

  /// Nil if this pass has no repeats to look for.
  @inline(always)
  private mutating func repeatFinder(
    for array: NodeID, _ shape: ShapeID, _ pass: Pass, _ validity: inout Validity
  ) -> Unretained<RepeatFinder>? {
    guard shapes[shape].hasUniqueItems || shapes[shape].hasUniqueKeys, pass != .clean else { return nil }
    // Which item is the first to survive is known only once references have been followed.
    let waitsForKeys = shapes[shape].hasUniqueKeys && references.postponesCount()
    if waitsForKeys { validity.needsWork = true }
    return repeats.begin(array, under: shapes.schemas(of: shape), comparingKeys: !waitsForKeys, &tape)
  }

  /// Says whether an earlier item went in this one's place.
  @inline(never)
  private mutating func reject(
    _ repetition: RepeatFinder.Repetition, of item: NodeID, isInTuple: Bool, _ pass: Pass, _ validity: inout Validity
  ) throws(Halt) -> Bool {
    // `mend` keeps an item with faults, which must not push out a good one.
    let isMending = options.mode == .mend && pass == .repair
    let isBetter =
      isMending && shapes.rule(of: repetition.fault).isExtension && shapes[validity.shape].prefixItems.isEmpty
      && tape[repetition.earlier].state.contains(.invalid) && !tape[item].state.contains(.invalid)
    let (copy, mark) = (isBetter ? repetition.earlier : item, log.mark)
    var found = Validity(shape: .open)
    try fail(copy, repetition.fault, pass, &found)
    if pass == .repair, !found.holds {
      try conclude(copy, .open, &found, at: isInTuple ? .positionalItem : .item, since: mark)
    }
    validity.include(found)
    if tape[copy].isRemoved { trace?.kept[copy] = isBetter ? item : repetition.earlier }
    guard isMending, tape[copy].isRemoved else { return false }
    log.valueChanged(since: IssueLog.Mark())
    if isBetter { repetition.replaceEarlier(with: item) }
    return isBetter
  }

  /// An array that loses too much fails instead, with its items back in place. Returns how many came back.
  private mutating func limitRejections(
    in array: NodeID, _ shape: ShapeID, _ count: Int, _ validity: inout Validity
  ) throws(Halt) -> Int {
    let limit = shapes[shape].maxRejected
    guard limit != nil || count == 0 else { return 0 }
    let total = tape.children(of: array, includingRemoved: true).count { _ in true }
    guard limit?.isExceeded(by: total - count, of: total) ?? (total >= 5) else { return 0 }
    let violations = validity.violations
    try fail(array, shapes.tooManyRejected(in: shape), .repair, &validity)
    guard validity.violations > violations else { return 0 }
    for item in tape.children(of: array, includingRemoved: true) where tape[item].isRemoved {
      log.reopenRejection(of: item)
      tape.restore(item)
      tape[item].state.insert(.invalid)
    }
    references.hasRestoredItems = true
    validity.hasFailedChild = true
    return total - count
  }
}
