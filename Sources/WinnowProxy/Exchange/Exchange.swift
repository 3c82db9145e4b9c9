import WinnowConfig
import WinnowCore
import WinnowEngine
import WinnowHTTP
import WinnowNet

/// One request on its way through the proxy. It tells its machine what happens, and does the I/O that the machine asks for.
final class Exchange {
  private let handler: ProxyHandler
  private let upstream: any Upstream
  private let responder: any Responder
  private let started = Instant.now

  private var machine: ExchangeMachine
  private var mapping: HeaderMapping
  private var call: (any UpstreamCall)?
  private var quietTimer: QuietTimer?
  /// Only on a route whose contract refers to others.
  private var lookups: Lookups?
  private var transcript: Transcript?
  /// Only for a stream whose items are filtered.
  private var items: ItemRelay?
  /// The id in a head that went before its report was complete.
  private var streamID: String?

  init(
    _ request: borrowing RequestHead, match: Match, debugMode: DebugMode?, handler: ProxyHandler, gateway: Gateway,
    upstream: any Upstream, responder: any Responder
  ) {
    self.handler = handler
    self.upstream = gateway.stagesRequests ? handler.staging(upstream, for: match, at: gateway) : upstream
    self.responder = responder
    if handler.proxy.keepsDetails { transcript = Transcript(copy request) }
    let address = PublicAddress(request, publicURL: gateway.publicURL)
    let policy = ResponsePolicy(
      match: match, mode: debugMode?.mode(inPlaceOf: match.mode, under: gateway.snapshot.settings) ?? match.mode,
      limits: gateway.limits, purpose: debugMode == .explain ? .explanation : .answer, isHEAD: request.method == "HEAD",
      urls: gateway.mapsURLs ? URLMapping(from: gateway.serviceMap, to: address) : nil, keepsBodies: transcript != nil)
    mapping = HeaderMapping(gateway: gateway, address: address, policy: policy, debugMode: debugMode)
    machine = ExchangeMachine(request, policy: policy, budget: handler.proxy.budget, entityTags: gateway.entityTags)
  }

  func start(_ request: consuming RequestHead) {
    if machine.policy.match.hasLookups {
      lookups = Lookups(like: copy request, from: responder.peerAddress, handler: handler, gateway: mapping.gateway)
    }
    mapping.map(&request, from: responder.peerAddress, mayChangeBody: machine.policy.mayChangeBody)
    perform(machine.start(consume request))
  }

  func note(_ findings: RequestFindings) { machine.record.report.request = findings }

  /// In place of `start`.
  func refuse(with reply: Reply, reason: Report.Reason, detail: String) {
    perform(machine.refuseRequest(with: reply, reason: reason, detail: detail))
  }

  func send(_ body: Span<UInt8>) { if call?.send(body) == false { responder.pauseRequestBody(true) } }

  func upstreamWentQuiet() { perform(machine.upstreamWentQuiet()) }

  func itemsFiltered(_ batch: ItemBatch) {
    // Recorded first, so that the full report has each item that the client has.
    if let progress = batch.progress {
      machine.record.report.replace(with: progress.report)
      handler.proxy.sink?.record(stream: progress)
    }
    if !batch.output.isEmpty { responder.write(batch.output) }
    perform(machine.itemsFiltered(batch.status))
  }

  func itemsCaughtUp() { call?.resume() }

  private func perform(_ action: consuming ExchangeAction) {
    switch consume action {
    case .wait: break
    case .forward(let request): forward(request)
    case .forwardInstead(let request):
      call.take()?.cancel()
      // libcurl cannot start a call from inside the callback of another.
      handler.loop.later { [self] in if case .awaitingHead = machine.phase { forward(request) } }
    case .watchForQuiet:
      if quietTimer == nil { quietTimer = handler.spareTimers.popLast() ?? QuietTimer(on: handler.loop) }
      quietTimer?.start(for: self)
    case .lookUp(let contract):
      lookups?.start(for: contract) { [self] route, lookup in perform(machine.lookedUp(route, lookup)) }
    case .filter(let job):
      if let result = handler.filterAtOnce(job, { $0.run(job) }) { return filtered(result) }
      handler.filterElsewhere({ $0.run(job) }, completion: filtered)
    case .send(var head, let body, let claim):
      addReport(to: &head)
      if let claim { responder.hold(claim) }
      // Recorded first, so that a client can fetch the full report as soon as it has the id.
      finish()
      responder.send(head, body: body)
    case .begin(var head, let length, let pieces, let claim):
      addReport(to: &head)
      if let claim { responder.hold(claim) }
      call?.stopClock()
      responder.begin(head, length: length)
      for piece in pieces where !piece.isEmpty { responder.write(piece) }
    case .beginLate(let head, let start): beginStream(head, length: nil, with: start)
    case .filterItems(let start): filterItems(from: start)
    case .relayItems(let bytes, let ending): items?.take(bytes, ending: ending)
    case .write(let bytes): responder.write(bytes)
    case .end(let last, let claim):
      if let claim { responder.hold(claim) }
      if !last.isEmpty { responder.write(last) }
      finish()
      responder.end()
    case .abort:
      responder.abort()
      finish()
    case .finish: finish()
    }
  }

  private func forward(_ request: RequestHead) {
    call = upstream.call(request, expectsJSON: machine.policy.match.name != nil, delegate: self)
    if call == nil { perform(machine.requestFailed(.outOfDescriptors)) }
  }

  private func beginStream(_ head: ResponseHead, length: Int?, with start: [UInt8] = []) {
    streamID = handler.nextReportID()
    machine.record.report.id = streamID
    handler.proxy.sink?.record(stream: StreamTally.opening(machine.record.report))
    perform(.begin(head, length: length, pieces: [start], nil))
  }

  private func filterItems(from start: StreamStart) {
    if let head = start.head { beginStream(head, length: start.length) }
    guard case .filteringItems = machine.phase else { return }
    machine.record.report.id = streamID
    let filter = ItemFilter(start.rules, report: machine.record.report, budget: handler.proxy.budget)
    items = ItemRelay(filter, for: self, handler: handler, responder: responder, claim: start.claim)
    items?.take(start.bytes, ending: start.ending)
  }

  private func filtered(_ result: Result<FilteredBody, BodyFault>) {
    if case .success(let body) = result, body.report.hasIssues { body.report.id = handler.nextReportID() }
    perform(machine.filtered(result))
  }

  private func map(_ head: inout ResponseHead) {
    if mapping.map(&head, answering: machine.record.path) { handler.proxy.secureCookieWentOverHTTP() }
  }

  private func addReport(to head: inout ResponseHead) {
    if call != nil { noteUpstreamTime() }
    machine.record.status = head.status
    if machine.record.report.id == nil, machine.record.report.requestIssueCount > 0 {
      machine.record.report.id = handler.nextReportID()
    }
    // A cache would store a 304's report over that of the body it holds.
    if head.status != 304 { head.headers.add(.xValidationReport, handler.header(for: machine.record.report)) }
    if head.headers.contains(.accessControlAllowOrigin) {
      head.headers.extendList(.accessControlExposeHeaders, with: .xValidationReport)
    }
    transcript?.responseHeaders = head.headers
  }

  private func noteUpstreamTime() {
    if machine.record.upstreamTime == nil { machine.record.upstreamTime = Instant.now - started }
  }

  /// Lets go of all that refers back to the exchange.
  private func finish() {
    call.take()?.cancel()
    lookups.take()?.cancel()
    items.take()?.cancel()
    if let streamID { machine.record.report.id = streamID }
    if let timer = quietTimer.take() {
      timer.cancel()
      handler.spareTimers.append(timer)
    }
    if let transcript = transcript.take() {
      (machine.record.transcript, machine.record.match) = (transcript, machine.policy.match)
    }
    if machine.record.report.provenance != nil {
      machine.record.path = mapping.gateway.serviceMap.own.prefix + machine.record.path
    }
    handler.proxy.sink?.record(machine.takeRecord())
  }
}

extension Exchange: UpstreamDelegate {
  var isCongested: Bool {
    switch machine.phase {
    case .streaming, .relaying: responder.isCongested
    default: items?.isCongested ?? false
    }
  }

  func upstreamSent(interim head: ResponseHead) {
    // The client has had its 100 from the server.
    guard head.status != 100 else { return }
    var head = head
    map(&head)
    responder.sendInterim(head)
  }

  func upstreamSent(head: consuming ResponseHead, length: Int?) {
    machine.record.upstreamStatus = head.status
    map(&head)
    perform(machine.upstreamSent(head: consume head, length: length))
  }

  func upstreamSent(body bytes: Span<UInt8>) { perform(machine.upstreamSent(body: bytes)) }

  func upstreamWantsBody() { responder.pauseRequestBody(false) }

  func upstreamFinished(failure: UpstreamFailure?) {
    call = nil
    noteUpstreamTime()
    if let failure { perform(machine.upstreamFailed(failure)) } else { perform(machine.upstreamEnded()) }
  }
}

extension Exchange: RequestObserver {
  func requestBody(_ bytes: Span<UInt8>) {
    transcript?.append(requestBody: bytes)
    send(bytes)
  }

  func requestEnded() { call?.finishSending() }

  func requestFailed(_ error: HTTPError) { perform(machine.requestFailed(error)) }

  func responseDrained() { if let items { items.resume() } else { call?.resume() } }

  func clientLeft() { perform(machine.clientLeft()) }
}
