/// Walking an array.
extension Repairer {
  /// Returns how many items the array has afterwards.
  @inline(never)
  mutating func visitItems(of array: Int, _ shape: ShapeID, _ pass: Pass, _ verdict: inout Verdict) throws(Halt) -> Int
  {
    let unevaluated = shapes[shape].hasUnevaluated ? try unevaluatedRules(for: array, shape) : []
    let hasUnevaluated = !unevaluated.isEmpty
    let tuple = shapes[shape].prefixItems
    let start = log.mark
    var count = 0
    var lostItems = false
    var upcoming = tape.first(in: array)
    while let item = upcoming {
      upcoming = tape.next(after: item)
      try spend(16)
      tape[item].state.remove(.invalid)
      var child = count < tuple.count ? shapes.prefixItems[Int(tuple.start) &+ count] : shapes[shape].otherItems
      if hasUnevaluated { child = try applying(unevaluated, toItem: item, at: count, child) }
      let mark = log.mark
      var found = try visit(item, child, pass)
      if pass == .repair, !found.holds || references.isTracking {
        let isPositional = count < tuple.count || holdsNumbers(child)
        try conclude(item, child, &found, at: isPositional ? .positionalItem : .item, since: mark)
        if tape[item].isRemoved {
          lostItems = true
          continue
        }
      }
      count &+= 1
      verdict.include(found)
      if pass == .test, !found.holds { return count }
    }
    if pass == .clean { return count }
    let survivors = count
    if shapes[shape].hasUniqueItems { count -= try visitRepeats(in: array, shape, byKey: false, count, pass, &verdict) }
    if shapes[shape].hasUniqueKeys {
      // Which item is the first to survive is known only once references have been followed.
      if references.isFirstPass {
        verdict.needsWork = true
      } else {
        count -= try visitRepeats(in: array, shape, byKey: true, count, pass, &verdict)
      }
    }
    if lostItems || count < survivors { count += try limitRejections(in: array, shape, count, since: start, &verdict) }
    return count
  }

  /// Taking one number out of a list shifts the meaning of the rest.
  private func holdsNumbers(_ items: ShapeID) -> Bool {
    let kinds = shapes.blend(items).typedKinds
    return kinds != .all && kinds.contains(Kinds(.integer))
  }

  /// `uniqueItems`, or `uniqueBy`. Returns how many items were rejected.
  private mutating func visitRepeats(
    in array: Int, _ shape: ShapeID, byKey: Bool, _ count: Int, _ pass: Pass, _ verdict: inout Verdict
  ) throws(Halt) -> Int {
    guard count > 1 else { return 0 }
    let names = byKey ? shapes.blend(shape).repair.uniqueBy ?? [] : []
    let fault = byKey ? shapes.blend(shape).repeatedKey : FaultID(.repeatedItem)
    var rejected = 0
    seen.reset(expecting: count)
    for (position, item) in tape.children(of: array).enumerated() {
      guard let identity = try byKey ? key(of: item, names) : canonical(item), !seen.insert(identity).isNew else {
        continue
      }
      let mark = log.mark
      var found = Verdict(shape: shape)
      try fail(item, fault, pass, &found)
      if pass == .repair, !found.holds, position >= shapes[shape].prefixItems.count {
        remove(item, as: .rejected, since: mark)
        rejected += 1
      } else {
        verdict.include(found)
        if pass == .test { break }
      }
    }
    return rejected
  }

  /// What `uniqueBy` compares; nil for an item that lacks one of the members, or has null there.
  @inline(__always)
  private mutating func key(of item: Int, _ names: [Bytes]) throws(Halt) -> Bytes? {
    guard tape[item].kind == .object else { return nil }
    form.truncate(to: 0)
    for name in names {
      guard let member = tape.member(name, of: item), tape[member].kind != .null else { return nil }
      if names.count == 1 { return try canonical(member) }
      tape.appendCanonical(member, to: &form)
    }
    try spend(form.count)
    return form.all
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
    let restored = log.reopenRejections(since: start) { Int(nodes[$0].parent) == array }
    for item in restored { tape[item].state = tape[item].state.subtracting(.removed).union(.invalid) }
    tape.editCount -= restored.count
    verdict.hasFailedChild = true
    return restored.count
  }
}
