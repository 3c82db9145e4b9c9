import WinnowCore

/// What a walk knew, and its tape does not show.
final class RepeatTrace {
  private var keys = HashIndex<UnsafeBufferPointer<KeyName>>()
  private var repeated = NodeNotes<NodeID>(.root)
  private var strings = HashIndex<Bytes>()

  /// SAFETY: the names lie in the walk's shapes, which outlive the trace.
  func note(_ list: NodeID, uniqueBy names: UnsafeBufferPointer<KeyName>) {
    if !names.isEmpty { keys.set(names, for: UInt64(list.rawValue)) }
  }

  func note(_ item: NodeID, wentFor kept: NodeID) { repeated[item] = kept }

  /// SAFETY: the spelling lies in the walk's tape, which outlives the trace.
  func note(_ string: NodeID, withoutWriteOnlyValues spelling: Bytes) {
    strings.set(spelling, for: UInt64(string.rawValue))
  }

  /// Nil unless it is a string that held JSON with such values.
  func withoutWriteOnlyValues(_ string: NodeID) -> Bytes? { strings.value(for: UInt64(string.rawValue)) }

  func keyNames(of list: NodeID) -> UnsafeBufferPointer<KeyName> {
    keys.value(for: UInt64(list.rawValue)) ?? UnsafeBufferPointer(start: nil, count: 0)
  }

  func kept(inPlaceOf item: NodeID) -> NodeID? { repeated[item] == .root ? nil : repeated[item] }
}
