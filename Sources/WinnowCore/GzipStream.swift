import CDeflate

package enum GzipFault: Error { case corrupt, noMemory }

/// Decodes gzip as it arrives. It uses zlib, since libdeflate takes only whole buffers.
package final class GzipReader {
  /// SAFETY: zlib keeps this address, so it must not move. Its pointers to input and output are set for one call.
  private let stream = UnsafeMutablePointer<z_stream>.allocate(capacity: 1)
  private var input: [UInt8] = []
  private var consumed = 0
  /// Whether all that has been read ends with a whole member.
  package private(set) var isComplete = true
  /// Whether `read` may have more to give.
  package private(set) var hasMore = false

  package init() throws(GzipFault) {
    stream.initialize(to: z_stream())
    guard inflateInit2_(stream, 16 + MAX_WBITS, ZLIB_VERSION, CInt(MemoryLayout<z_stream>.size)) == Z_OK else {
      throw .noMemory
    }
  }

  deinit {
    inflateEnd(stream)
    stream.deallocate()
  }

  package func append(_ bytes: [UInt8]) {
    guard !bytes.isEmpty else { return }
    if input.isEmpty { input = bytes } else { input += bytes }
    hasMore = true
  }

  /// Adds up to `limit` bytes of text, which are good even if it throws.
  package func read(upTo limit: Int, into text: inout [UInt8]) throws(GzipFault) {
    let end = text.count + limit
    while hasMore, text.count < end {
      let (status, used, isFull) = input[consumed...].withBytes {
        stream.step($0, into: &text) { inflate($0, Z_NO_FLUSH) }
      }
      guard [Z_OK, Z_STREAM_END, Z_BUF_ERROR].contains(status) else { throw .corrupt }
      consumed += used
      if status == Z_STREAM_END { inflateReset(stream) }
      isComplete = status == Z_STREAM_END || (isComplete && used == 0)
      hasMore = consumed < input.count || isFull
    }
    if !hasMore { (input, consumed) = ([], 0) }
  }
}

/// Encodes gzip so that all that has been written can be decoded at once.
package final class GzipWriter {
  /// SAFETY: as in `GzipReader`.
  private let stream = UnsafeMutablePointer<z_stream>.allocate(capacity: 1)

  package init() throws(GzipFault) {
    stream.initialize(to: z_stream())
    // A window of 8 KB and small tables, since every open stream has its own.
    let size = CInt(MemoryLayout<z_stream>.size)
    guard deflateInit2_(stream, Z_BEST_SPEED, Z_DEFLATED, 16 + 13, 6, Z_DEFAULT_STRATEGY, ZLIB_VERSION, size) == Z_OK
    else { throw .noMemory }
  }

  deinit {
    deflateEnd(stream)
    stream.deallocate()
  }

  package func encode(_ text: [UInt8], isLast: Bool) -> [UInt8] {
    var (output, consumed, hasMore) = ([UInt8](), 0, isLast || !text.isEmpty)
    while hasMore {
      let (_, used, isFull) = text[consumed...].withBytes {
        stream.step($0, into: &output) { deflate($0, isLast ? Z_FINISH : Z_SYNC_FLUSH) }
      }
      (consumed, hasMore) = (consumed + used, isFull)
    }
    return output
  }
}

extension UnsafeMutablePointer<z_stream> {
  /// Makes one call of zlib, and adds what it writes to `output`. If that filled its space, it may have more.
  fileprivate func step(_ input: Bytes, into output: inout [UInt8], call: (Self) -> CInt) -> (
    status: CInt, used: Int, isFull: Bool
  ) {
    withUnsafeTemporaryAllocation(of: UInt8.self, capacity: 32 << 10) { space in
      let offered = UInt32(clamping: input.count)
      // SAFETY: zlib only reads its input, though its type does not say so.
      (pointee.next_in, pointee.avail_in) = (UnsafeMutablePointer<UInt8>(mutating: input.baseAddress), offered)
      (pointee.next_out, pointee.avail_out) = (space.baseAddress, UInt32(space.count))
      let status = call(self)
      output.append(contentsOf: Bytes(start: space.baseAddress, count: space.count - Int(pointee.avail_out)))
      return (status, Int(offered - pointee.avail_in), pointee.avail_out == 0)
    }
  }
}
