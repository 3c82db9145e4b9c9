/// Remembers which key followed which, so that the scanner can confirm a key with a comparison or two in place of
/// scanning and hashing it. An API's objects repeat their keys in the same order. A wrong guess costs only time.
struct KeyPredictor: ~Copyable {
  struct Key: BitwiseCopyable {
    /// The key as `"name":`, and which bits of the four words that takes. A blank entry matches nothing.
    fileprivate var words: (UInt64, UInt64, UInt64, UInt64) = (1, 0, 0, 0)
    fileprivate var masks: (UInt64, UInt64, UInt64, UInt64) = (0, 0, 0, 0)
    fileprivate(set) var hash: UInt64 = 0
    fileprivate(set) var length: UInt32 = 0
    /// The slots of the key that came next, and of the first key inside its value.
    var follower: UInt16 = 0
    var firstInside: UInt16 = 0

    @inline(always)
    func stands(in input: Bytes, at start: Int) -> Bool {
      guard start &+ 32 <= input.count else { return false }
      let head = (input.word(at: start) & masks.0 ^ words.0) | (input.word(at: start &+ 8) & masks.1 ^ words.1)
      guard head == 0 else { return false }
      return length <= 13
        || (input.word(at: start &+ 16) & masks.2 ^ words.2) | (input.word(at: start &+ 24) & masks.3 ^ words.3) == 0
    }
  }

  private static var slotCount: Int { 1024 }
  private var keys = Buffer<Key>()
  /// Sets of keys that were found to have no repeats, each as the sum of its keys' seeded 64-bit hashes.
  private var distinctSets = Buffer<UInt64>()

  /// Valid for the predictor's life, since the table never grows.
  @inline(always)
  mutating func table() -> UnsafeMutablePointer<Key> {
    if keys.isEmpty {
      keys.append(Key(), times: Self.slotCount)
      distinctSets.append(0, times: Self.slotCount)
    }
    return keys.base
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
    guard keys[slot].hash != hash, isPlain, length <= 29, start + 32 <= input.count, input[start + length + 2] == .colon
    else { return slot }
    func mask(_ word: Int) -> UInt64 { ~(UInt64.max << (8 * max(0, length + 3 - 8 * word))) }
    func bits(_ word: Int) -> UInt64 { input.word(at: start + 8 * word) & mask(word) }
    keys[slot] = Key(
      words: (bits(0), bits(1), bits(2), bits(3)), masks: (mask(0), mask(1), mask(2), mask(3)), hash: hash,
      length: length.narrow)
    return slot
  }
}
