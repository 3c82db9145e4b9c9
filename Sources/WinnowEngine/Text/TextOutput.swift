import WinnowCore

/// Where one pass of the cleaner writes.
///
/// SAFETY: a pass reserves its worst case up front, so appending stays within `capacity`. Debug builds check that.
/// The memory goes on for a word past that, so that a few bytes can be written as a whole word.
struct TextOutput {
  fileprivate let start: UnsafeMutablePointer<UInt8>
  fileprivate let capacity: Int
  private(set) var count = 0

  var bytes: Bytes { Bytes(start: start, count: count) }

  @inline(__always)
  mutating func append(_ byte: UInt8) {
    assert(count < capacity)
    start[count] = byte
    count &+= 1
  }

  @inline(__always)
  mutating func append(firstOf word: UInt64, count added: Int) {
    assert(added <= 8 && count + added <= capacity)
    UnsafeMutableRawPointer(start).storeBytes(of: word.littleEndian, toByteOffset: count, as: UInt64.self)
    count &+= added
  }

  @inline(__always)
  mutating func append(_ scalar: EncodedScalar) { append(firstOf: UInt64(scalar.bytes), count: scalar.width) }

  @inline(__always)
  mutating func append(_ text: Bytes, _ range: Range<Int>) {
    assert(range.lowerBound >= 0 && range.upperBound <= text.count && count + range.count <= capacity)
    guard let source = text.baseAddress else { return }
    (start + count).update(from: source + range.lowerBound, count: range.count)
    count &+= range.count
  }

  @inline(__always)
  mutating func truncate(to newCount: Int) {
    assert(newCount >= 0 && newCount <= count)
    count = newCount
  }
}

/// Memory that is reused from string to string.
struct TextBuffer: ~Copyable {
  private var storage = Buffer<UInt8>()

  func holds(_ text: Bytes) -> Bool { text.baseAddress == UnsafePointer(storage.base) }

  /// An empty output with room for `size` bytes. It ends the life of the previous one.
  mutating func output(reserving size: Int) -> TextOutput {
    // One huge string must not keep its memory for ever.
    if size < storage.capacity / 16 { storage.reset(keeping: 1 << 20) }
    if size + 8 > storage.capacity { storage.grow(toHold: size + 1024) }
    return TextOutput(start: storage.base, capacity: size)
  }
}
