/// Plain text is printable ASCII that stands for itself in a JSON string: all of it but the quote and the backslash.
extension UInt64 {
  /// The top bit of each byte that is not plain text. No sum carries into the next byte.
  @inlinable @inline(always)
  package var unplainBytes: UInt64 {
    let (ones, topBits): (UInt64, UInt64) = (0x0101_0101_0101_0101, 0x8080_8080_8080_8080)
    let low = self & ~topBits
    let others = ((low ^ ones &* 0x22) &+ ones &* 0x7F) & ((low ^ ones &* 0x5C) &+ ones &* 0x7F)
    return ~((low &+ ones &* 0x60) & ~(low &+ ones) & ~self & others) & topBits
  }
}
