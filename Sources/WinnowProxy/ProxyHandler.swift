import WinnowConfig
import WinnowEngine
import WinnowHTTP
import WinnowNet

/// One worker's part of the proxy: turns away the requests that must not go upstream, and starts an exchange for the rest.
final class ProxyHandler: RequestHandler {
  let proxy: Proxy
  let loop: EventLoop
  /// Those that no exchange is using.
  var spareTimers: [QuietTimer] = []

  private(set) var upstreams: Upstreams
  private var generation: Int
  /// A small body can still be a lot of work, as under a pattern that backtracks.
  private let filter = BodyFilter(workLimit: 4_000_000)
  let requestChecker = RequestChecker()
  private var lastPlain = (report: Report(outcome: .unchecked), header: [UInt8]())
  private var lastReportID = UInt64.random(in: .min ... .max)

  /// A request that has passed through this many proxies of our name is going round in a circle.
  private static let hopLimit = 8

  init(_ proxy: Proxy, on loop: EventLoop) {
    self.proxy = proxy
    self.loop = loop
    generation = proxy.generation.load(ordering: .acquiring)
    upstreams = Upstreams(proxy.current.withLock { $0 }, on: loop)
  }

  func handle(_ request: consuming RequestHead, responder: any Responder) -> (any RequestObserver)? {
    noticeReload()
    let way = upstreams.way(for: &request.target)
    let gateway = way.gateway
    let match: Match
    let override: DebugMode?
    do {
      match = try admit(request, to: gateway)
      override = try gateway.isDebugging ? DebugMode(request.headers) : nil
    } catch {
      refuse(error, request: request, at: gateway, responder: responder)
      return nil
    }
    let requestMode = match.requestMode(under: override)
    let findings = requestMode == .off ? nil : findings(inHead: request, match: match, mode: requestMode)
    let isRefused = findings != nil && requestMode == .block
    // A refusal waits for a body that is checked too, so that it lists every fault.
    if request.hasBody, case let steps = steps(for: request, match: match, debugMode: override, at: gateway),
      !steps.isEmpty,
      !isRefused || steps.contains(where: { $0 is RequestCheck })
    {
      let held = HeldRequest(
        request, steps: steps, match: match, debugMode: override, handler: self, gateway: gateway,
        upstream: way.upstream,
        responder: responder)
      held.findings = findings
      return held
    }
    let exchange = Exchange(
      request, match: match, debugMode: override, handler: self, gateway: gateway, upstream: way.upstream,
      responder: responder)
    if let findings { exchange.note(findings) }
    if isRefused, let issues = findings?.issues {
      exchange.refuse(with: .refusal(of: issues), reason: .refused, detail: HTTPError.faultyRequest.detail)
      return nil
    }
    exchange.start(consume request)
    return exchange
  }

  func refuse(_ error: HTTPError, responder: any Responder) {
    refuse(error, request: RequestHead(method: "", target: []), at: upstreams.top.gateway, responder: responder)
  }

  /// For work here on the loop, which it gives up if there is too much.
  var engine: Filter { filter.filter }

  /// Runs a job that needs a filter here on the loop. Nil if it is too much work for that.
  func filterAtOnce<Result>(_ job: FilterJob, _ work: (BodyFilter) -> Result) -> Result? {
    guard job.isSmall, case let result = work(filter), !filter.gaveUp else { return nil }
    return result
  }

  /// Runs work that needs a filter on another thread, and then `completion` on the loop.
  func filterElsewhere<Result: Sendable>(
    _ work: @escaping @Sendable (BodyFilter) -> Result, completion: @escaping (Result) -> Void
  ) {
    proxy.pool.run(work, thenOn: loop, completion: completion)
  }

  /// The value of the report header. Runs of responses without issues have the same one.
  func header(for report: Report) -> [UInt8] {
    guard report.isPlain else { return report.header }
    if lastPlain.header.isEmpty || !report.hasPlainHeader(of: lastPlain.report) { lastPlain = (report, report.header) }
    return lastPlain.header
  }

  /// Twelve hex digits. An odd step from a random start does not repeat, and asks the system for nothing.
  func nextReportID() -> String {
    lastReportID &+= 0x9E37_79B9_7F4B
    return String(unsafeUninitializedCapacity: 12) { [id = lastReportID] digits in
      for place in 0..<12 {
        digits[11 - place] = ("0123456789abcdef" as StaticString).bytes[Int(id >> (4 * place) & 15)]
      }
      return 12
    }
  }

  private func noticeReload() {
    let latest = proxy.generation.load(ordering: .acquiring)
    guard latest != generation else { return }
    generation = latest
    upstreams.retire()
    upstreams = Upstreams(proxy.current.withLock { $0 }, on: loop)
  }

  private func admit(_ request: RequestHead, to gateway: Gateway) throws(HTTPError) -> Match {
    let method = request.method.utf8
    if method.equalsIgnoringCase("TRACE") || method.equalsIgnoringCase("CONNECT") {
      throw HTTPError(405, "TRACE and CONNECT are not forwarded. Use the proxy as a base URL, not as an HTTP proxy.")
    }
    if gateway.lendsCredentials { try admitToCredentials(request.headers, of: gateway) }
    if request.headers.contains(.via),
      request.headers.list(.via).count(where: { $0.suffix(7).equalsIgnoringCase(" winnow") }) >= Self.hopLimit
    {
      throw HTTPError(508, "The upstream leads back to this proxy. Check the upstream setting.")
    }
    guard let match = gateway.snapshot.match(request) else {
      throw HTTPError(400, "The path has a . or .. segment. Resolve it before sending the request.")
    }
    if let outage = gateway.outage { throw outage }
    if gateway.mayLookUpWithCredentials, match.hasLookups { try admitToCredentials(request.headers, of: gateway) }
    if !match.isDescribed { proxy.noOperationMatched(request, in: gateway.snapshot) }
    return match
  }

  private func admitToCredentials(_ headers: Headers, of gateway: Gateway) throws(HTTPError) {
    let host = headers[.host]
    guard host.map(gateway.trusts) != false else {
      throw HTTPError(
        403, "The proxy adds credentials, so Host must be an IP address, a local name or publicURL's. Set publicURL.")
    }
    guard headers.values(.origin).allSatisfy({ gateway.trusts(origin: $0, callingHost: host) }) else {
      throw HTTPError(
        403,
        "The proxy adds credentials, so a page's Origin must be on loopback, this request's host or publicURL's. "
          + "Serve the page from one of those.")
    }
  }

  private func refuse(_ error: HTTPError, request: RequestHead, at gateway: Gateway, responder: any Responder) {
    let reason: Report.Reason = error == gateway.outage ? .upstreamError : .refused
    var report = Report(outcome: .unchecked, reason: reason, mode: gateway.snapshot.options.mode)
    report.provenance = Provenance(service: gateway.mount?.name, source: nil)
    var headers = Headers()
    if error.status == 405 { headers.add(.allow, "GET, HEAD, POST, PUT, PATCH, DELETE, OPTIONS") }
    headers.add(.xValidationReport, report.header)
    responder.send(error, headers: headers)
    proxy.sink?.record(
      ExchangeRecord(
        method: request.method, path: gateway.serviceMap.own.prefix + request.path, status: error.status,
        report: report, failure: error.detail))
  }
}
