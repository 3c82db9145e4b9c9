import WinnowCore
import WinnowEngine
import WinnowHTTP

extension HeaderNames {
  /// These describe one connection or its framing (RFC 9110 §7.6.1). Trailers are not relayed.
  static let hopByHop = HeaderNames(
    names: .connection, .keepAlive, .proxyConnection, .te, .trailer, .transferEncoding, .upgrade, .proxyAuthenticate,
    .proxyAuthorization, .contentLength)
  static let replacedInRequests = HeaderNames(
    names: .host, .expect, .acceptEncoding, .xForwardedProto, .xValidationMode, .xValidationVary)
  static let conditionalGET = HeaderNames(names: .ifNoneMatch, .ifModifiedSince)
  static let conditions = HeaderNames(names: .ifMatch, .ifNoneMatch, .ifModifiedSince)
  static let byteRange = HeaderNames(names: .range, .ifRange)
  static let validators = HeaderNames(names: .etag, .lastModified, .expires)
  /// What is true of a body only as long as it is not changed.
  package static let boundToBytes: HeaderNames = [proofs, HeaderNames(.acceptRanges)]
  /// What a lookup must not borrow from the request that caused it.
  static let particularToRequest: HeaderNames = [
    conditionalGET, byteRange, boundToBytes, HeaderNames(names: .ifMatch, .ifUnmodifiedSince),
  ]
}

extension ServiceRules {
  /// Turns the client's request into the upstream's.
  func prepare(_ request: inout RequestHead, from peer: [UInt8], at address: PublicAddress) {
    let coding: StaticString = request.headers.acceptsGzip ? "gzip" : "identity"
    var kept = request.signedHeaders
    // Any other host could be one that the upstream's server has for someone else.
    if kept.contains(HeaderNames(.host)), request.headers[.host].map(isOwn) != true {
      kept.remove(HeaderNames(.host))
    }
    if keepsHost { kept.insert(HeaderNames(.host)) }
    request.headers.removeHopByHop()
    request.headers.remove(HeaderNames.replacedInRequests.subtracting(kept))
    if !request.headers.contains(.acceptEncoding) { request.headers.add(.acceptEncoding, coding.bytes) }
    request.headers.appendToChain(.via, ((request.isHTTP10 ? "1.0 winnow" : "1.1 winnow") as StaticString).bytes)
    request.headers.appendToChain(.xForwardedFor, peer)
    // Django and Rails refuse a host that they do not know, so the client's own is not offered.
    if publicURL != nil { request.headers.set(.xForwardedHost, address.authority) }
    // An upstream that insists on HTTPS would redirect for ever if it were told of a plain client.
    request.headers.add(.xForwardedProto, (upstream.isSecure ? "https" : address.scheme).bytes)
    if request.headers.contains(.origin) || request.headers.contains(.referer) {
      mapOwnPage(in: &request.headers, at: address)
    }
    if !addedNames.isEmpty {
      request.headers.remove(spelled: addedNames)
      for field in addedHeaders.fields { request.headers.add(field) }
    }
    if request.target.first == .slash {
      if !basePath.isEmpty { request.target = basePath + request.target }
    } else if request.target != [UInt8(ascii: "*")] {
      // The client has asked for a service's mount itself.
      request.target = (basePath.isEmpty ? [.slash] : basePath) + request.target
    }
  }

  /// Servers such as Jupyter and Django compare a page's origin with `Host`, so a page that came through the proxy must
  /// name the upstream too. A name that a stranger could point here gets no such help.
  private func mapOwnPage(in headers: inout Headers, at address: PublicAddress) {
    guard !headers.contains(.xForwardedHost), !headers.contains(.host), trusts(host: address.authority) else { return }
    let (own, upstreams) = (address.baseURL, Array(upstream.origin.utf8))
    headers.rewrite(.origin) { $0.equalsIgnoringCase(own) ? upstreams : nil }
    headers.rewrite(.referer) {
      guard $0.startsIgnoringCase(with: own + [.slash]) else { return nil }
      let page = $0.dropFirst(own.count)
      return upstreams + basePath + (mount.map { $0.removed(from: page) ?? [.slash] } ?? page)
    }
  }
}

extension RequestHead {
  /// A GET of the same target, by the same client, without what was particular to this request.
  var asBodilessGET: RequestHead {
    var get = RequestHead(method: "GET", target: target, headers: headers)
    get.connection = connection
    get.headers.removeHopByHop()
    get.headers.remove(.particularToRequest)
    get.headers.remove(spelled: Set(headers.fields.map(\.name.lowercased).filter(Self.isOfOneRequest)))
    // Such a proof is good once, and the connection that it logged in is used again.
    if logsInConnection || hasBoundCredentials {
      get.headers.remove(spelled: [Array("authorization".utf8), Array("dpop".utf8)])
    }
    return get
  }

  /// Whether its credentials are good for this request alone, as a signature or a nonce is. Another request would spend
  /// them or be refused, or it would break the handshake that this one is part of.
  var hasBoundCredentials: Bool {
    let schemes: [StaticString] = [
      "AWS", "AWS4-HMAC-SHA256", "AWS4-ECDSA-P256-SHA256", "Digest", "DPoP", "Hawk", "NTLM", "OAuth", "Signature",
    ]
    let (value, scheme) = (headers[.authorization] ?? [], headers[.authorization]?.prefix { !$0.isBlank } ?? [])
    // Some APIs take a plain token after `OAuth`.
    let isToken = scheme.equalsIgnoringCase("OAuth") && value.firstRange(of: "oauth_".utf8) == nil
    return schemes.contains(where: scheme.equalsIgnoringCase) && !isToken || headers.contains(.signatureInput)
      || headers["DPoP"] != nil || target.isPresignedURL
  }

  /// A key for repeating a write would get the GET that write's answer, and an override would make it a write.
  private static func isOfOneRequest(_ name: [UInt8]) -> Bool {
    let name = name.text
    return name == "if" || ["content-", "if-", "repeatability-", "x-http-method"].contains(where: name.hasPrefix)
      || name.contains("idempoten") || name.hasSuffix("method-override")
  }

  var asksForWebSocket: Bool {
    headers.contains(.upgrade, token: "websocket") && headers.contains(.connection, token: "upgrade")
      && method == "GET" && !hasBody && !isHTTP10
  }
}

extension ResponseHead {
  /// Whether a client may verify the body's bytes, or save them.
  /// - Parameter hasContract: An API's answers have `Accept-Ranges` too, if its framework adds that to everything.
  func isFileOrSigned(hasContract: Bool) -> Bool {
    headers[.contentDisposition]?.mediaTypeEssence.equalsIgnoringCase("attachment") == true || headers.vouchForBody
      || !hasContract && headers.contains(.acceptRanges, token: "bytes")
  }

  /// A 206 in another unit, such as `items`, holds a whole JSON text.
  package var isByteRange: Bool {
    guard status == 206 else { return false }
    return headers[.contentRange]?.startsIgnoringCase(with: "bytes".utf8)
      ?? headers[.contentType]?.startsIgnoringCase(with: "multipart/byteranges".utf8) ?? false
  }
}

extension Headers {
  mutating func removeHopByHop() {
    if count(of: .connection) > 1 || self[.connection]?.equalsIgnoringCase("keep-alive") == false {
      remove(spelled: Set(list(.connection).map(\.lowercased)))
    }
    remove(.hopByHop)
  }

  /// Whether a range is asked for on condition of a date. Unlike our tags, that does not say whose bytes the client has.
  var resumesByDate: Bool {
    guard let condition = self[.ifRange] else { return false }
    return condition.first != .quote && !condition.starts(with: "W/".utf8) && contains(.range)
  }

  mutating func removeByteRange() {
    if self[.range]?.startsIgnoringCase(with: "bytes".utf8) == true { remove(.byteRange) }
  }

  /// Counts this hop against `Max-Forwards` (RFC 9110 §7.6.2). Returns false if the request may go no further.
  mutating func passHop(ofMethod method: String) -> Bool {
    guard let hops = self[.maxForwards]?.decimalValue, method == "OPTIONS" else { return true }
    set(.maxForwards, String(hops - 1))
    return hops > 0
  }

  /// Adds a header's name to a list of them, unless it is there.
  mutating func extendList(_ name: HeaderName, with member: HeaderName) {
    if !contains(name, token: member.spelling) { appendToChain(name, member.spelling.bytes) }
  }

  /// What an answer of ours takes over from the upstream's, so that a browser may read it and no session is lost.
  var keptWithError: Headers {
    var kept = Headers()
    for field in fields
    where field.known == .setCookie || field.known == .vary
      || field.name.startsIgnoringCase(with: "access-control-".utf8)
    {
      kept.add(field)
    }
    return kept
  }

  /// Leaves one line, since many readers look only at the first.
  fileprivate mutating func appendToChain(_ name: HeaderName, _ member: some Collection<UInt8>) {
    guard contains(name) else { return add(name, member) }
    set(name, Array((values(name).filter { !$0.isEmpty } + [ArraySlice(member)]).joined(separator: ", ".utf8)))
  }

  /// RFC 9110 §12.5.3. A client that says nothing is not assumed to take gzip.
  fileprivate var acceptsGzip: Bool {
    guard let first = self[.acceptEncoding] else { return false }
    // Nearly every client starts its list this way.
    if first.equalsIgnoringCase("gzip") || first.starts(with: "gzip,".utf8) { return true }
    let codings = list(.acceptEncoding)
    let choice = codings.first { Gzip.isName($0.mediaTypeEssence) } ?? codings.first { $0.first == UInt8(ascii: "*") }
    guard let choice else { return false }
    return choice.parameter("q")?.allSatisfy("0.".utf8.contains) != true
  }
}
