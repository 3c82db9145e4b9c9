import WinnowConfig
import WinnowCore
import WinnowEngine
import WinnowHTTP

/// A body that grows within `limits.jsonBody` and the memory budget, whether it is being received or decoded.
struct BodyBuffer: Sendable {
  let declaredLength: Int?
  let claim: MemoryClaim
  private(set) var bytes: [UInt8] = []
  let limit: Int
  private var capacity = 0

  init(declaredLength: Int?, budget: MemoryBudget, limits: Settings.Limits) {
    self.declaredLength = declaredLength
    claim = MemoryClaim(on: budget, limit: limits.buffered)
    limit = limits.jsonBody
  }

  /// An empty buffer for a decoded form of another, under the same claim.
  init(decoding other: BodyBuffer, expectedLength: Int) {
    (declaredLength, claim, limit) = (min(expectedLength, other.limit), other.claim, other.limit)
  }

  /// Makes room for the declared length, so that a body that cannot fit is found out before it is received.
  mutating func reserve() -> BodyFault? { declaredLength.flatMap { makeRoom(for: $0) } }

  /// After a fault, the bytes have not been added.
  mutating func append(_ more: Span<UInt8>) -> BodyFault? {
    let count = bytes.count + more.count
    if count > capacity, let fault = makeRoom(for: max(count, min(capacity * 3 / 2, limit))) { return fault }
    bytes.append(copying: more)
    return nil
  }

  /// Takes a whole body without copying it.
  mutating func adopt(_ whole: [UInt8]) throws(BodyFault) {
    try claimRoom(for: whole.count)
    bytes = whole
  }

  /// Replaces the content with what `write` puts into so much space. It returns how much that was.
  mutating func refill(upTo size: Int, _ write: (UnsafeMutableBufferPointer<UInt8>) -> Int) throws(BodyFault) {
    try claimRoom(for: size)
    bytes = []
    bytes = Array(unsafeUninitializedCapacity: size) { space, count in count = write(space) }
  }

  private mutating func makeRoom(for count: Int) -> BodyFault? {
    do { try claimRoom(for: count) } catch { return error }
    bytes.reserveCapacity(count)
    return nil
  }

  private mutating func claimRoom(for count: Int) throws(BodyFault) {
    guard count <= limit else { throw .tooLarge }
    // As much again is claimed for the tape and the output, or bodies could fill the budget and none be filtered.
    try claim.grow(by: 2 * (count - capacity))
    capacity = count
  }
}

extension MemoryClaim {
  func grow(by count: Int) throws(BodyFault) {
    guard tryGrow(by: count) else { throw .overBudget }
  }
}
