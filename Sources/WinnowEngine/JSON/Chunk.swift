import WinnowCore

#if arch(x86_64)
  import _Builtin_intrinsics.intel
#elseif arch(arm64)
  import _Builtin_intrinsics.arm.neon
#endif

/// Sixteen bytes, compared at once. Each answer has a bit for each byte, the first lowest.
///
/// Swift's own SIMD comparisons are loops that the optimizer may or may not turn into vector instructions, and when it
/// does not they are fifty times slower. So this names SSE2's and NEON's.
struct Chunk {
  let bytes: SIMD16<UInt8>

  #if arch(x86_64)
    /// The bytes that are not plain text.
    @inline(always) var stops: UInt64 {
      // Adding one turns DEL negative too.
      let unprintable = _mm_cmplt_epi8(_mm_add_epi8(lanes, _mm_set1_epi8(1)), _mm_set1_epi8(0x21))
      return Self.bits(of: _mm_or_si128(_mm_or_si128(equal(to: 0x22), equal(to: 0x5C)), unprintable))
    }

    @inline(always) var spaces: UInt64 { Self.bits(of: equal(to: 0x20)) }

    @inline(always) private var lanes: SIMD2<Int64> { unsafeBitCast(bytes, to: SIMD2<Int64>.self) }
    @inline(always) private func equal(to byte: Int8) -> SIMD2<Int64> { _mm_cmpeq_epi8(lanes, _mm_set1_epi8(byte)) }
    @inline(always) private static func bits(of marks: SIMD2<Int64>) -> UInt64 {
      UInt64(UInt32(bitPattern: _mm_movemask_epi8(marks)))
    }
  #elseif arch(arm64)
    /// The bytes that are not plain text.
    @inline(always) var stops: UInt64 {
      let unprintable = vcgeq_u8(vsubq_u8(bytes, vdupq_n_u8(0x20)), vdupq_n_u8(0x5F))
      return Self.bits(of: vorrq_u8(vorrq_u8(equal(to: 0x22), equal(to: 0x5C)), unprintable))
    }

    @inline(always) var spaces: UInt64 { Self.bits(of: equal(to: 0x20)) }

    @inline(always) private func equal(to byte: UInt8) -> SIMD16<UInt8> { vceqq_u8(bytes, vdupq_n_u8(byte)) }

    /// NEON has no instruction for this. Each byte keeps the bit of its place, and each half is summed.
    @inline(always) private static func bits(of marks: SIMD16<UInt8>) -> UInt64 {
      let places = vandq_u8(marks, SIMD16(1, 2, 4, 8, 16, 32, 64, 128, 1, 2, 4, 8, 16, 32, 64, 128))
      return UInt64(vaddv_u8(vget_low_u8(places))) | UInt64(vaddv_u8(vget_high_u8(places))) << 8
    }
  #else
    @inline(always) var stops: UInt64 { stopsByWords }
    @inline(always) var spaces: UInt64 { spacesByWords }
  #endif

  /// These need no vectors, and the tests hold the others to them.
  var stopsByWords: UInt64 { byWords { $0.unplainBytes } }

  var spacesByWords: UInt64 {
    byWords { word in
      let (others, lowBits) = (word ^ 0x2020_2020_2020_2020, 0x7F7F_7F7F_7F7F_7F7F as UInt64)
      return ~((others & lowBits) &+ lowBits | others | lowBits)
    }
  }

  /// The product gathers the top bits of a word's bytes.
  @inline(always) private func byWords(_ topBits: (UInt64) -> UInt64) -> UInt64 {
    let words = unsafeBitCast(bytes, to: SIMD2<UInt64>.self)
    func bits(_ word: UInt64) -> UInt64 { (topBits(UInt64(littleEndian: word)) &* 0x0002_0408_1020_4081) >> 56 }
    return bits(words.x) | bits(words.y) << 8
  }
}
