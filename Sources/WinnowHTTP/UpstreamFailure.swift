package struct UpstreamFailure: Error, Sendable {
  /// The raw values are the error types of `Proxy-Status` (RFC 9209).
  package enum Kind: String, Sendable {
    case dns = "dns_error"
    case refused = "connection_refused"
    case connectTimeout = "connection_timeout"
    case certificate = "tls_certificate_error"
    case tls = "tls_protocol_error"
    case terminated = "connection_terminated"
    case malformed = "http_protocol_error"
    case incomplete = "http_response_incomplete"
    case responseTimeout = "http_response_timeout"
    case outOfDescriptors = "connection_limit_reached"
    case unanswered = "destination_not_found"
  }

  package let kind: Kind
  /// For the log: it can name internal hosts.
  package let detail: String
  /// For the client, where the kind does not say enough.
  package let answer: HTTPError?

  package init(answering answer: HTTPError, detail: String) { self.init(.unanswered, detail, answer: answer) }

  package init(_ kind: Kind, _ detail: String, answer: HTTPError? = nil) {
    (self.kind, self.detail, self.answer) = (kind, detail, answer)
  }

  package init(_ fault: ResponseParser.Fault) { self.init(.malformed, fault.description) }

  package static let timedOut = UpstreamFailure(.responseTimeout, "no complete response within timeouts.response")
  package static let outOfDescriptors = UpstreamFailure(.outOfDescriptors, "out of file descriptors")
}
