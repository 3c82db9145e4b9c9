/// Walking an array.
extension Repairer {
  /// Returns how many items the array has afterwards.
  @inline(never)
  mutating func visitItems(of array: Int, _ shape: ShapeID, _ pass: Pass, _ verdict: inout Verdict) throws(Halt) -> Int
  {
    let unevaluated = shapes[shape].hasUnevaluated ? try unevaluatedRules(for: array, shape) : nil
    let repeats = repeatFinder(for: array, shape, pass, &verdict)
    defer { if let repeats { spareFinders.append(repeats.emptied()) } }
    let finder = repeats.map(Unretained.init)
    let tuple = shapes[shape].prefixItems
    let start = log.mark
    var count = 0
    var lostItems = false
    var upcoming = tape.first(in: array)
    while let item = upcoming {
      upcoming = tape.next(after: item)
      if pass == .repair { tape[item].state.remove(.invalid) }
      let isInTuple = count < tuple.count
      var child = isInTuple ? shapes.prefixItems[Int(tuple.start) &+ count] : shapes[shape].otherItems
      if let unevaluated { child = try applying(unevaluated, toItem: item, at: count, child) }
      if try !isEvidentlyFine(item, child) {
        let mark = log.mark
        var found = try visit(item, child, pass)
        if pass == .repair, !found.holds || references.isTracking {
          try conclude(item, child, &found, at: isInTuple || holdsNumbers(child) ? .positionalItem : .item, since: mark)
        }
        verdict.include(found)
      }
      if let finder, !tape[item].isRemoved, let fault = try repetition(in: item, finder) {
        try reject(item, for: fault, isInTuple: isInTuple, pass, &verdict)
      }
      if tape[item].isRemoved { lostItems = true } else { count &+= 1 }
      if pass == .test, !verdict.holds { break }
    }
    try spend(count &* 4)
    if pass == .repair, references.isTracking { noteSlack(of: array, shape, count: count) }
    if lostItems { count += try limitRejections(in: array, shape, count, since: start, &verdict) }
    return count
  }

  /// Taking one number out of a list shifts the meaning of the rest.
  private func holdsNumbers(_ items: ShapeID) -> Bool {
    let kinds = shapes.allowedKinds(items).typed
    return kinds != .all && kinds.contains(Kinds(.integer))
  }

  /// An array that loses too much fails instead, with its items back in place. Returns how many came back.
  private mutating func limitRejections(
    in array: Int, _ shape: ShapeID, _ count: Int, since start: IssueLog.Mark, _ verdict: inout Verdict
  ) throws(Halt) -> Int {
    let limit = shapes[shape].maxRejected
    guard limit != nil || count == 0 else { return 0 }
    let total = tape.children(of: array, includingRemoved: true).count { _ in true }
    guard limit?.isExceeded(by: total - count, of: total) ?? (total >= 5) else { return 0 }
    let violations = verdict.violations
    try fail(array, shapes.blend(shape).tooManyRejected, .repair, &verdict)
    guard verdict.violations > violations else { return 0 }
    let nodes = tape.nodes.all
    var restored = log.reopenRejections(since: start) { Int(nodes[$0].parent) == array }
    if restored.count < total - count {
      try spend(log.entries.count)
      restored += log.reopenRejections(since: IssueLog.Mark()) { Int(nodes[$0].parent) == array }
    }
    for item in restored { tape[item].state = tape[item].state.subtracting(.removed).union(.invalid) }
    tape.editCount -= restored.count
    verdict.hasFailedChild = true
    return restored.count
  }
}
