import WinnowConfig
import WinnowCore
import WinnowEngine
import WinnowHTTP

/// Translates one exchange's heads: the client's request into the upstream's, and the upstream's answer into the client's.
struct HeaderMapping: ~Copyable {
  /// What the client has said of the copy that it holds, which a 304 must describe.
  private enum CachedCopy {
    case upstreams
    /// Its `If-None-Match`, which holds a tag of ours.
    case changed(tags: ArraySlice<UInt8>)
    /// It gave only a date, which a changed body shares with the upstream's.
    case unknown
  }

  let service: ServiceRules
  let address: PublicAddress
  private let debugMode: DebugMode?
  /// Whether the answer depends on more than the upstream's, so that its validators say nothing about it.
  private var isUncacheable = false
  private var isVaried = false
  private var forbidsRanges = false
  private var cachedCopy = CachedCopy.upstreams
  /// What the read before a write has set. The write must carry those, and the client must get them.
  var cookiesOfRead: [ArraySlice<UInt8>] = []
  /// The upstream then stores other bytes than the client sent, and its tag is of those.
  var isWriteChanged = false

  init(for request: borrowing RequestHead, _ admission: borrowing Admission) {
    (service, debugMode) = (admission.service, admission.debugMode)
    address = PublicAddress(request, publicURL: service.publicURL)
  }

  mutating func map(_ request: inout RequestHead, from peer: [UInt8], under policy: borrowing ResponsePolicy) {
    isVaried = policy.match.variation != nil
    isUncacheable = isVaried || debugMode != nil || (policy.mode >= .mend && policy.match.hasLookups)
    forbidsRanges = isVaried || policy.mode >= .mend && policy.match.expectsOnlyJSON
    let isWebSocket = request.asksForWebSocket
    if !request.headers.names.isDisjoint(with: .conditions) {
      mapConditions(of: &request, mayChangeBody: policy.mayChangeBody)
    }
    if forbidsRanges { request.headers.removeByteRange() }
    service.prepare(&request, from: peer, at: address)
    if !cookiesOfRead.isEmpty { request.adopt(cookies: cookiesOfRead) }
    if isWebSocket {
      request.headers.add(.connection, "Upgrade")
      request.headers.add(.upgrade, "websocket")
    }
  }

  /// Returns whether a `Secure` cookie is going to a plain-HTTP client.
  func map(_ head: inout ResponseHead, answering path: ArraySlice<UInt8>) -> Bool {
    let upgrade = head.status == 101 ? head.headers[.upgrade] : nil
    head.headers.removeHopByHop()
    if let upgrade { head.headers.add(.upgrade, upgrade) }
    head.headers.remove(.xValidationReport)
    // It would lead the client to the upstream's ports, past the proxy.
    head.headers.remove(.altSvc)
    // It would bind every port of this machine's name to HTTPS (RFC 6797 §8.3), the admin port's too.
    if service.hasLocalAuthority { head.headers.remove(.strictTransportSecurity) }
    if head.headers.carriesURLs {
      URLMapping(from: service.serviceMap, to: address).apply(to: &head.headers, answering: path)
    }
    if service.mapsURLs { URLMapping(from: service.serviceMap, to: address).apply(toUnknown: &head.headers) }
    if isWriteChanged { service.entityTags.mapTag(in: &head.headers) }
    if head.status == 304 { describeCachedCopy(in: &head.headers) }
    if forbidsRanges { head.headers.remove(.acceptRanges) }
    if service.isDebugging { head.headers.extendList(.vary, with: .xValidationMode) }
    if isUncacheable, head.status >= 200 {
      head.headers.set(.cacheControl, "no-store")
      if isVaried || debugMode != .off && debugMode != .report { head.headers.remove(.validators) }
    }
    return head.headers.contains(.setCookie) && cookies.apply(to: &head.headers) && !address.isSecure
  }

  /// Unless the answer sets them anew.
  func addCookiesOfRead(to headers: inout Headers) {
    guard !cookiesOfRead.isEmpty else { return }
    let own = headers.values(.setCookie).map { [$0.cookieName, $0.parameter("path")] }
    for cookie in cookiesOfRead.map({ cookies.map($0)[...] })
    where !own.contains([cookie.cookieName, cookie.parameter("path")]) { headers.add(.setCookie, cookie) }
  }

  func describingChange(_ head: consuming ResponseHead) -> ResponseHead {
    detachFromBytes(&head)
    head.headers.rewrite(.contentType, with: Charset.relabelledAsUTF8)
    return head
  }

  func detachFromBytes(_ head: inout ResponseHead) {
    head.headers.remove(.boundToBytes)
    if !isWriteChanged { service.entityTags.mapTag(in: &head.headers) }
  }

  private var cookies: CookieMapping {
    CookieMapping(
      services: service.serviceMap, address: address, removesSecure: service.snapshot.settings.insecureCookies)
  }

  private mutating func mapConditions(of request: inout RequestHead, mayChangeBody: Bool) {
    let isRead = request.method == "GET" || request.method == "HEAD"
    if isRead, isUncacheable { request.headers.remove(.conditionalGET) }
    if let tags = service.entityTags.unmapConditions(in: &request.headers, isRead: isRead) {
      cachedCopy = .changed(tags: tags)
    } else if mayChangeBody, !request.headers.contains(.ifNoneMatch) {
      cachedCopy = .unknown
    }
  }

  /// A cache stores a 304's headers over those of its copy (RFC 9111 §3.2), and keeps the ones that are left out.
  private func describeCachedCopy(in headers: inout Headers) {
    switch cachedCopy {
    case .upstreams: return
    case .changed(let tags): service.entityTags.restoreTag(in: &headers, from: tags)
    case .unknown: break
    }
    headers.remove(.boundToBytes)
    if headers[.contentType].flatMap(Charset.relabelledAsUTF8) != nil { headers.remove(.contentType) }
  }
}
