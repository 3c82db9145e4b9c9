import WinnowCore
import WinnowEngine
import WinnowHTTP

/// What the exchanges of one thread share.
package final class WorkerContext {
  let budget: MemoryBudget
  let sink: (any ExchangeSink)?
  let keepsDetails: Bool
  let notices: Notices
  let requestChecker = RequestChecker()
  /// Swift 6.3 crashes under the thread sanitizer if a noncopyable struct changes this in place.
  private var allowance = Allowance()
  private var lastPlain = (report: Report(outcome: .unchecked), header: [UInt8]())
  private var lastReportID = UInt64.random(in: .min ... .max)

  package init(budget: MemoryBudget, sink: (any ExchangeSink)?, notices: Notices) {
    (self.budget, self.sink, self.notices, keepsDetails) = (budget, sink, notices, sink?.wantsDetails ?? false)
  }

  /// Records a request that was not admitted, and gives the headers for its error.
  package func noteRefusal(of request: RequestHead, by service: ServiceRules, with error: HTTPError) -> Headers {
    let reason: Report.Reason = error == service.outage ? .upstreamError : .refused
    var report = Report(outcome: .unchecked, reason: reason, mode: service.snapshot.options.mode)
    report.provenance = Provenance(service: service.mount?.name, source: nil)
    var headers = Headers()
    if error.status == 405 { headers.add(.allow, "GET, HEAD, POST, PUT, PATCH, DELETE, OPTIONS") }
    headers.add(.xValidationReport, report.header)
    sink?.record(
      ExchangeRecord(
        method: request.method, path: service.serviceMap.own.prefix + request.path, status: error.status,
        report: report, failure: error.detail))
    return headers
  }

  func admitsSample() -> Bool { allowance.admits(at: .now) }

  func chargeSample(withBodyOf size: Int) { allowance.charge(forBodyOf: size) }

  /// The value of the report header. Runs of responses without issues have the same one.
  func header(for report: Report) -> [UInt8] {
    guard report.isPlain else { return report.header }
    if lastPlain.header.isEmpty || !report.hasPlainHeader(of: lastPlain.report) { lastPlain = (report, report.header) }
    return lastPlain.header
  }

  /// Twelve hex digits. An odd step from a random start does not repeat, and asks the system for nothing.
  func nextReportID() -> String {
    lastReportID &+= 0x9E37_79B9_7F4B
    return String(unsafeUninitializedCapacity: 12) { [id = lastReportID] digits in
      for place in 0..<12 {
        digits[11 - place] = ("0123456789abcdef" as StaticString).bytes[Int(id >> (4 * place) & 15)]
      }
      return 12
    }
  }
}
