/// The issues of one body, as numbers. A failure is pending from when it is found until some place absorbs it, which
/// decides its action.
struct IssueLog: ~Copyable {
  struct Entry: BitwiseCopyable {
    let node: UInt32
    let fault: FaultID
    /// The value as it was then.
    let kind: Node.Kind
    let start: UInt32
    let end: UInt32
    /// Nil while it is pending, and if it was withdrawn.
    var action: Report.Action?
    /// The value that the action was done to.
    var absorber: UInt32
    /// Several failures can lead to one action, which is counted once.
    var isCounted: Bool
  }

  struct Mark {
    fileprivate var entries = 0
    fileprivate var pending = 0
  }

  private var list = Buffer<Entry>()
  private var pending = Buffer<Int>()
  /// Whether some values were walked twice, so that their warnings may be there twice.
  var mayRepeat = false

  var entries: UnsafeBufferPointer<Entry> { list.all }
  var isEmpty: Bool { list.isEmpty }
  var byteCount: Int { list.byteCount + pending.byteCount }
  var mark: Mark { Mark(entries: list.count, pending: pending.count) }

  mutating func reset() {
    list.reset()
    pending.reset()
    mayRepeat = false
  }

  mutating func add(_ fault: FaultID, at node: Int, _ value: Node, _ action: Report.Action?) {
    if action == nil { pending.append(list.count) }
    list.append(
      Entry(
        node: node.narrow, fault: fault, kind: value.kind, start: value.start, end: value.end, action: action,
        absorber: node.narrow, isCounted: true))
  }

  mutating func settle(since mark: Mark, as action: Report.Action, at absorber: Int, counting: Bool = true) {
    for index in mark.pending..<pending.count {
      list[pending[index]].action = action
      list[pending[index]].absorber = absorber.narrow
      list[pending[index]].isCounted = counting && (index == mark.pending || action == .warned || action == .kept)
    }
    pending.truncate(to: mark.pending)
  }

  mutating func withdrawPending(since mark: Mark) { pending.truncate(to: mark.pending) }

  /// For a value that has been replaced, and has had the warnings that its new value deserves.
  mutating func withdrawWarnings(at node: Int, from start: Mark, to end: Mark) {
    for index in start.entries..<end.entries where list[index].action == .warned && Int(list[index].node) == node {
      list[index].action = nil
    }
  }

  mutating func rollBack(to mark: Mark) {
    list.truncate(to: mark.entries)
    pending.truncate(to: mark.pending)
  }

  /// Makes the failures of rejected items pending again, and returns those items.
  mutating func reopenRejections(since mark: Mark, where isChosen: (_ item: Int) -> Bool) -> [Int] {
    var items: [Int] = []
    for index in mark.entries..<list.count where list[index].action == .rejected && isChosen(Int(list[index].absorber))
    {
      if list[index].isCounted { items.append(Int(list[index].absorber)) }
      list[index].action = nil
      pending.append(index)
    }
    return items
  }

  /// Withdraws the entries that say nothing new.
  mutating func withdrawRedundant(on tape: borrowing Tape) {
    var seen = Set<SIMD2<UInt32>>()
    for index in 0..<list.count where [.warned, .sanitized, .kept].contains(list[index].action) {
      let entry = list[index]
      let isCleaning = entry.fault == FaultID(.unsafeText) || entry.fault == FaultID(.untidyText)
      let key = SIMD2(entry.node, UInt32((isCleaning ? FaultID(.unsafeText) : entry.fault).index))
      if isCleaning && tape[Int(entry.node)].traits.contains(.blank) || mayRepeat && !seen.insert(key).inserted {
        list[index].action = nil
      }
    }
  }
}
