import WinnowCore
import WinnowEngine
import WinnowNet
import WinnowProxy

/// Chooses the exchanges that a running proxy surveys: all of them while that is cheap, and always the first of a kind.
struct Sampler {
  /// Time that surveys may still take. Traffic adds to it, and so does waiting.
  private var credit = Self.mostCredit
  private var kinds: Set<Int> = []

  private static var mostCredit: Duration { .milliseconds(100) }
  private static var kindLimit: Int { 20_000 }
  /// About what the proxy spends on a request, apart from filtering it.
  private static var relayTime: Duration { .microseconds(20) }

  mutating func wants(_ record: borrowing ExchangeRecord) -> Bool {
    let worked = (record.filterTime ?? .zero) + Self.relayTime
    // A 64th, without a division of 128 bits for each request.
    credit = min(credit + .nanoseconds(worked.nanoseconds >> 6), Self.mostCredit)
    return isFirstOfItsKind(record) || credit > .zero
  }

  /// Allows half a percent of one core.
  mutating func credit(waiting time: Duration) { credit = min(credit + time / 200, Self.mostCredit) }

  mutating func charge(_ time: Duration) { credit = max(credit - time, .zero - Self.mostCredit * 10) }

  /// A kind is a route with a status, or with a fault.
  private mutating func isFirstOfItsKind(_ record: borrowing ExchangeRecord) -> Bool {
    guard kinds.count < Self.kindLimit else { return false }
    let route = record.match?.isDescribed == true ? record.match?.name.hashValue ?? 0 : Self.shape(of: record.path)
    var isFirst = kinds.insert(route &+ (record.upstreamStatus ?? 0)).inserted
    guard record.report.outcome != .valid else { return isFirst }
    isFirst = kinds.insert(route &+ record.method.hashValue &+ record.report.reason.hashValue).inserted || isFirst
    for group in record.report.groups where group.action != .sanitized && group.action != .warned {
      isFirst = kinds.insert(route &+ group.path.hashValue &+ group.rule.hashValue).inserted || isFirst
    }
    return isFirst
  }

  /// The same for paths that differ only in segments with digits.
  private static func shape(of path: ArraySlice<UInt8>) -> Int {
    var (whole, segment, hasDigit) = (0, 0, false)
    for byte in path {
      if byte == .slash { (whole, segment, hasDigit) = (whole &* 1_000_003 &+ (hasDigit ? 1 : segment), 0, false) }
      (segment, hasDigit) = (segment &* 131 &+ Int(byte), hasDigit || byte.isDigit)
    }
    return (whole &* 1_000_003 &+ (hasDigit ? 1 : segment)) &<< 10
  }
}
