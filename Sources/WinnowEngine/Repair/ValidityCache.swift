/// The validities on containers under choices. Without them, recursive unions take exponential time.
struct ValidityCache: ~Copyable {
  struct Entry {
    let node: NodeID
    let shape: ShapeID
    /// The node's previous entry, or -1.
    let older: Int32
    let validity: Validity
    let pass: Pass
  }

  private var entries = Buffer<Entry>()
  /// By node. An index is stale unless its entry names the node, and the node is still marked as remembered.
  private var newest = Buffer<Int32>()

  @inline(always)
  mutating func forget(_ tape: inout Tape) {
    entries.truncate(to: 0)
    tape.hasRememberedNodes = false
  }

  mutating func reset() {
    entries.reset()
    newest.reset()
  }

  private func newestEntry(of node: NodeID, on tape: borrowing Tape) -> Int {
    guard tape[node].state.contains(.remembered), node.index < newest.count else { return -1 }
    let index = Int(newest[node.index])
    return index >= 0 && index < entries.count && entries[index].node == node ? index : -1
  }

  func validity(on node: NodeID, _ shape: ShapeID, _ pass: Pass, tape: borrowing Tape) -> Validity? {
    var index = newestEntry(of: node, on: tape)
    while index >= 0 {
      if entries[index].shape == shape, entries[index].pass == pass { return entries[index].validity }
      index = Int(entries[index].older)
    }
    return nil
  }

  mutating func remember(
    _ validity: Validity, on node: NodeID, _ shape: ShapeID, _ pass: Pass, tape: inout Tape
  ) {
    if node.index >= newest.count { newest.append(-1, times: tape.nodes.count - newest.count) }
    let older = Int32(truncatingIfNeeded: newestEntry(of: node, on: tape))
    newest[node.index] = Int32(truncatingIfNeeded: entries.count)
    entries.append(
      Entry(node: node, shape: shape, older: older, validity: validity, pass: pass))
    tape[node].state.insert(.remembered)
    tape.hasRememberedNodes = true
  }
}
