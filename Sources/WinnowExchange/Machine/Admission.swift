import WinnowConfig
import WinnowCore
import WinnowHTTP
import WinnowMocks

/// A request that may go upstream, with the rules that it is under.
package struct Admission {
  package let service: ServiceRules
  /// A GraphQL operation's name in the body can lead to another.
  private(set) var match: Match
  let debugMode: DebugMode?
  /// The client's IP address.
  let peer: [UInt8]
  /// Where lookups find their services.
  let top: ServiceRules
  private let overrides: Overrides?

  /// A request that has passed through this many proxies of our name is going round in a circle.
  private static let hopLimit = 8

  /// `request` has lost the mount of `service`.
  package init(
    _ request: borrowing RequestHead, from peer: [UInt8], to service: ServiceRules, under top: ServiceRules,
    overrides: Overrides? = nil
  )
    throws(HTTPError)
  {
    let method = request.method.utf8
    if method.equalsIgnoringCase("TRACE") || method.equalsIgnoringCase("CONNECT") {
      throw HTTPError(405, "TRACE and CONNECT are not forwarded. Use the proxy as a base URL, not as an HTTP proxy.")
    }
    if service.lendsCredentials { try Self.admitToCredentials(request.headers, of: service) }
    if request.headers.contains(.via),
      request.headers.list(.via).count(where: { $0.suffix(7).equalsIgnoringCase(" winnow") }) >= Self.hopLimit
    {
      throw HTTPError(508, "The upstream leads back to this proxy. Check the upstream setting.")
    }
    guard let match = service.snapshot.match(request) else {
      throw HTTPError(400, "The path has a . or .. segment. Resolve it before sending the request.")
    }
    if let outage = service.outage { throw outage }
    if service.mayLookUpWithCredentials, match.hasLookups { try Self.admitToCredentials(request.headers, of: service) }

    (self.service, self.match, self.peer, self.top) = (service, match, peer, top)
    debugMode = try service.isDebugging ? DebugMode(request.headers) : nil
    self.overrides = overrides
    if overrides != nil || service.isDebugging { try steer(request) }
    if overrides != nil || service.hasVariedRoutes { try admitWhileVaried(request) }
  }

  /// For a match that depends on the body.
  mutating func matchAgain(_ request: borrowing RequestHead, body: [UInt8]) {
    match = service.snapshot.match(method: request.method.utf8, path: request.target, body: body) ?? match
    try? steer(request)
  }

  /// The request's own variation beats the page's, which beats the route's.
  private mutating func steer(_ request: borrowing RequestHead) throws(HTTPError) {
    if let answering = overrides?.all[Overrides.Place(service: service.mount?.name, route: match.endpoint(of: request))]
    {
      match.override(with: answering)
    }
    if service.isDebugging, let variation = try Variation.asked(in: request.headers) {
      match.override(with: Answering(variation: variation))
    }
  }

  /// An app could save what a variation made up, at any URL of that upstream.
  private func admitWhileVaried(_ request: borrowing RequestHead) throws(HTTPError) {
    let isOn =
      service.hasVariedRoutes
      || overrides?.all.contains { $0.value.variation != nil && service.mountsOfUpstream.contains($0.key.service) }
        == true
    guard isOn, match.provenance?.source == nil, Save.overwrites(request, self) else { return }
    throw HTTPError(
      409,
      "Nothing was written. A variation is on, so this request could save made-up data. Take it back on the live page, or remove vary and set from the routes."
    )
  }

  /// A request that asks to be reported on is not refused.
  var requestMode: RequestMode {
    guard let debugMode, match.requestMode != .off else { return match.requestMode }
    return debugMode == .off ? .off : .report
  }

  private static func admitToCredentials(_ headers: Headers, of service: ServiceRules) throws(HTTPError) {
    let host = headers[.host]
    guard host.map(service.trusts) != false else {
      throw HTTPError(
        403, "The proxy adds credentials, so Host must be an IP address, a local name or publicURL's. Set publicURL.")
    }
    guard headers.values(.origin).allSatisfy({ service.trusts(origin: $0, callingHost: host) }) else {
      throw HTTPError(
        403,
        "The proxy adds credentials, so a page's Origin must be on loopback, this request's host or publicURL's. "
          + "Serve the page from one of those.")
    }
  }
}
