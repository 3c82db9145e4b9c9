import WinnowCore

/// `x-winnow`'s `url`: an absolute URL without user info, perhaps limited to some schemes and hosts.
package struct URLRule: Sendable {
  private let schemes: [[UInt8]]?
  /// In lower case. One that starts with a dot stands for its subdomains.
  private let hosts: [[UInt8]]?
  /// The listed schemes whose URLs need no host, such as `mailto`.
  private let hostlessSchemes: [[UInt8]]

  package init(schemes: [String]?, hosts: [String]?) {
    let schemes = schemes?.map { $0.lowercased() }
    self.schemes = schemes?.map { Array($0.utf8) }
    self.hosts = hosts?.map { Array($0.lowercased().utf8.dropFirst($0.hasPrefix("*.") ? 1 : 0)) }
    hostlessSchemes = (schemes ?? []).filter { !["http", "https", "ws", "wss", "ftp"].contains($0) }
      .map { Array($0.utf8) }
  }

  package var sample: String {
    let host = hosts?.first.map { ($0.first == .period ? "www" : "") + $0.text }
    return "\(schemes?.first?.text ?? "https")://\(host ?? "example.com")/"
  }

  func accepts(_ text: Bytes) -> Bool {
    guard let parts = URIParts(text), let scheme = parts.scheme.map({ Bytes(rebasing: text[$0]) }), !parts.hasUserInfo
    else { return false }
    if let schemes, !schemes.contains(where: { Self.spells(scheme, $0) }) { return false }
    let host = Bytes(rebasing: text[parts.host])
    if let hosts { return hosts.contains { Self.host(host, matches: $0) } }
    return !host.isEmpty || hostlessSchemes.contains { Self.spells(scheme, $0) }
  }

  private static func host(_ host: Bytes, matches allowed: [UInt8]) -> Bool {
    guard allowed.first == .period else { return spells(host, allowed) }
    let split = host.count - allowed.count
    guard split > 0, spells(host.slice(split, host.count), allowed) else { return false }
    // Clients disagree on where a host with `;` or `%2F` in it ends.
    return FormatReader.readsAll(host.slice(0, split)) { reader in
      repeat {
        guard reader.skip(while: { $0.isLetter || $0.isDigit || $0 == .minus || $0 == UInt8(ascii: "_") }) > 0 else {
          return false
        }
      } while reader.take(".")
      return true
    }
  }

  @inline(__always)
  private static func spells(_ text: Bytes, _ lowercased: [UInt8]) -> Bool {
    lowercased.withBytes { text.equalsIgnoringCase($0) }
  }
}
