extension SecretNames {
  /// Text of no known form, with its JWTs and known values masked, and what stands under a secret's name as
  /// `name: value`, `name="value"`, `name=value` or `<name>value`. That is how logs, GraphQL, markup, URLs and JSON inside
  /// a string write them. Nil if it has no secret.
  package func masking(inText text: Bytes) -> [UInt8]? {
    guard let rest = maskingValues(in: text) else { return maskingByName(in: text) }
    return rest.withBytes(maskingByName) ?? rest
  }

  /// Nil if the text has none of the known values.
  package func maskingValues(in text: some Collection<UInt8>) -> [UInt8]? {
    let held = values.filter { text.firstRange(of: $0) != nil }
    return held.isEmpty ? nil : held.reduce(Array(text)) { $0.replacing($1, with: Array(Self.mask.utf8)) }
  }

  /// The text may be a JSON string as it is spelled, where any sign in a known value can be an escape.
  package func isHeld(inText text: Bytes) -> Bool {
    Self.holdsJWT(text) || firstSecret(in: text, from: 0) != nil
      || values.contains { value in
        let run = value.split { !$0.isLetter && !$0.isDigit }.max { $0.count < $1.count } ?? []
        return text.firstRange(of: run.count >= 8 || text.contains(.backslash) && run.count >= 3 ? run : value[...])
          != nil
      }
  }

  private func maskingByName(in text: Bytes) -> [UInt8]? {
    var output: [UInt8]?
    var copied = 0
    while let secret = firstSecret(in: text, from: copied) {
      if output == nil { output = [] }
      output? += Array(text[copied..<secret.lowerBound]) + Self.mask.utf8
      copied = secret.upperBound
    }
    return output.map { $0 + text[copied...] }
  }

  private func firstSecret(in text: Bytes, from offset: Int) -> Range<Int>? {
    var index = offset
    while let start = text[index...].firstIndex(where: \.isInWord) {
      index = text[start...].firstIndex { !$0.isInWord } ?? text.count
      let word = text.slice(start, index)
      if Self.holdsJWT(word) { return start..<index }
      let secret =
        Self.credential(after: start..<index, in: text)
        ?? Self.value(after: start..<index, in: text).flatMap { contains(word, holding: .text) ? $0() : nil }
      if let secret, !secret.isEmpty { return secret }
    }
    return nil
  }

  /// The password in `://user:password@`, or the token in `Bearer token`.
  private static func credential(after word: Range<Int>, in text: Bytes) -> Range<Int>? {
    let rest = text[word.upperBound...]
    if rest.first == .colon, text[..<word.lowerBound].suffix(3).elementsEqual("://".utf8) {
      let end = rest.firstIndex { $0 <= .space || "/?#@".utf8.contains($0) }
      return end.flatMap { text[$0] == UInt8(ascii: "@") ? rest.startIndex + 1..<$0 : nil }
    }
    guard rest.first == .space, text.slice(word.lowerBound, word.upperBound).equals("Bearer") else { return nil }
    let token = rest.dropFirst().prefix { $0.isInWord || "~+/=".utf8.contains($0) }
    // The word also begins sentences, as in "Bearer authentication failed".
    return token.count >= 8 && token.contains(where: \.isDigit) ? token.indices : nil
  }

  /// Nil if no value follows the name. Its end is looked for only on demand, which keeps the search linear.
  private static func value(after name: Range<Int>, in text: Bytes) -> (() -> Range<Int>)? {
    var rest = text[name.upperBound...]
    // An element's attributes stand between its name and its value.
    if rest.first == .space, text[..<name.lowerBound].last == UInt8(ascii: "<"),
      let end = rest.firstIndex(where: "<>".utf8.contains), text[end] == UInt8(ascii: ">"), text[end - 1] != .slash
    {
      rest = text[end...]
    }
    if rest.first == UInt8(ascii: ">") {
      let opening = text[..<name.lowerBound].suffix(32).last { "</ ".utf8.contains($0) }
      guard opening == UInt8(ascii: "<") else { return nil }
      let isSection = rest.starts(with: "><![CDATA[".utf8)
      let content = rest.dropFirst(isSection ? 10 : 1)
      return { content.startIndex..<(content.firstRange(of: (isSection ? "]]>" : "<").utf8)?.lowerBound ?? text.count) }
    }
    func isQuote(_ byte: UInt8) -> Bool { byte.isAny(of: #""'"#) }
    if rest.first == UInt8(ascii: "="), rest.dropFirst().first.map({ $0 > .space && !isQuote($0) }) == true {
      // A script compares with two signs.
      guard !rest.starts(with: "==".utf8) else { return nil }
      return { [rest] in rest.dropFirst().prefix { $0 > .space && !#"&#;"'<>()\"#.utf8.contains($0) }.indices }
    }
    if rest.first.map(isQuote) == true {
      rest = rest.dropFirst()
      // HTML has the name in one attribute and the value in the next.
      for attribute in [" value", " content"] where rest.starts(with: attribute.utf8) {
        rest = rest.dropFirst(attribute.utf8.count)
      }
    }
    rest = rest.drop { $0.isAny(of: " \t") }
    guard let sign = rest.popFirst(), sign.isAny(of: ":=") else { return nil }
    let isSpaced = rest.first.map(" \t".utf8.contains) == true
    rest = rest.drop { $0.isAny(of: " \t") }
    guard let quote = rest.first else { return nil }
    guard isQuote(quote) else {
      return { [rest] in bareValue(from: rest.startIndex, after: name, isSpaced: isSpaced, in: text) }
    }
    rest = rest.dropFirst()
    return { [rest] in
      var end = rest.startIndex
      while end < text.count, text[end] != quote { end += text[end] == .backslash ? 2 : 1 }
      return rest.startIndex..<min(end, text.count)
    }
  }

  /// A value without quotes, as in `password: abc`. Empty where the text is rather a sentence, a result or code.
  private static func bareValue(from start: Int, after name: Range<Int>, isSpaced: Bool, in text: Bytes) -> Range<Int> {
    let (rest, none) = (text[start...], start..<start)
    let before = text[..<name.lowerBound].suffix(80).reversed().drop(while: " \t".utf8.contains)
    // GraphQL has variables, and an object's members are looked at by themselves. `==`, `::` and `://` are signs.
    let marks = isSpaced ? "{[<" : "{[<=:/"
    guard rest[start] > .space, !marks.utf8.contains(rest[start]), before.first != UInt8(ascii: "$") else {
      return none
    }
    let opening = rest.prefix(24).prefix { $0 > .space && !",;)}<".utf8.contains($0) }
    let (key, first) = (text.slice(name.lowerBound, name.upperBound), text.slice(start, opening.endIndex))
    let isVariable = first.first == UInt8(ascii: "$") && first.dropFirst().allSatisfy(\.isLetter)
    let isResult =
      key.equals("PASS") || key.equalsIgnoringCase("pass") && first.count < 4 && first.allSatisfy(\.isDigit)
    guard !isVariable, !isResult, !nonValues.contains(where: first.equalsIgnoringCase) else { return none }
    // A line of YAML or of a header has one value, which may have spaces.
    let beginsLine = before.drop { "- \t".utf8.contains($0) }.first.map("\r\n>".utf8.contains) != false
    if beginsLine, isSpaced { return start..<text.endOfValue(from: start, at: "\r\n") }
    // "Invalid token: expired" gives nothing away.
    let isInSentence = before.first?.isLetter == true || !isSpaced
    let isPassword = NameWords(key).contains { word in passwordWords.contains { key.holds($0, at: word.lowerBound) } }
    guard !isInSentence || isPassword || first.count >= 16 || first.contains(where: \.isDigit) else { return none }
    let end = text.endOfValue(from: start, at: " \t\r\n")
    let hasScheme = ["Basic", "Bearer", "Token"].contains { first.elementsEqual($0.utf8) } && end < text.count
    let value = text[start..<(hasScheme && text[end] == .space ? text.endOfValue(from: end + 1, at: " \t\r\n") : end)]
    return start..<(value.lastIndex { !",;)}]".utf8.contains($0) }.map { $0 + 1 } ?? value.endIndex)
  }

  private static let nonValues: [StaticString] = ["true", "false", "null"]
  private static let passwordWords: [StaticString] = ["pass", "pwd", "secret"]
}

extension Bytes {
  /// At one of the bytes, or at the tag that ends its element or line.
  fileprivate func endOfValue(from start: Int, at ends: StaticString) -> Int {
    (start..<count).first { ends.bytes.contains(self[$0]) || holds("</", at: $0) || holds("<br", at: $0) } ?? count
  }
}

extension UInt8 {
  fileprivate var isInWord: Bool {
    isLetter || isDigit || self == .minus || self == .period || self == UInt8(ascii: "_")
  }
}
