import WinnowConfig
import WinnowCore
import WinnowEngine
import WinnowHTTP
import WinnowNet

/// A request that waits for its JSON body, and then for its steps, before an exchange takes it upstream.
///
///     receiving → examining (decoding, then each step) → handedOn
final class HeldRequest {
  private enum State {
    case receiving
    case examining(by: (any RequestStep)?)
    case handedOn(Exchange)
  }

  let handler: ProxyHandler
  let gateway: Gateway
  let upstream: any Upstream
  let debugMode: DebugMode?
  /// As the client sent it.
  let head: RequestHead
  /// The rules for the answer. A step may choose others.
  var match: Match
  /// What the steps have found or done, for the report.
  var findings: RequestFindings?
  /// The body as UTF-8, without its coding and not yet parsed, or why it cannot be had. Such a body still streams.
  private(set) var json = Result<[UInt8], BodyFault>.failure(.partial)

  private let responder: any Responder
  private var steps: ArraySlice<any RequestStep>
  private var body: RequestBody
  private var replacement: (head: RequestHead, body: [UInt8])?
  private var hasBodyEnded = false
  private var state = State.receiving
  private var quietTimer: LoopTimer?

  private static let smallestUpload = 1 << 20

  init(
    _ head: consuming RequestHead, steps: [any RequestStep], match: Match, debugMode: DebugMode?,
    handler: ProxyHandler, gateway: Gateway, upstream: any Upstream, responder: any Responder
  ) {
    body = RequestBody(of: head, budget: handler.proxy.budget, limits: gateway.limits)
    self.head = head
    self.steps = steps[...]
    self.match = match
    self.debugMode = debugMode
    self.handler = handler
    self.gateway = gateway
    self.upstream = upstream
    self.responder = responder
    guard body.buffer.declaredLength.map({ $0 > Self.smallestUpload }) != false,
      !steps.contains(where: \.needsWholeBody)
    else { return }
    quietTimer = LoopTimer(on: handler.loop) { [weak self] in self?.clientWentQuiet() }
    quietTimer?.start(after: StreamDetector.quietTime)
  }

  // MARK: For steps

  var peerAddress: [UInt8] { responder.peerAddress }
  /// The body's share of the memory budget. Half of it is spare, for the work of a step.
  var claim: MemoryClaim { body.buffer.claim }

  /// Runs work that needs the engine, on the loop if it is little, and then `completion` unless the client has left.
  /// - Parameter other: A body that the work reads besides the request's.
  func work<Value: Sendable>(
    besides other: FilterJob? = nil, _ work: @escaping @Sendable (BodyFilter) -> Value,
    completion: @escaping (Value) -> Void
  ) {
    if other?.isSmall != false, let value = handler.filterAtOnce(job, work) { return completion(value) }
    handler.filterElsewhere(work) { [self] value in if case .examining = state { completion(value) } }
  }

  /// Has the upstream get this in place of what the client sent.
  func replace(head: consuming RequestHead, body: [UInt8]) {
    head.framing = .length(body.count)
    replacement = (head, body)
  }

  /// Goes on to the next step, and after the last to the upstream.
  func proceed() {
    guard case .examining = state else { return }
    guard let step = steps.popFirst() else { return forward() }
    state = .examining(by: step)
    step.run(on: self)
  }

  /// Answers without asking the upstream. `reply` is for an answer that says more than the error does.
  func refuse(_ error: HTTPError, reply: Reply? = nil, reason: Report.Reason = .refused) {
    guard case .examining = state else { return }
    handOn().refuse(with: reply ?? .failure(error, after: nil, proxyStatus: nil), reason: reason, detail: error.detail)
  }

  // MARK: Its course

  private var job: FilterJob {
    FilterJob(
      body: body.buffer, coding: ContentCoding(head.headers), charset: head.headers[.contentType].flatMap(Charset.init),
      contract: nil, options: gateway.snapshot.options)
  }

  private func clientWentQuiet() {
    guard case .receiving = state else { return }
    body.stopWaiting()
    examine()
  }

  private func examine() {
    state = .examining(by: nil)
    if let fault = body.fault {
      responder.pauseRequestBody(true)
      return examine(.failure(fault))
    }
    let job = job
    work({ filter in Result { () throws(BodyFault) in try filter.decode(job).json } }, completion: examine)
  }

  private func examine(_ json: Result<[UInt8], BodyFault>) {
    self.json = json
    proceed()
  }

  private func forward() {
    if body.fault != nil { responder.pauseRequestBody(false) }
    let (head, pieces) = replacement.take().map { ($0.head, [$0.body]) } ?? (head, [body.buffer.bytes, body.overflow])
    let exchange = handOn()
    // The call makes a copy, which the claim stands for until the exchange ends.
    responder.hold(claim)
    claim.resize(to: pieces.reduce(0) { $0 + $1.count })
    body = RequestBody(of: head, budget: handler.proxy.budget, limits: gateway.limits)
    exchange.start(head)
    for piece in pieces where !piece.isEmpty { piece.withSpan(exchange.send) }
    if hasBodyEnded { exchange.requestEnded() }
  }

  private func handOn() -> Exchange {
    let exchange = Exchange(
      head, match: match, debugMode: debugMode, handler: handler, gateway: gateway, upstream: upstream,
      responder: responder)
    if let findings { exchange.note(findings) }
    quietTimer?.cancel()
    // Nothing has been started, so only the transcript takes these.
    for piece in [body.buffer.bytes, body.overflow] { piece.withSpan(exchange.requestBody) }
    if case .examining(let step) = state { step?.cancel() }
    (state, steps, json) = (.handedOn(exchange), [], .failure(.partial))
    return exchange
  }

  /// The exchange that is to hear of the request's end, which makes its record.
  private var exchangeToEnd: Exchange { if case .handedOn(let exchange) = state { exchange } else { handOn() } }
}

extension HeldRequest: RequestObserver {
  func requestBody(_ bytes: Span<UInt8>) {
    if case .handedOn(let exchange) = state { return exchange.requestBody(bytes) }
    body.append(bytes)
    if case .receiving = state { quietTimer?.start(after: StreamDetector.quietTime) }
    if case .receiving = state, body.fault != nil { examine() }
  }

  func requestEnded() {
    hasBodyEnded = true
    if case .handedOn(let exchange) = state { return exchange.requestEnded() }
    if case .receiving = state { examine() }
  }

  func requestFailed(_ error: HTTPError) { exchangeToEnd.requestFailed(error) }
  func responseDrained() { if case .handedOn(let exchange) = state { exchange.responseDrained() } }
  func clientLeft() { exchangeToEnd.clientLeft() }
}
