extension SecretNames {
  /// Text of no known form, with its JWTs masked, and what stands under a secret's name as `name: "value"`,
  /// `name="value"`, `name=value` or `<name>value`. That is how GraphQL, markup, URLs and JSON inside a string write them.
  /// Nil if it has no secret.
  package func masking(inText text: Bytes) -> [UInt8]? {
    var output: [UInt8]?
    var copied = 0
    while let secret = firstSecret(in: text, from: copied) {
      if output == nil { output = [] }
      output? += Array(text[copied..<secret.lowerBound]) + Self.mask.utf8
      copied = secret.upperBound
    }
    return output.map { $0 + text[copied...] }
  }

  package func isHeld(inText text: Bytes) -> Bool { Self.holdsJWT(text) || firstSecret(in: text, from: 0) != nil }

  private func firstSecret(in text: Bytes, from offset: Int) -> Range<Int>? {
    var index = offset
    while let start = text[index...].firstIndex(where: \.isInWord) {
      index = text[start...].firstIndex { !$0.isInWord } ?? text.count
      let word = text.slice(start, index)
      if Self.holdsJWT(word) { return start..<index }
      let secret =
        Self.credential(after: start..<index, in: text)
        ?? Self.value(after: start..<index, in: text).flatMap { contains(word) ? $0() : nil }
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
    guard rest.first == .space, text[word].elementsEqual("Bearer".utf8) else { return nil }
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
    let quotes = #""'"#.utf8
    if rest.first == UInt8(ascii: "="), rest.dropFirst().first.map({ $0 > .space && !quotes.contains($0) }) == true {
      // A script compares with two signs.
      guard !rest.starts(with: "==".utf8) else { return nil }
      return { [rest] in rest.dropFirst().prefix { $0 > .space && !#"&#;"'<>()\"#.utf8.contains($0) }.indices }
    }
    if rest.first.map(quotes.contains) == true {
      rest = rest.dropFirst()
      // HTML has the name in one attribute and the value in the next.
      for attribute in [" value", " content"] where rest.starts(with: attribute.utf8) {
        rest = rest.dropFirst(attribute.utf8.count)
      }
    }
    rest = rest.drop(while: " \t".utf8.contains)
    guard let sign = rest.popFirst(), ":=".utf8.contains(sign) else { return nil }
    rest = rest.drop(while: " \t".utf8.contains)
    guard let quote = rest.popFirst(), quotes.contains(quote) else { return nil }
    return { [rest] in
      var end = rest.startIndex
      while end < text.count, text[end] != quote { end += text[end] == .backslash ? 2 : 1 }
      return rest.startIndex..<min(end, text.count)
    }
  }
}

extension UInt8 {
  fileprivate var isInWord: Bool {
    isLetter || isDigit || self == .minus || self == .period || self == UInt8(ascii: "_")
  }
}
