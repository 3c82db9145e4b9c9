import WinnowCore

/// A body that is being put together from new bytes and from pieces of its source. Pieces that were neighbours there
/// leave in one copy. What does not fit is only counted.
///
/// SAFETY: each write is compared with the size of `room` first.
struct SplicedOutput {
  private let source: Bytes
  private let room: UnsafeMutableBufferPointer<UInt8>
  private var count = 0
  /// The part of the source that is due next.
  private var run = (start: 0, end: 0)

  init(from source: Bytes, into room: UnsafeMutableBufferPointer<UInt8>) { (self.source, self.room) = (source, room) }

  @inline(always)
  mutating func copy(_ piece: (start: Int, end: Int)) {
    if piece.start != run.end {
      flush()
      run.start = piece.start
    }
    run.end = piece.end
  }

  @inline(always)
  mutating func append(_ punctuation: UInt8) {
    guard source.byte(at: run.end) != punctuation else { return run.end &+= 1 }
    flush()
    if count < room.count { room[count] = punctuation }
    count &+= 1
  }

  @inline(always)
  mutating func append(_ bytes: Bytes) {
    flush()
    write(bytes)
  }

  /// Returns the size of the whole, which may be more than there was room for.
  mutating func finish() -> Int {
    flush()
    return count
  }

  @inline(always)
  private mutating func flush() {
    if run.start < run.end { write(source.slice(unchecked: run.start, run.end)) }
    run.start = run.end
  }

  @inline(always)
  private mutating func write(_ bytes: Bytes) {
    if count &+ bytes.count <= room.count, let start = bytes.baseAddress {
      UnsafeMutableRawPointer(room.baseAddress.unsafelyUnwrapped + count).copyMemory(
        from: start, byteCount: bytes.count)
    }
    count &+= bytes.count
  }
}
