import CDeflate
import WinnowCore
import WinnowEngine
import WinnowHTTP

/// Whole bodies in gzip: libdeflate decodes them, and ISA-L encodes. One for each thread: setting it up costs
/// more than a small body does.
final class Gzip {
  /// The most that deflate can shrink anything (RFC 1951: 258 bytes in two bits).
  private static let bestRatio = 1032
  private static let headerSize = 10
  /// The two length fields of a stored block that holds nothing.
  private static let emptyBlock: [UInt8] = [0, 0, 0xFF, 0xFF]
  private static let longestUnfinished = 1 << 20

  private let inflater = libdeflate_alloc_decompressor()
  private lazy var deflater = Deflater()

  deinit { libdeflate_free_decompressor(inflater) }

  static func isName(_ coding: some Collection<UInt8>) -> Bool {
    coding.equalsIgnoringCase("gzip") || coding.equalsIgnoringCase("x-gzip")
  }

  /// The decoded size that the trailer claims, within what deflate can achieve. It is only a hint.
  static func claimedSize(of bytes: [UInt8]) -> Int {
    min(bytes.suffix(4).reversed().reduce(0) { $0 << 8 | Int($1) }, bytes.count * bestRatio)
  }

  /// Decodes every member. The last must be complete, checksum included.
  func decompress(_ body: BodyBuffer) throws(BodyFault) -> BodyBuffer {
    guard inflater != nil else { throw .overBudget }
    // The trailer of a body that was cut short is noise, so it is trusted only for a usual ratio.
    let (claimed, usual) = (Self.claimedSize(of: body.bytes), body.bytes.count * 32)
    var output = BodyBuffer(decoding: body, expectedLength: max(1, min(claimed, usual)))
    var room = output.declaredLength ?? 0
    while true {
      var result = LIBDEFLATE_SUCCESS
      try output.refill(upTo: room) { space in
        body.bytes.withBytes { inflate($0, into: space, result: &result) }
      }
      if result == LIBDEFLATE_SUCCESS { return output }
      guard result == LIBDEFLATE_INSUFFICIENT_SPACE, room < body.bytes.count * Self.bestRatio else {
        throw .corruptGzip
      }
      guard room < output.limit else { throw .tooLarge }
      // libdeflate cannot resume, so the steps are long.
      let step = max(room * 4, body.bytes.count * 8)
      room = min(claimed > room ? min(claimed, step) : step, output.limit)
    }
  }

  func compress(_ bytes: [UInt8], under claim: MemoryClaim) throws(BodyFault) -> [UInt8] {
    let bound = Deflater.bound(for: bytes.count)
    try claim.grow(by: bound)
    let roomy = [UInt8](unsafeUninitializedCapacity: bound) { space, count in
      count = bytes.withBytes { deflater.encode($0, into: space) }
    }
    guard !roomy.isEmpty else { throw .tooLarge }
    // A slow client holds on to this, and the budget counts only its length.
    try claim.grow(by: roomy.count)
    return roomy.withBytes(Array.init)
  }

  /// Whether the start of a body ends with its header, or with the empty block that a server's flush writes.
  static func endsAtFlush(_ bytes: [UInt8]) -> Bool {
    bytes.count == headerSize || (bytes.count <= longestUnfinished && bytes.suffix(4).elementsEqual(emptyBlock))
  }

  /// Decodes the start of a body that `endsAtFlush`. Nil if it is long, or has a header with a name or the like.
  static func decodeUnfinished(_ bytes: [UInt8]) -> [UInt8]? {
    guard bytes.starts(with: [0x1F, 0x8B, 8, 0]), let inflater = libdeflate_alloc_decompressor() else { return nil }
    defer { libdeflate_free_decompressor(inflater) }
    // libdeflate takes only whole streams, so a final block is added (RFC 1951 §3.2.4).
    let blocks = Array(bytes.dropFirst(headerSize)) + [1] + emptyBlock
    var result = LIBDEFLATE_SUCCESS
    let text = [UInt8](unsafeUninitializedCapacity: longestUnfinished) { space, count in
      result = libdeflate_deflate_decompress(inflater, blocks, blocks.count, space.baseAddress, space.count, &count)
    }
    return result == LIBDEFLATE_SUCCESS ? text : nil
  }

  /// Returns how many bytes it wrote.
  private func inflate(
    _ input: Bytes, into space: UnsafeMutableBufferPointer<UInt8>, result: inout libdeflate_result
  ) -> Int {
    var (rest, total) = (input, 0)
    while !rest.isEmpty {
      var (read, written) = (0, 0)
      result = libdeflate_gzip_decompress_ex(
        inflater, rest.baseAddress, rest.count, space.baseAddress?.advanced(by: total), space.count - total, &read,
        &written)
      guard result == LIBDEFLATE_SUCCESS else { return 0 }
      _ = rest.take(read)
      total += written
    }
    return total
  }
}
