import WinnowConfig
import WinnowContracts
import WinnowCore
import WinnowEngine
import WinnowHTTP

/// The record of an exchange while it is being written, and what the client and the sink are told of it.
struct ExchangeAccount: ~Copyable {
  var record: ExchangeRecord
  let context: WorkerContext
  private(set) var transcript: Transcript?
  /// When the upstream was called.
  var calledAt: Instant?
  /// The id in a head that went before its report was complete.
  private var streamID: String?

  init(_ request: borrowing RequestHead, context: WorkerContext) {
    self.context = context
    record = ExchangeRecord(method: request.method, path: request.path, status: 0, report: Report(outcome: .unchecked))
    (record.query, record.isSampled) = (request.query, context.admitsSample())
    // A body may name a GraphQL operation.
    if context.keepsDetails || request.hasBody { transcript = Transcript(copy request) }
  }

  /// Once the request is complete.
  mutating func noteOperation(by masker: Masker) {
    let body = transcript?.requestBody ?? []
    guard !body.isEmpty || !record.query.isEmpty else { return }
    record.operation = GraphQL.label(urlQuery: record.query, body: body).map(masker.text)
  }

  mutating func noteResponse(_ head: borrowing ResponseHead) {
    record.upstreamStatus = head.status
    if head.status >= 400 { transcript?.errorBody = ([], ContentCoding(head.headers)) }
  }

  mutating func noteResponse(body bytes: Span<UInt8>) {
    record.size += bytes.count
    if record.upstreamStatus ?? 0 >= 400 { transcript?.append(errorBody: bytes) }
  }

  mutating func noteUpstreamTime() {
    if record.upstreamTime == nil, let calledAt { record.upstreamTime = Instant.now - calledAt }
  }

  /// For an answer that no upstream or stand-in gave.
  mutating func noteOwnAnswer(_ reason: Report.Reason) {
    (record.report.reason, record.report.provenance) = (reason, record.report.provenance?.withoutSource)
  }

  /// Gives the report an id, under which it can be read while it grows.
  mutating func beginStream(with report: Report?, isHeadDue: Bool) {
    if let report { record.report.replace(with: report) }
    if isHeadDue { streamID = context.nextReportID() }
    record.report.id = streamID
    if isHeadDue { context.sink?.record(stream: StreamTally.opening(record.report)) }
  }

  mutating func note(_ progress: StreamTally.Progress) {
    record.report.replace(with: progress.report)
    context.sink?.record(stream: progress)
  }

  mutating func addReport(to head: inout ResponseHead) {
    noteUpstreamTime()
    record.status = head.status
    if record.report.id == nil, record.report.requestIssueCount > 0 { record.report.id = context.nextReportID() }
    // A cache would store a 304's report over that of the body it holds.
    if head.status != 304 { head.headers.add(.xValidationReport, context.header(for: record.report)) }
    if head.headers.contains(.accessControlAllowOrigin) {
      head.headers.extendList(.accessControlExposeHeaders, with: .xValidationReport)
    }
    transcript?.responseHeaders = head.headers
  }

  /// Gives the record up, which keeping would otherwise copy.
  mutating func close(_ admission: borrowing Admission) {
    record.lacksModel = admission.match.lacksModel && record.status / 100 == 2 && record.filterTime != nil
    if let streamID { record.report.id = streamID }
    if record.isSampled { context.chargeSample(withBodyOf: record.body?.byteCount ?? 0) }
    if context.keepsDetails, let transcript = transcript.take() {
      (record.transcript, record.match) = (transcript, admission.match)
    }
    if record.report.provenance != nil { record.path = admission.service.serviceMap.own.prefix + record.path }
    context.sink?.record(
      exchange(&record, with: ExchangeRecord(method: "", path: [], status: 0, report: Report(outcome: .unchecked))))
  }
}
