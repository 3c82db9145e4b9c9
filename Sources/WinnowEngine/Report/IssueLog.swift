/// The issues of one body, as numbers. A failure is pending from when it is found until some place absorbs it, which
/// decides its action.
struct IssueLog: ~Copyable {
  struct Entry: BitwiseCopyable {
    let node: NodeID
    let fault: FaultID
    /// The value as it was then.
    let start: UInt32
    let end: UInt32
    /// The value that the action was done to.
    var absorber: NodeID
    let kind: Node.Kind
    /// Nil while it is pending, and if it was withdrawn.
    var action: Report.Action?
    /// Several failures can lead to one action, which is counted once.
    var isCounted: Bool
  }

  struct Mark {
    fileprivate var entries = 0
    fileprivate var pending = 0
    fileprivate var kept = 0
  }

  private var list = Buffer<Entry>()
  /// These two hold indexes in `list`.
  private var pending = Buffer<UInt32>()
  private var kept = Buffer<UInt32>()
  private var rejections = RejectionIndex()
  /// Whether some values were walked twice, so that their warnings may be there twice.
  var mayRepeat = false
  /// Whether a string went for being blank, so that what was said of its text is beside the point.
  var hasBlanks = false
  /// Whether a string or a key was left with text that is not clean.
  var hasSparedText = false
  /// Whether a value has changed since a fault in it was kept. Only another walk tells if the fault is still there.
  private(set) var mayKeepTooMuch = false

  var entries: UnsafeBufferPointer<Entry> { list.all }
  var isEmpty: Bool { list.isEmpty }
  var mark: Mark { Mark(entries: list.count, pending: pending.count, kept: kept.count) }

  mutating func reset() {
    (mayRepeat, hasBlanks, hasSparedText, mayKeepTooMuch) = (false, false, false, false)
    list.reset()
    pending.reset()
    kept.reset()
    rejections.reset()
  }

  @inline(always)
  mutating func add(_ fault: FaultID, at node: NodeID, _ value: Node, _ action: Report.Action?) {
    if action == nil { pending.append(list.count.narrow) }
    list.append(
      Entry(
        node: node, fault: fault, start: value.start, end: value.end, absorber: node, kind: value.kind, action: action,
        isCounted: true))
  }

  @inline(always)
  mutating func settle(since mark: Mark, as action: Report.Action, at absorber: NodeID, counting: Bool = true) {
    let changesNothing = action == .warned || action == .kept
    // What was kept inside a value goes with it.
    while !changesNothing, kept.count > mark.kept, let index = kept.popLast() { pending.append(index) }
    for position in mark.pending..<pending.count {
      let index = pending[position]
      list[Int(index)].action = action
      list[Int(index)].absorber = absorber
      list[Int(index)].isCounted = counting && (position == mark.pending || changesNothing)
      if action == .kept { kept.append(index) }
      if action == .rejected { rejections.add(entry: index, of: absorber) }
    }
    pending.truncate(to: mark.pending)
  }

  /// For the failures that nothing absorbed.
  @inline(always)
  mutating func settleAtRoot(as action: Report.Action) {
    if !pending.isEmpty { settle(since: Mark(), as: action, at: .root, counting: action == .kept) }
  }

  func hasKeptFault(since mark: Mark) -> Bool { kept.count > mark.kept }

  mutating func withdrawPending(since mark: Mark) { pending.truncate(to: mark.pending) }

  /// For a value that has been replaced, and has had the warnings that its new value deserves.
  @inline(always)
  mutating func withdrawWarnings(at node: NodeID?, from start: Mark, to end: Mark) {
    for index in start.entries..<end.entries where list[index].action == .warned {
      if node == nil || list[index].node == node { list[index].action = nil }
    }
  }

  /// For a value that was edited after the walk that began at `mark`, and that will be walked again.
  mutating func valueChanged(since mark: Mark) {
    mayRepeat = true
    if kept.count > mark.kept { mayKeepTooMuch = true }
  }

  /// Withdraws the faults that are still in the body, since another walk of it will find them again.
  mutating func expectAnotherWalk(since mark: Mark) {
    withdrawPending(since: mark)
    while kept.count > mark.kept, let index = kept.popLast() { list[Int(index)].action = nil }
    (mayRepeat, mayKeepTooMuch) = (true, false)
  }

  mutating func rollBack(to mark: Mark) {
    list.truncate(to: mark.entries)
    pending.truncate(to: mark.pending)
    kept.truncate(to: mark.kept)
  }

  /// Makes the failures of a rejected item pending again.
  mutating func reopenRejection(of item: NodeID) {
    // An entry may have been rolled back, or settled anew.
    for index in rejections.entries(of: item)
    where Int(index) < list.count && list[Int(index)].action == .rejected && list[Int(index)].absorber == item {
      list[Int(index)].action = nil
      pending.append(index)
    }
  }

  /// Withdraws the entries that say nothing new.
  mutating func withdrawRedundant(on tape: inout Tape) {
    guard mayRepeat || hasBlanks else { return }
    var seen: ByteSet? = mayRepeat ? ByteSet() : nil
    for index in 0..<list.count {
      let entry = list[index]
      guard entry.action == .warned || entry.action == .sanitized || entry.action == .kept else { continue }
      let isCleaning = entry.fault == FaultID(.unsafeText) || entry.fault == FaultID(.untidyText)
      let isAboutText = isCleaning || entry.fault == FaultID(.sparedText) || entry.fault == FaultID(.hiddenText)
      let isOutdated =
        isAboutText && tape[entry.node].traits.contains(.blank)
        || entry.fault == FaultID(.hiddenKey) && tape[entry.node].keyTraits.contains(.renamed)
      let key = entry.node.index << 32 | Int((isCleaning ? FaultID(.unsafeText) : entry.fault).index)
      if isOutdated || key.withBytes({ seen?.insert($0).isNew }) == false {
        list[index].action = nil
      }
    }
  }
}

/// Finds the entries that got an item rejected. Few bodies ever ask, so it is indexed only when one does.
private struct RejectionIndex: ~Copyable {
  private var links = Buffer<(item: NodeID, entry: UInt32, earlier: Int32)>()
  private var indexedCount = 0
  /// By node, its last link.
  private var latest = Buffer<Int32>()

  mutating func reset() {
    links.reset()
    latest.reset()
    indexedCount = 0
  }

  mutating func add(entry: UInt32, of item: NodeID) { links.append((item, entry, -1)) }

  /// In the order in which they were added. It forgets them.
  mutating func entries(of item: NodeID) -> [UInt32] {
    for link in indexedCount..<links.count {
      let node = links[link].item.index
      if node >= latest.count { latest.append(-1, times: node + 256 - latest.count) }
      (links[link].earlier, latest[node]) = (latest[node], Int32(truncatingIfNeeded: link))
    }
    indexedCount = links.count
    var entries: [UInt32] = []
    while item.index < latest.count, case let link = Int(latest[item.index]), link >= 0 {
      entries.append(links[link].entry)
      latest[item.index] = links[link].earlier
    }
    return entries.reversed()
  }
}
