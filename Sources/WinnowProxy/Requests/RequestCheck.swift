import WinnowConfig
import WinnowCore
import WinnowEngine
import WinnowHTTP

/// Judges a request's JSON body against its operation, and refuses a faulty request in `block`.
final class RequestCheck: RequestStep {
  private let operation: RequestContract
  /// Nil for a chunked body of a type that the operation does not list, which is a fault unless it is empty.
  private let contract: Contract?
  private let mode: RequestMode

  /// Nil unless the body could be at fault.
  init?(of request: borrowing RequestHead, match: Match, mode: RequestMode) {
    guard mode != .off, let operation = match.request else { return nil }
    (self.operation, contract, self.mode) = (operation, operation.bodyContract(for: request), mode)
    guard contract != nil || request.framing == .chunked && !operation.lists(typeOf: request) else { return nil }
  }

  /// A report is not worth holding up a client that waits for an answer before it sends more.
  var needsWholeBody: Bool { mode == .block }

  func run(on request: HeldRequest) {
    var issues = request.findings?.issues ?? RequestIssues()
    if (try? request.json.get())?.isEmpty == true {
      if operation.isBodyRequired {
        issues = RequestChecker.addingMissingBody(to: issues, match: request.match) ?? issues
      }
      return conclude(request, with: issues)
    }
    guard let contract else {
      return conclude(request, with: RequestChecker.addingUnlistedType(of: request.head, to: issues, under: operation))
    }
    switch request.json {
    case .success(let json):
      var options = request.match.requestOptions
      options.tolerate.allowsDeletions = operation.isMergePatch(request.head)
      request.work { [options, claim = request.claim] in
        $0.filter.run(json, contract: contract, options: options, memory: MemoryShare(claim, prepaid: json.count))
          .report
      } completion: { [self] report in
        guard report.reason != .tooLarge else { return conclude(request, with: issues, unreadFor: .overBudget) }
        if report.reason == .tooComplex, mode == .block, issues.isEmpty { return request.refuse(.tooComplexToCheck) }
        issues.add(report) { "/body" + $0 }
        conclude(request, with: issues)
      }
    case .failure(let fault):
      if fault == .corruptGzip || fault == .badCharset {
        issues.add(path: "/body", rule: "encoding", message: "is not in the coding or the charset that it declares")
      }
      conclude(request, with: issues, unreadFor: fault)
    }
  }

  private func conclude(_ request: HeldRequest, with found: RequestIssues, unreadFor fault: BodyFault? = nil) {
    var issues = found
    if mode == .block { issues.reject() }
    if !issues.isEmpty {
      var findings = request.findings ?? RequestFindings()
      (findings.issues, findings.operation) = (issues, request.match.documentedOperation?.name)
      request.findings = findings
    }
    guard mode == .block else { return request.proceed() }
    guard issues.isEmpty else { return request.refuse(.faultyRequest, reply: .refusal(of: issues)) }
    guard let fault else { return request.proceed() }
    let limits = request.gateway.limits
    let error =
      switch fault {
      case .tooLarge:
        HTTPError(413, "The request's JSON is over \(limits.jsonBody) bytes, too much to check. Raise limits.jsonBody.")
      case .overBudget: fault.error(in: ResponseHead(status: 503), limits: limits)
      default: HTTPError(415, "The request's JSON cannot be checked in this Content-Encoding. Send gzip or identity.")
      }
    request.refuse(error)
  }
}

extension ProxyHandler {
  /// Nil if nothing is wrong with a request's parameters and content type.
  func findings(inHead request: borrowing RequestHead, match: borrowing Match, mode: RequestMode) -> RequestFindings? {
    guard let contract = match.request,
      let issues = requestChecker.issues(inHead: request, under: contract, match: match)
    else { return nil }
    var findings = RequestFindings()
    (findings.issues, findings.operation) = (issues, match.documentedOperation?.name)
    if mode == .block { findings.issues.reject() }
    return findings
  }
}

extension HTTPError {
  static let tooComplexToCheck = HTTPError(
    413, "The request's JSON is too deep or too complex to check. Send less at a time, or raise limits.jsonDepth.")
  static let faultyRequest = HTTPError(
    422, "The request breaks the API's OpenAPI document, and was not sent on. Correct it, or set requests: report.")
}

extension Reply {
  /// For a request that breaks its operation.
  static func refusal(of issues: RequestIssues) -> Reply {
    let error = HTTPError.faultyRequest
    return Reply(head: error.head(), body: error.body { issues.write(to: &$0, as: "issues", limit: 50) })
  }
}

extension Match {
  /// A request that asks to be reported on is not refused.
  func requestMode(under debugMode: DebugMode?) -> RequestMode {
    guard let debugMode, requestMode != .off else { return requestMode }
    return debugMode == .off ? .off : .report
  }
}
