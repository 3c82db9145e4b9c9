/// The verdicts on containers under choices. Without them, recursive unions take exponential time.
struct Memo: ~Copyable {
  struct Entry {
    let node: UInt32
    let shape: ShapeID
    /// The node's previous entry, or -1.
    let older: Int32
    let verdict: Repairer.Verdict
    let pass: Repairer.Pass
  }

  private var entries = Buffer<Entry>()
  /// By node. An index is stale unless its entry names the node, and the node is still marked as remembered.
  private var newest = Buffer<Int32>()

  var byteCount: Int { entries.byteCount }

  mutating func forget() { entries.truncate(to: 0) }

  mutating func reset() {
    entries.reset()
    newest.reset()
  }

  private func newestEntry(of node: Int, on tape: borrowing Tape) -> Int {
    guard tape[node].state.contains(.remembered), node < newest.count else { return -1 }
    let index = Int(newest[node])
    return index >= 0 && index < entries.count && entries[index].node == node.narrow ? index : -1
  }

  func verdict(on node: Int, _ shape: ShapeID, _ pass: Repairer.Pass, tape: borrowing Tape) -> Repairer.Verdict? {
    var index = newestEntry(of: node, on: tape)
    while index >= 0 {
      if entries[index].shape == shape, entries[index].pass == pass { return entries[index].verdict }
      index = Int(entries[index].older)
    }
    return nil
  }

  mutating func remember(
    _ verdict: Repairer.Verdict, on node: Int, _ shape: ShapeID, _ pass: Repairer.Pass, tape: borrowing Tape
  ) {
    if node >= newest.count { newest.append(-1, times: tape.nodes.count - newest.count) }
    let older = Int32(truncatingIfNeeded: newestEntry(of: node, on: tape))
    newest[node] = Int32(truncatingIfNeeded: entries.count)
    entries.append(
      Entry(node: node.narrow, shape: shape, older: older, verdict: verdict, pass: pass))
    tape[node].state.insert(.remembered)
  }
}
