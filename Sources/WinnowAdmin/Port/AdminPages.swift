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

    let settings = admin.settings.withLock { $0 }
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
      let record = try exchange(reportID: path[1]).record
      return Answer(body: (record.replay?.completing(record.report) ?? record.report).full + [.newline])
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

  private func exchange(reportID: String) throws(HTTPError) -> Exchange {
    guard let exchange = admin.ledger.exchange(reportID: reportID) else {
      throw HTTPError(404, "No report has this id here: only the newest are kept. Repeat the request for a new one.")
    }
    return exchange
  }

  private func maskedBody(of exchange: Exchange, isBefore: Bool) throws(HTTPError) -> Answer {
    guard let replay = exchange.record.replay else { throw HTTPError(404, "The body was too large to keep.") }
    guard isBefore || replay.isChanged else {
      throw HTTPError(404, "The body was passed on unchanged, or refused, so there is no second version.")
    }
    guard let masked = replay.masked(asItLeft: !isBefore) else {
      throw HTTPError(404, "The body is not well-formed JSON, so its secrets cannot be masked and it is not shown.")
    }
    return Answer(body: masked)
  }
}
