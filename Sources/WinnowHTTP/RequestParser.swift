import WinnowCore

/// Reads request heads (RFC 9112) a line at a time, so that the result cannot depend on how the input was split.
struct RequestParser {
  private var request: RequestHead?
  /// The host of a target in absolute form, which replaces the `Host` header (§3.2.2).
  private var authority: [UInt8]?
  private var size = 0

  /// Whether some of a head has been taken.
  var isPartway: Bool { request != nil }

  /// Takes whole lines from the input, up to the end of one head. The caller offers what is left again.
  mutating func parse(_ input: inout Bytes, limit: Int) throws(HTTPError) -> RequestHead? {
    while true {
      if request == nil, input.first == Self.tlsHandshake {
        throw HTTPError(400, "This port speaks plain HTTP. Use http:// in the base URL.")
      }
      let line = input.takeLine()
      guard size + (line ?? input).count <= limit else {
        throw HTTPError(431, "The request head is over \(limit) bytes. Send less, or raise limits.requestHead.")
      }
      guard let line else { return nil }
      size += line.count
      let content = line.withoutLineEnd
      if request == nil {
        if !content.isEmpty { request = try requestLine(content) }
      } else if content.isEmpty {
        return try finish()
      } else if request?.headers.add(line: content) != true {
        throw HTTPError(400, "A header line is malformed. Send each as Name: value, on one line.")
      }
    }
  }

  private static let tlsHandshake: UInt8 = 0x16

  private mutating func requestLine(_ line: Bytes) throws(HTTPError) -> RequestHead {
    var rest = line
    let method = rest.take(while: \.isToken)
    let hasFirstSpace = rest.take(1).first == 0x20
    var target = rest.take { $0 > 0x20 && $0 != 0x7F && $0 != UInt8(ascii: "#") }
    guard !method.isEmpty, hasFirstSpace, !target.isEmpty, rest.count == 9, rest.hasPrefix(" HTTP/"),
      let major = rest[6...6].decimalValue, rest[7] == .period, let minor = rest[8...8].decimalValue
    else { throw HTTPError(400, "The request line is malformed. Send METHOD /path HTTP/1.1, percent-encoded.") }
    guard major == 1 else { throw HTTPError(505, "Use HTTP/1.1.") }

    let prefix = target.first == .slash ? [] : try reduce(&target, method: method.text)
    var head = RequestHead(method: method.text, target: prefix.isEmpty ? Array(target) : prefix + target)
    head.isHTTP10 = minor == 0
    return head
  }

  /// Takes the scheme and host off a target. Returns what must go before the rest.
  private mutating func reduce(_ target: inout Bytes, method: String) throws(HTTPError) -> [UInt8] {
    if method == "CONNECT" || (method == "OPTIONS" && target.equalsIgnoringCase("*")) { return [] }
    let url = URLParts(ArraySlice(target))
    guard url.isSecure != nil, !url.authority.isEmpty, url.path.first == .slash || url.fragment.isEmpty else {
      throw HTTPError(400, "The request target must start with a slash.")
    }
    _ = target.take(url.authority.endIndex)
    authority = Array(url.authority.dropFirst(2))
    return target.first == .slash ? [] : [.slash]
  }

  private mutating func finish() throws(HTTPError) -> RequestHead? {
    size = 0
    let authority = authority.take()
    guard var head = request.take() else { return nil }
    let hosts = head.headers.count(of: .host)
    if let authority { head.headers.set(.host, authority) }
    guard hosts == 1 || (hosts == 0 && head.isHTTP10), head.headers[.host]?.allSatisfy(Self.isHostByte) != false else {
      throw HTTPError(400, "Send exactly one Host header, holding a host and perhaps a port.")
    }
    head.framing = try Self.framing(of: head.headers, isHTTP10: head.isHTTP10)
    if head.headers.contains(.expect), !head.headers.contains(.expect, token: "100-continue") {
      throw HTTPError(417, "The only expectation that can be met is 100-continue.")
    }
    return consume head
  }

  private static func isHostByte(_ byte: UInt8) -> Bool {
    byte.isDigit || byte == .period || byte.isLetter || (":-_[]~%" as StaticString).bytes.contains(byte)
  }

  /// §6.3, refusing whatever two servers could read differently.
  private static func framing(of headers: Headers, isHTTP10: Bool) throws(HTTPError) -> RequestHead.Framing {
    if let coding = headers[.transferEncoding] {
      guard coding.equalsIgnoringCase("chunked"), headers.count(of: .transferEncoding) == 1,
        !headers.contains(.contentLength), !isHTTP10
      else { throw HTTPError(400, "Transfer-Encoding must be chunked alone, in HTTP/1.1, without Content-Length.") }
      return .chunked
    }
    guard let digits = headers[.contentLength] else { return .none }
    guard let length = digits.decimalValue, headers.count(of: .contentLength) == 1 else {
      throw HTTPError(400, "Content-Length must be one decimal number.")
    }
    return .length(length)
  }
}
