import WinnowConfig
import WinnowCore
import WinnowEngine
import WinnowHTTP

/// The proxy's base URL as the client sees it.
struct PublicAddress {
  let isSecure: Bool
  /// Empty for an HTTP/1.0 client that sent no `Host`.
  let authority: ArraySlice<UInt8>
  let path: [UInt8]
  /// The `X-Forwarded-Host` of a proxy in front, which the upstream may build its URLs from.
  private(set) var forwardedHost: ArraySlice<UInt8>?
  /// Whether the upstream gets an `X-Forwarded-Host`.
  let isToldToUpstream: Bool

  init(_ request: borrowing RequestHead, publicURL: BaseURL?) {
    let headers = request.headers
    isToldToUpstream = publicURL != nil || headers.contains(.xForwardedHost)
    if let publicURL {
      isSecure = publicURL.isSecure
      (authority, path) = (ArraySlice(publicURL.authority.utf8), Array(publicURL.path.utf8))
    } else {
      isSecure =
        request.connection?.isSecure == true
        || headers[.xForwardedProto]?.startsIgnoringCase(with: "https".utf8) == true
      (authority, path) = (headers[.host] ?? [], [])
      if headers.contains(.xForwardedHost) { forwardedHost = headers.list(.xForwardedHost).first }
    }
  }

  var scheme: StaticString { isSecure ? "https" : "http" }

  /// Only the path where the host is unknown, which leaves a URL root-relative.
  var baseURL: [UInt8] { authority.isEmpty ? path : Array(scheme.bytes) + "://".utf8 + authority + path }
}

extension ServiceRules {
  /// Whether no stranger can own the name. A web page that points its own name at the proxy (DNS rebinding) would
  /// otherwise read the upstream with the proxy's credentials.
  func trusts(host authority: ArraySlice<UInt8>) -> Bool {
    let host = authority.hostName
    return isOwn(host: authority) || !host.contains(".")
      || [".localhost", ".local", ".internal", ".home.arpa"].contains(where: host.hasSuffix)
  }

  /// Whether it is an IP address, `localhost` or `publicURL`'s.
  func isOwn(host authority: ArraySlice<UInt8>) -> Bool {
    let host = authority.hostName
    return host.hasPrefix("[") || host.isIPv4Address || host == "localhost" || host == publicURL?.host
  }

  /// Whether the page that made a request is the developer's own. Any other could act with the proxy's credentials,
  /// since a browser sends a form or a simple POST without asking.
  func trusts(origin: ArraySlice<UInt8>, callingHost authority: ArraySlice<UInt8>?) -> Bool {
    let url = URLParts(origin)
    guard !url.scheme.isEmpty, url.authority.count == url.hostAndPort.count + 2,
      case let host = url.hostAndPort.hostName
    else { return false }
    return host.isLoopback || (!host.isEmpty && host == authority?.hostName) || host == publicURL?.host
  }
}
