/// What a walk knew of its lists, and its tape does not show.
final class RepeatTrace {
  private var keys = HashIndex<UnsafeBufferPointer<KeyPattern>>()
  private var repeated = NodeNotes<NodeID>(.root)

  /// SAFETY: the names lie in the walk's shapes, which outlive the trace.
  func note(_ list: NodeID, uniqueBy names: UnsafeBufferPointer<KeyPattern>) {
    if !names.isEmpty { keys.set(names, for: UInt64(list.rawValue)) }
  }

  func note(_ item: NodeID, wentFor kept: NodeID) { repeated[item] = kept }

  func keyNames(of list: NodeID) -> UnsafeBufferPointer<KeyPattern> {
    keys.value(for: UInt64(list.rawValue)) ?? UnsafeBufferPointer(start: nil, count: 0)
  }

  func kept(inPlaceOf item: NodeID) -> NodeID? { repeated[item] == .root ? nil : repeated[item] }
}
