import WinnowCore
import WinnowHTTP

/// Hides the secrets in paths, queries, forms and headers. Those in JSON are the engine's to hide.
package struct Masking: Sendable {
  package private(set) var secrets: SecretNames
  private let secretPaths: [SecretPath]
  private let anchors: SecretPathAnchors
  private let basePath: [[UInt8]]
  private var services = Mounted<Masking>()
  /// In lower case: the parameters and headers that some service's document calls secret.
  private var declaredNames: Set<String> = []

  /// Ordinary as the names of members, but credentials at the end of a parameter's or a header's name.
  private static let credentialWords: [StaticString] = ["auth", "key", "session", "sig", "signature"]
  private static let ordinaryHeaders = ["idempotency-key", "access-control-allow-credentials"]
  private static let schemes = ["basic", "bearer", "digest", "negotiate", "ntlm", "token"]

  package init(_ snapshot: Snapshot) {
    let (overview, secrets) = (snapshot.overview, snapshot.settings.secrets)
    let names = (overview.routes + (overview.openAPI?.uncovered ?? [])).map(\.name) + (overview.openAPI?.covered ?? [])
    self.secrets = secrets
    basePath = (snapshot.settings.upstream?.url.path ?? "").split(separator: "/").map { Array($0.percentDecoded.utf8) }
    secretPaths = names.compactMap { [basePath] in SecretPath(name: $0, secrets: secrets, basePath: basePath) }
    anchors = SecretPathAnchors(of: secretPaths)
    services = snapshot.services.map(Masking.init)
    declaredNames = Set(snapshot.withServices.flatMap { $0.overview.openAPI?.secretParameters ?? [] })
    self.secrets.values = credentials(in: snapshot.withServices.flatMap { $0.settings.upstream?.headers ?? [] })
  }

  /// Without the values that ordinary data may hold too, such as a media type, a date or a short word.
  func credentials(in headers: [Settings.Upstream.Header]) -> [[UInt8]] {
    headers.flatMap { header -> [[UInt8]] in
      let value = Array(header.value.utf8)
      guard isCredential(header.name) else {
        let looksRandom = value.count >= 12 && value.contains(where: \.isDigit) && value.contains(where: \.isLetter)
        return looksRandom && !value.contains(where: " /:".utf8.contains) ? [value] : []
      }
      let parts =
        header.name.lowercased() == "cookie"
        ? value.split(separator: UInt8(ascii: ";")).map { $0.drop { $0 != UInt8(ascii: "=") }.dropFirst() }
        : value.split(separator: .space).suffix(1)
      return parts.filter { $0.count >= 8 }.map(Array.init)
    }
  }

  /// For parameters and headers alone.
  init(secrets: SecretNames) {
    (self.secrets, secretPaths, anchors, basePath) = (secrets, [], SecretPathAnchors(of: []), [])
  }

  /// The path without its JWTs, and without the parameters that a route or an operation gives a secret's name.
  package func path(_ path: ArraySlice<UInt8>, contract: String? = nil) -> ArraySlice<UInt8> {
    maskedPath(path, contract: contract) ?? path
  }

  /// Nil for a path that has nothing to mask.
  package func maskedPath(_ path: ArraySlice<UInt8>, contract: String?) -> ArraySlice<UInt8>? {
    if !services.all.isEmpty, let (service, rest) = services.find(path) {
      return service.maskedPath(rest, contract: contract).map { path[..<rest.startIndex] + $0 }
    }
    guard path.withBytes({ SecretNames.holdsJWT($0) || anchors.mayMatch($0) }) else { return nil }
    var segments = path.split(separator: .slash, omittingEmptySubsequences: false)
    let filled = segments.indices.filter { !segments[$0].isEmpty }
    let decoded = basePath + filled.map { Array(segments[$0].text.percentDecoded.utf8) }
    var hidden = decoded.indices.filter { decoded[$0].withBytes(SecretNames.holdsJWT) }
    // An operation such as `/tokens/mine` beats `/tokens/{token}`.
    if contract.map({ $0.contains("/") && !$0.contains(where: "{*".contains) }) != true {
      hidden += secretPaths.flatMap { $0.secrets(in: decoded, baseCount: basePath.count, contract: contract) }
    }
    for index in hidden where index >= basePath.count {
      segments[filled[index - basePath.count]] = ArraySlice(SecretNames.mask.utf8)
    }
    return ArraySlice(segments.joined(separator: [.slash]))
  }

  /// A query or a form, still encoded.
  /// - Parameter fields: More names whose values are secret.
  package func query(_ query: some StringProtocol, hiding fields: Set<String> = []) -> String {
    query.unicodeScalars.split(separator: "&", omittingEmptySubsequences: false).map { pair in
      let name = String(String.UnicodeScalarView(pair.prefix { $0 != "=" }))
      guard pair.contains("=") else { return hidesSecret(name.percentDecoded) ? SecretNames.mask : name }
      let value = String(String.UnicodeScalarView(pair.drop { $0 != "=" }.dropFirst()))
      let isSecret =
        fields.contains(name.percentDecoded) || isSecret(value.percentDecoded, ofParameter: name.percentDecoded)
      return name + "=" + (isSecret && !value.isEmpty ? SecretNames.mask : value)
    }.joined(separator: "&")
  }

  /// Nil for a body that is no form. curl gives any body a form's type, so the body itself must look like one.
  /// - Parameter orIfSecret: Takes it for a form under any type, if it would then have a secret.
  package func form(
    _ body: [UInt8], contentType: ArraySlice<UInt8>, orIfSecret: Bool = false, hiding fields: Set<String> = []
  ) -> String? {
    let isLabelled = contentType.mediaTypeEssence.equalsIgnoringCase("application/x-www-form-urlencoded")
    let pairs = body.dropLast(body.last == .newline ? 1 : 0)
    guard isLabelled || orIfSecret, pairs.contains(UInt8(ascii: "=")),
      pairs.allSatisfy({ $0 > .space && !"{\"<".utf8.contains($0) })
    else { return nil }
    let masked = query(pairs.text, hiding: fields) + body[pairs.endIndex...].text
    return isLabelled || masked.contains(SecretNames.mask) ? masked : nil
  }

  /// A string of a JSON body that is no secret itself, but may be a URL or code that has one. Nil if it has none.
  package func inText(_ text: Bytes) -> [UInt8]? {
    guard let rest = secrets.maskingValues(in: text) else { return inURLOrCode(text) }
    return rest.withBytes(inURLOrCode) ?? rest
  }

  /// A text of no known form, such as markup.
  package func text(_ text: [UInt8]) -> [UInt8] { text.withBytes(secrets.masking(inText:)) ?? text }

  private func inURLOrCode(_ text: Bytes) -> [UInt8]? {
    let hasScheme = text.indices.prefix(10).contains { text.slice($0, text.count).hasPrefix("://") }
    guard text.first == .slash || hasScheme else { return secrets.masking(inText: text) }
    guard text.contains(where: { $0.isAny(of: "?#@;") }) else { return nil }
    let masked = url(text.text)
    return masked.utf8.elementsEqual(text) ? nil : Array(masked.utf8)
  }

  func isSecret(_ value: String, ofParameter name: String) -> Bool {
    // OAuth's code is long, and a country's is not.
    isCredential(name) || hidesSecret(value) || name == "code" && value.count >= 16
  }

  /// A header's value. A scheme such as `Bearer` stays, and so do the names and attributes of cookies.
  package func header(_ name: String, _ value: String) -> String {
    let lowercased = name.lowercased()
    switch lowercased {
    case "cookie", "set-cookie":
      return value.split(separator: ";").enumerated().map { index, part in
        guard index == 0 || lowercased == "cookie" else { return String(part) }
        return (part.firstIndex(of: "=").map { part[...$0] } ?? "") + SecretNames.mask
      }.joined(separator: ";")
    case "location", "content-location", "referer": return url(value)
    case _ where isCredential(name) && !Self.ordinaryHeaders.contains(lowercased):
      let scheme = value.prefix { $0 != " " }
      return (Self.schemes.contains(scheme.lowercased()) ? scheme + " " : "") + SecretNames.mask
    // A client that is replayed to must still find its next page.
    case "link":
      return value.split(separator: "<", omittingEmptySubsequences: false).map { part in
        guard let end = part.firstIndex(of: ">") else { return String(part) }
        return url(String(part[..<end])) + part[end...]
      }.joined(separator: "<")
    case _ where (value.hasPrefix("http://") || value.hasPrefix("https://")) && !value.contains(" "): return url(value)
    default: return hidesSecret(value) ? SecretNames.mask : value
    }
  }

  private func url(_ url: String) -> String {
    var rest = url[...]
    var masked = ""
    if let slashes = rest.firstRange(of: "//"), !rest[..<slashes.lowerBound].contains(where: "/?#".contains) {
      let authority = rest[slashes.upperBound...].prefix { !"/?#".contains($0) }
      masked = String(rest[..<slashes.upperBound] + (authority.split(separator: "@").last ?? ""))
      rest = rest[authority.endIndex...]
    }
    let path = rest.prefix { !"?#".contains($0) }
    masked += self.path(ArraySlice(path.prefix { $0 != ";" }.utf8)).text
    rest = rest[path.endIndex...]
    while let mark = rest.popFirst() {
      let part = rest.prefix { $0 != "#" || mark == "#" }
      masked += String(mark) + query(part)
      rest = rest[part.endIndex...]
    }
    return masked
  }

  private func isCredential(_ name: String) -> Bool {
    secrets.contains(name) || declaredNames.contains(name.lowercased())
      || name.withBytes { name in
        NameWords(name).last.map { word in Self.credentialWords.contains { name.spells($0, at: word) } } ?? false
      }
  }

  /// Whether a value holds a JWT, or names and values of its own, as a URL or JSON does, with a secret among them.
  private func hidesSecret(_ value: String) -> Bool {
    value.withBytes(SecretNames.holdsJWT) || secrets.maskingValues(in: value.utf8) != nil
      || value.split(omittingEmptySubsequences: false) { $0 == "=" || $0 == ":" }.dropLast().contains { before in
        before.split { "?&;,{/ \"".contains($0) }.last.map { isCredential(String($0)) } ?? false
      }
  }
}
