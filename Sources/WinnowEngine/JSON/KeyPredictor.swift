/// Remembers which key followed which, so that the scanner can confirm a key with a comparison or two in place of
/// scanning and hashing it. An API's objects repeat their keys in the same order. A wrong guess costs only time.
struct KeyPredictor: ~Copyable {
  struct Key: BitwiseCopyable {
    /// The key with its quotes and colon.
    fileprivate(set) var pattern = KeyPattern()
    fileprivate(set) var hash: UInt64 = 0
    fileprivate(set) var length: UInt32 = 0
  }

  private static var slotCount: Int { 1024 }
  private var keys = Buffer<Key>()
  /// For each key, the slot of the one that came next, and then of the first one inside its value.
  private var links = Buffer<UInt16>()
  /// Sets of keys that were found to have no repeats, each as the sum of its keys' seeded 64-bit hashes.
  private var distinctSets = Buffer<UInt64>()

  /// Valid for the predictor's life, since they never grow.
  @inline(always)
  mutating func tables() -> (keys: UnsafeMutablePointer<Key>, links: UnsafeMutablePointer<UInt16>) {
    if keys.isEmpty {
      keys.append(Key(), times: Self.slotCount)
      links.append(0, times: Self.slotCount * 2)
      distinctSets.append(0, times: Self.slotCount)
    }
    return (keys.base, links.base)
  }

  @inline(always)
  func knowsAsDistinct(_ keySet: UInt64) -> Bool { distinctSets[Self.slot(for: keySet)] == keySet }

  func learnAsDistinct(_ keySet: UInt64) { distinctSets[Self.slot(for: keySet)] = keySet }

  private static func slot(for hash: UInt64) -> Int {
    Int(truncatingIfNeeded: (hash &* 0x9E37_79B9_7F4A_7C15) >> 40) & (slotCount - 1)
  }

  /// Learns the key whose quote is at `start`, and returns its slot. One name has a slot for each enclosing key.
  /// - Parameter isPlain: Whether the key needs no decoding or cleaning. Others keep the chain, but never match.
  func learn(_ input: Bytes, at start: Int, length: Int, hash: UInt64, isPlain: Bool, inside context: Int) -> Int {
    let slot = Self.slot(for: hash &+ UInt64(truncatingIfNeeded: context))
    guard keys[slot].hash != hash, isPlain, input[start + length + 2] == .colon else { return slot }
    keys[slot] = Key(pattern: KeyPattern(input.slice(start, start + length + 3)), hash: hash, length: length.narrow)
    return slot
  }
}
