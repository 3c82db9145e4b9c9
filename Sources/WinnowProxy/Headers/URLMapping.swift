import WinnowConfig
import WinnowCore
import WinnowEngine
import WinnowHTTP

/// Points URLs that lie under the upstream's base URL at the proxy. An upstream builds them from `Host` or
/// `X-Forwarded-Host`, with a scheme that it often gets wrong.
struct URLMapping {
  private let upstream: BaseURL
  private let address: PublicAddress

  init(from upstream: BaseURL, to address: PublicAddress) {
    self.upstream = upstream
    self.address = address
  }

  /// What the filter replaces at the start of strings.
  var inBodies: [(from: String, to: String)] {
    // A start alone cannot tell the upstream's base path from a public path that lies under it.
    let isAmbiguous = hasLongerPublicPath && address.path[...].removingPathPrefix(upstream.path.utf8) != nil
    let publicHosts = isAmbiguous ? [] : [address.authority, address.forwardedHost ?? []].filter { !$0.isEmpty }
    return ([upstream.authority] + publicHosts.map(\.text)).flatMap { authority in
      ["https://", "http://"].compactMap { scheme in
        let start = scheme + authority + upstream.path
        guard let mapped = map(ArraySlice(start.utf8))?.text, mapped != start else { return nil }
        return (start, mapped == "/" ? "" : mapped)
      }
    }
  }

  private var hasLongerPublicPath: Bool { address.path.count > upstream.path.utf8.count }

  /// `path` is the one that the client asked for.
  func apply(to headers: inout Headers, answering path: ArraySlice<UInt8>) {
    headers.rewrite(.location) { map($0, redirecting: path) }
    headers.rewrite(.contentLocation) { map($0) }
    headers.rewrite(.link, with: mapLinks)
  }

  /// Nil for a URL that leads elsewhere, and for a relative one, which needs no change.
  private func map(_ url: ArraySlice<UInt8>, redirecting requested: ArraySlice<UInt8>? = nil) -> [UInt8]? {
    let isSecure = url.startsIgnoringCase(with: "https://".utf8)
    let rest = url.dropFirst(isSecure ? 6 : url.startsIgnoringCase(with: "http://".utf8) ? 5 : 0)
    guard rest.starts(with: "//".utf8) else {
      return rest.first == .slash ? rest.removingPathPrefix(upstream.path.utf8).map(rootRelative) : nil
    }
    let authority = rest.dropFirst(2).prefix { !"/?#".utf8.contains($0) }
    let target = rest[authority.endIndex...]
    guard let tail = target.removingPathPrefix(upstream.path.utf8) else { return nil }
    let asksForTLS = isSecure && !upstream.isSecure
    if [upstream.authority, "\(upstream.host):\(upstream.port)"].contains(where: {
      authority.equalsIgnoringCase($0.utf8)
    }) {
      // A plain upstream's `https` is only an echo if we told it that the client's is. If it insists on it, a URL that
      // led back here would loop.
      if asksForTLS, !address.isSecure || tail.prefix(while: { !"?#".utf8.contains($0) }) == requested { return nil }
      return address.authority.isEmpty ? rootRelative(tail) : address.baseURL + tail
    }
    guard isPublic(authority) else { return nil }
    // An upstream that knows its public URL has put that path there itself.
    let isMapped = hasLongerPublicPath && target.removingPathPrefix(address.path) != nil
    let scheme: StaticString = asksForTLS ? "https" : address.scheme
    return Array(scheme.bytes) + "://".utf8 + authority + (isMapped ? target : address.path + tail)
  }

  private func isPublic(_ authority: ArraySlice<UInt8>) -> Bool {
    [address.authority, address.forwardedHost ?? []].contains { !$0.isEmpty && authority.equalsIgnoringCase($0) }
  }

  private func rootRelative(_ tail: ArraySlice<UInt8>) -> [UInt8] {
    let path = address.path + tail
    guard path.first == .slash else { return "/".utf8 + path }
    // A path that now starts with two slashes would be read as another host.
    return path.count > 1 && "/\\".utf8.contains(path[1]) ? "/.".utf8 + path : path
  }

  /// Maps each `<target>` of RFC 8288, and not what looks like one inside a quoted parameter.
  private func mapLinks(_ value: ArraySlice<UInt8>) -> [UInt8] {
    var output: [UInt8] = []
    var rest = value
    var isQuoted = false
    while let byte = rest.popFirst() {
      output.append(byte)
      if byte == .quote {
        isQuoted.toggle()
      } else if isQuoted, byte == .backslash, let escaped = rest.popFirst() {
        output.append(escaped)
      } else if !isQuoted, byte == UInt8(ascii: "<") {
        let target = rest.prefix { $0 != UInt8(ascii: ">") }
        output += map(target) ?? Array(target)
        rest = rest[target.endIndex...]
      }
    }
    return output
  }
}

extension Headers {
  private static let urlHeaders = HeaderNames(names: .location, .contentLocation, .link)

  var carriesURLs: Bool { !names.isDisjoint(with: Self.urlHeaders) }
}

extension ArraySlice<UInt8> {
  /// What follows a prefix made of whole path segments, or nil if the path has no such prefix.
  func removingPathPrefix(_ prefix: some Collection<UInt8>) -> ArraySlice<UInt8>? {
    let rest = dropFirst(prefix.count)
    return starts(with: prefix) && rest.first.map("/?#".utf8.contains) != false ? rest : nil
  }
}
