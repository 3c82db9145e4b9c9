import WinnowConfig
import WinnowCore
import WinnowEngine
import WinnowHTTP

/// Rewrites the attributes of `Set-Cookie` (RFC 6265) that would stop a client from sending the cookie to the proxy.
struct CookieMapping {
  private let basePath: [UInt8]
  private let address: PublicAddress
  private let removesSecure: Bool

  init(from upstream: BaseURL, to address: PublicAddress, removesSecure: Bool) {
    basePath = Array(upstream.path.utf8)
    self.address = address
    self.removesSecure = removesSecure
  }

  /// Returns whether a cookie is still `Secure`.
  func apply(to headers: inout Headers) -> Bool {
    headers.rewrite(.setCookie, with: map)
    return headers.values(.setCookie).contains { $0.parameter("secure") != nil }
  }

  private func map(_ cookie: ArraySlice<UInt8>) -> [UInt8] {
    // Clients discard a cookie with one of these prefixes unless it is Secure.
    let isBoundToHost = cookie.startsIgnoringCase(with: "__Host-".utf8)
    let staysSecure = !removesSecure || isBoundToHost || cookie.startsIgnoringCase(with: "__Secure-".utf8)
    var output = Array(cookie.prefix { $0 != UInt8(ascii: ";") })
    for attribute in cookie.parameters {
      var spelling = Array(attribute.spelling)
      switch attribute.name.lowercased.text {
      case "domain" where !coversClientHost(attribute.value): continue
      // The last two are valid only beside Secure.
      case "secure" where !staysSecure, "partitioned" where !staysSecure,
        "samesite" where !staysSecure && attribute.value.equalsIgnoringCase("none"):
        continue
      case "path" where !isBoundToHost:
        if let path = mapPath(attribute.value) { spelling = attribute.spelling[..<attribute.value.startIndex] + path }
      default: break
      }
      output += ";".utf8 + spelling
    }
    return output
  }

  private func coversClientHost(_ domain: ArraySlice<UInt8>) -> Bool {
    let domain = domain.drop { $0 == .period }.lowercased.text
    let host = address.authority[...].hostName
    return host == domain || host.hasSuffix("." + domain)
  }

  private func mapPath(_ path: ArraySlice<UInt8>) -> [UInt8]? {
    guard path.count > 1 else { return nil }
    // A path above the base path covered the whole API, as the proxy's root does.
    let isAbove = basePath[...].removingPathPrefix(path.dropLast(path.last == .slash ? 1 : 0)) != nil
    guard let rest = path.removingPathPrefix(basePath) ?? (isAbove ? [] : nil) else { return nil }
    let mapped = address.path + rest
    return mapped.isEmpty ? [.slash] : mapped
  }
}
