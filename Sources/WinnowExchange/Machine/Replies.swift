import WinnowCore
import WinnowEngine
import WinnowHTTP

/// An answer of our own, in place of the upstream's.
package struct Reply: Sendable {
  package let head: ResponseHead
  package let body: [UInt8]

  package init(head: ResponseHead, body: [UInt8]) { (self.head, self.body) = (head, body) }

  private static let listedGroups = 50

  /// `upstream` is the upstream's head, if that came before the failure.
  static func failure(_ error: HTTPError, after upstream: ResponseHead?, proxyStatus: UpstreamFailure.Kind?) -> Reply {
    var headers = upstream?.headers.keptWithError ?? Headers()
    if let proxyStatus { headers.add(.proxyStatus, "winnow; error=\(proxyStatus.rawValue)") }
    return Reply(head: error.head(with: headers), body: error.body())
  }

  /// For a body that must not reach the client.
  static func refusal(_ error: HTTPError, of upstream: ResponseHead, report: Report) -> Reply {
    let body = error.body { output in
      output.appendMember("upstreamStatus", upstream.status)
      output.append(#","issues":["#)
      for (index, group) in report.groups.prefix(listedGroups).enumerated() {
        if index > 0 { output.append(",") }
        group.write(to: &output)
      }
      output.append("]")
      if report.groupCount > listedGroups { output.appendMember("more", report.groupCount - listedGroups) }
    }
    return Reply(head: error.head(with: upstream.headers.keptWithError), body: body)
  }

  /// The same where the status must stand. The body is empty, since an app would take any other for the resource.
  static func withholdingBody(of head: consuming ResponseHead) -> Reply {
    head.headers.remove([.boundToBytes, .validators, HeaderNames(names: .contentType, .contentEncoding, .contentRange)])
    head.headers.set(.cacheControl, "no-store")
    return Reply(head: head, body: [])
  }

  static func explanation(_ report: Report, of upstream: ResponseHead) -> Reply {
    let hasNoBody = upstream.forbidsBody || upstream.status == 205 || upstream.status == 206
    var head = ResponseHead(status: hasNoBody ? 200 : upstream.status, headers: upstream.headers.keptWithError)
    head.headers.add(.contentType, "application/json")
    head.headers.add(.cacheControl, "no-store")
    return Reply(head: head, body: report.full + [.newline])
  }
}

/// Why a request does not go upstream, and the answer to it.
struct Refusal: Error {
  let reply: Reply
  /// For the log.
  let detail: String
  var reason = Report.Reason.refused
}

extension Refusal {
  init(_ error: HTTPError, reason: Report.Reason = .refused) {
    self.init(reply: Reply(head: error.head(), body: error.body()), detail: error.detail, reason: reason)
  }
}

extension HTTPError {
  init(_ failure: UpstreamFailure) {
    if let answer = failure.answer {
      self = answer
      return
    }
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
      case .unanswered: HTTPError(502, failure.detail)
      }
  }
}
