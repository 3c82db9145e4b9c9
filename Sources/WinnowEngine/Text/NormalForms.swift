import Foundation
import WinnowCore

/// What NFC makes of a few scalars.
///
/// Foundation takes microseconds a call, but a language has few pairs of a letter and a mark, so its answers are
/// remembered.
struct NormalForms: ~Copyable {
  /// What NFC does to a starter and the scalar after it.
  enum Pairing: BitwiseCopyable {
    /// Nothing. The second has this combining class.
    case apart(combiningClass: UInt8)
    case merged(EncodedScalar)
    /// It takes one of them apart, or puts another in its place.
    case rearranged
  }

  struct PairEntry: BitwiseCopyable {
    var pair: UInt64 = 0
    var pairing = Pairing.rearranged
  }

  struct ClusterEntry: BitwiseCopyable {
    /// The cluster's bytes, as `Bytes.ends` gives them, and their number.
    var cluster: (UInt64, UInt64, Int) = (0, 0, 0)
    var composed: (UInt64, UInt64) = (0, 0)
    var composedCount = 0
  }

  /// A newcomer evicts an entry, so no input makes these grow or slow down.
  private var pairs = Buffer<PairEntry>()
  private var clusters = Buffer<ClusterEntry>()
  private var answer = Buffer<UInt8>()

  private static var pairSlotBits: Int { 14 }
  private static var clusterSlotBits: Int { 10 }

  /// Must come before any question. Most threads never compose, and are spared the memory.
  @inline(always)
  mutating func prepare() {
    guard pairs.isEmpty else { return }
    pairs.append(PairEntry(), times: 1 << Self.pairSlotBits)
    clusters.append(ClusterEntry(), times: 1 << Self.clusterSlotBits)
  }

  @inline(always)
  private static func slot(for key: UInt64, bits: Int) -> Int { Int((key &* 0x9E37_79B9_7F4A_7C15) &>> (64 &- bits)) }

  @inline(always)
  mutating func pairing(of starter: EncodedScalar, and second: EncodedScalar) -> Pairing {
    let pair = UInt64(starter.bytes) | UInt64(second.bytes) << 32
    let slot = Self.slot(for: pair, bits: Self.pairSlotBits)
    if _fastPath(pairs[slot].pair == pair) { return pairs[slot].pairing }
    if pairs[slot ^ 1].pair == pair { return pairs[slot ^ 1].pairing }
    pairs[slot ^ 1] = pairs[slot]
    pairs[slot] = PairEntry(pair: pair, pairing: learnPairing(of: starter, and: second))
    return pairs[slot].pairing
  }

  @inline(never)
  private func learnPairing(of starter: EncodedScalar, and second: EncodedScalar) -> Pairing {
    let pair = starter.text + second.text
    let composed = Self.askFoundation(pair)
    if composed.utf8.elementsEqual(pair.utf8) {
      let scalar = second.text.unicodeScalars.first.flatMap { ScalarTraits.of($0.value).contains(.sorted) ? $0 : nil }
      return .apart(combiningClass: scalar?.properties.canonicalCombiningClass.rawValue ?? 0)
    }
    guard starter.width > 0, composed.unicodeScalars.count == 1 else { return .rearranged }
    return .merged(composed.withBytes { EncodedScalar(firstOf: $0.paddedWord(at: 0), width: $0.count) })
  }

  /// Valid until the next call.
  mutating func composition(of cluster: Bytes) -> Bytes {
    let (head, tail) = cluster.ends
    let slot = Self.slot(for: head &+ tail &* 31, bits: Self.clusterSlotBits)
    answer.truncate(to: 0)
    if clusters[slot].cluster == (head, tail, cluster.count) {
      withUnsafeBytes(of: clusters[slot].composed) { answer.append(contentsOf: $0.assumingMemoryBound(to: UInt8.self)) }
      answer.truncate(to: clusters[slot].composedCount)
      return answer.bytes
    }
    Self.askFoundation(cluster.text).withBytes { answer.append(contentsOf: $0) }
    if max(cluster.count, answer.count) <= 16 {
      clusters[slot] = ClusterEntry(cluster: (head, tail, cluster.count), composedCount: answer.count)
      withUnsafeMutableBytes(of: &clusters[slot].composed) { [composed = answer.bytes] in $0.copyBytes(from: composed) }
    }
    return answer.bytes
  }

  /// Foundation fails to extend some composed scalars unless they are taken apart first.
  private static func askFoundation(_ text: String) -> String {
    text.decomposedStringWithCanonicalMapping.precomposedStringWithCanonicalMapping
  }
}
