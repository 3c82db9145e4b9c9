import WinnowCore

/// What the items of one array have shown so far, for `uniqueItems` and `uniqueBy`.
final class RepeatFinder {
  fileprivate var items = ByteSet()
  fileprivate var keys = ByteSet()
  fileprivate var comparesItems = false
  fileprivate var keyNames = UnsafeBufferPointer<KeyPattern>(start: nil, count: 0)
  fileprivate var repeatedKey = FaultID(index: 0)

  func emptied() -> RepeatFinder {
    if items.count > 0 { items.reset() }
    if keys.count > 0 { keys.reset() }
    keyNames = UnsafeBufferPointer(start: nil, count: 0)
    return self
  }
}

extension Repairer {
  /// Nil if this pass has no repeats to look for.
  @inline(always)
  mutating func repeatFinder(for array: Int, _ shape: ShapeID, _ pass: Pass, _ verdict: inout Verdict) -> RepeatFinder?
  {
    guard shapes[shape].hasUniqueItems || shapes[shape].hasUniqueKeys, pass != .clean, let first = tape.first(in: array)
    else { return nil }
    let finder = spareFinders.popLast() ?? RepeatFinder()
    finder.comparesItems = shapes[shape].hasUniqueItems
    finder.repeatedKey = shapes.blend(shape).repeatedKey
    // Which item is the first to survive is known only once references have been followed.
    if shapes[shape].hasUniqueKeys, references.postponesCheck() {
      verdict.needsWork = true
    } else {
      finder.keyNames = shapes.blend(shape).uniqueKeys.all
    }
    // Growing a set costs more than filling it. The first item's size gives a fair guess at their number.
    let expected = min(1 << 16, tape.spelling(of: array).count / (tape.spelling(of: first).count + 1))
    if finder.comparesItems { finder.items.reset(expecting: expected) }
    if !finder.keyNames.isEmpty { finder.keys.reset(expecting: expected) }
    return finder
  }

  /// Notes an item, and says how it repeats an earlier one.
  @inline(never)
  mutating func repetition(in item: Int, _ finder: Unretained<RepeatFinder>) throws(Halt) -> FaultID? {
    if finder.use({ $0.comparesItems }) {
      let value = try canonical(item)
      guard finder.use({ $0.items.insert(value).isNew }) else { return FaultID(.repeatedItem) }
    }
    guard let key = try key(of: item, finder.use { $0.keyNames }) else { return nil }
    return finder.use { $0.keys.insert(key).isNew ? nil : $0.repeatedKey }
  }

  @inline(never)
  mutating func reject(
    _ item: Int, for fault: FaultID, isInTuple: Bool, _ pass: Pass, _ verdict: inout Verdict
  ) throws(Halt) {
    let mark = log.mark
    var found = Verdict(shape: verdict.shape)
    try fail(item, fault, pass, &found)
    if pass == .repair, !found.holds, options.mode == .mend, !found.breaksExtension {
      log.settle(since: mark, as: .kept, at: item)
    } else if pass == .repair, !found.holds, !isInTuple {
      remove(item, as: .rejected, since: mark)
    } else {
      verdict.include(found)
    }
  }

  /// What `uniqueBy` compares; nil for an item that lacks one of the members, or has null there.
  @inline(always)
  private mutating func key(of item: Int, _ names: UnsafeBufferPointer<KeyPattern>) throws(Halt) -> Bytes? {
    guard tape[item].kind == .object, !names.isEmpty, let first = names.baseAddress else { return nil }
    form.truncate(to: 0)
    for name in first..<first + names.count {
      guard let member = tape.recentMember(name, of: item), tape[member].kind != .null else { return nil }
      if names.count == 1 { return try canonical(member) }
      tape.appendCanonical(member, to: &form)
    }
    try spend(form.count)
    return form.all
  }
}
