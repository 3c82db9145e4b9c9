import WinnowConfig
import WinnowCore
import WinnowEngine
import WinnowHTTP

extension ResponsePolicy {
  /// The policy of a proxy that runs with these settings, for a client that calls it at its own address.
  package init(_ match: Match, method: String, settings: Settings, limits: Settings.Limits) {
    self.init(match: match, mode: match.mode, limits: limits, isHEAD: method == "HEAD", keepsBodies: true)
    guard settings.mapURLs, let upstream = settings.upstream?.url else { return }
    let request = RequestHead(method: method, target: [], headers: Headers(["Host": settings.listen.description]))
    let services = ServiceMap(ServiceMap.Site(upstream, at: settings.mount))
    urls = URLMapping(from: services, to: PublicAddress(request, publicURL: settings.publicURL))
  }

  /// Takes a whole response through the policy and the filter, with no lookups. The output is nil for a body that
  /// the client would not get.
  package func apply(
    to body: [UInt8], status: Int, contentType: String = "application/json", using bodyFilter: BodyFilter = BodyFilter()
  ) -> (output: [UInt8]?, record: ExchangeRecord) {
    apply(
      to: body, under: ResponseHead(status: status, headers: Headers(["Content-Type": contentType])), using: bodyFilter)
  }

  package func apply(to body: [UInt8], under head: ResponseHead, using bodyFilter: BodyFilter = BodyFilter()) -> (
    output: [UInt8]?, record: ExchangeRecord
  ) {
    let status = head.status
    var record = ExchangeRecord(method: "", path: [], status: status, report: Report(outcome: .unchecked, mode: mode))
    (record.upstreamStatus, record.match) = (status, match)
    func hold(under rules: BodyRules) -> HeldResponse {
      HeldResponse(head, rules: rules, body: BodyBuffer(declaredLength: nil, budget: MemoryBudget(), limits: limits))
    }
    let delivery: Delivery
    switch plan(for: head, length: body.count) {
    case .stream(let reason, _):
      record.report.reason = reason
      return (body, record)
    case .filterItems(let rules): return (filterItems(in: body, under: rules, record: &record), record)
    case .cannotRead(let fault, let rules):
      delivery = self.delivery(despite: fault, in: hold(under: rules), record: &record)
    case .read(let rules):
      if let items = itemRules(for: head, .lines, rules), JSONLines.areFound(in: body) {
        return (filterItems(in: body, under: items, record: &record), record)
      }
      delivery = filter(body, in: hold(under: rules), using: bodyFilter, record: &record)
    }
    switch delivery {
    case .original: return (body, record)
    case .changed(let output): return (output, record)
    case .refused, .withheld: return (nil, record)
    }
  }

  private func filter(
    _ body: [UInt8], in response: HeldResponse, using bodyFilter: BodyFilter, record: inout ExchangeRecord
  ) -> Delivery {
    do throws(BodyFault) {
      try response.body.adopt(body)
      let job = job(for: response)
      job.options.listsIssues = true
      job.options.maxMemory = limits.buffered
      return delivery(of: try bodyFilter.run(job).get(), in: response, record: &record)
    } catch {
      return delivery(despite: error, in: response, record: &record)
    }
  }
}
