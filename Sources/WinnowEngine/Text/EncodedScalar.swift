/// One scalar in UTF-8, held in a word so that it is compared and written in one step.
struct EncodedScalar: BitwiseCopyable {
  /// The first lowest, and zeros after the last.
  let bytes: UInt32
  private let size: UInt8

  static var none: EncodedScalar { EncodedScalar(firstOf: 0, width: 0) }

  @inline(always)
  init(firstOf word: UInt64, width: Int) {
    bytes = UInt32(truncatingIfNeeded: word & ~(.max &<< (8 &* width)))
    size = UInt8(truncatingIfNeeded: width)
  }

  /// The scalar that a word of valid UTF-8 begins with, and its value.
  @inline(always)
  static func first(beyondASCIIIn word: UInt64) -> (EncodedScalar, value: UInt32) {
    @inline(always)
    func first(width: Int) -> (EncodedScalar, value: UInt32) {
      let scalar = EncodedScalar(firstOf: word, width: width)
      return (scalar, scalar.value(width: width))
    }
    return word & 0x20 == 0 ? first(width: 2) : word & 0x10 == 0 ? first(width: 3) : first(width: 4)
  }

  /// - Parameter width: Its own, from two up, as a constant so that the loop unrolls.
  @inline(always)
  private func value(width: Int) -> UInt32 {
    var value = bytes & 0x7F &>> width
    for tail in 1..<width { value = value << 6 | bytes &>> (8 &* tail) & 0x3F }
    return value
  }

  var width: Int { Int(size) }
  var text: String { withUnsafeBytes(of: bytes.littleEndian) { String(decoding: $0.prefix(width), as: UTF8.self) } }
}

/// Hangul composes by arithmetic (The Unicode Standard, section 3.12). Its jamo and syllables all take three bytes.
extension EncodedScalar {
  private static var initials: Range<UInt32> { 0x1100..<0x1113 }
  private static var vowels: Range<UInt32> { 0x1161..<0x1176 }
  private static var finals: Range<UInt32> { 0x11A8..<0x11C3 }
  private static var syllables: Range<UInt32> { 0xAC00..<0xD7A4 }

  @inline(always)
  static func isHangulVowelOrFinal(_ scalar: UInt32) -> Bool { vowels.contains(scalar) || finals.contains(scalar) }

  /// The syllable that this scalar makes with a vowel or a final after it.
  @inline(always)
  func syllable(adding jamo: UInt32) -> EncodedScalar? {
    guard width == 3 else { return nil }
    let own = value(width: 3)
    let syllable: UInt32
    if Self.vowels.contains(jamo) {
      guard Self.initials.contains(own) else { return nil }
      let open = (own &- Self.initials.lowerBound) &* 21 &+ (jamo &- Self.vowels.lowerBound)
      syllable = Self.syllables.lowerBound &+ open &* 28
    } else {
      guard Self.syllables.contains(own), (own &- Self.syllables.lowerBound) % 28 == 0 else { return nil }
      syllable = own &+ 1 &+ (jamo &- Self.finals.lowerBound)
    }
    let encoded = 0x8080E0 | syllable >> 12 | (syllable >> 6 & 0x3F) << 8 | (syllable & 0x3F) << 16
    return EncodedScalar(firstOf: UInt64(encoded), width: 3)
  }
}
