import Foundation
import WinnowConfig
import WinnowCore
import WinnowEngine
import WinnowHTTP

/// The paths of the admin port.
struct AdminPages {
  struct Answer {
    var contentType = "application/json"
    let body: [UInt8]
    var contentSecurityPolicy = "default-src 'none'; frame-ancestors 'none'"
  }

  let admin: Admin

  private static var plainText: String { "text/plain; charset=utf-8" }

  func answer(_ request: RequestHead) throws(HTTPError) -> Answer {
    guard request.method == "GET" || request.method == "HEAD" else {
      throw HTTPError(405, "The admin port only reads. Use GET.")
    }
    let path = request.path.split(separator: UInt8(ascii: "/")).map(\.text)
    if path == ["healthz"] { return Answer(contentType: Self.plainText, body: Array("ok\n".utf8)) }
    if path == ["metrics"] { return metrics() }

    let settings = admin.rules.withLock { $0 }.settings
    try Access(boundHost: admin.address?.host ?? "", token: settings.admin?.token).check(request)
    switch (path.first, path.count) {
    case (nil, _):
      let page = Page()
      return Answer(contentType: "text/html; charset=utf-8", body: page.body, contentSecurityPolicy: page.policy)
    case ("summary", 1):
      return Answer(body: admin.ledger.totals.summary(until: Date()).serialized + [.newline])
    case ("live", 1):
      let after = request.query.split(separator: UInt8(ascii: "=")).last?.decimalValue ?? 0
      return Answer(body: LiveFeed.update(from: admin.ledger, after: after, settings: settings).serialized)
    case ("reports", 2):
      return Answer(body: try exchange(reportID: path[1]).fullReport.full + [.newline])
    case ("reports", 3) where path[2] == "before" || path[2] == "after":
      return try maskedBody(of: exchange(reportID: path[1]), isBefore: path[2] == "before")
    default:
      throw HTTPError(404, "The admin port serves /, /reports/{id}, /summary, /metrics and /healthz.")
    }
  }

  private func metrics() -> Answer {
    let metrics = Metrics(
      admin.ledger.totals, droppedLogLines: admin.log.droppedLines, webhookFailures: admin.webhook.failures)
    return Answer(contentType: "text/plain; version=0.0.4; charset=utf-8", body: Array(metrics.text.utf8))
  }

  private func exchange(reportID: String) throws(HTTPError) -> KeptExchange {
    guard let exchange = admin.ledger.exchange(where: { $0.record.report.id == reportID }) else {
      throw HTTPError(404, "No report has this id here: only the newest are kept. Repeat the request for a new one.")
    }
    return exchange
  }

  private func maskedBody(of exchange: KeptExchange, isBefore: Bool) throws(HTTPError) -> Answer {
    guard exchange.hasBody else { throw HTTPError(404, "The body was too large to keep.") }
    guard isBefore || exchange.isChanged else {
      throw HTTPError(404, "The body was passed on unchanged, or refused, so there is no second version.")
    }
    guard let masked = exchange.maskedBody(asItLeft: !isBefore) else {
      throw HTTPError(404, "The body is not well-formed JSON, so its secrets cannot be masked and it is not shown.")
    }
    return Answer(body: masked)
  }
}
