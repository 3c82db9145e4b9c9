import WinnowConfig
import WinnowCore
import WinnowEngine
import WinnowHTTP

/// A write that first reads what it would overwrite, so that what the filter hides of that can be put back.
struct Save {
  /// The rules for a GET of the same URL.
  let readMatch: Match
  private let kind: Write.Kind
  /// Where only URLs and text change, a stale write goes on, so that the client gets the upstream's own 412.
  private let refusesStale: Bool

  /// Nil unless this request is to read first, or to be refused since it cannot.
  init?(_ request: borrowing RequestHead, _ admission: borrowing Admission) {
    switch request.method {
    case "PUT": kind = .whole
    case "PATCH": kind = request.headers[.contentType]?.isMergePatch == true ? .mergePatch : .partial
    case "POST": kind = request.headers["X-HTTP-Method-Override"]?.uppercased() == "PUT" ? .whole : .post
    default: return nil
    }
    let (match, service) = (admission.match, admission.service)
    guard admission.debugMode == nil || admission.debugMode == .explain,
      let read = service.snapshot.match(reading: request), read.mode >= (service.mapsURLs ? .report : .clean),
      // A write or a read that the upstream never sees has nothing to lose there.
      match.provenance?.source == nil, read.provenance?.source == nil
    else { return nil }
    let setting = match.writeBack ?? read.writeBack ?? service.snapshot.settings.writeBack
    refusesStale = setting == .always || read.mayRepair || service.entityTags.isOfChangedBody(in: request.headers)
    guard setting != .off, refusesStale || read.text > .safe || service.mapsURLs,
      request.method != "POST" || Self.isSave(post: match, read: read),
      read.mayHide || !request.hasBoundCredentials
    else { return nil }
    readMatch = read
  }

  private static func isSave(post match: Match, read: Match) -> Bool {
    read.endsInParameter && !match.isRead || match.writeBack == .always && match.routeNamesMethod
  }

  /// Whether a request changes a thing that is there, in whichever mode.
  static func overwrites(_ request: borrowing RequestHead, _ admission: borrowing Admission) -> Bool {
    let overrides =
      ["X-HTTP-Method-Override", "X-HTTP-Method", "X-Method-Override"].compactMap { request.headers[$0] }
      + request.query.queryFields().filter { $0.name == "_method" }.map(\.value)
    if ([request.method] + overrides).contains(where: { ["PUT", "PATCH", "DELETE"].contains($0.uppercased()) }) {
      return true
    }
    guard request.method == "POST", request.hasBody, RequestBody.mayBeJSON(request.headers),
      let read = admission.service.snapshot.match(reading: request)
    else { return false }
    return admission.match.writeBack != .off && isSave(post: admission.match, read: read)
  }

  /// False for a body that is no save after all.
  func mayRead(before request: RequestHead, json: Result<[UInt8], BodyFault>) throws(Refusal) -> Bool {
    switch json {
    case .success(let body): guard kind != .post || body.firstJSONByte == .openBrace else { return false }
    case .failure(let fault): guard fault.reason == .tooLarge || fault == .unknownCoding else { return false }
    }
    guard !request.hasBoundCredentials else { throw Refusal(.boundCredentials) }
    return true
  }

  /// Refuses the write if the answer to its read, or to a lookup for that, speaks against it.
  func judge(_ read: SideRequest, before request: RequestHead) throws(Refusal) {
    let head = read.response?.head
    if refusesStale, read.route == nil, let head, head.status / 100 == 2, let tag = head.headers[.etag],
      read.service.entityTags.isOutdated(request.headers, by: tag)
    {
      throw Refusal(.outdatedWrite)
    }
    if let response = read.response, response.head.status == 401, readMatch.mayHide,
      request.hasCredentials(to: read.service.topMasker)
    {
      let reply =
        read.fault == nil && read.failure == nil
        ? Reply(head: response.head, body: response.body.bytes) : .withholdingBody(of: response.head)
      throw Refusal(reply: reply, detail: "nothing was written, since the read before it was answered with 401")
    }
    // Without a contract nothing was hidden, so a write that goes on unread can erase nothing.
    guard readMatch.mayRepair else { return }
    // Other errors say that there is nothing here to read, whether or not their bodies came whole.
    if let status = head?.status, status / 100 != 2 {
      guard status == 408 || status == 429 || (status >= 500 && status != 501) else { return }
      throw Refusal(.failedRead("was answered with \(status)"), reason: .upstreamError)
    }
    guard let failure = read.failure else { return }
    let error = HTTPError.failedRead("failed")
    throw Refusal(
      reply: .failure(error, after: nil, proxyStatus: failure.kind), detail: error.detail + " (\(failure.detail))",
      reason: .upstreamError)
  }

  /// A changed write comes back in the coding that it had.
  func restoring(
    _ json: [UInt8]?, of request: RequestHead, in sent: FilterJob, over stored: FilterJob, _ admission: Admission
  ) -> Work {
    let schema = admission.match.request?.bodyContract(for: request)?.asRequestSchema
    let write = json.map { Write($0, kind, schema: schema) }
    return Work(isSmall: sent.isSmall && stored.isSmall) { filter in
      do throws(BodyFault) {
        let body = try filter.decode(stored).json
        let outcome = filter.filter.writeBack(
          write, over: body, contract: stored.contract, options: try filter.optionsWithLookups(of: stored),
          memory: MemoryShare(stored.body.claim, prepaid: body.count))
        guard sent.coding == .gzip, case .changed(let bytes, let count) = outcome else { return .restored(outcome) }
        return .restored(.changed(try filter.gzip.compress(bytes, under: sent.body.claim), restored: count))
      } catch {
        return .restored(error == .overBudget ? .unsafe(.outOfMemory) : .unchanged)
      }
    }
  }
}

extension RequestHead {
  fileprivate func hasCredentials(to masker: Masker) -> Bool {
    let names = headers.fields.map(\.name.text).filter { !$0.lowercased().contains("idempoten") }
    return (names + query.queryFields().map(\.name)).contains { masker.isCredential($0) }
  }
}
