import WinnowCore

/// Bytes on their way from the client to the upstream.
struct UploadBuffer {
  private static let capacity = 64 << 10

  /// Whether the client has sent everything.
  var isComplete: Bool
  private var bytes: [UInt8] = []
  private var offset = 0
  private var holdsStart = true

  init(isComplete: Bool = false) { self.isComplete = isComplete }

  var isEmpty: Bool { offset == bytes.count }
  var isFull: Bool { bytes.count - offset >= Self.capacity }
  var isFinished: Bool { isComplete && isEmpty }

  mutating func append(_ more: Span<UInt8>) {
    guard !isComplete else { return }
    // A small body is kept whole, so that a PUT can be repeated when its connection turns out to be dead.
    if offset >= Self.capacity {
      bytes.removeFirst(offset)
      (offset, holdsStart) = (0, false)
    }
    bytes.append(copying: more)
  }

  /// Offers the waiting bytes to a reader, which returns how many it took.
  mutating func take(with reader: (Span<UInt8>) -> Int) -> Int {
    let count = bytes[offset...].withSpan(reader)
    offset += count
    return count
  }

  mutating func take(into buffer: UnsafeMutableRawBufferPointer) -> Int {
    take { waiting in
      let piece = waiting.extracting(first: buffer.count)
      // SAFETY: the piece is no longer than the buffer.
      piece.withUnsafeBytes(buffer.copyMemory)
      return piece.count
    }
  }

  /// Returns false if the start is gone.
  mutating func rewind() -> Bool {
    if holdsStart { offset = 0 }
    return holdsStart
  }
}
