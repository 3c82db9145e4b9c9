/// The parts of a URL or a relative reference as it is spelled (RFC 3986, appendix B). Any text has some.
///
/// Foundation would rewrite the spaces, braces and brackets that real URLs have. It reads only those of the settings.
package struct URLParts {
  package typealias Text = ArraySlice<UInt8>

  /// Each keeps its delimiters, so an absent one is empty.
  package var scheme: Text
  package var authority: Text
  package var path: Text
  package var query: Text
  package var fragment: Text

  package init(_ url: Text) {
    let start = url.prefix { !$0.isAny(of: ":/?#") }
    scheme = url.prefix(url[start.endIndex...].first == .colon ? start.count + 1 : 0)
    let rest = url[scheme.endIndex...]
    authority = rest.prefix(
      rest.starts(with: "//".utf8) ? 2 + rest.dropFirst(2).prefix { !$0.isAny(of: "/?#") }.count : 0)
    path = url[authority.endIndex...].prefix { !$0.isAny(of: "?#") }
    query = url[path.endIndex...].prefix { $0 != UInt8(ascii: "#") }
    fragment = url[query.endIndex...]
  }

  package init(_ url: String) { self.init(ArraySlice(url.utf8)) }

  /// The authority without its slashes and its account.
  package var hostAndPort: Text {
    authority[
      (authority.lastIndex(of: UInt8(ascii: "@")).map { $0 + 1 } ?? authority.startIndex + min(2, authority.count))...]
  }

  /// Whether it is https. Nil unless it is that or http.
  package var isSecure: Bool? { ["http:": false, "https:": true][scheme.map(\.lowercased).text] }
}

extension ArraySlice<UInt8> {
  /// The host of an authority, in lower case and without the port or a final dot.
  package var hostName: String {
    let end = first == .openBracket ? firstIndex(of: .closeBracket).map { $0 + 1 } : firstIndex(of: .colon)
    let host = self[..<(end ?? endIndex)]
    return host.dropLast(host.last == .period ? 1 : 0).map(\.lowercased).text
  }

  /// What follows a prefix made of whole path segments, or nil if the path has no such prefix.
  package func removingPathPrefix(_ prefix: some Collection<UInt8>) -> ArraySlice<UInt8>? {
    let rest = dropFirst(prefix.count)
    return starts(with: prefix) && rest.first.map("/?#".utf8.contains) != false ? rest : nil
  }

}

extension String {
  package var isIPv4Address: Bool {
    let labels = split(separator: ".")
    return labels.count == 4 && labels.allSatisfy { UInt8($0) != nil }
  }

  /// For a host in lower case.
  package var isLoopback: Bool {
    ["localhost", "::1", "[::1]"].contains(self) || hasSuffix(".localhost") || hasPrefix("127.") && isIPv4Address
  }
}
