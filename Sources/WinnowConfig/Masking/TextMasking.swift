import WinnowCore
import WinnowHTTP

extension SecretNames {
  /// Text of no known form, with its JWTs masked, and what stands under a secret's name as `name: "value"`,
  /// `name="value"` or `<name>value`. That is how GraphQL, markup and JSON inside a string write them.
  package func masking(inText text: Bytes) -> [UInt8]? {
    func isInWord(_ byte: UInt8) -> Bool { byte.isLetter || byte.isDigit || "_-.".utf8.contains(byte) }
    var output: [UInt8]?
    var (copied, index) = (0, 0)
    while let start = text[index...].firstIndex(where: isInWord) {
      index = text[start...].firstIndex { !isInWord($0) } ?? text.count
      let word = text.slice(start, index)
      let secret =
        Self.holdsJWT(word)
        ? start..<index : Self.value(after: start..<index, in: text).flatMap { contains(word) ? $0() : nil }
      guard let secret, !secret.isEmpty else { continue }
      if output == nil { output = [] }
      output? += Array(text[copied..<secret.lowerBound]) + Self.mask.utf8
      (copied, index) = (secret.upperBound, secret.upperBound)
    }
    return output.map { $0 + text[copied...] }
  }

  /// Nil if no value follows the name. Its end is looked for only on demand, which keeps the search linear.
  private static func value(after name: Range<Int>, in text: Bytes) -> (() -> Range<Int>)? {
    var rest = text[name.upperBound...]
    if rest.first == UInt8(ascii: ">") {
      let opening = text[..<name.lowerBound].suffix(32).last { "</ ".utf8.contains($0) }
      guard opening == UInt8(ascii: "<") else { return nil }
      return { [rest] in rest.startIndex + 1..<(rest.firstIndex(of: UInt8(ascii: "<")) ?? text.count) }
    }
    let quotes = #""'"#.utf8
    rest = rest.dropFirst(rest.first.map(quotes.contains) == true ? 1 : 0).drop(while: \.isBlank)
    guard let sign = rest.popFirst(), ":=".utf8.contains(sign) else { return nil }
    rest = rest.drop(while: \.isBlank)
    guard let quote = rest.popFirst(), quotes.contains(quote) else { return nil }
    return { [rest] in
      var end = rest.startIndex
      while end < text.count, text[end] != quote { end += text[end] == .backslash ? 2 : 1 }
      return rest.startIndex..<min(end, text.count)
    }
  }
}
