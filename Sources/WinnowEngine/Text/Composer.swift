import Foundation
import WinnowCore

/// NFC, one cluster (a base and its marks) at a time.
///
/// Foundation takes microseconds a call, but a language has few distinct clusters, so its answers are remembered.
struct Composer: ~Copyable {
  /// NFC at most triples UTF-8 (UAX #15, section 9).
  static var maximumGrowth: Int { 3 }

  struct Entry: BitwiseCopyable {
    /// It comes first, so that an entry's address is that of these bytes.
    var composed: (UInt64, UInt64) = (0, 0)
    /// The cluster's bytes, as `Bytes.ends` gives them, and their number.
    var cluster: (UInt64, UInt64, Int) = (0, 0, 0)
    /// Zero where NFC leaves the cluster alone.
    var composedCount = 0
  }

  /// At their smallest.
  private static var sizeOfFourMarks: Int { 8 }
  private static var slotBits: Int { 12 }
  /// A new cluster evicts one of a pair, so no input makes the table grow or slow down.
  private var entries = Buffer<Entry>()
  private var answer = Buffer<UInt8>()

  /// The text must have passed `HiddenScalarFilter`, which bounds the size of a cluster.
  /// Returns whether that filter may now find more to remove: NFC gives hidden scalars new neighbours, and adds marks.
  mutating func compose(_ text: Bytes, into output: inout TextOutput) -> Bool {
    if entries.isEmpty { entries.append(Entry(), times: 1 << Self.slotBits) }
    var index = 0
    var copied = 0
    var longestChange = 0
    var seen: ScalarTraits = []

    @inline(always)
    func traits(at index: inout Int) -> ScalarTraits {
      let traits = ScalarTraits.of(text.nextScalar(at: &index))
      seen.formUnion(traits)
      return traits
    }

    while index < text.count {
      // ASCII matters only as the base of what follows it.
      while index &+ 1 < text.count, text[index] | text[index &+ 1] < 0x80 { index &+= 1 }
      let start = index
      let base = traits(at: &index)
      let baseEnd = index
      var next = index
      while next < text.count, traits(at: &next).contains(.mark) { index = next }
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
      output.truncate(to: clusterStart)
      output.append(composed, 0..<composed.count)
      longestChange = max(longestChange, composed.count)
    }
    output.append(text, copied..<text.count)
    return longestChange > (seen.contains(.hidden) ? 0 : Self.sizeOfFourMarks + 1)
  }

  /// Nil where NFC leaves the cluster alone. Valid until the next call.
  @inline(always)
  private mutating func composition(of cluster: Bytes) -> Bytes? {
    guard cluster.count <= 16 else { return askFoundation(cluster) }
    let (head, tail) = cluster.ends
    let slot = Int(((head &+ tail &* 31) &* 0x9E37_79B9_7F4A_7C15) >> (64 - Self.slotBits))
    // SAFETY: the shift leaves `slotBits` bits, and the table has that many entries and never grows again.
    assert(entries.count == 1 << Self.slotBits)
    let (entry, spare) = (entries.base + slot, entries.base + (slot ^ 1))
    if _slowPath(entry.pointee.cluster != (head, tail, cluster.count)) {
      (entry.pointee, spare.pointee) = (spare.pointee, entry.pointee)
    }
    if _slowPath(entry.pointee.cluster != (head, tail, cluster.count)) {
      let composed = askFoundation(cluster) ?? Bytes(start: nil, count: 0)
      guard composed.count <= 16 else { return composed }
      (entry.pointee.cluster, entry.pointee.composedCount) = ((head, tail, cluster.count), composed.count)
      withUnsafeMutableBytes(of: &entry.pointee.composed) { $0.copyBytes(from: composed) }
    }
    guard entry.pointee.composedCount > 0 else { return nil }
    // SAFETY: `composed` is the entry's first sixteen bytes, and `composedCount` is at most that.
    let start = UnsafeRawPointer(entry).assumingMemoryBound(to: UInt8.self)
    return Bytes(start: start, count: entry.pointee.composedCount)
  }

  @inline(never)
  private mutating func askFoundation(_ cluster: Bytes) -> Bytes? {
    // Foundation fails to extend some composed scalars, such as Hangul syllables, unless they are taken apart first.
    let decomposed = cluster.text.decomposedStringWithCanonicalMapping
    answer.truncate(to: 0)
    decomposed.precomposedStringWithCanonicalMapping.withBytes { answer.append(contentsOf: $0) }
    return answer.all.equals(cluster) ? nil : answer.all
  }
}
