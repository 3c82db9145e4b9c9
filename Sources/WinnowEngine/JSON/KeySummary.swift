import WinnowCore

/// Some keys in one word, which tells that another key is not among them. It cannot tell that one is.
struct KeySummary: BitwiseCopyable {
  private var bits: UInt64 = 0

  fileprivate init(bits: UInt64) { self.bits = bits }
  init() {}

  static var size: Int { UInt64.bitWidth }

  /// Below `size`. Keys that differ only in a number at their end mostly share a place.
  @inline(always)
  static func place(of key: Bytes) -> Int {
    key.isEmpty ? 0 : (key.count &* 11 &+ Int(key[0]) &+ Int(key[key.count &>> 1]) &* 5) & (size &- 1)
  }

  @inline(always)
  mutating func insert(_ key: Bytes) { bits |= 1 &<< Self.place(of: key) }

  @inline(always)
  func lacks(_ key: Bytes) -> Bool { bits & 1 &<< Self.place(of: key) == 0 }

  func lacks(anyOf keys: KeySummary) -> Bool { keys.bits & ~bits != 0 }
}

extension Tape {
  @inline(always)
  func keySummary(of object: NodeID) -> KeySummary {
    var summary = KeySummary(bits: predictor.convertsKeys ? .max : 0)
    for member in children(of: object) { summary.insert(key(of: member)) }
    return summary
  }
}
