import WinnowConfig
import WinnowCore
import WinnowEngine
import WinnowHTTP

/// Judges a request's JSON body against its operation, and refuses a faulty request in `block`.
struct RequestCheck {
  private let operation: RequestContract
  /// Nil for a chunked body of a type that the operation does not list, which is a fault unless it is empty.
  private let contract: Contract?
  private let blocks: Bool

  /// Nil unless the body could be at fault.
  init?(of request: borrowing RequestHead, _ admission: borrowing Admission) {
    guard admission.requestMode != .off, let operation = admission.match.request else { return nil }
    (self.operation, contract, blocks) = (
      operation, operation.bodyContract(for: request), admission.requestMode == .block
    )
    guard contract != nil || request.framing == .chunked && !operation.lists(typeOf: request) else { return nil }
  }

  /// Nil if there is nothing for the engine to judge.
  func work(on json: Result<[UInt8], BodyFault>, in job: FilterJob, of request: RequestHead, _ admission: Admission)
    -> Work?
  {
    guard let contract, let json = try? json.get(), !json.isEmpty else { return nil }
    var options = admission.match.requestOptions
    options.tolerate.allowsDeletions = operation.isMergePatch(request)
    return Work(isSmall: job.isSmall) { [options, claim = job.body.claim] in
      .checked(
        $0.filter.run(json, contract: contract, options: options, memory: MemoryShare(claim, prepaid: json.count))
          .report)
    }
  }

  /// Adds the body's issues to those of the head.
  func conclude(
    on json: Result<[UInt8], BodyFault>, report: Report?, of request: RequestHead, _ admission: Admission,
    into findings: inout RequestFindings?
  ) throws(Refusal) {
    var (issues, unread) = (findings?.issues ?? RequestIssues(), BodyFault?.none)
    if (try? json.get())?.isEmpty == true {
      if operation.isBodyRequired { issues.addMissingBody(under: admission.match) }
    } else if contract == nil {
      issues.addUnlistedType(of: request, under: operation)
    } else if let report, report.reason != .tooLarge {
      if report.reason == .tooComplex, blocks, issues.isEmpty { throw Refusal(Self.tooComplex) }
      issues.add(report) { "/body" + $0 }
    } else {
      unread = if case .failure(let fault) = json { fault } else { .overBudget }
    }
    if unread == .corruptGzip || unread == .badCharset {
      issues.add(path: "/body", rule: "encoding", message: "is not in the coding or the charset that it declares")
    }
    findings = RequestFindings(issues, admission)
    guard blocks else { return }
    if let findings { throw Refusal(of: findings.issues) }
    let limits = admission.service.limits
    switch unread {
    case nil: return
    case .tooLarge:
      throw Refusal(
        HTTPError(413, "The request's JSON is over \(limits.jsonBody) bytes, too much to check. Raise limits.jsonBody.")
      )
    case .overBudget: throw Refusal(BodyFault.overBudget.error(in: ResponseHead(status: 503), limits: limits))
    default:
      throw Refusal(
        HTTPError(415, "The request's JSON cannot be checked in this Content-Encoding. Send gzip or identity."))
    }
  }

  private static let tooComplex = HTTPError(
    413, "The request's JSON is too deep or too complex to check. Send less at a time, or raise limits.jsonDepth.")
}

extension RequestFindings {
  /// Nil if there are no issues.
  init?(_ issues: RequestIssues, _ admission: borrowing Admission) {
    guard !issues.isEmpty else { return nil }
    self.init()
    (self.issues, operation) = (issues, admission.match.documentedOperation?.name)
    if admission.requestMode == .block { self.issues.reject() }
  }
}

extension Refusal {
  /// For a request that breaks its operation.
  init(of issues: RequestIssues) {
    let error = HTTPError(
      422, "The request breaks the API's OpenAPI document, and was not sent on. Correct it, or set requests: report.")
    self.init(
      reply: Reply(head: error.head(), body: error.body { issues.write(to: &$0, as: "issues", limit: 50) }),
      detail: error.detail)
  }
}
