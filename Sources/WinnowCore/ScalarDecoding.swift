extension Bytes {
  /// Decodes the scalar at `index` of valid UTF-8, and moves `index` past it.
  ///
  /// SAFETY: valid UTF-8 has every byte that a lead announces.
  @inlinable @inline(always)
  package func nextScalar(at index: inout Int) -> UInt32 {
    let lead = UInt32(self[unchecked: index])
    let start = index
    func tail(_ offset: Int) -> UInt32 { UInt32(self[unchecked: start &+ offset] & 0x3F) }
    if lead < 0x80 {
      index &+= 1
      return lead
    }
    if lead < 0xE0 {
      index &+= 2
      return (lead & 0x1F) << 6 | tail(1)
    }
    if lead < 0xF0 {
      index &+= 3
      return (lead & 0x0F) << 12 | tail(1) << 6 | tail(2)
    }
    index &+= 4
    return (lead & 0x07) << 18 | tail(1) << 12 | tail(2) << 6 | tail(3)
  }
}
