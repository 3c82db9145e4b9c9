import WinnowConfig
import WinnowCore
import WinnowEngine
import WinnowHTTP
import WinnowNet

/// One request on its way through the proxy: forwards it, then streams the response or buffers it for the filter.
final class Exchange {
  enum Phase {
    case awaitingHead, streaming, buffering
    /// The body is complete, and waits for lookups or for the filter.
    case filtering
    case finished
  }

  let handler: ProxyHandler
  let gateway: Gateway
  let client: UpstreamClient
  let match: Match
  let debugMode: DebugMode?
  let address: PublicAddress
  let responder: any Responder

  var phase = Phase.awaitingHead
  var record: ExchangeRecord
  var call: (any UpstreamCall)?
  /// The upstream's head, while its body is buffered.
  var head = ResponseHead(status: 0)
  var body: BodyBuffer?
  var contract: Contract?
  /// Whether the response has a schema that could not be compiled.
  var isContractBroken = false
  var lookups: [LookupFetch] = []
  /// The client's `If-None-Match`, if that held tags of ours.
  private(set) var sentTags: ArraySlice<UInt8>?
  /// The headers that went upstream, if lookups will need them.
  private(set) var forwardedHeaders: Headers?
  private let started = Instant.now

  var mode: Mode { record.report.mode }
  /// Whether the client may get other bytes than the upstream sent.
  var mayChangeBody: Bool { mode == .repair || mode == .block }
  /// Whether the answer depends on more than the upstream's, so that its validators say nothing about it.
  var isUncacheable: Bool { debugMode != nil || (match.hasLookups && mode != .off) }

  init(
    _ request: borrowing RequestHead, match: Match, debugMode: DebugMode?, handler: ProxyHandler, gateway: Gateway,
    client: UpstreamClient, responder: any Responder
  ) {
    self.handler = handler
    self.gateway = gateway
    self.client = client
    self.match = match
    self.debugMode = debugMode
    self.responder = responder
    address = PublicAddress(request.headers, publicURL: gateway.publicURL)
    var mode = match.options.mode
    debugMode?.apply(to: &mode)
    let report = Report(outcome: .unchecked, mode: mode)
    record = ExchangeRecord(method: request.method, path: request.path, status: 0, report: report)
  }

  func start(_ request: consuming RequestHead) {
    guard request.headers.passHop(ofMethod: request.method) else {
      return send(ResponseHead(status: 200), body: [], reason: .noBody)
    }
    let isWebSocket = request.asksForWebSocket
    let isRead = request.method == "GET" || request.method == "HEAD"
    if isRead, isUncacheable { request.headers.remove(.conditionalGET) }
    if mode != .off, match.expectsOnlyJSON { request.headers.removeByteRange() }
    sentTags = gateway.entityTags.unmapConditions(in: &request.headers, isRead: isRead)
    gateway.prepare(&request, from: responder.peerAddress, at: address)
    if match.hasLookups { forwardedHeaders = request.headers }
    if isWebSocket {
      request.headers.add(.connection, "Upgrade")
      request.headers.add(.upgrade, "websocket")
    }
    call =
      isWebSocket
      ? client.startTunnel(request, delegate: self)
      : client.start(request, expectsJSON: match.name != nil, delegate: self)
    if call == nil { fail(.outOfDescriptors, reason: .refused) }
  }

  /// Ends the exchange, letting go of all that refers back to it.
  func finish() {
    phase = .finished
    call.take()?.cancel()
    for lookup in lookups { lookup.cancel() }
    (lookups, body) = ([], nil)
    handler.proxy.sink?.record(record)
  }

  private func received(_ head: consuming ResponseHead, length: Int?) {
    let upgrade = head.status == 101 ? head.headers[.upgrade] : nil
    head.headers.removeHopByHop()
    if let upgrade { head.headers.add(.upgrade, upgrade) }
    mapHeaders(of: &head)

    guard mode != .off else { return stream(head, length: length, reason: .off) }
    let type = head.headers[.contentType] ?? []
    let expectation = match.expectation(status: head.status, mediaType: type)
    let isJSON = expectation.isOnlyJSON || type.isJSONMediaType
    if let reason = reasonToStream(head, length: length, isJSON: isJSON) {
      // A GET might be answered with other bytes, so their length is unknown here.
      let describesGET = head.status == 304 || (record.method == "HEAD" && isJSON)
      return stream(head, length: describesGET && mayChangeBody ? nil : length, reason: reason)
    }
    contract = expectation.contract
    isContractBroken = expectation.isBroken
    if expectation.contract != nil || isContractBroken { record.report.contract = match.name }
    phase = .buffering
    self.head = consume head
    body = BodyBuffer(declaredLength: length, budget: handler.proxy.budget, limits: gateway.limits)
    if let fault = body?.reserve() { cannotFilter(fault) }
  }

  private func reasonToStream(_ head: ResponseHead, length: Int?, isJSON: Bool) -> Report.Reason? {
    if record.method == "HEAD" || head.forbidsBody || head.status == 205 { return .noBody }
    if head.isByteRange, !match.expectsOnlyJSON { return .partial }
    guard !isJSON || head.status / 100 == 3 else { return nil }
    return length == 0 ? .noBody : isJSON ? .noContract : .notJSON
  }

  private func mapHeaders(of head: inout ResponseHead) {
    head.headers.remove(.xValidationReport)
    if head.headers.carriesURLs { URLMapping(from: gateway.upstream, to: address).apply(to: &head.headers) }
    if head.headers.contains(.setCookie) {
      let isInsecure = gateway.snapshot.settings.insecureCookies
      let mapping = CookieMapping(from: gateway.upstream, to: address, removesSecure: isInsecure)
      if mapping.apply(to: &head.headers), !address.isSecure { handler.proxy.secureCookieWentOverHTTP() }
    }
    if head.status == 304, let sentTags { gateway.entityTags.restoreTag(in: &head.headers, from: sentTags) }
    if mode != .off, match.expectsOnlyJSON { head.headers.remove(.acceptRanges) }
    if gateway.isDebugging { head.headers.extendList(.vary, with: .xValidationMode) }
    if isUncacheable, head.status >= 200 {
      head.headers.set(.cacheControl, "no-store")
      if debugMode != .off, debugMode != .report { head.headers.remove(.validators) }
    }
  }

  func noteUpstreamTime() {
    if record.upstreamTime == nil { record.upstreamTime = Instant.now - started }
  }
}

extension Exchange: UpstreamDelegate {
  var isCongested: Bool { phase == .streaming && responder.isCongested }

  func upstreamSent(interim head: ResponseHead) {
    // The client has had its 100 from the server.
    guard head.status != 100 else { return }
    var head = head
    head.headers.removeHopByHop()
    mapHeaders(of: &head)
    responder.sendInterim(head)
  }

  func upstreamSent(head: consuming ResponseHead, length: Int?) { received(consume head, length: length) }

  func upstreamSent(body bytes: Span<UInt8>) {
    if let fault = body?.append(bytes) { cannotFilter(fault) }
    if phase == .streaming { responder.write(Array(copying: bytes)) }
  }

  func upstreamWantsBody() { responder.pauseRequestBody(false) }

  func upstreamFinished(failure: UpstreamFailure?) {
    call = nil
    noteUpstreamTime()
    if let failure {
      record.failure = failure.detail
      let reason: Report.Reason = failure.kind == .outOfDescriptors ? .refused : .upstreamError
      return fail(HTTPError(failure), reason: reason, proxyStatus: failure.kind)
    }
    guard phase == .streaming else { return bodyArrived() }
    finish()
    responder.end()
  }
}

extension Exchange: RequestObserver {
  func requestBody(_ bytes: Span<UInt8>) {
    if call?.send(bytes) == false { responder.pauseRequestBody(true) }
  }

  func requestEnded() { call?.finishSending() }

  func requestFailed(_ error: HTTPError) { fail(error, reason: .refused) }

  func responseDrained() { call?.resume() }

  func clientLeft() {
    if phase != .streaming {
      record.status = ExchangeRecord.clientLeftStatus
      record.report.reason = .noBody
    }
    finish()
  }
}
