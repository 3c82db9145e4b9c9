import WinnowConfig
import WinnowEngine
import WinnowHTTP
import WinnowNet

/// Takes a buffered body through its lookups and the filter.
extension Exchange {
  func bodyArrived() {
    phase = .filtering
    guard let contract, let headers = forwardedHeaders, !contract.lookupRoutes.isEmpty else {
      return filter(with: [:])
    }
    var found: [String: Lookup] = [:]
    var awaited = contract.lookupRoutes.count
    lookups = contract.lookupRoutes.map { route in
      LookupFetch(route: route, referrer: contract, handler: handler, gateway: gateway) { [self] lookup in
        found[route] = lookup
        awaited -= 1
        if awaited == 0 { filter(with: found) }
      }
    }
    for lookup in lookups { lookup.start(headers: headers, client: client) }
  }

  /// For a body that is over a limit or cannot be decoded.
  func cannotFilter(_ fault: BodyFault) {
    let options = match.options(forStatus: head.status)
    let mayRefuse = mode != .report && !options.neverRefuses && debugMode != .explain
    record.failure = fault.error(limits: gateway.limits).detail
    if fault.reason == .encoding || (mayRefuse && fault != .overBudget) { record.report.outcome = .invalid }
    guard !mayRefuse else {
      record.report.reason = fault.reason
      return refuseBody(fault.error(limits: gateway.limits))
    }
    guard let body = body.take() else { return }
    responder.hold(body.claim)
    guard phase == .buffering else { return send(head, body: body.bytes, reason: fault.reason) }
    stream(head, length: body.declaredLength, reason: fault.reason)
    if phase == .streaming { responder.write(body.bytes) }
  }

  private func filter(with lookups: [String: Lookup]) {
    guard let body else { return }
    var options = match.options(forStatus: head.status)
    options.mode = mode
    options.lookups = lookups
    options.listsIssues = debugMode == .explain
    if gateway.mapsURLs { options.urlMapping = (gateway.upstream.description, address.baseURL.text) }
    let job = FilterJob(body, headers: head.headers, contract: contract, options: options)
    if let result = handler.filterAtOnce(job, { $0.run(job) }) { return filtered(result) }
    handler.filterElsewhere({ $0.run(job) }, completion: filtered)
  }

  private func filtered(_ result: Result<FilteredBody, BodyFault>) {
    guard phase == .filtering, let body else { return }
    switch result {
    case .failure(let fault): cannotFilter(fault)
    case .success(let filtered):
      let name = record.report.contract
      record.report = filtered.report
      record.report.contract = name
      record.filterTime = filtered.time
      if isContractBroken, record.report.reason == .noContract { record.report.reason = .contractError }
      if record.report.hasIssues {
        record.report.id = handler.nextReportID()
        record.replay = filtered.replay
      }
      guard !filtered.isRefused || debugMode == .explain else { return refuseBody(HTTPError(refusing: record.report)) }
      if filtered.outgoing != nil { describeChangedBody() }
      responder.hold(body.claim)
      send(takeHead(), body: filtered.outgoing ?? body.bytes)
    }
  }

  /// Adding the report to a head that was still held here would copy it.
  private func takeHead() -> ResponseHead {
    var taken = ResponseHead(status: 0)
    swap(&taken, &head)
    return taken
  }

  private func describeChangedBody() {
    head.headers.remove(.boundToBytes)
    gateway.entityTags.mapTag(in: &head.headers)
    head.headers.rewrite(.contentType, with: Charset.relabelledAsUTF8)
  }
}
