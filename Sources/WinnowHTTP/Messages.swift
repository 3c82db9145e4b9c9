import WinnowCore

/// A request line and its headers.
package struct RequestHead: Sendable {
  package enum Framing: Sendable, Equatable {
    /// No header announces a body.
    case none
    case length(Int)
    case chunked

    package var announcesBody: Bool { self != .none && self != .length(0) }
  }

  package var method: String
  /// The path and query exactly as they were sent, or `*`.
  package var target: [UInt8]
  package var isHTTP10 = false
  package var headers: Headers
  package var framing = Framing.none
  /// Nil for a request that no client is behind.
  package var connection: ClientConnection?

  package init(method: String, target: [UInt8], headers: Headers = Headers()) {
    self.method = method
    self.target = target
    self.headers = headers
  }

  /// The target without its query, still percent-encoded.
  package var path: ArraySlice<UInt8> { target.prefix { $0 != UInt8(ascii: "?") } }

  /// What follows the question mark, still percent-encoded.
  package var query: ArraySlice<UInt8> { target.dropFirst(path.count + 1) }

  package var hasBody: Bool { framing.announcesBody }

  /// Whether it carries NTLM or Negotiate credentials, which log in a whole connection.
  package var logsInConnection: Bool {
    headers.contains(.authorization) {
      $0.startsIgnoringCase(with: "NTLM".utf8) || $0.startsIgnoringCase(with: "Negotiate".utf8)
    }
  }

  package var wantsKeepAlive: Bool {
    isHTTP10 ? headers.contains(.connection, token: "keep-alive") : !headers.contains(.connection, token: "close")
  }
}

/// A status line and its headers. The server adds the framing headers and `Date`.
package struct ResponseHead: Sendable {
  package var status: Int
  /// The upstream's reason phrase; nil stands for the usual one.
  package var reason: String?
  package var headers: Headers

  package init(status: Int, headers: Headers = Headers()) {
    self.status = status
    self.headers = headers
  }

  /// Whether the status rules out a body (RFC 9112 §6.3).
  package var forbidsBody: Bool { status < 200 || status == 204 || status == 304 }

  package var phrase: String { reason ?? Self.phrases[status] ?? "" }

  /// Appends all but the blank line that ends the head.
  package func write(to output: inout [UInt8]) {
    output.append("HTTP/1.1 ")
    output.append(decimal: status)
    output.append(" ")
    phrase.withBytes { output.append(contentsOf: $0) }
    output.append("\r\n")
    headers.write(to: &output)
  }

  /// The statuses that this program answers with by itself.
  private static let phrases = [
    100: "Continue", 200: "OK", 201: "Created", 202: "Accepted", 204: "No Content", 304: "Not Modified",
    400: "Bad Request", 401: "Unauthorized",
    403: "Forbidden", 404: "Not Found", 405: "Method Not Allowed", 408: "Request Timeout", 413: "Content Too Large",
    415: "Unsupported Media Type", 417: "Expectation Failed",
    409: "Conflict", 412: "Precondition Failed", 421: "Misdirected Request", 422: "Unprocessable Content",
    429: "Too Many Requests", 431: "Request Header Fields Too Large",
    500: "Internal Server Error",
    501: "Not Implemented", 502: "Bad Gateway", 503: "Service Unavailable", 504: "Gateway Timeout",
    505: "HTTP Version Not Supported", 508: "Loop Detected",
  ]
}
