import Foundation
import WinnowConfig
import WinnowCore
import WinnowEngine
import WinnowFindings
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
    let path = request.path.split(separator: UInt8(ascii: "/")).map(\.text)
    // Another site's page cannot send a DELETE without asking first, and is never told yes.
    let clears = request.method == "DELETE" && path == ["exchanges"]
    let steers = ["PUT", "DELETE"].contains(request.method) && path == ["overrides"]
    guard request.method == "GET" || request.method == "HEAD" || clears || steers else {
      throw HTTPError(405, "Use GET. Only /exchanges takes DELETE, and only /overrides PUT and DELETE.")
    }
    if path == ["healthz"] { return Answer(contentType: Self.plainText, body: Array("ok\n".utf8)) }
    if path == ["metrics"] { return metrics() }
    if path == ["ca.pem"] { return try authority() }

    let rules = admin.rules.withLock { $0 }
    let access = Access(boundHost: admin.address?.host ?? "", token: rules.settings.admin?.token)
    try access.check(request)
    let steering = Steering(overrides: admin.overrides)
    func masked(_ exchange: KeptExchange) -> MaskedExchange {
      MaskedExchange(exchange, under: rules.snapshot, base: rules.settings.publicURL?.description ?? admin.proxyURL)
    }
    switch (path.first, path.count) {
    case (nil, _):
      let page = Page()
      return Answer(contentType: "text/html; charset=utf-8", body: page.body, contentSecurityPolicy: page.policy)
    case ("summary", 1):
      return Answer(body: admin.ledger.totals.summary(until: Date()).serialized + [.newline])
    case ("live", 1):
      let after = request.query.queryFields().last?.value.utf8.decimalValue ?? 0
      return Answer(
        body: LiveFeed.update(
          from: admin.ledger, after: after, rules: rules, steering: steering, notice: admin.notices.aboutLink
        ).serialized)
    case ("search", 1):
      let fields = Dictionary(request.query.queryFields(keepingPlus: false)) { $1 }
      let found = admin.ledger.exchanges(after: fields["after"].flatMap(Int.init) ?? 0).filter {
        masked($0).holds(fields["for"] ?? "")
      }
      return Answer(body: JSONNode.array(found.map { .integer($0.sequence) }).serialized)
    case ("overrides", 1):
      if steers {
        try access.checkSteering(request)
        try steering.apply(request)
      }
      return Answer(body: steering.listing.serialized + [.newline])
    case ("drift", 1): return Answer(body: admin.drift?.json ?? [])
    case ("har", 1):
      let answered = admin.ledger.exchanges().filter { $0.record.transcript != nil }
      return Answer(body: MaskedExchange.archive(of: answered.lazy.map { masked($0) }))
    case ("exchanges", 1) where clears:
      admin.ledger.clear()
      admin.collector?.clear()
      return Answer(body: Array("{}\n".utf8))
    case ("reports", 2):
      if let report = admin.ledger.reportOfOpenStream(id: path[1]) { return Answer(body: report.full + [.newline]) }
      return Answer(body: try exchange(at: path).fullReport.full + [.newline])
    case ("exchanges", 2):
      let exchange = try exchange(at: path)
      let route = Steering.route(of: exchange.record, under: rules.snapshot)
      return Answer(
        body: masked(exchange).details.merging(
          .object(["route": route.map(JSONNode.string), "row": LiveFeed.row(exchange, masker: rules.masker)])
        ).serialized)
    case ("reports", 3), ("exchanges", 3):
      guard path[2] == "before" || path[2] == "after" else { fallthrough }
      return try maskedBody(of: exchange(at: path), isBefore: path[2] == "before")
    default:
      throw HTTPError(
        404, "The admin port serves /, /reports/{id}, /drift, /har, /summary, /metrics, /healthz and /ca.pem.")
    }
  }

  /// It is public, and a phone that fetches it has no token. This type makes iOS offer to install it.
  private func authority() throws(HTTPError) -> Answer {
    guard let pem = admin.authority else {
      throw HTTPError(404, "There is no local authority. Start winnow with --tls, and without tls.cert.")
    }
    return Answer(contentType: "application/x-x509-ca-cert", body: pem)
  }

  private func metrics() -> Answer {
    let metrics = Metrics(
      admin.ledger.totals, droppedLogLines: admin.log.droppedLines, webhookFailures: admin.webhook.failures)
    return Answer(contentType: "text/plain; version=0.0.4; charset=utf-8", body: Array(metrics.text.utf8))
  }

  /// A report is named by its id, and an exchange by its number.
  private func exchange(at path: [String]) throws(HTTPError) -> KeptExchange {
    let (id, number) = path[0] == "reports" ? (path[1], nil) : ("", Int(path[1]))
    guard let exchange = admin.ledger.exchange(where: { $0.record.report.id == id || $0.sequence == number }) else {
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
