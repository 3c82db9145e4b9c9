import WinnowCore

/// What stands in for a secret.
package enum Mask: Sendable {
  /// Eight stars, whatever the secret was.
  case plain
  /// For a recording, in which equal secrets must have equal masks and others must differ: the stars, and then nine
  /// digits and four letters of a hash under this key. The digits alone stand for a number.
  case keyed(UInt64)

  package static var stars: String { "********" }
  /// Begins the signature of a masked JWT.
  static var signature: String { "masked_" }

  /// The digits of each keyed mask in a text.
  package static func digits(in text: String) -> [Substring] {
    let starts = [stars, "." + signature].flatMap { text.ranges(of: $0) }.map(\.upperBound)
    return starts.map { text[$0...].prefix(9) }.filter { $0.utf8.count(where: \.isDigit) == 9 }
  }

  package static func isHeld(in text: String) -> Bool { text.hasSuffix(stars) || !digits(in: text).isEmpty }

  /// Empty for a plain mask.
  func hash(of secret: Bytes) -> [UInt8] {
    guard case .keyed(let key) = self else { return [] }
    var hasher = Hasher()
    hasher.combine(key)
    // Clients differ on whether a plus sign in a query is encoded.
    secret.map { $0 == .space ? .plus : $0 }.withUnsafeBytes { hasher.combine(bytes: $0) }
    let hash = UInt(bitPattern: hasher.finalize())
    let letters = (0..<4).map { UInt8(ascii: "a") + UInt8(hash >> (48 + 4 * $0) & 15) }
    return Array(String(100_000_000 + hash % 900_000_000).utf8) + letters
  }
}

extension Masker {
  /// The mask of a value that is a secret as a whole.
  package func hiding(_ secret: Bytes, depth: Int = 0) -> [UInt8] {
    guard case .keyed = mask else { return Array(Mask.stars.utf8) }
    // An empty page token ends a list, and OAuth clients refuse a `token_type` that they do not know.
    if secret.isEmpty || secret.equalsIgnoringCase("bearer") || secret.equals("DPoP") { return Array(secret) }
    // Apps read a JWT's claims, so it must still parse.
    let parts = SecretNames.holdsJWT(secret) ? secret.split(separator: .period, omittingEmptySubsequences: false) : []
    let masked = parts.prefix(2).compactMap {
      Base64.decoding(urlSafe: $0.text)?.withBytes { json($0, depth: depth + 1) }
    }.map(Base64.urlSafe)
    let start = parts.count == 3 && masked.count == 2 ? "\(masked[0]).\(masked[1]).\(Mask.signature)" : Mask.stars
    return start.utf8 + mask.hash(of: secret)
  }
}
