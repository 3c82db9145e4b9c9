import Foundation

/// NFC, one cluster (a base and its marks) at a time.
///
/// Foundation takes microseconds a call, but a language has few distinct clusters, so its answers are remembered.
struct Composer {
  /// NFC at most triples UTF-8 (UAX #15, section 9).
  static var maximumGrowth: Int { 3 }

  private struct Entry {
    /// The cluster's bytes. Cleaned text has no NUL, so the length is implied.
    var cluster: UInt128 = 0
    /// Nil where NFC leaves the cluster alone.
    var composed: [UInt8]?
  }

  private static var slotBits: Int { 13 }
  /// A new cluster evicts the one in its slot, so no input makes the table grow or slow down.
  private var entries: [Entry] = []

  /// The text must have passed `HiddenScalarFilter`, which bounds the size of a cluster.
  /// Returns the size of the longest cluster that it made, or 0 if it changed nothing.
  mutating func compose(_ text: Bytes, into output: inout TextOutput) -> Int {
    if entries.isEmpty { entries = Array(repeating: Entry(), count: 1 << Self.slotBits) }
    var index = 0
    var copied = 0
    var longestChange = 0
    while index < text.count {
      // ASCII matters only as the base of what follows it.
      while index &+ 1 < text.count, text[index] | text[index &+ 1] < 0x80 { index &+= 1 }
      let start = index
      let base = ScalarTraits.of(text.nextScalar(at: &index))
      let baseEnd = index
      var next = index
      while next < text.count, ScalarTraits.of(text.nextScalar(at: &next)).contains(.mark) { index = next }
      guard index > baseEnd || base.contains(.composable) else { continue }

      // A spacing mark or a jamo can merge with the scalar before it, which may itself have just been composed.
      let followsChange = copied == start
      let before = followsChange ? output.bytes : text.slice(0, start)
      let reach = base.contains(.composable) ? before.count - (before.lastIndex { $0 & 0xC0 != 0x80 } ?? 0) : 0
      let clusterStart = output.count + (start - copied) - reach
      if followsChange {
        output.append(text, copied..<index)
        copied = index
      }
      let cluster = followsChange ? output.bytes.slice(clusterStart, output.count) : text.slice(start - reach, index)
      guard let composed = composition(of: cluster) else { continue }
      output.append(text, copied..<index)
      copied = index
      output.count = clusterStart
      for byte in composed { output.append(byte) }
      longestChange = max(longestChange, composed.count)
    }
    output.append(text, copied..<text.count)
    return longestChange
  }

  @inline(__always)
  private mutating func composition(of cluster: Bytes) -> [UInt8]? {
    guard cluster.count <= MemoryLayout<UInt128>.size else { return Self.askFoundation(cluster) }
    var key: UInt128 = 0
    for byte in cluster { key = key &<< 8 | UInt128(truncatingIfNeeded: byte) }
    let folded = UInt64(truncatingIfNeeded: key) &+ UInt64(truncatingIfNeeded: key >> 64) &* 31
    let slot = Int((folded &* 0x9E37_79B9_7F4A_7C15) >> (64 - Self.slotBits))
    if entries[slot].cluster != key { entries[slot] = Entry(cluster: key, composed: Self.askFoundation(cluster)) }
    return entries[slot].composed
  }

  @inline(never)
  private static func askFoundation(_ cluster: Bytes) -> [UInt8]? {
    // Foundation fails to join a Hangul syllable and a final jamo unless the syllable is taken apart first.
    let decomposed = String(decoding: cluster, as: UTF8.self).decomposedStringWithCanonicalMapping
    let composed = decomposed.precomposedStringWithCanonicalMapping.utf8
    return composed.elementsEqual(cluster) ? nil : Array(composed)
  }
}
