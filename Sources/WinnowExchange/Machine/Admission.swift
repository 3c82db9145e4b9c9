import WinnowConfig
import WinnowCore
import WinnowHTTP

/// A request that may go upstream, with the rules that it is under.
package struct Admission {
  package let service: ServiceRules
  /// A GraphQL operation's name in the body can lead to another.
  var match: Match
  let debugMode: DebugMode?
  /// The client's IP address.
  let peer: [UInt8]
  /// Where lookups find their services.
  let top: ServiceRules

  /// A request that has passed through this many proxies of our name is going round in a circle.
  private static let hopLimit = 8

  /// `request` has lost the mount of `service`.
  package init(_ request: borrowing RequestHead, from peer: [UInt8], to service: ServiceRules, under top: ServiceRules)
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
