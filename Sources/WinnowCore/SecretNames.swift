/// Tells a secret by its name, such as `api_key` or `accessToken`, or by its form, if it is a JWT.
package struct SecretNames: Sendable, Hashable {
  /// Each is one word or several in a row: `apikey` stands for `api_key` and `APIKey` too.
  private static let phrases: [StaticString] = [
    "accesskey", "apikey", "authkey", "authorization", "cardnumber", "cookie", "credential", "cvc", "cvv",
    "encryptionkey", "jwt",
    "otp", "passcode", "passphrase", "passwd", "password", "pin", "privatekey", "pwd", "secret", "sessionid",
    "sessionkey",
    "signingkey", "ssn", "subscriptionkey", "token", "totp",
  ]
  /// These tell even inside a word, as in `csrftoken` and `JSESSIONID`.
  private static let stems: [StaticString] = ["token", "secret", "password", "passwd", "apikey", "sessionid", "sessid"]
  /// The beginnings of ordinary words that hold a stem.
  private static let lookalikes: [StaticString] = ["secretar", "secretion", "tokeniz", "tokenis", "passwordless"]
  private static let countPrefixes: [StaticString] = ["max", "maximum", "min", "minimum", "n", "num", "total"]
  private static let countSuffixes: [StaticString] = [
    "budget", "count", "length", "limit", "remaining", "size", "total", "usage", "used",
  ]
  /// A name that ends so tells something about a secret, as `token_endpoint` and `password_changed_at` do.
  private static let factSuffixes: [StaticString] = ["at", "endpoint", "in", "supported", "ttl"]
  /// Before `tokens`, these make it a language model's unit of text.
  private static let textKinds: [StaticString] = [
    "audio", "cached", "completion", "context", "image", "input", "output", "prediction", "prompt", "reasoning", "text",
  ]

  /// What stands under a name.
  package enum Value { case text, number, other }

  /// Before `pass`, these make it a password, and not a ticket or a round of work.
  private static let passOwners: [StaticString] = [
    "account", "admin", "api", "app", "auth", "basic", "client", "confirm", "current", "database", "db", "default",
    "email", "ftp", "http", "imap", "key", "keystore", "ldap", "login", "mail", "master", "mongo", "mqtt", "mysql",
    "new", "old", "pg", "postgres", "proxy", "redis", "root", "sftp", "smtp", "sql", "ssh", "store", "user", "wifi",
  ]
  private static let passEndings: [StaticString] = ["again", "confirm", "confirmation", "hash", "repeat"]

  /// The user's own phrases, in lower case and without separators.
  private let extra: [[UInt8]]

  /// How the phrases and stems begin. Most names have none of these, and need no closer look.
  private static let beginnings = LetterTriples(beginning: phrases + stems)

  package init() { extra = [] }

  /// - Parameter names: Those of the `mask` setting.
  package init(adding names: [String]) {
    extra = names.map { $0.withBytes { name in NameWords(name).flatMap { name[$0] }.map(\.lowercased) } }
      .filter { !$0.isEmpty }
  }

  package func contains(_ name: String) -> Bool { name.withBytes { contains($0, holding: .text) } }

  /// - Parameter holdsNumber: Whether the value is known to be a number, which makes `"tokens": 42` a count.
  package func contains(_ name: Bytes, holdsNumber: Bool = false) -> Bool {
    hasExtra(name) || Self.hasPhrase(name) && !Self.isHarmless(name, holdsNumber: holdsNumber)
  }

  /// Whether any part of a text could be such a name.
  package func occur(in text: Bytes) -> Bool { hasExtra(text) || Self.hasPhrase(text) }

  private func hasExtra(_ name: Bytes) -> Bool {
    extra.contains {
      $0.withBytes { own in NameWords(name).contains { Self.spells(own, in: name, from: $0.lowerBound) } }
    }
  }

  private static func hasPhrase(_ name: Bytes) -> Bool {
    beginnings.occur(in: name)
      && NameWords(name).contains { word in
        let (own, rest) = (name.slice(word.lowerBound, word.upperBound), name.slice(word.lowerBound, name.count))
        return beginnings.occur(in: own) && holdsStem(own)
          || rest[0].isLetter && beginnings.occur(in: rest, within: 3)
            && phrases.contains { spells($0.bytes, in: name, from: word.lowerBound) }
      }
  }

  /// Whether the text is a JWT or has one in it, as `Bearer eyJ…` has.
  package static func holdsJWT(_ text: Bytes) -> Bool {
    func endOfPart(from start: Int) -> Int {
      text[start...].firstIndex { !($0.isLetter || $0.isDigit || $0 == .minus || $0 == UInt8(ascii: "_")) }
        ?? text.count
    }
    func isPeriod(_ index: Int) -> Bool { index < text.count && text[index] == .period }
    // `eyJ` is `{"` in base64, and the shortest header, `{"alg":"none"}`, takes 19 bytes.
    var start = 0
    while start + 19 < text.count, let capital = text.slice(start + 2, text.count).offset(of: UInt8(ascii: "J")) {
      start += capital
      guard text.slice(start, start + 3).equals("eyJ"), start == 0 || !text[start - 1].isLetter else {
        start += 1
        continue
      }
      let headerEnd = endOfPart(from: start)
      if headerEnd - start >= 19, isPeriod(headerEnd), isPeriod(endOfPart(from: headerEnd + 1)) { return true }
      start = headerEnd
    }
    return false
  }

  /// Whether whole words, from the one that begins at `start`, spell the phrase or its plural.
  private static func spells(_ phrase: Bytes, in name: Bytes, from start: Int) -> Bool {
    guard name[start].lowercased == phrase[0] else { return false }
    let rest = name.slice(start, name.count)
    var matched = 0
    for word in NameWords(rest) {
      for index in word {
        let letter = rest[index].lowercased
        if matched == phrase.count { return letter == UInt8(ascii: "s") && index + 1 == word.upperBound }
        guard letter == phrase[matched] else { return false }
        matched += 1
      }
      if matched == phrase.count { return true }
    }
    return false
  }

  private static func holdsStem(_ word: Bytes) -> Bool {
    // No stem is shorter than five bytes.
    word.indices.dropLast(4).contains { offset in
      stems.contains { word.holds($0, at: offset) } && !lookalikes.contains { word.holds($0, at: offset) }
    }
  }

  package static func isFact(_ name: Bytes) -> Bool {
    NameWords(name).last.map { word in factSuffixes.contains { name.spells($0, at: word) } } ?? false
  }

  private static func isHarmless(_ name: Bytes, holdsNumber: Bool) -> Bool {
    func isAny(of list: [StaticString], _ word: Range<Int>) -> Bool { list.contains { name.spells($0, at: word) } }
    var previous: Range<Int>?
    for word in NameWords(name) {
      if previous == nil, isAny(of: countPrefixes, word) { return true }
      if word.count == 6, name.spells("token", at: word) {
        if holdsNumber || previous.map({ isAny(of: textKinds + countPrefixes, $0) }) == true { return true }
      }
      previous = word
    }
    return previous.map { isAny(of: countSuffixes, $0) } ?? false || isFact(name)
  }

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
