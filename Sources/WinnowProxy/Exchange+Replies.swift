import WinnowCore
import WinnowEngine
import WinnowHTTP
import WinnowNet

/// The ways in which an exchange answers its client. Each adds the one report header.
extension Exchange {
  func send(_ head: consuming ResponseHead, body: [UInt8], reason: Report.Reason? = nil) {
    if let reason { record.report.reason = reason }
    guard debugMode != .explain else { return explain(in: head) }
    deliver(consume head, body: body)
  }

  func stream(_ head: consuming ResponseHead, length: Int?, reason: Report.Reason) {
    noteUpstreamTime()
    record.report.reason = reason
    guard debugMode != .explain else { return explain(in: head) }
    phase = .streaming
    call?.stopClock()
    addReport(to: &head)
    responder.begin(head, length: length)
  }

  /// Answers with an error of our own, or cuts the response short if it has begun.
  func fail(_ error: HTTPError, reason: Report.Reason, proxyStatus: UpstreamFailure.Kind? = nil) {
    if record.failure == nil { record.failure = error.detail }
    guard phase != .streaming else {
      responder.abort()
      return finish()
    }
    record.report.reason = reason
    var headers = head.headers.keptWithError
    if let proxyStatus { headers.add(.proxyStatus, "winnow; error=\(proxyStatus.rawValue)") }
    deliver(error.head(with: headers), body: error.body())
  }

  /// Answers in place of a body that must not reach the client.
  func refuseBody(_ error: HTTPError) {
    noteUpstreamTime()
    let body = error.body { [status = head.status, report = record.report] output in
      output.appendMember("upstreamStatus", status)
      output.append(#","issues":["#)
      for (index, group) in report.groups.prefix(Self.listedGroups).enumerated() {
        if index > 0 { output.append(",") }
        group.write(to: &output)
      }
      output.append("]")
      if report.groupCount > Self.listedGroups {
        output.appendMember("more", report.groupCount - Self.listedGroups)
      }
    }
    deliver(error.head(with: head.headers.keptWithError), body: body)
  }

  private static let listedGroups = 50

  private func explain(in upstream: ResponseHead) {
    let hasNoBody = upstream.forbidsBody || upstream.status == 205 || upstream.status == 206
    var head = ResponseHead(status: hasNoBody ? 200 : upstream.status, headers: upstream.headers.keptWithError)
    head.headers.add(.contentType, "application/json")
    head.headers.add(.cacheControl, "no-store")
    deliver(head, body: record.report.full + [.newline])
  }

  private func deliver(_ head: consuming ResponseHead, body: [UInt8]) {
    addReport(to: &head)
    // Recorded first, so that a client can fetch the full report as soon as it has the id.
    finish()
    responder.send(head, body: body)
  }

  private func addReport(to head: inout ResponseHead) {
    record.status = head.status
    // A cache would store a 304's report over that of the body it holds.
    if head.status != 304 { head.headers.add(.xValidationReport, handler.header(for: record.report)) }
    if head.headers.contains(.accessControlAllowOrigin) {
      head.headers.extendList(.accessControlExposeHeaders, with: .xValidationReport)
    }
  }
}

extension HTTPError {
  init(_ failure: UpstreamFailure) {
    self =
      switch failure.kind {
      case .dns: HTTPError(502, "The upstream's name could not be resolved. Check the upstream setting and DNS.")
      case .refused:
        HTTPError(502, "The upstream cannot be reached. Check the upstream setting, and that it is running.")
      case .connectTimeout:
        HTTPError(
          504, "The upstream did not accept a connection in time. Check the network, or raise timeouts.connect.")
      case .certificate:
        HTTPError(502, "The upstream's TLS certificate could not be verified. For a private CA, set upstream.caFile.")
      case .tls:
        HTTPError(502, "The TLS handshake with the upstream failed. Check its scheme, port and upstream.clientCert.")
      case .terminated:
        HTTPError(502, "The upstream closed the connection early. It may have acted on the request; see its log.")
      case .malformed: HTTPError(502, "The upstream's response is not valid HTTP. The proxy's log has the cause.")
      case .incomplete: HTTPError(502, "The upstream's response was cut short. Try again, and see the upstream's log.")
      case .responseTimeout:
        HTTPError(504, "The upstream took too long to answer. Try again, or raise timeouts.response.")
      case .outOfDescriptors: .outOfDescriptors
      }
  }

  /// For a body that the filter refused.
  init(refusing report: Report) {
    // These messages hold a position or a limit, and nothing from the body.
    let fatal = report.issues.first { $0.rule == "syntax" || $0.rule == "limit" }?.message
    let breach =
      report.mode == .block ? "it breaks its contract, and the mode is block" : "it cannot be made to fit its contract"
    self.init(
      502,
      "The upstream's response was refused: \(fatal ?? breach). Fix the upstream or the contract, or let it through with "
        + "mode: report. The admin port has the full report.")
  }
}
