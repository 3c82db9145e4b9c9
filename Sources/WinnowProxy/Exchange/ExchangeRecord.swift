import WinnowEngine

/// Takes the record of each finished exchange. It is called on the worker threads, and must not block.
package protocol ExchangeSink: Sendable {
  func record(_ exchange: ExchangeRecord)
}

package struct ExchangeRecord: Sendable {
  /// Stands for a client that left before it was answered.
  package static let clientLeftStatus = 499

  /// Empty, like the path, for a request that could not be read.
  package var method: String
  /// Without the query, and without parameters such as `;jsessionid=`.
  package var path: ArraySlice<UInt8>
  /// What the client was sent.
  package var status: Int
  package var report: Report
  /// Until the end of a buffered body, or the head of a streamed one.
  package var upstreamTime: Duration?
  package var filterTime: Duration?
  /// Only when there are issues. A report that does not list them depends on it.
  package var replay: Replay?
  /// Why the exchange failed, for the log.
  package var failure: String?

  package init(
    method: String, path: ArraySlice<UInt8>, status: Int, report: Report, upstreamTime: Duration? = nil,
    filterTime: Duration? = nil, replay: Replay? = nil, failure: String? = nil
  ) {
    self.method = method
    self.path = path.prefix { $0 != UInt8(ascii: ";") }
    self.status = status
    self.report = report
    self.upstreamTime = upstreamTime
    self.filterTime = filterTime
    self.replay = replay
    self.failure = failure
  }
}
