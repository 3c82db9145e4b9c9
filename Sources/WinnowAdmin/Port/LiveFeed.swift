import Foundation
import WinnowConfig
import WinnowEngine
import WinnowHTTP

/// What the page polls for: the totals, and the exchanges that it has not seen.
enum LiveFeed {
  static func update(from ledger: Ledger, after sequence: Int, rules: Admin.Rules, steering: Steering, notice: String?)
    -> JSONNode
  {
    let settings = rules.settings
    return .object([
      "upstream": settings.replay != nil
        ? .string("a recording")
        : settings.mock ? .string("made-up answers") : settings.upstream.map { .string($0.url.description) },
      "overrides": steering.listing, "notice": notice.map(JSONNode.string),
      "capture": .string(settings.capture.rawValue),
      "variedRoutes": .array(rules.snapshot.withServices.flatMap(\.overview.variedRoutes).map(JSONNode.string)),
      "mode": .string(settings.mode.rawValue),
      "modelMode": rules.snapshot.overview.models.map { .string($0.mode.rawValue) },
      "stepSeconds": .integer(TimeStep.seconds),
      "exchanges": .array(ledger.exchanges(after: sequence, limit: 250).map { row($0, masker: rules.masker) }),
      "summary": ledger.totalsSinceCleared.summary(until: Date(), withTimelines: true, issueLimit: 300),
    ])
  }

  static func row(_ exchange: KeptExchange, masker: Masker) -> JSONNode {
    let (record, report) = (exchange.record, exchange.record.report)
    return .object([
      "sequence": .integer(exchange.sequence), "time": .integer(Int(exchange.time.timeIntervalSince1970 * 1000)),
      "method": .string(record.method), "path": .string(record.path.prefix(512).text),
      "status": .integer(record.status), "size": .integer(record.size),
      "operation": record.operation.map(JSONNode.string), "errors": .integer(record.errors),
      "outcome": .string(report.outcome.rawValue), "reason": report.reason.map { .string($0.rawValue) },
      "service": report.provenance?.service.map(JSONNode.string),
      "source": report.provenance?.source.map { .string($0.rawValue) },
      "varied": report.provenance.flatMap { $0.varied.isEmpty ? nil : .string($0.varied.joined(separator: ", ")) },
      "mode": .string(report.mode.rawValue), "contract": report.contract.map(JSONNode.string),
      "id": report.hasAnyIssues ? report.id.map(JSONNode.string) : nil,
      "issues": .integer(report.issueCount), "requestIssues": .integer(report.requestIssueCount),
      "restored": report.request.flatMap { $0.restored > 0 ? .integer($0.restored) : nil },
      "query": record.transcript.map { .string(String(masker.query($0.request.query).text.prefix(256))) },
      "failure": record.failure.map(JSONNode.string),
      "upstreamMicroseconds": record.upstreamTime.map { .integer($0.microseconds) },
      "filterMicroseconds": record.filterTime.map { .integer($0.microseconds) },
    ])
  }
}
