import CZlib
import WinnowEngine
import WinnowHTTP

/// gzip through zlib. One for each thread: setting a stream up costs more than a small body does, so they are reused.
final class Gzip {
  private static let pieceSize = 128 << 10

  /// zlib's state points back at its stream, so these must not move.
  private let inflater = UnsafeMutablePointer<z_stream>.allocate(capacity: 1)
  private let deflater = UnsafeMutablePointer<z_stream>.allocate(capacity: 1)
  private let piece = UnsafeMutablePointer<UInt8>.allocate(capacity: pieceSize)

  init() {
    inflater.initialize(to: z_stream())
    deflater.initialize(to: z_stream())
    // After a failure here, zlib refuses each later call, and that is reported.
    _ = gzip_inflate_init(inflater)
    _ = gzip_deflate_init(deflater, Z_BEST_SPEED)
  }

  deinit {
    inflateEnd(inflater)
    deflateEnd(deflater)
    inflater.deallocate()
    deflater.deallocate()
    piece.deallocate()
  }

  static func isName(_ coding: ArraySlice<UInt8>) -> Bool {
    coding.equalsIgnoringCase("gzip") || coding.equalsIgnoringCase("x-gzip")
  }

  /// The decoded size that the trailer claims, within what deflate can achieve. It is only a hint.
  static func claimedSize(of bytes: [UInt8]) -> Int {
    min(bytes.suffix(4).reversed().reduce(0) { $0 << 8 | Int($1) }, bytes.count * 1032)
  }

  /// Decodes every member. The last must be complete, checksum included.
  func decompress(_ body: BodyBuffer) throws(BodyFault) -> BodyBuffer {
    // The trailer of a body that was cut short is noise, so it is trusted only for a usual ratio.
    var output = BodyBuffer(
      decoding: body, expectedLength: min(Self.claimedSize(of: body.bytes), body.bytes.count * 32))
    var fault = output.reserve()
    inflateReset(inflater)
    let isComplete = run(inflater, over: body.bytes) { isLast in
      let status = inflate(inflater, Z_NO_FLUSH)
      guard status == Z_STREAM_END, inflater.pointee.avail_in > 0 || !isLast else { return status }
      return inflateReset(inflater)
    } output: {
      if fault == nil { fault = output.append($0) }
      return fault == nil
    }
    guard isComplete, fault == nil else { throw fault ?? .corruptGzip }
    return output
  }

  func compress(_ bytes: [UInt8]) throws(BodyFault) -> [UInt8] {
    var output: [UInt8] = []
    deflateReset(deflater)
    let isComplete = run(deflater, over: bytes) { isLast in
      deflate(deflater, isLast ? Z_FINISH : Z_NO_FLUSH)
    } output: {
      output += $0
      return true
    }
    guard isComplete else { throw .overBudget }
    return output
  }

  /// Steps a stream until it ends, fails or `output` declines. Returns whether it ended.
  private func run(
    _ stream: UnsafeMutablePointer<z_stream>, over input: [UInt8], step: (_ isLast: Bool) -> CInt,
    output: (Bytes) -> Bool
  ) -> Bool {
    input.withUnsafeBufferPointer { input in
      var rest = input
      var status = Z_OK
      stream.pointee.avail_in = 0
      while status == Z_OK {
        if stream.pointee.avail_in == 0 {
          // zlib counts in 32 bits.
          let next = rest.take(1 << 30)
          (stream.pointee.next_in, stream.pointee.avail_in) = (next.baseAddress, UInt32(next.count))
        }
        (stream.pointee.next_out, stream.pointee.avail_out) = (piece, UInt32(Self.pieceSize))
        status = step(rest.isEmpty)
        guard output(Bytes(start: piece, count: Self.pieceSize - Int(stream.pointee.avail_out))) else { return false }
      }
      return status == Z_STREAM_END
    }
  }
}
