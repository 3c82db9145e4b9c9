import WinnowCore

#if arch(x86_64)
  import _Builtin_intrinsics.intel
#endif

/// The sums of every second digit of a number, which a check digit weighs differently.
struct DigitSums {
  private(set) var count = 0
  /// Of the last digit and every second one before it, and of the rest.
  private(set) var last = 0
  private(set) var others = 0

  /// Says whether it was a digit.
  @inline(always)
  mutating func add(_ symbol: UInt8) -> Bool {
    add(count: 1, odd: Int(symbol &- .digitZero), even: 0)
    return symbol.isDigit
  }

  /// For several digits, by the sums of their first, third and so on, and of the rest.
  @inline(always)
  private mutating func add(count more: Int, odd: Int, even: Int) {
    count &+= more
    (last, others) = more & 1 == 1 ? (others &+ odd, last &+ even) : (last &+ even, others &+ odd)
  }

  /// Adds the first sixteen bytes at once, if they are digits, hyphens and spaces. Returns what is left.
  @inline(always)
  mutating func addChunk(of text: Bytes) -> Bytes {
    #if arch(x86_64)
      guard text.count >= 16, case let chunk = text.load(SIMD2<Int64>.self, at: 0) else { return text }
      let values = _mm_sub_epi8(chunk, _mm_set1_epi8(0x30))
      let digits = _mm_cmpeq_epi8(_mm_min_epu8(values, _mm_set1_epi8(9)), values)
      let spacers = _mm_or_si128(_mm_cmpeq_epi8(chunk, _mm_set1_epi8(0x2D)), _mm_cmpeq_epi8(chunk, _mm_set1_epi8(0x20)))
      guard _mm_movemask_epi8(_mm_or_si128(digits, spacers)) == 0xFFFF else { return text }
      // In each half, the bytes up to which there is an odd number of digits.
      var odd = _mm_xor_si128(digits, _mm_slli_epi64(digits, 8))
      odd = _mm_xor_si128(odd, _mm_slli_epi64(odd, 16))
      odd = _mm_xor_si128(odd, _mm_slli_epi64(odd, 32))
      @inline(always) func sums(_ bytes: SIMD2<Int64>) -> SIMD2<Int64> {
        _mm_sad_epu8(_mm_and_si128(bytes, digits), .zero)
      }
      let (counts, odds) = (sums(_mm_set1_epi8(1)), sums(_mm_and_si128(odd, values)))
      let evens = sums(_mm_andnot_si128(odd, values))
      add(count: Int(counts.x), odd: Int(odds.x), even: Int(evens.x))
      add(count: Int(counts.y), odd: Int(odds.y), even: Int(evens.y))
      return text.slice(16, text.count)
    #else
      return text
    #endif
  }
}
