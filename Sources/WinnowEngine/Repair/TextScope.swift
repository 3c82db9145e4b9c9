import WinnowCore

/// Which strings text cleaning looks at, and which it leaves alone.
extension Tape {
  /// Whether cleaning could change a string, or one inside a container.
  @inline(always)
  mutating func mayNeedCleaning(_ node: NodeID, as profile: TextProfile) -> Bool {
    if profile == .safe { return self[node].traits.contains(.suspect) }
    if profile == .raw { return false }
    guard self[node].kind == .string else { return self[node].kind.isContainer }
    return !self[node].traits.isDisjoint(with: [.suspect, .loose]) || spelling(of: node).hasStraySpace
  }

  /// Makes every string and container count as one that may need cleaning.
  func distrustScanner() {
    for index in 0..<nodes.count where nodes[index].kind == .string || nodes[index].kind.isContainer {
      nodes[index].traits.insert(.suspect)
    }
  }

  /// Whether a client is likely to send the string back, which would fail if it had changed. A list of identifiers
  /// goes by the list's name.
  mutating func isIdentifier(_ string: NodeID) throws(Halt) -> Bool {
    let text = transientText(of: string)
    if text.isAbsoluteURL || SecretNames.holdsJWT(text) && !text.contains(.space) { return true }
    var member = string
    while member != .root, self[parent(of: member)].kind == .array { member = parent(of: member) }
    guard member != .root else { return false }
    return key(of: member).namesIdentifier ? true : try upstreamKey(of: member).namesIdentifier
  }
}

extension Bytes {
  private static let identifierWords: [StaticString] = [
    "id", "cursor", "token", "key", "etag", "hash", "hashes", "signature", "slug", "path",
  ]
  private static let schemesWithoutHost: [StaticString] = ["blob", "data", "magnet", "mailto", "sms", "tel", "urn"]

  /// Whether a quoted string has a space at either end, or two in a row.
  @inline(always)
  fileprivate var hasStraySpace: Bool { self[1] == .space || self[count &- 2] == .space || hasTwoSpacesInARow }

  fileprivate var namesIdentifier: Bool {
    var (before, last) = (0..<0, 0..<0)
    for word in NameWords(self) { (before, last) = (last, word) }
    // `ETag` has a change of case inside.
    return Self.identifierWords.contains { spells($0, at: last) }
      || before.count == 1 && spells("etag", at: before.lowerBound..<last.upperBound)
  }

  /// A sentence that only begins with a link is not one.
  fileprivate var isAbsoluteURL: Bool {
    let start = firstIndex { $0 != .space } ?? count
    let scheme = self[start...].prefix { $0.isLetter || $0.isDigit || $0 == .plus || $0 == .minus || $0 == .period }
    let rest = slice(scheme.endIndex, count)
    guard scheme.first?.isLetter == true, rest.first == .colon,
      rest.hasPrefix("://") || Self.schemesWithoutHost.contains(where: { spells($0, at: scheme.indices) })
    else { return false }
    return !rest.reversed().drop(while: \.isJSONSpace).contains(where: \.isJSONSpace)
  }
}
