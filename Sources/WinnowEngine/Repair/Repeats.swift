/// What the items of one array have shown so far, for `uniqueItems` and `uniqueBy`.
final class RepeatFinder {
  fileprivate var items = ByteSet()
  fileprivate var keys = ByteSet()
  fileprivate var comparesItems = false
  fileprivate var keyNames = Buffer<Bytes>()
  fileprivate var repeatedKey = FaultID(index: 0)

  func emptied() -> RepeatFinder {
    if items.count > 0 { items.reset() }
    if keys.count > 0 { keys.reset() }
    keyNames.reset()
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
      for name in shapes.blend(shape).repair.uniqueBy ?? [] { finder.keyNames.append(name) }
    }
    // Growing a set costs more than filling it. The first item's size gives a fair guess at their number.
    let expected = min(1 << 16, tape.spelling(of: array).count / (tape.spelling(of: first).count + 1))
    if finder.comparesItems { finder.items.reset(expecting: expected) }
    if !finder.keyNames.isEmpty { finder.keys.reset(expecting: expected) }
    return finder
  }

  mutating func rejectIfRepeated(
    _ item: Int, _ finder: RepeatFinder, isInTuple: Bool, _ pass: Pass, _ verdict: inout Verdict
  ) throws(Halt) {
    let fault: FaultID
    if finder.comparesItems, !finder.items.insert(try canonical(item)).isNew {
      fault = FaultID(.repeatedItem)
    } else if let key = try key(of: item, finder.keyNames.all), !finder.keys.insert(key).isNew {
      fault = finder.repeatedKey
    } else {
      return
    }
    let mark = log.mark
    var found = Verdict(shape: verdict.shape)
    try fail(item, fault, pass, &found)
    if pass == .repair, !found.holds, !isInTuple {
      remove(item, as: .rejected, since: mark)
    } else {
      verdict.include(found)
    }
  }

  /// What `uniqueBy` compares; nil for an item that lacks one of the members, or has null there.
  @inline(always)
  private mutating func key(of item: Int, _ names: UnsafeBufferPointer<Bytes>) throws(Halt) -> Bytes? {
    guard tape[item].kind == .object, !names.isEmpty else { return nil }
    form.truncate(to: 0)
    for name in names {
      guard let member = tape.member(name, of: item), tape[member].kind != .null else { return nil }
      if names.count == 1 { return try canonical(member) }
      tape.appendCanonical(member, to: &form)
    }
    try spend(form.count)
    return form.all
  }
}
