import WinnowConfig
import WinnowEngine

/// Takes the record of each finished exchange. It is called on the worker threads, and must not block.
package protocol ExchangeSink: Sendable {
  /// Whether records are to have a transcript, and even a body without issues.
  var wantsDetails: Bool { get }

  func record(_ exchange: consuming ExchangeRecord)

  /// Takes a stream's report as it grows, until the record of an exchange with the same id.
  func record(stream progress: StreamTally.Progress)
}

package struct ExchangeRecord: Sendable {
  /// Stands for a client that left before it was answered.
  package static let clientLeftStatus = 499

  /// Empty, like the path, for a request that could not be read.
  package var method: String
  /// Without the query, and without parameters such as `;jsessionid=`.
  package var path: ArraySlice<UInt8>
  /// Not masked.
  package var query: ArraySlice<UInt8> = []
  /// The name of a GraphQL operation, which is empty if it has none, and how many `errors` its answer has.
  package var operation: String?
  package var errors = 0
  /// Of the upstream's body, as it was sent.
  package var size = 0
  /// False for the exchanges that a busy proxy takes no closer look at.
  package var isSampled = true
  /// What the client was sent.
  package var status: Int
  /// Nil if no response came.
  package var upstreamStatus: Int?
  package var report: Report
  /// Until the end of a buffered body, or the head of a streamed one.
  package var upstreamTime: Duration?
  package var filterTime: Duration?
  /// When there are issues, or the sink wants details. A report that does not list them depends on it.
  package var body: KeptBody?
  /// Why the exchange failed, for the log.
  package var failure: String?
  /// Whether it is a successful JSON answer that the app's models leave out.
  package var lacksModel = false
  /// These two only if the sink wants details.
  package var match: Match?
  package var transcript: Transcript?

  package init(
    method: String, path: ArraySlice<UInt8>, status: Int, report: Report, upstreamTime: Duration? = nil,
    filterTime: Duration? = nil, body: KeptBody? = nil, failure: String? = nil
  ) {
    self.method = method
    self.path = path.prefix { $0 != UInt8(ascii: ";") }
    self.status = status
    self.report = report
    self.upstreamTime = upstreamTime
    self.filterTime = filterTime
    self.body = body
    self.failure = failure
  }
}
