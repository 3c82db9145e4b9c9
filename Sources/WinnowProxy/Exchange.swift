import WinnowCore
import WinnowExchange
import WinnowHTTP
import WinnowNet

/// Drives one request through the proxy. It tells its machine what happens, and does the I/O that the machine asks for.
final class Exchange {
  private var machine: ExchangeMachine
  private let handler: ProxyHandler
  private let upstreams: Upstreams
  private let service: ServiceRules
  private let responder: any Responder
  private var call: (any UpstreamCall)?
  private var sideCalls: [SideCall] = []
  private var quietTimer: QuietTimer?
  private var isFinished = false

  init(
    _ request: borrowing RequestHead, _ admission: consuming Admission, handler: ProxyHandler, responder: any Responder
  ) {
    (self.handler, upstreams, service, self.responder) = (handler, handler.upstreams, admission.service, responder)
    machine = ExchangeMachine(request, consume admission, context: handler.context)
  }

  func start(_ request: consuming RequestHead) { perform(machine.start(request)) }

  func wentQuiet() { perform(machine.wentQuiet()) }

  private func perform(_ action: consuming ExchangeAction) {
    switch consume action {
    case .wait: break
    case .watchForQuiet:
      if quietTimer == nil { quietTimer = handler.spareTimers.popLast() ?? QuietTimer(on: handler.loop) }
      quietTimer?.start(for: self)
    case .pauseRequestBody: responder.pauseRequestBody(true)
    case .forward(let request, let body): forward(request, body)
    case .forwardInstead(let request):
      call.take()?.cancel()
      // libcurl cannot start a call from inside the callback of another.
      handler.loop.later { [self] in if !isFinished { forward(request, nil) } }
    case .fetch(let requests): fetch(requests)
    case .work(let work):
      if let done = work.runBriefly(with: handler.filter) { return perform(machine.worked(done)) }
      handler.pool.run(work.run, thenOn: handler.loop) { [self] done in
        perform(machine.worked(done))
        if call != nil, !isCongested { call?.resume() }
      }
    case .sendInterim(let head): responder.sendInterim(head)
    case .send(let head, let body, let claim):
      if let claim { responder.hold(claim) }
      finish()
      responder.send(head, body: body)
    case .begin(let head, let length, let pieces, let claim):
      if let claim { responder.hold(claim) }
      call?.stopClock()
      responder.begin(head, length: length)
      for piece in pieces where !piece.isEmpty { responder.write(piece) }
      tellIfClientIsReady()
    case .write(let bytes):
      if !bytes.isEmpty { responder.write(bytes) }
      tellIfClientIsReady()
    case .end(let last, let claims):
      claims.forEach(responder.hold)
      if !last.isEmpty { responder.write(last) }
      finish()
      responder.end()
    case .abort(let last):
      if !last.isEmpty { responder.write(last) }
      finish()
      responder.abort()
    case .finish: finish()
    }
  }

  private func forward(_ request: RequestHead, _ body: HeldBody?) {
    quietTimer?.cancel()
    let match = machine.match
    call = upstreams.upstream(of: service, for: match).call(request, expectsJSON: match.name != nil, delegate: self)
    guard call != nil else { return perform(machine.requestFailed(.outOfDescriptors)) }
    guard let body else { return }
    responder.hold(body.claim)
    var wantsMore = true
    for piece in body.pieces where !piece.isEmpty { wantsMore = piece.withSpan { call?.send($0) } == true }
    if body.isComplete { call?.finishSending() }
    if !isFinished { responder.pauseRequestBody(!wantsMore && !body.isComplete) }
  }

  private func fetch(_ requests: [SideRequest]) {
    var awaited = requests.count
    sideCalls = requests.map { request in
      SideCall(request, through: upstreams) { [self] in
        awaited -= 1
        if awaited == 0 { handler.loop.later { [self] in perform(machine.fetched()) } }
      }
    }
  }

  private func tellIfClientIsReady() { if !isFinished, !responder.isCongested { perform(machine.clientIsReady()) } }

  /// Lets go of all that refers back to the exchange.
  private func finish() {
    isFinished = true
    call.take()?.cancel()
    while let side = sideCalls.popLast() { side.cancel() }
    if let timer = quietTimer.take() {
      timer.cancel()
      handler.spareTimers.append(timer)
    }
  }
}

extension Exchange: UpstreamDelegate {
  var isCongested: Bool { machine.holdsUpstreamBack(isClientBehind: responder.isCongested) }

  func upstreamSent(interim head: ResponseHead) { perform(machine.upstreamSent(interim: head)) }
  func upstreamSent(head: consuming ResponseHead, length: Int?) {
    perform(machine.upstreamSent(head: head, length: length))
  }
  func upstreamSent(body bytes: Span<UInt8>) { perform(machine.upstreamSent(body: bytes)) }
  func upstreamWantsBody() { responder.pauseRequestBody(false) }

  func upstreamFinished(failure: UpstreamFailure?) {
    call = nil
    perform(machine.upstreamFinished(failure: failure))
  }
}

extension Exchange: RequestObserver {
  func requestBody(_ bytes: Span<UInt8>) {
    if let action = machine.requestBody(bytes) { return perform(action) }
    if call?.send(bytes) == false { responder.pauseRequestBody(true) }
  }

  func requestEnded() { if let action = machine.requestEnded() { perform(action) } else { call?.finishSending() } }
  func requestFailed(_ error: HTTPError) { perform(machine.requestFailed(error)) }
  func clientLeft() { perform(machine.clientLeft()) }

  func responseDrained() {
    tellIfClientIsReady()
    if call != nil, !isCongested { call?.resume() }
  }
}
