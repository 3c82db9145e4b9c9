/// Names that are a secret's only with some values.
extension SecretNames {
  /// What stands under a name.
  package enum Value { case text, number, other }

  /// Before `pass`, these make it a password, and not a ticket or a round of work.
  private static let passOwners: [StaticString] = [
    "account", "admin", "api", "app", "auth", "basic", "client", "confirm", "current", "database", "db", "default",
    "email", "ftp", "http", "imap", "key", "keystore", "ldap", "login", "mail", "master", "mongo", "mqtt", "mysql",
    "new", "old", "pg", "postgres", "proxy", "redis", "root", "sftp", "smtp", "sql", "ssh", "store", "user", "wifi",
  ]
  private static let passEndings: [StaticString] = ["again", "confirm", "confirmation", "hash", "repeat"]

  package func contains(_ name: Bytes, holding value: Value) -> Bool {
    contains(name, holdsNumber: value == .number) || value != .other && Self.isPass(name, holdsNumber: value == .number)
  }

  /// `pass` alone is also the result of a test, or a count of them.
  private static func isPass(_ name: Bytes, holdsNumber: Bool) -> Bool {
    guard (0..<name.count).contains(where: { name[$0].lowercased == UInt8(ascii: "p") && name.holds("pass", at: $0) })
    else { return false }
    var (before, last) = (0..<0, 0..<0)
    for word in NameWords(name)
    where !name[word.lowerBound].isDigit && !passEndings.contains(where: { name.spells($0, at: word) }) {
      (before, last) = (last, word)
    }
    guard last.count >= 4, name.holds("pass", at: last.upperBound - 4) else { return false }
    let owner = last.count > 4 ? last.lowerBound..<last.upperBound - 4 : before
    if owner.isEmpty { return !holdsNumber }
    // A variable such as `RABBITMQ_PASS` can begin with anything.
    let isVariable = last.count == 4 && !name.contains { $0.isLetter && $0 == $0.lowercased }
    return isVariable && !holdsNumber || passOwners.contains { name.spells($0, at: owner) }
  }
}
