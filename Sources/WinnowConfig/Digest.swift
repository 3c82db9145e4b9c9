/// FNV-1a, which unlike `Hasher` gives the same value in every process.
package enum Digest {
  package static func of(text: String) -> Int { Int(truncatingIfNeeded: text.withBytes { of($0) }) }

  static func of(_ bytes: some Sequence<UInt8>) -> UInt64 {
    bytes.reduce(0xCBF2_9CE4_8422_2325) { ($0 ^ UInt64($1)) &* 0x100_0000_01B3 }
  }
}
