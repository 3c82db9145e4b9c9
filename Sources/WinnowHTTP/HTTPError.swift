import WinnowCore

/// An error of our own, sent as `application/problem+json` (RFC 9457).
package struct HTTPError: Error, Sendable, Equatable {
  package let status: Int
  /// What went wrong and what to do about it, with no internal address.
  package let detail: String

  package init(_ status: Int, _ detail: String) {
    self.status = status
    self.detail = detail
  }

  package func head(with headers: Headers = Headers()) -> ResponseHead {
    var head = ResponseHead(status: status, headers: headers)
    head.headers.add(.contentType, "application/problem+json")
    head.headers.set(.cacheControl, "no-store")
    if status == 503 { head.headers.add(.retryAfter, "1") }
    return head
  }

  /// `extend` may append further members to the open object.
  package func body(extend: (inout [UInt8]) -> Void = { _ in }) -> [UInt8] {
    var output = Array(#"{"type":"about:blank""#.utf8)
    output.appendMember("title", ResponseHead(status: status).phrase)
    output.appendMember("status", status)
    output.appendMember("detail", detail)
    extend(&output)
    output.append("}\n")
    return output
  }
}

extension HTTPError {
  package static let outOfDescriptors = HTTPError(
    503,
    "The proxy has run out of file descriptors. Try again, raise its limit (ulimit -n) or lower limits.connections.")
}
