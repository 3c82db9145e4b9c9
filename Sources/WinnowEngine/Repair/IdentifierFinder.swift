import WinnowCore

/// Tells the strings that a client is likely to send back, which would fail if they had changed.
struct IdentifierFinder: ~Copyable {
  /// Keys of this body that name neither an identifier nor a secret. A list's items have the same few.
  private var ordinaryKeys = ByteSet()

  /// Each item of a list asks about the list's name, so no more of a name than this is read.
  private static var nameLimit: Int { 128 }

  mutating func reset() { if ordinaryKeys.count > 0 { ordinaryKeys.reset() } }

  /// A list of identifiers goes by the list's name.
  mutating func isIdentifier(_ string: NodeID, _ tape: inout Tape, _ secrets: SecretNames) throws(Halt) -> Bool {
    let text = tape.transientText(of: string)
    if text.isAbsoluteURL || SecretNames.holdsJWT(text) && !text.contains(.space) { return true }
    var member = string
    while member != .root, tape[tape.parent(of: member)].kind == .array { member = tape.parent(of: member) }
    guard member != .root else { return try tape.isWithinSecret(string, secrets) }
    let (key, isRenamed) = (tape.key(of: member), tape[member].keyTraits.contains(.renamed))
    if key.count > Self.nameLimit {
      let end = key.slice(key.count - Self.nameLimit, key.count)
      return end.namesIdentifier ? true : try tape.isWithinSecret(string, secrets)
    }
    if !isRenamed, ordinaryKeys.index(of: key) != nil {
      tape[member].keyTraits.insert(.notSecret)
      return try tape.isWithinSecret(string, secrets)
    }
    if key.namesIdentifier { return true }
    // A key that was cleaned goes by what it became, as it would in a second filtering.
    if isRenamed, !tape[member].keyTraits.contains(.suspect),
      try tape.upstreamKey(of: member, limit: Self.nameLimit.narrow).namesIdentifier
    {
      return true
    }
    if try tape.isWithinSecret(string, secrets) { return true }
    if !isRenamed { ordinaryKeys.insert(key) }
    return false
  }
}

extension Bytes {
  private static let identifierWords: [StaticString] = [
    "id", "cursor", "token", "key", "etag", "hash", "hashes", "signature", "slug", "path",
  ]
  private static let schemesWithoutHost: [StaticString] = ["blob", "data", "magnet", "mailto", "sms", "tel", "urn"]

  package var namesIdentifier: Bool {
    var (before, last) = (0..<0, 0..<0)
    for word in NameWords(self) { (before, last) = (last, word) }
    // `ETag` has a change of case inside.
    return Self.identifierWords.contains { spells($0, at: last) }
      || before.count == 1 && spells("etag", at: before.lowerBound..<last.upperBound)
  }

  /// A sentence that only begins with a link is not one.
  package var isAbsoluteURL: Bool {
    let start = firstIndex { $0 != .space } ?? count
    let scheme = self[start...].prefix { $0.isLetter || $0.isDigit || $0 == .plus || $0 == .minus || $0 == .period }
    let rest = slice(scheme.endIndex, count)
    guard scheme.first?.isLetter == true, rest.first == .colon,
      rest.hasPrefix("://") || Self.schemesWithoutHost.contains(where: { spells($0, at: scheme.indices) })
    else { return false }
    return !rest.reversed().drop(while: \.isJSONSpace).contains(where: \.isJSONSpace)
  }
}
