import WinnowCore

/// Bytes in a form that is compared with a place in a body in a few instructions. They must outlive the pattern.
struct SpellingPattern: BitwiseCopyable {
  /// The first sixteen bytes.
  private var words: (UInt64, UInt64) = (0, 0)
  private var masks: (UInt64, UInt64) = (.max, .max)
  /// The last eight, if there are more.
  private var last: UInt64 = 0
  private(set) var bytes: Bytes

  /// Matches nothing, since no input is that long.
  init() { bytes = Bytes(start: ("" as StaticString).utf8Start, count: Tape.sizeLimit * 2) }

  init(_ bytes: Bytes) {
    (self.bytes, masks) = (bytes, (0, 0))
    if bytes.count > 16 { last = bytes.load(UInt64.self, unchecked: bytes.count - 8) }
    withUnsafeMutableBytes(of: &words) { $0.copyBytes(from: bytes.slice(unchecked: 0, min(bytes.count, 16))) }
    withUnsafeMutableBytes(of: &masks) { for index in 0..<min(bytes.count, 16) { $0[index] = 0xFF } }
  }

  var count: Int { bytes.count }

  /// `input` must have sixteen bytes from `start`.
  @inline(always)
  func stands(in input: Bytes, at start: Int) -> Bool {
    @inline(always) func word(_ offset: Int) -> UInt64 { input.load(UInt64.self, unchecked: start &+ offset) }
    guard (word(0) ^ words.0) & masks.0 == 0, (word(8) ^ words.1) & masks.1 == 0 else { return false }
    if count <= 16 { return true }
    guard _fastPath(start &+ count <= input.count) else { return false }
    var offset = count &- 8
    guard word(offset) == last else { return false }
    while offset > 16 {
      offset &-= 8
      guard word(offset) == bytes.load(UInt64.self, unchecked: offset) else { return false }
    }
    return true
  }
}
