/// Up to 32 bytes, in a form that is compared with a place in a body in a few instructions.
struct KeyPattern: BitwiseCopyable {
  private var words: (UInt64, UInt64, UInt64, UInt64) = (1, 0, 0, 0)
  private var masks: (UInt64, UInt64, UInt64, UInt64) = (0, 0, 0, 0)

  /// Matches nothing.
  init() {}

  /// Longer bytes match nothing.
  init(_ bytes: Bytes) {
    guard bytes.count <= 32 else { return }
    words.0 = 0
    withUnsafeMutableBytes(of: &words) { $0.copyBytes(from: bytes) }
    withUnsafeMutableBytes(of: &masks) { for index in bytes.indices { $0[index] = 0xFF } }
  }

  /// False in the last 32 bytes of `input`.
  @inline(always)
  func stands(in input: Bytes, at start: Int) -> Bool {
    guard start &+ 32 <= input.count else { return false }
    @inline(always) func word(_ index: Int) -> UInt64 { input.load(UInt64.self, at: start &+ 8 &* index) }
    guard word(0) & masks.0 == words.0, word(1) & masks.1 == words.1 else { return false }
    return masks.2 == 0 || word(2) & masks.2 == words.2 && word(3) & masks.3 == words.3
  }
}
