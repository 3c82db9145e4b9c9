import WinnowCore

/// Memory for the system or a library to read into. All that run on a loop share it, so its content lasts for one call.
final class ReadBuffer {
  /// SAFETY: `size` bytes, which are allocated for as long as this object lives.
  let start: UnsafeMutablePointer<UInt8>
  let size = 256 << 10

  init() { start = .allocate(capacity: size) }
  deinit { start.deallocate() }

  /// The bytes that have just been read.
  @inline(always)
  func withFirst(_ count: Int, _ body: (Span<UInt8>) -> Void) {
    precondition(count <= size)
    let bytes = Bytes(start: start, count: count)
    body(bytes.buffer.span)
  }
}
