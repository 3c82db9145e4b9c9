import WinnowConfig
import WinnowCore
import WinnowEngine
import WinnowHTTP
import WinnowNet

/// Reads what a PUT or a PATCH is about to overwrite, and puts back into the write what the filter would hide of it.
final class WriteBackStep: RequestStep {
  /// The rules for a GET of the same URL.
  private let readMatch: Match
  private var read: Subrequest?

  /// Nil unless this request is to read first.
  init?(of request: borrowing RequestHead, match: Match, debugMode: DebugMode?, gateway: Gateway) {
    guard request.method == "PUT" || request.method == "PATCH", debugMode == nil || debugMode == .explain,
      let read = gateway.snapshot.match(reading: request), read.mode >= .clean,
      // A write or a read that the upstream never sees has nothing to lose there.
      match.provenance?.source == nil, read.provenance?.source == nil
    else { return nil }
    let setting = match.writeBack ?? read.writeBack ?? gateway.snapshot.settings.writeBack
    let mayHaveChanged = read.mayRepair || read.options(forStatus: 200).text > .safe || gateway.mapsURLs
    guard setting != .off,
      setting == .always || mayHaveChanged || gateway.entityTags.isOfChangedBody(in: request.headers),
      read.usualContract?.root.reachesReshaping != true,
      // Another request on the connection would break the handshake that this one is part of.
      request.headers[.authorization]?.startsIgnoringCase(with: "NTLM".utf8) != true
    else { return nil }
    readMatch = read
  }

  func run(on request: HeldRequest) {
    switch request.json {
    case .success, .failure(.tooLarge), .failure(.overBudget), .failure(.unknownCoding): break
    case .failure: return request.proceed()
    }
    let (gateway, handler) = (request.gateway, request.handler)
    let address = PublicAddress(request.head, publicURL: gateway.publicURL)
    var get = request.head
    gateway.prepare(&get, from: request.peerAddress, at: address)
    get = get.asBodilessGET
    let policy = ResponsePolicy(
      match: readMatch, mode: readMatch.mode, limits: gateway.limits,
      urls: gateway.mapsURLs ? URLMapping(from: gateway.serviceMap, to: address) : nil)
    let machine = ExchangeMachine(get, policy: policy, budget: handler.proxy.budget, entityTags: gateway.entityTags)
    let read = Subrequest(machine, on: handler.loop) { [self] job in
      guard let read = self.read.take() else { return }
      conclude(read, with: job, for: request)
    }
    if readMatch.hasLookups {
      read.lookups = Lookups(like: request.head, from: request.peerAddress, handler: handler, gateway: gateway)
    }
    self.read = read
    read.start(get, to: request.upstream)
  }

  func cancel() { read.take()?.cancel() }

  private func conclude(_ read: Subrequest, with job: FilterJob?, for request: HeldRequest) {
    // Without a contract nothing was hidden, so a write that goes on unread can erase nothing.
    guard job != nil && read.status.map({ $0 / 100 }) == 2 || readMatch.mayRepair else { return request.proceed() }
    // Other errors say that there is nothing here to read, whether or not their bodies came whole.
    if let status = read.status, status / 100 != 2 {
      guard status == 408 || status == 429 || (status >= 500 && status != 501) else { return request.proceed() }
      return request.refuse(.failedRead("was answered with \(status)"), reason: .upstreamError)
    }
    if let failure = read.failure {
      let error = HTTPError.failedRead("failed")
      let reply = Reply.failure(error, after: nil, proxyStatus: failure.kind)
      return request.refuse(HTTPError(502, error.detail + " (\(failure.detail))"), reply: reply, reason: .upstreamError)
    }
    guard let job else { return read.lackedMemory ? refuse(request, for: .outOfMemory) : request.proceed() }
    let contract = request.match.request?.bodyContract(for: request.head)
    let write = try? Write(request.json.get(), request.head.writeKind, schema: contract?.asRequestSchema)
    let (coding, claim) = (ContentCoding(request.head.headers), request.claim)
    request.work(besides: job) {
      $0.writeBack(write, over: job, encoding: coding, under: claim)
    } completion: { [self] outcome in
      carryOut(outcome, on: request)
    }
  }

  private func carryOut(_ outcome: WriteBack, on request: HeldRequest) {
    switch outcome {
    case .unchanged: request.proceed()
    case .conflict(let conflict): request.refuse(HTTPError(conflict))
    case .unsafe(let obstacle): refuse(request, for: obstacle)
    case .changed(let body, let restored):
      var head = request.head
      head.headers.remove(.boundToBytes)
      head.headers.rewrite(.contentType, with: Charset.relabelledAsUTF8)
      request.replace(head: head, body: body)
      var findings = request.findings ?? RequestFindings()
      findings.restored = restored
      request.findings = findings
      request.proceed()
    }
  }

  private func refuse(_ request: HeldRequest, for obstacle: WriteBack.Obstacle) {
    var fault: BodyFault?
    if case .failure(let found) = request.json { fault = found }
    request.refuse(HTTPError(obstacle, of: fault, limits: request.gateway.limits))
  }
}

extension RequestHead {
  fileprivate var writeKind: Write.Kind {
    guard method == "PATCH" else { return .whole }
    return headers[.contentType]?.isMergePatch == true ? .mergePatch : .partial
  }
}

extension BodyFilter {
  /// A changed write comes back in the coding that it had.
  fileprivate func writeBack(
    _ write: Write?, over job: FilterJob, encoding coding: ContentCoding, under claim: MemoryClaim
  ) -> WriteBack {
    do throws(BodyFault) {
      let stored = try decode(job).json
      let outcome = filter.writeBack(
        write, over: stored, contract: job.contract, options: job.options,
        memory: MemoryShare(job.body.claim, prepaid: stored.count))
      guard coding == .gzip, case .changed(let body, let restored) = outcome else { return outcome }
      return .changed(try gzip.compress(body, under: claim), restored: restored)
    } catch {
      return error == .overBudget ? .unsafe(.outOfMemory) : .unchanged
    }
  }
}
