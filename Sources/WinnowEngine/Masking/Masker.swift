import WinnowCore

/// Hides secrets in all that the proxy shows or stores. It judges decoded values. JSON, URLs, queries and forms are taken
/// apart, and any other text that holds a secret is masked whole.
package final class Masker: Sendable {
  /// What the settings and the documents say is secret.
  package struct Rules: Sendable, Equatable {
    package var names = SecretNames()
    /// The credentials in `upstream.headers`, which a server may repeat under any name.
    package var values: [[UInt8]] = []
    /// In lower case: the parameters and headers that a document calls secret.
    package var parameters: Set<String> = []
    package var paths: [SecretPath] = []

    package init() {}
  }

  package static let standard = Masker(Rules())

  package let rules: Rules
  let mask: Mask
  /// A large document has many secret paths, but few words before their secrets.
  private let pathClues: [[UInt8]]

  /// Ordinary as the names of members, but credentials at the end of a parameter's or a header's name.
  private static let credentialWords: [StaticString] = ["auth", "key", "session", "sig", "signature"]
  private static let ordinaryHeaders = ["access-control-allow-credentials", "idempotency-key"]
  private static let schemes = ["basic ", "bearer ", "digest ", "dpop ", "negotiate ", "ntlm ", "token "]
  /// Text that lies inside other text more often than this is masked unread.
  private static let depthLimit = 8

  package init(_ rules: Rules, mask: Mask = .plain) {
    (self.rules, self.mask, pathClues) = (rules, mask, Array(Set(rules.paths.map(\.clue))))
  }

  /// Nil if the text has no secret.
  package func text(_ text: Bytes, depth: Int = 0) -> [UInt8]? {
    guard mayHoldSecret(text) else { return nil }
    guard depth < Self.depthLimit else { return hiding(text, depth: depth) }
    let (whole, end) = (Array(text), text.count - (text.last == .newline ? 1 : 0))
    let url = { URLMasker(masker: self, depth: depth + 1).urlOrForm(whole[..<end]).map { $0 + whole[end...] } }
    guard let parsed = json(text, depth: depth + 1) ?? url() else {
      return FreeText(masker: self, depth: depth + 1).holdsSecret(text) ? hiding(text, depth: depth) : nil
    }
    return stillHoldsCredential(parsed) ? hiding(text) : parsed == whole ? nil : parsed
  }

  package func text(_ text: String) -> String { text.withBytes { self.text($0) }?.text ?? text }

  /// Nil if the path has no secret.
  /// - Parameter contract: The name of the route or operation that it matched.
  package func path(_ path: ArraySlice<UInt8>, contract: String? = nil) -> ArraySlice<UInt8>? {
    guard path.withBytes(mayHoldSecret) else { return nil }
    let masked = URLMasker(masker: self).path(path, contract: contract)
    return stillHoldsCredential(masked) ? ([.slash] + path.withBytes { hiding($0) })[...] : masked[...]
  }

  /// A query or a form, still encoded.
  /// - Parameter fields: More names whose values are secret.
  package func query(_ query: ArraySlice<UInt8>, hiding fields: Set<String> = []) -> [UInt8] {
    let masked = URLMasker(masker: self, fields: fields).query(query)
    return stillHoldsCredential(masked) ? query.withBytes { hiding($0) } : masked
  }

  /// An absolute URL without an account.
  package func url(_ url: String, contract: String? = nil) -> String {
    let parts = URLParts(url)
    let query = parts.query.isEmpty ? "" : "?" + query(parts.query.dropFirst()).text
    return (parts.scheme + parts.authority + (path(parts.path, contract: contract) ?? parts.path)).text + query
  }

  /// A header's value. A scheme such as `Bearer` stays, and so do the names and attributes of cookies.
  package func header(_ name: String, _ value: String) -> String {
    func hidden(_ secret: Substring) -> String { String(secret).withBytes { hiding($0) }.text }
    switch name.lowercased() {
    case let name where name == "cookie" || name == "set-cookie":
      return value.split(separator: ";").enumerated().map { index, part in
        guard index == 0 || name == "cookie" else { return text(String(part)) }
        let start = part.firstIndex(of: "=").map(part.index(after:)) ?? part.startIndex
        return text(String(part[..<start])) + hidden(part[start...])
      }.joined(separator: ";")
    // A client that is replayed to must still find its next page, and learn how to sign in.
    case "link", "www-authenticate": return value.replacing(/[^<>,]+(?:,[^<>, ]+)*/) { text(String($0.output)) }
    case let lowercased where isCredential(name) && !Self.ordinaryHeaders.contains(lowercased):
      let count = Self.schemes.first(where: value.lowercased().hasPrefix)?.count ?? 0
      return value.prefix(count) + hidden(value.dropFirst(count))
    default: return text(value)
    }
  }

  /// For the name of a parameter or a header. OAuth's `code` is long, and a country's is not.
  package func isCredential(_ name: String, valueLength: Int = 0) -> Bool {
    rules.names.contains(name) || rules.parameters.contains(name.lowercased()) || name == "code" && valueLength >= 16
      || name.withBytes { name in
        NameWords(name).last.map { word in Self.credentialWords.contains { name.spells($0, at: word) } } ?? false
      }
  }

  /// Whether the bytes hold a JWT or a credential of the upstream's, which need no name to be told.
  package func holdsKnownSecret(_ text: Bytes) -> Bool { SecretNames.holdsJWT(text) || holdsCredential(text) }

  /// One can reach across the parts of a URL.
  private func stillHoldsCredential(_ text: [UInt8]) -> Bool {
    [text, text.withBytes { $0.percentDecoded(keepingPlus: true) }].contains { $0.withBytes(holdsCredential) }
  }

  /// A short one may be a part of any word.
  private func holdsCredential(_ text: Bytes) -> Bool {
    rules.values.contains { $0.count < 8 ? $0.elementsEqual(text) : text.holdsIgnoringCase($0) }
  }

  /// Nearly all text has no sign or word that could lead to a secret, and is spared all parsing.
  private func mayHoldSecret(_ text: Bytes) -> Bool {
    if holdsKnownSecret(text)
      || !pathClues.isEmpty && text.contains(.slash) && pathClues.contains(where: text.holdsIgnoringCase)
    {
      return true
    }
    guard !text.allSatisfy({ $0.isInWord || $0 == .slash }) else { return false }
    for index in text.indices where !text[index].isLetter {
      let (rest, before) = (text.slice(index, text.count), index > 0 ? text[index - 1] : .space)
      if rest[0] == .space {
        if text.slice(0, index).endsIgnoringCase(with: "basic") || text.slice(0, index).endsIgnoringCase(with: "bearer")
        {
          return true
        }
      } else if rest[0].isAny(of: "<=@%\\\"") || rest[0] == .colon && !before.isDigit && !rest.hasPrefix("://")
        || rest[0] == .minus && !before.isInWord
      {
        return true
      }
    }
    return rules.names.occur(in: text)
  }

  /// Nil if the text is not a JSON object, list or string.
  func json(_ text: Bytes, depth: Int) -> [UInt8]? {
    guard text.first(where: { $0 > .space })?.isAny(of: "{[\"") == true else { return nil }
    var tape = Tape()
    tape.reset(to: text)
    guard (try? tape.scan(maxDepth: 64)) != nil else { return nil }
    return try? tape.masked(by: self, depth: depth)
  }
}
