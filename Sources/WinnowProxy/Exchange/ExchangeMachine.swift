import WinnowCore
import WinnowEngine
import WinnowHTTP
import WinnowNet

/// The course of one request and its response, without I/O. Each method is an event, and returns what is to be done.
struct ExchangeMachine: ~Copyable {
  typealias Action = ExchangeAction

  private(set) var phase = ExchangePhase.unsent
  var record: ExchangeRecord
  let policy: ResponsePolicy
  private let budget: MemoryBudget
  private let entityTags: EntityTags

  init(_ request: borrowing RequestHead, policy: ResponsePolicy, budget: MemoryBudget, entityTags: EntityTags) {
    var report = Report(outcome: .unchecked, mode: policy.mode)
    report.provenance = policy.match.provenance
    record = ExchangeRecord(method: request.method, path: request.path, status: 0, report: report)
    self.policy = policy
    self.budget = budget
    self.entityTags = entityTags
  }

  /// Gives up the record of a finished exchange, which keeping would otherwise copy.
  mutating func takeRecord() -> ExchangeRecord {
    var taken = ExchangeRecord(method: "", path: [], status: 0, report: Report(outcome: .unchecked))
    swap(&taken, &record)
    return taken
  }

  // MARK: Events

  /// `request` is as the upstream would get it.
  mutating func start(_ request: consuming RequestHead) -> Action {
    guard request.headers.passHop(ofMethod: request.method) else {
      record.report.reason = .noBody
      return send(ResponseHead(status: 200), body: [])
    }
    phase = .awaitingHead
    let mayMixBytes =
      request.headers.resumesByDate || (request.headers.contains(.range) && policy.match.hasItemContracts)
    if mayMixBytes, policy.mayChangeBody, request.method == "GET" {
      var whole = copy request
      whole.headers.remove(.byteRange)
      // A request's body cannot be sent twice.
      guard !request.hasBody else { return .forward(whole) }
      phase = .awaitingRange(whole: whole)
    }
    return .forward(consume request)
  }

  mutating func upstreamSent(head: consuming ResponseHead, length: Int?) -> Action {
    switch phase {
    case .awaitingRange(let whole) where head.isByteRange && policy.wouldRead(wholeOf: head):
      phase = .awaitingHead
      return .forwardInstead(whole)
    case .awaitingHead, .awaitingRange: break
    case .unsent, .buffering, .relaying, .lookingUp, .filtering, .filteringItems, .streaming, .finished: return .wait
    }
    switch policy.plan(for: head, length: length) {
    case .stream(let reason, let length):
      record.report.reason = reason
      return stream(head, length: length)
    case .cannotRead(let fault, let rules): return cannotRead(hold(head, length: length, under: rules), fault)
    case .filterItems(let rules): return .filterItems(startItems(of: head, length: length, under: rules))
    case .read(let rules):
      // JSON lines are not held, however long they say that they are.
      let mayBeLines = policy.itemContract(for: head) != nil
      let response = hold(head, length: length, under: rules)
      if !mayBeLines, let fault = response.body.reserve() { return cannotRead(response, fault) }
      return length == nil ? .watchForQuiet : .wait
    }
  }

  mutating func upstreamSent(body bytes: Span<UInt8>) -> Action {
    switch phase {
    case .streaming: return .write(Array(copying: bytes))
    case .buffering(let response): return buffer(bytes, in: response)
    case .relaying(let response):
      // The copy is let go once it cannot be one JSON text within the limits.
      if let fault = response.body.append(bytes) {
        (phase, record.report.reason) = (.streaming, fault.reason)
      } else if response.detector.isStream(response.body.bytes, coding: response.rules.coding) {
        phase = .streaming
      }
      return .write(Array(copying: bytes))
    case .filteringItems: return .relayItems(Array(copying: bytes), nil)
    case .unsent, .awaitingHead, .awaitingRange, .lookingUp, .filtering, .finished: return .wait
    }
  }

  mutating func upstreamWentQuiet() -> Action {
    guard case .buffering(let response) = phase else { return .wait }
    let rules = response.rules
    let items = policy.itemRules(for: response.head, .lines, rules)
    response.quietSpells += 1
    switch response.detector.beginning(of: response.body.bytes, coding: rules.coding) {
    case .undecided where policy.relaysSlowBodies:
      return response.quietSpells < StreamDetector.spellsOfPause ? .watchForQuiet : relay(response)
    case .nothing where policy.relaysSlowBodies && items == nil, .line where policy.relaysSlowBodies && items == nil:
      return relay(response)
    case .nothing where !policy.sendsHeadAlone || response.hasHeadLeft, .otherText where rules.mayRefuse, .undecided:
      return .wait
    case .nothing:
      guard let items else { return cannotRead(response, .stream) }
      record.report.replace(with: policy.report(forStreamIn: items.options.mode))
      return .beginLate(items.mayChangeItems ? describingChange(response.releaseHead()) : response.releaseHead(), [])
    case .line, .lines: return foundLines(in: response)
    case .otherText: return cannotRead(response, .stream)
    }
  }

  mutating func upstreamEnded() -> Action {
    switch phase {
    case .buffering(let response), .relaying(let response):
      if policy.purpose != .lookup, policy.match.hasLookups, let contract = response.rules.contract,
        !contract.lookupRoutes.isEmpty
      {
        phase = .lookingUp(response, found: [:], awaited: contract.lookupRoutes.count)
        return .lookUp(for: contract)
      }
      return filter(response, lookups: [:])
    case .filteringItems: return .relayItems([], .complete)
    case .streaming: return finish(.end(last: [], nil))
    case .unsent, .awaitingHead, .awaitingRange, .lookingUp, .filtering, .finished: return .wait
    }
  }

  /// `lookup` is nil if it failed.
  mutating func lookedUp(_ route: String, _ lookup: Lookup?) -> Action {
    guard case .lookingUp(let response, var found, let awaited) = phase else { return .wait }
    found[route] = lookup
    guard awaited > 1 else { return filter(response, lookups: found) }
    phase = .lookingUp(response, found: found, awaited: awaited - 1)
    return .wait
  }

  mutating func filtered(_ result: Result<FilteredBody, BodyFault>) -> Action {
    switch phase {
    case .filtering(let response) where response.isRelayed:
      if case .success(let body) = result { _ = policy.verdict(on: body, of: response, record: &record) }
      return finish(.end(last: [], nil))
    case .filtering(let response):
      switch result {
      case .success(let body): return carryOut(policy.verdict(on: body, of: response, record: &record), on: response)
      case .failure(.stream): return foundLines(in: response)
      case .failure(let fault): return overflow(response, fault)
      }
    case .unsent, .awaitingHead, .awaitingRange, .buffering, .relaying, .lookingUp, .filteringItems, .streaming,
      .finished:
      return .wait
    }
  }

  /// The item filter has done a round, whose output has been written.
  mutating func itemsFiltered(_ status: ItemBatch.Status) -> Action {
    guard case .filteringItems = phase else { return .wait }
    switch status {
    case .needsInput, .hasBacklog: return .wait
    case .ended: return finish(.end(last: [], nil))
    case .cut(let failure):
      if let failure { record.failure = failure }
      return finish(.abort)
    }
  }

  mutating func upstreamFailed(_ failure: UpstreamFailure) -> Action {
    record.failure = failure.detail
    // The items that came whole are still delivered.
    if case .filteringItems = phase { return .relayItems([], .cutShort) }
    let reason: Report.Reason = failure.kind == .outOfDescriptors ? .refused : .upstreamError
    return fail(HTTPError(failure), reason: reason, proxyStatus: failure.kind)
  }

  /// The request cannot be sent, or its body is malformed or has stalled.
  mutating func requestFailed(_ error: HTTPError) -> Action {
    if record.failure == nil { record.failure = error.detail }
    return fail(error, reason: .refused, proxyStatus: nil)
  }

  mutating func refuseRequest(with reply: Reply, reason: Report.Reason, detail: String) -> Action {
    (record.failure, record.report.reason) = (detail, reason)
    record.report.provenance = record.report.provenance?.withoutSource
    return finish(.send(reply.head, body: reply.body, nil))
  }

  mutating func clientLeft() -> Action {
    if case .finished = phase { return .wait }
    if !phase.hasResponseBegun { (record.status, record.report.reason) = (ExchangeRecord.clientLeftStatus, .noBody) }
    return finish(.finish)
  }

  // MARK: Steps

  private mutating func hold(_ head: consuming ResponseHead, length: Int?, under rules: BodyRules) -> HeldResponse {
    let body = BodyBuffer(declaredLength: length, budget: budget, limits: policy.limits)
    let response = HeldResponse(head, rules: rules, body: body)
    record.report.contract = policy.contractName(under: rules)
    phase = .buffering(response)
    return response
  }

  private mutating func buffer(_ bytes: Span<UInt8>, in response: HeldResponse) -> Action {
    let (coding, length) = (response.rules.coding, response.body.declaredLength)
    let keepsWaiting = length == nil && !response.detector.isOtherText(response.body.bytes, coding: coding)
    response.quietSpells = 0
    if let fault = response.body.append(bytes) { return overflow(response, fault, unbuffered: Array(copying: bytes)) }
    // The filter finds the lines of a body that is complete, which spares every other body the search.
    guard response.body.bytes.count != length else { return .wait }
    if response.detector.isStream(response.body.bytes, coding: coding) { return foundLines(in: response) }
    return keepsWaiting ? .watchForQuiet : .wait
  }

  private mutating func relay(_ response: HeldResponse) -> Action {
    (phase, response.isRelayed) = (.relaying(response), true)
    guard !response.hasHeadLeft else { return .write(response.body.bytes) }
    record.report.reason = .stream
    return .beginLate(response.releaseHead(), response.body.bytes)
  }

  private mutating func filter(_ response: HeldResponse, lookups: [String: Lookup]) -> Action {
    phase = .filtering(response)
    return .filter(policy.job(for: response, lookups: lookups))
  }

  private mutating func foundLines(in response: HeldResponse, unbuffered: [UInt8] = []) -> Action {
    guard let rules = policy.itemRules(for: response.head, .lines, response.rules) else {
      return cannotRead(response, .stream, unbuffered: unbuffered)
    }
    let (body, isComplete) = (response.body, phase.hasWholeBody)
    let start = startItems(of: response.takeHead(), length: body.declaredLength, under: rules)
    if response.hasHeadLeft { start.head = nil }
    (start.bytes, start.claim) = (unbuffered.isEmpty ? body.bytes : body.bytes + unbuffered, body.claim)
    if isComplete { start.ending = .complete }
    return .filterItems(start)
  }

  /// A body that cannot be read whole may still be read line by line.
  private mutating func overflow(_ response: HeldResponse, _ fault: BodyFault, unbuffered: [UInt8] = []) -> Action {
    guard fault.reason == .tooLarge, policy.itemContract(for: response.head) != nil,
      StreamDetector.beginsWithLines(response.body.bytes.prefix(4 << 20) + unbuffered, coding: response.rules.coding)
    else { return cannotRead(response, fault, unbuffered: unbuffered) }
    return foundLines(in: response, unbuffered: unbuffered)
  }

  private mutating func startItems(of head: consuming ResponseHead, length: Int?, under rules: ItemRules) -> StreamStart
  {
    phase = .filteringItems
    record.report.replace(with: policy.report(forStreamIn: rules.options.mode))
    let start = StreamStart(rules)
    if rules.mayChangeItems { detachFromBytes(&head) } else { start.length = length }
    start.head = head
    return start
  }

  private mutating func cannotRead(_ response: HeldResponse, _ fault: BodyFault, unbuffered: [UInt8] = []) -> Action {
    let verdict = policy.verdict(on: fault, of: response, record: &record)
    guard case .original = verdict else { return carryOut(verdict, on: response) }
    let body = response.body
    // Only what is to be sent stays in memory from here on.
    body.claim.resize(to: body.bytes.count)
    guard case .buffering = phase else { return carryOut(verdict, on: response) }
    guard !response.hasHeadLeft else {
      phase = .streaming
      return .write(body.bytes + unbuffered)
    }
    return stream(response.takeHead(), length: body.declaredLength, pieces: [body.bytes, unbuffered], body.claim)
  }

  private mutating func carryOut(_ verdict: consuming ResponsePolicy.Verdict, on response: HeldResponse) -> Action {
    switch consume verdict {
    case .original: return release(response.takeHead(), body: response.body.bytes, of: response)
    case .changed(let body): return release(describingChange(response.takeHead()), body: body, of: response)
    case .refused(let error):
      return replace(response, with: .refusal(error, of: response.head, report: record.report))
    case .withheld: return replace(response, with: .withholdingBody(of: response.takeHead()))
    }
  }

  private mutating func release(_ head: consuming ResponseHead, body: [UInt8], of response: HeldResponse) -> Action {
    let claim = response.body.claim
    return response.hasHeadLeft ? finish(.end(last: body, claim)) : send(head, body: body, claim)
  }

  private mutating func replace(_ response: HeldResponse, with reply: Reply) -> Action {
    finish(response.hasHeadLeft ? .abort : .send(reply.head, body: reply.body, nil))
  }

  private mutating func fail(_ error: HTTPError, reason: Report.Reason, proxyStatus: UpstreamFailure.Kind?) -> Action {
    if case .finished = phase { return .wait }
    guard !phase.hasResponseBegun else { return finish(.abort) }
    (record.report.reason, record.report.provenance) = (reason, record.report.provenance?.withoutSource)
    let reply = Reply.failure(error, after: phase.held?.head, proxyStatus: proxyStatus)
    return finish(.send(reply.head, body: reply.body, nil))
  }

  private mutating func send(_ head: consuming ResponseHead, body: [UInt8], _ claim: MemoryClaim? = nil) -> Action {
    policy.purpose == .explanation ? explain(head) : finish(.send(head, body: body, claim))
  }

  private mutating func stream(
    _ head: consuming ResponseHead, length: Int?, pieces: [[UInt8]] = [], _ claim: MemoryClaim? = nil
  ) -> Action {
    guard policy.purpose != .explanation else { return explain(head) }
    phase = .streaming
    return .begin(head, length: length, pieces: pieces, claim)
  }

  private mutating func explain(_ head: ResponseHead) -> Action {
    let reply = Reply.explanation(record.report, of: head)
    return finish(.send(reply.head, body: reply.body, nil))
  }

  private mutating func finish(_ action: consuming Action) -> Action {
    phase = .finished
    return action
  }

  private func describingChange(_ head: consuming ResponseHead) -> ResponseHead {
    detachFromBytes(&head)
    head.headers.rewrite(.contentType, with: Charset.relabelledAsUTF8)
    return head
  }

  private func detachFromBytes(_ head: inout ResponseHead) {
    head.headers.remove(.boundToBytes)
    entityTags.mapTag(in: &head.headers)
  }
}
