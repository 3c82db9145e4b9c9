import WinnowConfig
import WinnowCore
import WinnowEngine
import WinnowHTTP

/// Points URLs that lie under the upstream's base URL at the proxy.
struct URLMapping {
  private let upstream: BaseURL
  private let address: PublicAddress

  init(from upstream: BaseURL, to address: PublicAddress) {
    self.upstream = upstream
    self.address = address
  }

  func apply(to headers: inout Headers) {
    headers.rewrite(.location, with: map)
    headers.rewrite(.contentLocation, with: map)
    headers.rewrite(.link, with: mapLinks)
  }

  /// Nil for a URL that leads elsewhere, and for a relative one, which needs no change.
  private func map(_ url: ArraySlice<UInt8>) -> [UInt8]? {
    let scheme = upstream.isSecure ? "https:" : "http:"
    var rest = url.startsIgnoringCase(with: (scheme + "//").utf8) ? url.dropFirst(scheme.utf8.count) : url
    let isAbsolute = rest.starts(with: "//".utf8)
    if isAbsolute {
      let authority = rest.dropFirst(2).prefix { !"/?#".utf8.contains($0) }
      let spellings = [upstream.authority, "\(upstream.host):\(upstream.port)"]
      guard spellings.contains(where: { authority.equalsIgnoringCase($0.utf8) }) else { return nil }
      rest = rest[authority.endIndex...]
    } else if rest.first != .slash {
      return nil
    }
    guard let tail = rest.removingPathPrefix(upstream.path.utf8) else { return nil }
    if isAbsolute, !address.authority.isEmpty { return address.baseURL + tail }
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
