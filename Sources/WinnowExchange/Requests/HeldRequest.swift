import WinnowConfig
import WinnowCore
import WinnowEngine
import WinnowHTTP

/// A request that waits for its JSON body, and then for the steps that need it.
///
///     receiving → decoding → (checking) → (reading → (looking up) → restoring) → forwarded or refused
final class HeldRequest {
  enum Step: ~Copyable {
    case act(ExchangeAction)
    case forward
    case refuse(Refusal)
  }

  /// As the client sent it, until write-back changes its body.
  private(set) var head: RequestHead
  private(set) var admission: Admission
  private(set) var findings: RequestFindings?
  private let check: RequestCheck?
  private let save: Save?
  private let budget: MemoryBudget
  private var body: RequestBody
  /// As UTF-8 and without its coding, or why it cannot be had. Such a body still streams.
  private var json = Result<[UInt8], BodyFault>.failure(.partial)
  private var isReceiving = true
  private var hasEnded = false
  private var read: SideRequest?
  private var restored: [UInt8]?

  private static let smallestUpload = 1 << 20

  /// Nil if no step needs the body. A request that is to be refused waits only if that lists more of its faults.
  init?(_ head: borrowing RequestHead, _ admission: Admission, findings: RequestFindings?, budget: MemoryBudget) {
    let mayBeJSON = RequestBody.mayBeJSON(head.headers)
    let (check, save) = (RequestCheck(of: head, admission), mayBeJSON ? Save(head, admission) : nil)
    let isRefused = findings != nil && admission.requestMode == .block
    guard check != nil || !isRefused && (save != nil || mayBeJSON && admission.match.dependsOnBody) else { return nil }
    (self.head, self.admission, self.findings, self.check, self.save, self.budget) = (
      copy head, admission, findings, check, save, budget
    )
    body = RequestBody(of: head, budget: budget, limits: admission.service.limits)
  }

  /// A report is not worth holding up a client that waits for an answer before it sends more of a large body.
  var waiting: ExchangeAction {
    let needsWholeBody = save != nil || admission.match.dependsOnBody || admission.requestMode == .block
    return !needsWholeBody && body.buffer.declaredLength ?? .max > Self.smallestUpload ? .watchForQuiet : .wait
  }

  var cookiesOfRead: [ArraySlice<UInt8>] { read?.response?.head.headers.values(.setCookie) ?? [] }

  func append(_ bytes: Span<UInt8>) -> Step {
    body.append(bytes)
    return !isReceiving ? .act(.pauseRequestBody) : body.fault == nil ? .act(waiting) : decode()
  }

  func end() -> Step {
    hasEnded = true
    return decode()
  }

  func stopWaiting() -> Step {
    if isReceiving { body.stopWaiting() }
    return decode()
  }

  func worked(_ outcome: Work.Outcome) -> Step {
    switch outcome {
    case .decoded(let json):
      self.json = json
      if admission.match.dependsOnBody, let body = try? json.get() { admission.matchAgain(head, body: body) }
      guard let work = check?.work(on: json, in: job, of: head, admission) else { return readFirst(after: nil) }
      return .act(.work(work))
    case .checked(let report): return readFirst(after: report)
    case .restored(let outcome): return carryOut(outcome)
    case .filtered, .items: return .act(.wait)
    }
  }

  func fetched() -> Step {
    guard let save, let read else { return .act(.wait) }
    do { for request in [read] + (read.response?.lookups ?? []) { try save.judge(request, before: head) } } catch {
      return .refuse(error)
    }
    guard let stored = read.job, let response = read.response else {
      return carryOut(read.lackedMemory && save.readMatch.mayRepair ? .unsafe(.outOfMemory) : .unchanged)
    }
    if response.lookups.isEmpty, stored.contract?.lookupRoutes.isEmpty == false {
      var model = head
      model.adopt(cookies: cookiesOfRead)
      response.lookups = SideRequest.lookups(for: stored.contract, like: model, admission, budget: budget)
      if !response.lookups.isEmpty { return .act(.fetch(response.lookups)) }
    }
    return .act(.work(save.restoring(try? json.get(), of: head, in: job, over: stored, admission)))
  }

  func takeBody() -> HeldBody {
    HeldBody(
      restored.map { [$0] } ?? [body.buffer.bytes, body.overflow], isComplete: hasEnded, claim: body.buffer.claim)
  }

  private var job: FilterJob {
    FilterJob(
      body: body.buffer, coding: ContentCoding(head.headers), charset: head.headers[.contentType].flatMap(Charset.init),
      contract: nil, options: FilterOptions())
  }

  private func decode() -> Step {
    guard isReceiving else { return .act(.wait) }
    isReceiving = false
    if let fault = body.fault { return worked(.decoded(.failure(fault))) }
    let job = job
    return .act(
      .work(
        Work(isSmall: job.isSmall) { filter in .decoded(Result { () throws(BodyFault) in try filter.decode(job).json })
        }))
  }

  private func readFirst(after report: Report?) -> Step {
    do throws(Refusal) {
      try check?.conclude(on: json, report: report, of: head, admission, into: &findings)
      guard let save, try save.mayRead(before: head, json: json) else { return .forward }
      let read = SideRequest(
        like: head, to: admission.service, match: save.readMatch, route: nil, from: admission.peer, budget: budget)
      self.read = read
      return .act(.fetch([read]))
    } catch {
      return .refuse(error)
    }
  }

  private func carryOut(_ outcome: WriteBack) -> Step {
    switch outcome {
    case .unchanged: return .forward
    case .conflict(let conflict): return .refuse(Refusal(HTTPError(conflict)))
    case .unsafe(let obstacle): return .refuse(Refusal(HTTPError(obstacle, of: json, limits: admission.service.limits)))
    case .changed(let bytes, let count):
      head.headers.remove(.boundToBytes)
      head.headers.rewrite(.contentType, with: Charset.relabelledAsUTF8)
      (head.framing, restored, findings) = (.length(bytes.count), bytes, findings ?? RequestFindings())
      findings?.restored = count
      return .forward
    }
  }
}
