import Foundation
import WinnowCore

/// Masks the parts of a URL, a path, a query or a form, and leaves the rest as it was spelled.
struct URLMasker {
  typealias Text = ArraySlice<UInt8>

  let masker: Masker
  var fields: Set<String> = []
  var depth = 0

  private static let unreserved = CharacterSet.urlQueryAllowed.subtracting(CharacterSet(charactersIn: "&+/:;=?@"))

  /// Nil if the text is neither.
  func urlOrForm(_ text: Text) -> [UInt8]? {
    guard text.allSatisfy({ $0 > .space && !$0.isAny(of: "\"<>\\") }) else { return nil }
    let parts = URLParts(text)
    if !parts.authority.isEmpty, !parts.scheme.contains(UInt8(ascii: "=")) { return url(parts) }
    let delimiter = text.first { $0.isAny(of: "/?#=") }
    if text.first == .slash || delimiter == UInt8(ascii: "?") {
      return path(text[..<parts.path.endIndex], contract: nil) + rest(of: parts)
    }
    let pairs = text.split(separator: UInt8(ascii: "&"))
    return delimiter == UInt8(ascii: "=") && pairs.allSatisfy { $0.contains(UInt8(ascii: "=")) } ? query(text) : nil
  }

  private func url(_ url: URLParts) -> [UInt8]? {
    let (scheme, authority, host) = (url.scheme, url.authority.dropFirst(2), url.hostAndPort)
    // Where a password has a slash in it, its start stands in the place of a port.
    let port = host.drop { $0 != .colon }.dropFirst()
    let isPort =
      port.allSatisfy(\.isDigit)
      && (scheme.starts(with: "http".utf8) || port.isEmpty
        || !(url.path + url.query + url.fragment).contains(UInt8(ascii: "@")))
    guard host.first == .openBracket || isPort && host.first != .colon else { return nil }
    let account = authority[..<host.startIndex].dropLast()
    let user = account.prefix { $0 != .colon }
    // Some services take a key in the place of a user.
    var masked = part(scheme) + "//".utf8 + part(user, isSecret: user.count >= 8)
    if user.count < account.count { masked += [.colon] + part(account.dropFirst(user.count + 1), isSecret: true) }
    return masked + authority[account.endIndex..<host.startIndex] + part(host) + path(url.path, contract: nil)
      + rest(of: url)
  }

  private func rest(of url: URLParts) -> [UInt8] {
    [url.query, url.fragment].flatMap { $0.prefix(1) + query($0.dropFirst()) }
  }

  func path(_ path: Text, contract: String?) -> [UInt8] {
    let segments = path.split(separator: .slash, omittingEmptySubsequences: false)
    let filled = segments.filter { !$0.isEmpty }
    let names = masker.rules.paths.isEmpty ? [] : filled.map { decoded($0).text.lowercased() }
    let hidden = masker.rules.paths.flatMap { $0.secrets(in: names, contract: contract) }
    let starts = Set(hidden.map { filled[$0].startIndex })
    let masked = segments.map {
      starts.contains($0.startIndex) ? part($0, isSecret: true) : pairs($0, separator: UInt8(ascii: ";"))
    }
    return Array(masked.joined(separator: [.slash]))
  }

  func query(_ query: Text) -> [UInt8] { pairs(query, separator: UInt8(ascii: "&")) }

  /// `ParameterPair` passes over empty pairs, blanks and quotes, which must stay here.
  private func pairs(_ text: Text, separator: UInt8) -> [UInt8] {
    let masked = text.split(separator: separator, omittingEmptySubsequences: false).map { pair in
      let name = pair.prefix { $0 != UInt8(ascii: "=") }
      let (key, value) = (decoded(name).text, pair.dropFirst(name.count + 1))
      // Base64 ends in equals signs.
      let isSecret =
        value.contains { $0 != UInt8(ascii: "=") }
        && (fields.contains(key) || masker.isCredential(key, valueLength: value.count))
      return part(name) + pair[name.endIndex..<value.startIndex] + part(value, isSecret: isSecret)
    }
    return Array(masked.joined(separator: [separator]))
  }

  private func part(_ text: Text, isSecret: Bool = false) -> [UInt8] {
    let masked = decoded(text).withBytes { isSecret ? masker.hiding($0, depth: depth) : masker.text($0, depth: depth) }
    return masked.map { Array(($0.text.addingPercentEncoding(withAllowedCharacters: Self.unreserved) ?? "").utf8) }
      ?? Array(text)
  }

  private func decoded(_ text: Text) -> [UInt8] { text.withBytes { $0.percentDecoded(keepingPlus: true) } }
}
