import WinnowConfig
import WinnowCore
import WinnowEngine
import WinnowExchange

/// Chooses the exchanges that a running proxy surveys: all of them while that is cheap, and always the first of a kind.
struct Sampler {
  /// Time that surveys may still take. Traffic adds to it, and so does waiting.
  private var credit = Self.mostCredit
  private var lastCredited = Instant.now
  /// What the proxy has spent on requests, and since when.
  private var work = (time: Duration.zero, since: Instant.now)
  private var kinds: Set<Int> = []
  private var lastValid: (route: String?, status: Int?)

  private static var mostCredit: Duration { .milliseconds(50) }
  /// Anyone can make up paths, which must leave room for the contracts' own kinds.
  private static var kindLimits: (described: Int, other: Int) { (20_000, 2000) }
  /// About what the proxy spends on a request, apart from filtering it.
  private static var relayNanoseconds: Int { 20_000 }

  mutating func wants(_ record: borrowing ExchangeRecord) -> Bool {
    let nanoseconds = (record.filterTime?.nanoseconds ?? 0) + Self.relayNanoseconds
    dropSavingsIfBusy(after: .nanoseconds(nanoseconds))
    add(.nanoseconds(nanoseconds / 128))
    return isFirstOfItsKind(record) || credit > .zero
  }

  /// Allows a 500th of one core under steady traffic, and a 20th of a pause in it.
  mutating func creditWaiting() {
    let now = Instant.now
    let waited = now - lastCredited
    add(waited / (waited > .milliseconds(200) ? 20 : 500))
    lastCredited = now
  }

  mutating func charge(_ time: Duration) { credit = max(credit - time, .zero - Self.mostCredit) }

  private mutating func add(_ time: Duration) { credit = min(credit + time, Self.mostCredit) }

  /// A proxy that works over half of the time has none to spare for a burst of surveys.
  private mutating func dropSavingsIfBusy(after time: Duration) {
    work.time += time
    guard work.time > .milliseconds(10) else { return }
    let now = Instant.now
    if now - work.since < work.time * 2 { credit = min(credit, .zero) }
    work = (.zero, now)
  }

  /// A kind is a route with a status, or with a fault.
  private mutating func isFirstOfItsKind(_ record: borrowing ExchangeRecord) -> Bool {
    if record.report.outcome == .valid, record.report.provenance == nil {
      guard lastValid != (record.report.contract, record.upstreamStatus) else { return false }
      lastValid = (record.report.contract, record.upstreamStatus)
    }
    let name = record.match?.isDescribed == true ? record.match?.name : nil
    guard kinds.count < (name == nil ? Self.kindLimits.other : Self.kindLimits.described) else { return false }
    let service = record.report.provenance?.service.map(Digest.of(text:)) ?? 0
    let route =
      name.map { Digest.of(text: $0) &* 1021 &+ service } ?? Self.shape(of: record.path)
      &+ Digest.of(text: record.method)
    var isFirst = kinds.insert(route &+ (record.upstreamStatus ?? 0)).inserted
    guard record.report.outcome == .invalid || record.report.hasIssues else { return isFirst }
    if record.report.outcome == .invalid {
      isFirst = kinds.insert(route &+ record.report.reason.hashValue).inserted || isFirst
    }
    let groups = record.report.groups
    // By index, since a group is costly to copy.
    for index in groups.indices where groups[index].action != .sanitized && groups[index].action != .warned {
      let fault = Digest.of(text: groups[index].path) &* 31 &+ Digest.of(text: groups[index].rule)
      isFirst = kinds.insert(route &* 31 &+ fault).inserted || isFirst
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
