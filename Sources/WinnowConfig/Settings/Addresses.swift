import Foundation
import WinnowEngine

/// A place to listen on.
public struct ListenAddress: Sendable, Hashable, CustomStringConvertible {
  /// An IP address or a name, in lower case and without brackets.
  public let host: String
  /// 0 lets the system choose.
  public let port: UInt16

  public init(host: String, port: UInt16) {
    self.host = host
    self.port = port
  }

  /// Reads `HOST:PORT`, `[IPV6]:PORT`, `PORT` (on loopback) or `:PORT` (on every interface).
  public init(_ text: String) throws(Problem) {
    let colon = text.lastIndex(of: ":")
    let host = colon.map { text[..<$0].lowercased() } ?? "127.0.0.1"
    let isBracketed = host.hasPrefix("[") && host.hasSuffix("]")
    guard let port = UInt16(text[(colon.map(text.index(after:)) ?? text.startIndex)...]),
      isBracketed || !host.contains(where: ":/[] ".contains)
    else { throw Problem("expected HOST:PORT, such as 127.0.0.1:4800 or [::1]:4800, with a port up to 65535") }
    self.init(host: isBracketed ? String(host.dropFirst().dropLast()) : host.isEmpty ? "0.0.0.0" : host, port: port)
  }

  public var description: String { host.contains(":") ? "[\(host)]:\(port)" : "\(host):\(port)" }
}

/// An absolute http or https URL without credentials.
public struct WebURL: Sendable, Hashable, CustomStringConvertible {
  public let isSecure: Bool
  /// In lower case. An IPv6 address keeps its brackets.
  public let host: String
  public let port: UInt16
  /// Percent-encoded; empty, or with a leading slash.
  public let path: String
  public let query: String?

  /// The messages never repeat the URL, which can hold a secret.
  public init(_ text: String) throws(Problem) {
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
  public var authority: String { port == (isSecure ? 443 : 80) ? host : "\(host):\(port)" }
  public var origin: String { (isSecure ? "https://" : "http://") + authority }
  /// The path and query, as a request line has them.
  public var target: String { (path.isEmpty ? "/" : path) + (query.map { "?" + $0 } ?? "") }
  public var description: String { origin + target }
}

/// A URL that request paths are appended to.
public struct BaseURL: Sendable, Hashable, CustomStringConvertible {
  public let isSecure: Bool
  /// In lower case. An IPv6 address keeps its brackets.
  public let host: String
  public let port: UInt16
  /// The value of a `Host` header.
  public let authority: String
  /// The scheme and authority.
  public let origin: String
  /// Percent-encoded; empty, or with a leading slash and no trailing one.
  public let path: String

  public init(_ text: String) throws(Problem) {
    let url = try WebURL(text)
    guard url.query == nil, !text.contains("#") else { throw Problem("a base URL cannot have a query or a fragment") }
    (isSecure, host, port, authority, origin) = (url.isSecure, url.host, url.port, url.authority, url.origin)
    path = url.path.split(separator: "/").map { "/" + $0 }.joined()
  }

  public var description: String { origin + path }
}
