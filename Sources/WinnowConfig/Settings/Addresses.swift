import Foundation
import WinnowEngine

/// A place to listen on.
package struct ListenAddress: Sendable, Hashable, CustomStringConvertible {
  /// An IP address or a name, in lower case and without brackets.
  package let host: String
  /// 0 lets the system choose.
  package let port: UInt16

  package init(host: String, port: UInt16) {
    self.host = host
    self.port = port
  }

  /// Reads `HOST:PORT`, `[IPV6]:PORT`, `PORT` (on loopback) or `:PORT` (on every interface).
  package init(_ text: String) throws(Problem) {
    let colon = text.lastIndex(of: ":")
    let host = colon.map { text[..<$0].lowercased() } ?? "127.0.0.1"
    let isBracketed = host.hasPrefix("[") && host.hasSuffix("]")
    guard let port = UInt16(text[(colon.map(text.index(after:)) ?? text.startIndex)...]),
      isBracketed || !host.contains(where: ":/[] ".contains)
    else { throw Problem("expected HOST:PORT, such as 127.0.0.1:4800 or [::1]:4800, with a port up to 65535") }
    self.init(host: isBracketed ? String(host.dropFirst().dropLast()) : host.isEmpty ? "0.0.0.0" : host, port: port)
  }

  package var description: String { host.contains(":") ? "[\(host)]:\(port)" : "\(host):\(port)" }
}

/// An absolute http or https URL without credentials.
package struct WebURL: Sendable, Hashable, CustomStringConvertible {
  package let isSecure: Bool
  /// In lower case. An IPv6 address keeps its brackets.
  package let host: String
  package let port: UInt16
  /// Percent-encoded; empty, or with a leading slash.
  package let path: String
  package let query: String?

  /// The messages never repeat the URL, which can hold a secret.
  package init(_ text: String) throws(Problem) {
    guard let parts = URLComponents(string: text), let scheme = parts.scheme?.lowercased(),
      scheme == "http" || scheme == "https", let host = parts.encodedHost, !host.isEmpty,
      let port = UInt16(exactly: parts.port ?? (scheme == "https" ? 443 : 80)), port > 0
    else { throw Problem("expected a URL that starts with http:// or https://, such as https://api.example/v1") }
    guard parts.user == nil, parts.password == nil else {
      throw Problem("a URL cannot hold a user name or password; send credentials in upstream.headers")
    }
    isSecure = scheme == "https"
    self.host = host.lowercased()
    self.port = port
    path = parts.percentEncodedPath
    query = parts.percentEncodedQuery
  }

  /// The value of a `Host` header: the port appears unless it is the scheme's own.
  package var authority: String { port == (isSecure ? 443 : 80) ? host : "\(host):\(port)" }
  package var origin: String { (isSecure ? "https://" : "http://") + authority }
  /// The path and query, as a request line has them.
  package var target: String { (path.isEmpty ? "/" : path) + (query.map { "?" + $0 } ?? "") }
  package var description: String { origin + target }
}

/// A URL that request paths are appended to.
package struct BaseURL: Sendable, Hashable, CustomStringConvertible {
  package let isSecure: Bool
  /// In lower case. An IPv6 address keeps its brackets.
  package let host: String
  package let port: UInt16
  /// The value of a `Host` header.
  package let authority: String
  /// The scheme and authority.
  package let origin: String
  /// Percent-encoded; empty, or with a leading slash and no trailing one.
  package let path: String

  package init(_ text: String) throws(Problem) {
    let url = try WebURL(text)
    guard url.query == nil, !text.contains("#") else { throw Problem("a base URL cannot have a query or a fragment") }
    (isSecure, host, port, authority, origin) = (url.isSecure, url.host, url.port, url.authority, url.origin)
    path = url.path.split(separator: "/").map { "/" + $0 }.joined()
  }

  private init(host: String) {
    (isSecure, self.host, port, authority, origin, path) = (false, host, 80, host, "http://" + host, "")
  }

  /// In the place of an upstream that there is not. No server can have this name (RFC 6761).
  package static let nowhere = BaseURL(host: "upstream.invalid")

  package var description: String { origin + path }
}
