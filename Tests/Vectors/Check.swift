// Holds the vector forms in Chunk.swift to the word-wise ones. It is built without a system library, for `run`.

/// Every byte in every place among spaces and among letters, and then random chunks. Returns the exit status.
@_cdecl("check")
public func check() -> Int32 {
  func differs(_ bytes: SIMD16<UInt8>) -> Bool {
    let chunk = Chunk(bytes: bytes)
    return chunk.stops != chunk.stopsByWords || chunk.spaces != chunk.spacesByWords
  }
  for number in 0..<2 * 16 * 256 {
    var bytes = SIMD16<UInt8>(repeating: number < 16 * 256 ? 0x20 : 0x61)
    bytes[number / 256 % 16] = UInt8(truncatingIfNeeded: number)
    if differs(bytes) { return 1 }
  }
  var state: UInt64 = 1
  for _ in 0..<1_000_000 {
    var bytes = SIMD16<UInt8>()
    for place in 0..<16 {
      state = state &* 6_364_136_223_846_793_005 &+ 1_442_695_040_888_963_407
      bytes[place] = UInt8(state >> 56)
    }
    if differs(bytes) { return 1 }
  }
  return 0
}
