import WinnowConfig
import WinnowCore
import WinnowEngine
import WinnowHTTP

/// The course of one request and its response, without I/O. Each method is an event, and returns what is to be done.
package struct ExchangeMachine: ~Copyable {
  package typealias Action = ExchangeAction

  private var phase = ExchangePhase.awaitingHead
  private var account: ExchangeAccount
  private var admission: Admission
  private var policy: ResponsePolicy
  private var mapping: HeaderMapping
  /// The client's request, if lookups are to be made like it.
  private var lookupModel: RequestHead?

  package init(_ request: borrowing RequestHead, _ admission: consuming Admission, context: WorkerContext) {
    account = ExchangeAccount(request, context: context)
    mapping = HeaderMapping(for: request, admission)
    policy = ResponsePolicy(for: request, admission, at: mapping.address, keepsBodies: context.keepsDetails)
    self.admission = consume admission
    (account.record.report.mode, account.record.report.provenance) = (policy.mode, policy.match.provenance)
  }

  /// The rules that the request goes upstream under.
  package var match: Match { admission.match }

  /// Whether the upstream is to wait before it sends more.
  package func holdsUpstreamBack(isClientBehind: Bool) -> Bool {
    switch phase {
    case .streaming, .relaying: isClientBehind
    case .filteringItems(let backlog): isClientBehind || !backlog.isEmpty
    case .holdingRequest, .awaitingHead, .awaitingRange, .buffering, .lookingUp, .filtering, .finished: false
    }
  }

  // MARK: The client's events

  package mutating func start(_ request: consuming RequestHead) -> Action {
    let context = account.context
    if !request.hasBody, !account.record.query.isEmpty { account.noteOperation(by: admission.service.topMasker) }
    if !admission.match.isDescribed { context.notices.noOperationMatched(request, in: admission.service.snapshot) }
    let findings = admission.requestMode == .off ? nil : context.requestChecker.findings(inHead: request, admission)
    if let findings { account.record.report.request = findings }
    if request.hasBody, let held = HeldRequest(request, admission, findings: findings, budget: context.budget) {
      phase = .holdingRequest(held)
      return held.waiting
    }
    if let findings, admission.requestMode == .block { return refuse(Refusal(of: findings.issues)) }
    return forward(consume request, body: nil)
  }

  /// Nil if the bytes are to go upstream as they are.
  package mutating func requestBody(_ bytes: Span<UInt8>) -> Action? {
    account.transcript?.append(requestBody: bytes)
    guard case .holdingRequest(let held) = phase else { return nil }
    return advance(held, by: held.append(bytes))
  }

  /// Nil if the upstream is to be told.
  package mutating func requestEnded() -> Action? {
    account.noteOperation(by: admission.service.topMasker)
    guard case .holdingRequest(let held) = phase else { return nil }
    return advance(held, by: held.end())
  }

  /// The request cannot be sent, or its body is malformed or has stalled.
  package mutating func requestFailed(_ error: HTTPError) -> Action {
    if account.record.failure == nil { account.record.failure = error.detail }
    return fail(error, reason: .refused, proxyStatus: nil)
  }

  /// The client has taken all that was written.
  package mutating func clientIsReady() -> Action {
    guard case .filteringItems(let backlog) = phase, let round = backlog.nextRound() else { return .wait }
    return .work(round)
  }

  package mutating func clientLeft() -> Action {
    if case .finished = phase { return .wait }
    if !phase.hasResponseBegun {
      (account.record.status, account.record.report.reason) = (ExchangeRecord.clientLeftStatus, .noBody)
    }
    return finish(.finish)
  }

  // MARK: The upstream's events

  package mutating func upstreamSent(interim head: consuming ResponseHead) -> Action {
    // The client has had its 100 from the server.
    guard head.status != 100 else { return .wait }
    map(&head)
    return .sendInterim(head)
  }

  package mutating func upstreamSent(head: consuming ResponseHead, length: Int?) -> Action {
    switch phase {
    case .awaitingRange(let whole) where head.isByteRange && policy.wouldRead(wholeOf: head):
      phase = .awaitingHead
      return .forwardInstead(whole)
    case .awaitingHead, .awaitingRange: break
    case .holdingRequest, .buffering, .relaying, .lookingUp, .filtering, .filteringItems, .streaming, .finished:
      return .wait
    }
    account.noteResponse(head)
    map(&head)
    switch policy.plan(for: head, length: length) {
    case .stream(let reason, let length):
      account.record.report.reason = reason
      return stream(head, length: length)
    case .cannotRead(let fault, let rules): return giveUp(hold(head, length: length, under: rules), for: fault)
    case .filterItems(let rules):
      beginItems(under: rules, isHeadDue: true, claim: nil)
      return begin(head, length: length, under: rules)
    case .read(let rules):
      // JSON lines are not held, however long they say that they are.
      let mayBeLines = policy.itemContract(for: head) != nil
      let response = hold(head, length: length, under: rules)
      if !mayBeLines, let fault = response.body.reserve() { return giveUp(response, for: fault) }
      return length == nil ? .watchForQuiet : .wait
    }
  }

  package mutating func upstreamSent(body bytes: Span<UInt8>) -> Action {
    account.noteResponse(body: bytes)
    switch phase {
    case .streaming: return .write(Array(copying: bytes))
    case .buffering(let response):
      let need = response.append(bytes)
      guard case .unreadable(let fault) = need, fault != .stream else { return meet(need, of: response) }
      return cannotReadWhole(response, fault, unbuffered: Array(copying: bytes))
    case .relaying(let response):
      // The copy is let go once it cannot be one JSON text within the limits.
      if case .unreadable(let fault) = response.append(bytes) {
        (phase, account.record.report.reason) = (.streaming, fault.reason)
      }
      return .write(Array(copying: bytes))
    case .filteringItems(let backlog):
      backlog.add(Array(copying: bytes), ending: nil)
      return .write([])
    case .holdingRequest, .awaitingHead, .awaitingRange, .lookingUp, .filtering, .finished: return .wait
    }
  }

  package mutating func upstreamFinished(failure: UpstreamFailure?) -> Action {
    account.noteUpstreamTime()
    if let failure { account.record.failure = failure.detail }
    // After a failure, the items that came whole are still delivered.
    if case .filteringItems(let backlog) = phase {
      backlog.add([], ending: failure == nil ? .complete : .cutShort)
      return .write([])
    }
    if let failure {
      return fail(
        HTTPError(failure), reason: failure.kind == .outOfDescriptors ? .refused : .upstreamError,
        proxyStatus: failure.kind)
    }
    switch phase {
    case .buffering(let response), .relaying(let response):
      if let model = lookupModel.take() {
        response.lookups = SideRequest.lookups(
          for: response.rules.contract, like: model, admission, budget: account.context.budget)
      }
      phase = .lookingUp(response)
      return response.lookups.isEmpty ? fetched() : .fetch(response.lookups)
    case .streaming: return finish(.end(last: [], []))
    case .holdingRequest, .awaitingHead, .awaitingRange, .lookingUp, .filtering, .filteringItems, .finished:
      return .wait
    }
  }

  // MARK: The driver's events

  package mutating func wentQuiet() -> Action {
    if case .holdingRequest(let held) = phase { return advance(held, by: held.stopWaiting()) }
    guard case .buffering(let response) = phase else { return .wait }
    return meet(response.wentQuiet(under: policy), of: response)
  }

  package mutating func fetched() -> Action {
    if case .holdingRequest(let held) = phase { return advance(held, by: held.fetched()) }
    guard case .lookingUp(let response) = phase else { return .wait }
    phase = .filtering(response)
    let job = policy.job(for: response)
    job.countsErrors = account.record.operation != nil
    if account.record.isSampled, !admission.service.mapsURLs, account.context.notices.aboutLink == nil {
      job.seeksLinksTo = admission.service
    }
    return .work(Work(filtering: job))
  }

  package mutating func worked(_ done: consuming Work.Done) -> Action {
    switch (phase, done.outcome) {
    case (.holdingRequest(let held), let outcome): return advance(held, by: held.worked(outcome))
    case (.filtering(let response), .filtered(.success(let body))):
      if body.hasLink { account.context.notices.bodyLinks(to: admission.service.upstream) }
      if body.report.hasIssues { body.report.id = account.context.nextReportID() }
      let delivery = policy.delivery(of: body, in: response, record: &account.record)
      return response.isRelayed ? finish(.end(last: [], [])) : carryOut(delivery, on: response)
    case (.filtering(let response), .filtered(.failure(let fault))):
      return response.isRelayed ? finish(.end(last: [], [])) : cannotReadWhole(response, fault)
    case (.filteringItems(let backlog), .items(let batch)):
      backlog.finishRound(batch)
      if let progress = batch.progress { account.note(progress) }
      if case .cut(let failure) = batch.status {
        if let failure { account.record.failure = failure }
        return finish(.abort(last: batch.output))
      }
      return batch.status == .ended ? finish(.end(last: batch.output, backlog.claims)) : .write(batch.output)
    // The exchange has ended meanwhile.
    case (_, _): return .wait
    }
  }

  // MARK: The request

  private mutating func advance(_ held: HeldRequest, by step: consuming HeldRequest.Step) -> Action {
    if let findings = held.findings { account.record.report.request = findings }
    (mapping.cookiesOfRead, mapping.isWriteChanged) = (held.cookiesOfRead, held.findings?.restored ?? 0 > 0)
    switch consume step {
    case .act(let action): return action
    case .refuse(let refusal): return refuse(refusal)
    case .forward:
      admission = held.admission
      policy = ResponsePolicy(for: held.head, admission, at: mapping.address, keepsBodies: policy.keepsBodies)
      (account.record.report.mode, account.record.report.provenance) = (policy.mode, policy.match.provenance)
      return forward(held.head, body: held.takeBody())
    }
  }

  private mutating func forward(_ request: consuming RequestHead, body: HeldBody?) -> Action {
    if policy.match.hasLookups { lookupModel = copy request }
    mapping.map(&request, from: admission.peer, under: policy)
    guard request.headers.passHop(ofMethod: request.method) else {
      account.record.report.reason = .noBody
      return send(ResponseHead(status: 200), body: [])
    }
    (phase, account.calledAt) = (.awaitingHead, .now)
    if policy.mayMixBytes(answering: request) {
      var whole = copy request
      whole.headers.remove(.byteRange)
      // A request's body cannot be sent twice.
      guard !request.hasBody else { return .forward(whole, body) }
      phase = .awaitingRange(whole: whole)
    }
    return .forward(consume request, body)
  }

  private mutating func refuse(_ refusal: Refusal) -> Action {
    account.record.failure = refusal.detail
    account.noteOwnAnswer(refusal.reason)
    var head = refusal.reply.head
    map(&head)
    return answer(head, body: refusal.reply.body, nil)
  }

  // MARK: The response

  private mutating func map(_ head: inout ResponseHead) {
    if mapping.map(&head, answering: account.record.path) { account.context.notices.secureCookieWentOverHTTP() }
  }

  private mutating func hold(_ head: consuming ResponseHead, length: Int?, under rules: BodyRules) -> HeldResponse {
    let body = BodyBuffer(declaredLength: length, budget: account.context.budget, limits: policy.limits)
    let response = HeldResponse(head, rules: rules, body: body)
    account.record.report.contract = policy.contractName(under: rules)
    phase = .buffering(response)
    return response
  }

  private mutating func meet(_ need: HeldResponse.Need, of response: HeldResponse) -> Action {
    switch need {
    case .nothing: return .wait
    case .watching: return .watchForQuiet
    case .unreadable(let fault): return cannotReadWhole(response, fault)
    case .relayingUnread: return giveUp(response, for: .stream)
    case .releasingHead(let items):
      account.beginStream(with: policy.report(forStreamIn: items.options.mode), isHeadDue: true)
      let head = response.releaseHead()
      return begin(items.mayChangeItems ? mapping.describingChange(head) : head, length: nil)
    case .relaying:
      (phase, response.isRelayed) = (.relaying(response), true)
      guard !response.hasHeadLeft else { return .write(response.body.bytes) }
      account.record.report.reason = .stream
      account.beginStream(with: nil, isHeadDue: true)
      return begin(response.releaseHead(), length: nil, pieces: [response.body.bytes])
    }
  }

  /// A body that is not one JSON text within the limits may still be read line by line.
  private mutating func cannotReadWhole(_ response: HeldResponse, _ fault: BodyFault, unbuffered: [UInt8] = [])
    -> Action
  {
    let (body, isComplete) = (response.body, phase.hasWholeBody)
    let isLines =
      fault == .stream
      || fault.reason == .tooLarge && policy.itemContract(for: response.head) != nil
        && StreamDetector.beginsWithLines(body.bytes.prefix(4 << 20) + unbuffered, coding: response.rules.coding)
    guard isLines, let rules = policy.itemRules(for: response.head, .lines, response.rules) else {
      return giveUp(response, for: fault, unbuffered: unbuffered)
    }
    let backlog = beginItems(under: rules, isHeadDue: !response.hasHeadLeft, claim: body.claim)
    backlog.add(unbuffered.isEmpty ? body.bytes : body.bytes + unbuffered, ending: isComplete ? .complete : nil)
    return response.hasHeadLeft ? .write([]) : begin(response.takeHead(), length: body.declaredLength, under: rules)
  }

  @discardableResult
  private mutating func beginItems(under rules: ItemRules, isHeadDue: Bool, claim: MemoryClaim?) -> ItemBacklog {
    account.beginStream(with: policy.report(forStreamIn: rules.options.mode), isHeadDue: isHeadDue)
    let backlog = ItemBacklog(
      ItemFilter(rules, report: account.record.report, budget: account.context.budget), claim: claim)
    phase = .filteringItems(backlog)
    return backlog
  }

  private mutating func giveUp(_ response: HeldResponse, for fault: BodyFault, unbuffered: [UInt8] = []) -> Action {
    let delivery = policy.delivery(despite: fault, in: response, record: &account.record)
    guard case .original = delivery else { return carryOut(delivery, on: response) }
    let body = response.body
    // Only what is to be sent stays in memory from here on.
    body.claim.resize(to: body.bytes.count)
    guard case .buffering = phase else { return carryOut(delivery, on: response) }
    guard response.hasHeadLeft else {
      return stream(response.takeHead(), length: body.declaredLength, pieces: [body.bytes, unbuffered], body.claim)
    }
    phase = .streaming
    return .write(body.bytes + unbuffered)
  }

  private mutating func carryOut(_ delivery: consuming ResponsePolicy.Delivery, on response: HeldResponse) -> Action {
    let claim = response.body.claim
    let reply: Reply
    switch consume delivery {
    case .original where response.hasHeadLeft: return finish(.end(last: response.body.bytes, [claim]))
    case .changed(let body) where response.hasHeadLeft: return finish(.end(last: body, [claim]))
    case .original: return send(response.takeHead(), body: response.body.bytes, claim)
    case .changed(let body): return send(mapping.describingChange(response.takeHead()), body: body, claim)
    case .refused(let error): reply = .refusal(error, of: response.head, report: account.record.report)
    case .withheld: reply = .withholdingBody(of: response.takeHead())
    }
    return response.hasHeadLeft ? finish(.abort(last: [])) : answer(reply.head, body: reply.body, nil)
  }

  private mutating func fail(_ error: HTTPError, reason: Report.Reason, proxyStatus: UpstreamFailure.Kind?) -> Action {
    if case .finished = phase { return .wait }
    guard !phase.hasResponseBegun else { return finish(.abort(last: [])) }
    account.noteOwnAnswer(reason)
    let reply = Reply.failure(error, after: phase.response?.head, proxyStatus: proxyStatus)
    return answer(reply.head, body: reply.body, nil)
  }

  private mutating func stream(
    _ head: consuming ResponseHead, length: Int?, pieces: [[UInt8]] = [], _ claim: MemoryClaim? = nil
  ) -> Action {
    guard policy.purpose != .explanation else { return send(head, body: []) }
    phase = .streaming
    return begin(head, length: length, pieces: pieces, claim)
  }

  /// Under `explain`, the client gets the report in its place.
  private mutating func send(_ head: consuming ResponseHead, body: [UInt8], _ claim: MemoryClaim? = nil) -> Action {
    guard policy.purpose == .explanation else { return answer(head, body: body, claim) }
    let reply = Reply.explanation(account.record.report, of: head)
    return answer(reply.head, body: reply.body, nil)
  }

  private mutating func answer(_ head: consuming ResponseHead, body: [UInt8], _ claim: MemoryClaim?) -> Action {
    complete(&head)
    return finish(.send(head, body: body, claim))
  }

  private mutating func begin(_ head: consuming ResponseHead, length: Int?, under items: ItemRules) -> Action {
    if items.mayChangeItems { mapping.detachFromBytes(&head) }
    return begin(head, length: items.mayChangeItems ? nil : length)
  }

  private mutating func begin(
    _ head: consuming ResponseHead, length: Int?, pieces: [[UInt8]] = [], _ claim: MemoryClaim? = nil
  ) -> Action {
    complete(&head)
    return .begin(head, length: length, pieces: pieces, claim)
  }

  private mutating func complete(_ head: inout ResponseHead) {
    mapping.addCookiesOfRead(to: &head.headers)
    account.addReport(to: &head)
  }

  /// The record goes first, so that a client can fetch the full report as soon as it has the id.
  private mutating func finish(_ action: consuming Action) -> Action {
    phase = .finished
    account.close(admission)
    return action
  }
}
