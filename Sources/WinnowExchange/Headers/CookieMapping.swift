import Foundation
import WinnowConfig
import WinnowCore
import WinnowEngine
import WinnowHTTP

/// Rewrites the attributes of `Set-Cookie` (RFC 6265) that would stop a client from sending the cookie to the proxy.
struct CookieMapping {
  let services: ServiceMap
  let address: PublicAddress
  let removesSecure: Bool

  /// Returns whether a cookie is still `Secure`.
  func apply(to headers: inout Headers) -> Bool {
    headers.rewrite(.setCookie, with: map)
    return headers.values(.setCookie).contains { $0.parameter("secure") != nil }
  }

  func map(_ cookie: ArraySlice<UInt8>) -> [UInt8] {
    // Clients discard a cookie with one of these prefixes unless it is Secure.
    let isBoundToHost = cookie.startsIgnoringCase(with: "__Host-".utf8)
    let staysSecure = !removesSecure || isBoundToHost || cookie.startsIgnoringCase(with: "__Secure-".utf8)
    var output = Array(cookie.prefix { $0 != UInt8(ascii: ";") })
    for attribute in cookie.parameters {
      var spelling = Array(attribute.spelling)
      switch attribute.name.lowercased.text {
      case "domain" where !Self.domain(attribute.value, covers: address.authority.hostName): continue
      // The last two are valid only beside Secure.
      case "secure" where !staysSecure, "partitioned" where !staysSecure,
        "samesite" where !staysSecure && attribute.value.equalsIgnoringCase("none"):
        continue
      case "path" where !isBoundToHost:
        let path = mapPath(attribute.value, domain: cookie.parameter("domain"))
        if let path { spelling = attribute.spelling[..<attribute.value.startIndex] + path }
      default: break
      }
      output += ";".utf8 + spelling
    }
    return output
  }

  private static func domain(_ domain: ArraySlice<UInt8>, covers host: String) -> Bool {
    let domain = domain.drop { $0 == .period }.lowercased.text
    return host == domain || host.hasSuffix("." + domain)
  }

  /// The narrowest of the proxy's paths that covers each service to which a client would have sent the cookie.
  private func mapPath(_ path: ArraySlice<UInt8>, domain: ArraySlice<UInt8>?) -> [UInt8]? {
    guard path.first == .slash else { return nil }
    let own = services.own
    let covered = services.sites.compactMap { site -> [UInt8]? in
      guard
        site.upstream.origin == own.upstream.origin
          || domain.map({ Self.domain($0, covers: site.upstream.host) }) == true
      else { return nil }
      // A path above the base path covered the whole API, as its mount does.
      let base = ArraySlice(site.upstream.path.utf8)
      if base.removingPathPrefix(path.dropLast(path.last == .slash ? 1 : 0)) != nil,
        path.count == 1 || !path.starts(with: base)
      {
        return site.prefix
      }
      return path.removingPathPrefix(base).map { site.prefix + $0 }
    }
    guard var common = covered.first else { return own.prefix.isEmpty ? nil : address.path + own.prefix + path }
    while !covered.allSatisfy({ $0[...].removingPathPrefix(common) != nil }) {
      common.removeSubrange((common.lastIndex(of: .slash) ?? 0)...)
    }
    guard path.count > 1 || !common.isEmpty else { return nil }
    let mapped = address.path + common
    return mapped.isEmpty ? [.slash] : mapped
  }
}

extension ArraySlice<UInt8> {
  /// Of `Set-Cookie`, or of one pair in `Cookie`.
  var cookieName: Self { prefix { !$0.isAny(of: "=;") }.trimmed }
}

extension RequestHead {
  /// Updates `Cookie` as a client would that had been sent these values of `Set-Cookie`.
  mutating func adopt(cookies: [ArraySlice<UInt8>]) {
    var pairs = headers.cookies.split(separator: UInt8(ascii: ";")).map(\.trimmed)
    for cookie in cookies {
      let (pair, scope) = (cookie.prefix { $0 != UInt8(ascii: ";") }.trimmed, cookie.parameter("path") ?? [])
      guard path.removingPathPrefix(scope.dropLast(scope.last == .slash ? 1 : 0)) != nil else { continue }
      pairs.removeAll { $0.cookieName == pair.cookieName }
      let isDeleted =
        pair.count <= pair.cookieName.count + 1 || cookie.parameter("max-age").flatMap { Int($0.text) } ?? 1 <= 0
      let hasExpired =
        cookie.parameter("max-age") == nil
        && cookie.parameter("expires")?.withBytes(\.secondsFrom1970) ?? .max < Int(time(nil))
      if !isDeleted, !hasExpired { pairs.append(pair) }
    }
    headers.remove(spelled: [Array("cookie".utf8)])
    if !pairs.isEmpty { headers.add("Cookie", Array(pairs.joined(separator: "; ".utf8)).text) }
  }
}
