import WinnowEngine
import WinnowExchange

/// The counts that are taken of every exchange.
package struct Tally: Sendable {
  private(set) var checked = 0
  private(set) var upstreamFailures = 0
  private(set) var lastFailure: String?

  mutating func add(_ record: borrowing ExchangeRecord) {
    if record.wasChecked { checked += 1 }
    // A document may promise any status, and then it is the API's own answer. Any other is a finding.
    guard record.report.outcome != .valid, !record.hasUndescribedServerError else { return }
    if let status = record.upstreamStatus, (502...504).contains(status) {
      (upstreamFailures, lastFailure) = (upstreamFailures + 1, "it answered \(status)")
    } else if let failure = record.failure, [.upstreamError, .notJSON, .stream].contains(record.report.reason),
      record.report.outcome == .unchecked
    {
      (upstreamFailures, lastFailure) = (upstreamFailures + 1, failure)
    }
  }
}
