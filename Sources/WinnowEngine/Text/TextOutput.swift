import WinnowCore

/// Where one pass of the cleaner writes. The pass reserves its worst case up front, so appending checks nothing.
struct TextOutput {
  fileprivate let start: UnsafeMutablePointer<UInt8>
  var count = 0

  var bytes: Bytes { Bytes(start: start, count: count) }

  @inline(__always)
  mutating func append(_ byte: UInt8) {
    start[count] = byte
    count &+= 1
  }

  @inline(__always)
  mutating func append(_ text: Bytes, _ range: Range<Int>) {
    guard let source = text.baseAddress else { return }
    (start + count).update(from: source + range.lowerBound, count: range.count)
    count &+= range.count
  }
}

/// Memory that is reused from string to string.
final class TextBuffer {
  @exclusivity(unchecked) private var start = UnsafeMutablePointer<UInt8>.allocate(capacity: 0)
  @exclusivity(unchecked) private var capacity = 0

  deinit { start.deallocate() }

  func holds(_ text: Bytes) -> Bool { text.baseAddress == UnsafePointer(start) }

  /// An empty output with room for `size` bytes. It ends the life of the previous one.
  func output(reserving size: Int) -> TextOutput {
    // One huge string must not keep its memory for ever.
    let isOversized = capacity > 1 << 20 && size < capacity / 16
    if size > capacity || isOversized {
      start.deallocate()
      capacity = size + 1024
      start = .allocate(capacity: capacity)
    }
    return TextOutput(start: start)
  }
}
