import Foundation
import WinnowEngine
import WinnowProxy

/// A record as it is kept. Its body is not masked yet.
struct Exchange {
  /// Counts all exchanges, from 1.
  let sequence: Int
  let time: Date
  var record: ExchangeRecord
}

/// The newest exchanges. Those with issues are kept apart, so that clean traffic cannot push them out.
struct History {
  private var clean = Ring(length: 100)
  /// Thousands of small reports would fit in the byte limit, but they scatter the heap and slow every dirty request.
  private var withIssues = Ring(length: 500)
  private var count = 0

  mutating func add(_ record: ExchangeRecord, at time: Date) {
    count += 1
    if record.report.hasIssues {
      withIssues.add(record, sequence: count, time: time)
    } else {
      clean.add(record, sequence: count, time: time)
    }
  }

  func exchange(reportID: String) -> Exchange? {
    withIssues.newestFirst.first { $0.details?.report.id == reportID }?.exchange
  }

  /// At most `limit` of each kind, oldest first.
  func exchanges(after sequence: Int, limit: Int) -> [Exchange] {
    [clean, withIssues].flatMap { $0.newestFirst.prefix(limit).prefix { $0.sequence > sequence }.map(\.exchange) }
      .sorted { $0.sequence < $1.sequence }
  }
}

/// Slots that are overwritten in turn, so that keeping an exchange allocates nothing.
private struct Ring {
  private var slots: [Slot]
  private var oldest = 0
  private var end = 0
  private var bytes = 0

  private static var byteLimit: Int { 32 << 20 }

  init(length: Int) { slots = Array(repeating: Slot(), count: length) }

  var newestFirst: some Sequence<Slot> { (oldest..<end).reversed().lazy.map { slots[$0 % slots.count] } }

  mutating func add(_ record: ExchangeRecord, sequence: Int, time: Date) {
    if end - oldest == slots.count { forgetOldest() }
    bytes += slots[end % slots.count].fill(with: record, sequence: sequence, time: time, within: Self.byteLimit / 2)
    end += 1
    while bytes > Self.byteLimit { forgetOldest() }
  }

  private mutating func forgetOldest() {
    bytes -= slots[oldest % slots.count].release()
    oldest += 1
  }
}

private struct Slot {
  struct Details {
    let report: Report
    let replay: Replay?
  }

  private(set) var sequence = 0
  private var size = 0
  private var time = Date.distantPast
  private var method = ""
  /// A copy, since the record's slice would keep the query alive.
  private var path: [UInt8] = []
  private var status = 0
  private var verdict: (outcome: Report.Outcome, reason: Report.Reason?, mode: Mode) = (.unchecked, nil, .repair)
  private var contractName: String?
  private var times: (upstream: Duration?, filter: Duration?)
  private var failure: String?
  /// Only for an exchange with issues. Most have none, and are cheaper to keep as the few fields above.
  private(set) var details: Details?

  private static var longestPath: Int { 256 }

  var exchange: Exchange {
    let report = Report(outcome: verdict.outcome, reason: verdict.reason, mode: verdict.mode, contract: contractName)
    let record = ExchangeRecord(
      method: method, path: path[...], status: status, report: details?.report ?? report,
      upstreamTime: times.upstream, filterTime: times.filter, replay: details?.replay, failure: failure)
    return Exchange(sequence: sequence, time: time, record: record)
  }

  /// Returns about how much memory the details hold on to. A body that would take it past `limit` is left out.
  mutating func fill(with record: ExchangeRecord, sequence: Int, time: Date, within limit: Int) -> Int {
    (self.sequence, self.time, method, status) = (sequence, time, record.method, record.status)
    verdict = (record.report.outcome, record.report.reason, record.report.mode)
    (contractName, times, failure) = (record.report.contract, (record.upstreamTime, record.filterTime), record.failure)
    record.path.withUnsafeBufferPointer {
      path.replaceSubrange(path.indices, with: UnsafeBufferPointer(rebasing: $0.prefix(Self.longestPath)))
    }
    guard record.report.hasIssues else { return 0 }

    size = 256 + record.report.issues.byteCount
    size += record.report.groups.reduce(0) { $0 + 192 + $1.path.utf8.count + $1.first.utf8.count }
    let bodySize = record.replay?.byteCount ?? 0
    let keepsBody = size + bodySize <= limit
    if keepsBody { size += bodySize }
    details = Details(report: record.report, replay: keepsBody ? record.replay : nil)
    return size
  }

  /// Returns the size that `fill` did.
  mutating func release() -> Int {
    guard size > 0 else { return 0 }
    defer { (details, size) = (nil, 0) }
    return size
  }
}
