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

  let gateway: Gateway
  let address: PublicAddress
  private let debugMode: DebugMode?
  /// Whether the answer depends on more than the upstream's, so that its validators say nothing about it.
  private let isUncacheable: Bool
  private let forbidsRanges: Bool
  private var cachedCopy = CachedCopy.upstreams

  init(gateway: Gateway, address: PublicAddress, policy: borrowing ResponsePolicy, debugMode: DebugMode?) {
    self.gateway = gateway
    self.address = address
    self.debugMode = debugMode
    isUncacheable = debugMode != nil || (policy.mode >= .mend && policy.match.hasLookups)
    forbidsRanges = policy.mode >= .mend && policy.match.expectsOnlyJSON
  }

  mutating func map(_ request: inout RequestHead, from peer: [UInt8], mayChangeBody: Bool) {
    let isWebSocket = request.asksForWebSocket
    if !request.headers.names.isDisjoint(with: .conditions) {
      mapConditions(of: &request, mayChangeBody: mayChangeBody)
    }
    if forbidsRanges { request.headers.removeByteRange() }
    gateway.prepare(&request, from: peer, at: address)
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
    if gateway.hasLocalAuthority { head.headers.remove(.strictTransportSecurity) }
    if head.headers.carriesURLs {
      URLMapping(from: gateway.serviceMap, to: address).apply(to: &head.headers, answering: path)
    }
    if gateway.mapsURLs { URLMapping(from: gateway.serviceMap, to: address).apply(toUnknown: &head.headers) }
    if head.status == 304 { describeCachedCopy(in: &head.headers) }
    if forbidsRanges { head.headers.remove(.acceptRanges) }
    if gateway.isDebugging { head.headers.extendList(.vary, with: .xValidationMode) }
    if isUncacheable, head.status >= 200 {
      head.headers.set(.cacheControl, "no-store")
      if debugMode != .off, debugMode != .report { head.headers.remove(.validators) }
    }
    guard head.headers.contains(.setCookie) else { return false }
    let isInsecure = gateway.snapshot.settings.insecureCookies
    let cookies = CookieMapping(from: gateway.serviceMap, to: address, removesSecure: isInsecure)
    return cookies.apply(to: &head.headers) && !address.isSecure
  }

  private mutating func mapConditions(of request: inout RequestHead, mayChangeBody: Bool) {
    let isRead = request.method == "GET" || request.method == "HEAD"
    if isRead, isUncacheable { request.headers.remove(.conditionalGET) }
    if let tags = gateway.entityTags.unmapConditions(in: &request.headers, isRead: isRead) {
      cachedCopy = .changed(tags: tags)
    } else if mayChangeBody, !request.headers.contains(.ifNoneMatch) {
      cachedCopy = .unknown
    }
  }

  /// A cache stores a 304's headers over those of its copy (RFC 9111 §3.2), and keeps the ones that are left out.
  private func describeCachedCopy(in headers: inout Headers) {
    switch cachedCopy {
    case .upstreams: return
    case .changed(let tags): gateway.entityTags.restoreTag(in: &headers, from: tags)
    case .unknown: break
    }
    headers.remove(.boundToBytes)
    if headers[.contentType].flatMap(Charset.relabelledAsUTF8) != nil { headers.remove(.contentType) }
  }
}
