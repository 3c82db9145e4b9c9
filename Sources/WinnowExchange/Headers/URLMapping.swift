import WinnowConfig
import WinnowCore
import WinnowEngine
import WinnowHTTP

/// Points URLs that lie under an upstream's base URL at the proxy. An upstream builds them from `Host` or
/// `X-Forwarded-Host`, with a scheme that it often gets wrong.
struct URLMapping {
  private typealias Site = ServiceMap.Site

  private let services: ServiceMap
  private let address: PublicAddress

  init(from services: ServiceMap, to address: PublicAddress) {
    self.services = services
    self.address = address
  }

  /// What the filter replaces at the start of strings.
  var inBodies: [(from: String, to: String)] {
    let own = services.own
    // A start alone cannot tell the upstream's base path from a public path that lies under it.
    let isAmbiguous =
      hasLongerPublicPath && (address.path + own.prefix)[...].removingPathPrefix(own.upstream.path.utf8) != nil
    let publicHosts = isAmbiguous ? [] : [address.authority, address.forwardedHost ?? []].filter { !$0.isEmpty }
    let bases =
      services.sites.map { $0.upstream.authority + $0.upstream.path } + publicHosts.map { $0.text + own.upstream.path }
    // The part of an upstream that another service's mount hides keeps its URLs.
    let hidden = services.sites.flatMap { site in
      services.sites.compactMap { $0.prefix[...].removingPathPrefix(site.prefix) }.filter { !$0.isEmpty }
        .map { site.upstream.authority + site.upstream.path + $0.text }
    }
    return (hidden.isEmpty ? bases : (hidden + bases).sorted { $0.utf8.count > $1.utf8.count }).flatMap { base in
      ["https://", "http://"].compactMap { scheme in
        let start = scheme + base
        let mapped = map(ArraySlice(start.utf8))?.text ?? start
        return mapped == start && !hidden.contains(base) ? nil : (start, mapped == "/" ? "" : mapped)
      }
    }
  }

  private var hasLongerPublicPath: Bool {
    address.path.count + services.own.prefix.count > services.own.upstream.path.utf8.count
  }

  /// `path` is the one that the client asked for.
  func apply(to headers: inout Headers, answering path: ArraySlice<UInt8>) {
    headers.rewrite(.location) { map($0, redirecting: path) }
    headers.rewrite(.contentLocation) { map($0) }
    headers.rewrite(.link, with: mapLinks)
  }

  /// For `mapURLs`: an API's own headers whose value is a URL, such as `Next-Page` or `Operation-Location`.
  func apply(toUnknown headers: inout Headers) {
    var (mapped, isChanged) = (Headers(), false)
    for field in headers.fields {
      guard field.known == nil, field.value.startsIgnoringCase(with: "http".utf8), let url = map(field.value) else {
        mapped.add(field)
        continue
      }
      mapped.add(field.name.text, url.text)
      isChanged = true
    }
    if isChanged { headers = mapped }
  }

  /// Nil for a URL that leads elsewhere or is presigned, and for a relative one, which needs no change.
  private func map(_ url: ArraySlice<UInt8>, redirecting requested: ArraySlice<UInt8>? = nil) -> [UInt8]? {
    let parts = URLParts(url)
    let (isSecure, authority, target) = (
      parts.isSecure == true, parts.authority.dropFirst(2), url[parts.authority.endIndex...]
    )
    guard parts.scheme.isEmpty || parts.isSecure != nil else { return nil }
    guard !parts.authority.isEmpty else { return target.first == .slash ? map(path: target) : nil }
    guard !target.isPresignedURL else { return nil }
    let found = site(of: target) { upstream in
      [upstream.authority, "\(upstream.host):\(upstream.port)"].contains { authority.equalsIgnoringCase($0.utf8) }
    }
    guard let (site, tail) = found else { return map(target, atPublic: authority, isSecure: isSecure) }
    // A plain upstream's `https` is only an echo if we told it that the client's is. If it insists on it, a URL that
    // led back here would loop.
    if isSecure, !site.upstream.isSecure,
      !address.isSecure || site == services.own && tail.prefix(while: { !"?#".utf8.contains($0) }) == requested
    {
      return nil
    }
    return address.authority.isEmpty ? rootRelative(site.prefix + tail) : address.baseURL + site.prefix + tail
  }

  private func map(path: ArraySlice<UInt8>) -> [UInt8]? {
    let origin = services.own.upstream.origin
    if let (site, tail) = site(of: path, where: { $0.origin == origin }) { return rootRelative(site.prefix + tail) }
    // As it stands, it would take the client, and whatever its query holds, to another service.
    return services.sites.count > 1 && origin != BaseURL.nowhere.origin ? Array(origin.utf8) + path : nil
  }

  private func map(_ target: ArraySlice<UInt8>, atPublic authority: ArraySlice<UInt8>, isSecure: Bool) -> [UInt8]? {
    let own = services.own
    guard isPublic(authority), let tail = target.removingPathPrefix(own.upstream.path.utf8) else { return nil }
    // A service that was not told the public host has this URL from the client, as a login has its way back.
    guard own.prefix.isEmpty || address.isToldToUpstream else { return nil }
    // An upstream that knows its public URL has put that path there itself.
    let publicPath = address.path + own.prefix
    let isMapped = hasLongerPublicPath && target.removingPathPrefix(publicPath) != nil
    let scheme: StaticString = isSecure && !own.upstream.isSecure ? "https" : address.scheme
    return Array(scheme.bytes) + "://".utf8 + authority + (isMapped ? target : publicPath + tail)
  }

  /// The service that leads to a target on a server, and what follows its base path.
  private func site(of target: ArraySlice<UInt8>, where isServer: (BaseURL) -> Bool) -> (Site, ArraySlice<UInt8>)? {
    for site in services.sites where isServer(site.upstream) {
      if let tail = target.removingPathPrefix(site.upstream.path.utf8), services.reaches(site, at: tail) {
        return (site, tail)
      }
    }
    return nil
  }

  private func isPublic(_ authority: ArraySlice<UInt8>) -> Bool {
    [address.authority, address.forwardedHost ?? []].contains { !$0.isEmpty && authority.equalsIgnoringCase($0) }
  }

  private func rootRelative(_ tail: [UInt8]) -> [UInt8] {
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

extension BaseURL {
  /// Whether a string of this JSON begins with a URL of its server.
  func isLinked(in json: Bytes) -> Bool {
    authority.withBytes { authority in
      var start = 0
      while let end = json.slice(start, json.count).end(of: authority).map({ start + $0 }), end < json.count {
        let before = json[..<(end - authority.count)].suffix(12).filter { $0 != .backslash }.text
        if json[end].isAny(of: "/?#\"\\"), before.hasSuffix("\"http://") || before.hasSuffix("\"https://") {
          return true
        }
        start = end
      }
      return false
    }
  }
}
