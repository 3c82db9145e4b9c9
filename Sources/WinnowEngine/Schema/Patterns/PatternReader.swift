import WinnowCore

/// Reads the tokens of an ECMA-262 pattern (section 22.2.1 and annex B.1.2), and spells them for PCRE2.
struct PatternReader {
  struct Counts: CustomStringConvertible {
    let minimum: Int
    let maximum: Int?
    var isLazy = false

    var description: String { "{\(minimum),\(maximum.map(String.init) ?? "")}" + (isLazy ? "?" : "") }
  }

  private enum Member {
    case scalar(UInt32)
    /// As it is written inside a class.
    case set(String)

    var spelling: String {
      switch self {
      case .scalar(let value): "\\x{\(String(value, radix: 16))}"
      case .set(let spelling): spelling
      }
    }
  }

  /// Whether to refuse what only other dialects allow.
  let isStrict: Bool
  private let scalars: [Unicode.Scalar]
  private var index = 0

  /// Generated documents write this for "no limit".
  private static var largestNumber: Int { Int(Int32.max) }

  init(_ source: String, isStrict: Bool) {
    scalars = Array(source.unicodeScalars)
    self.isStrict = isStrict
  }

  var isAtEnd: Bool { index == scalars.count }

  func isAt(_ text: String) -> Bool { scalars[index...].starts(with: text.unicodeScalars) }

  func problem(_ message: String) -> Problem { Problem("the pattern is invalid at character \(index): \(message)") }

  mutating func take(_ text: String) -> Bool {
    guard isAt(text) else { return false }
    index += text.utf8.count
    return true
  }

  mutating func number(radix: Int = 10, digits: ClosedRange<Int> = 1...Int.max) -> Int? {
    let found = scalars[index...].prefix(digits.upperBound).prefix { Self.value(of: $0) < radix }
    guard found.count >= digits.lowerBound else { return nil }
    index += found.count
    return found.reduce(0) { min($0 * radix + Self.value(of: $1), Self.largestNumber) }
  }

  mutating func groupName() throws(Problem) -> String {
    let name = take { $0 == "$" || $0.properties.isIDContinue }
    guard !name.isEmpty, take(">") else { throw problem("a group's name is malformed") }
    return name
  }

  mutating func assertion() -> String? {
    // Ruby and Java anchor with the last three, and reading them as letters would fail every value.
    (["^", "$", "\\b", "\\B"] + (isStrict ? [] : ["\\A", "\\z", "\\Z"])).first { take($0) }
  }

  mutating func quantifier() throws(Problem) -> Counts? {
    var ahead = self
    if !isStrict, ahead.take("{,"), let most = ahead.number(), ahead.take("}") {
      throw problem("{,\(most)} would be matched as text; write {0,\(most)}")
    }
    guard var counts = symbolicCounts() ?? bracedCounts() else { return nil }
    guard counts.minimum <= counts.maximum ?? .max else { throw problem("the counts are out of order") }
    counts.isLazy = take("?")
    return counts
  }

  /// Anything that matches exactly one character.
  mutating func characterOrClass() throws(Problem) -> String {
    guard take("[") else {
      let member = try member()
      if case .set = member { return "[\(member.spelling)]" }
      return member.spelling
    }
    // PCRE2 has empty classes, but repeats them wrongly.
    if take("]") { return #"[^\s\S]"# }
    if take("^]") { return #"[\s\S]"# }
    if !isStrict, let name = posixClass(after: ":") {
      throw problem("a POSIX class stands inside a class; write [[:\(name):]]")
    }
    var spelling = take("^") ? "[^" : "["
    var hasInnerBracket = false
    while !take("]") {
      if !isStrict, isAt("&&") {
        throw problem("&& in a class is Java's intersection, and here would only allow &; list the characters instead")
      }
      let first = try classMember(&hasInnerBracket)
      spelling += first.spelling
      guard !isAt("-]"), take("-") else { continue }
      let second = try classMember(&hasInnerBracket)
      if case .scalar(let low) = first, case .scalar(let high) = second {
        guard low <= high else { throw problem("a range is out of order") }
        spelling += "-" + second.spelling
      } else {
        spelling += "\\-" + second.spelling
      }
    }
    if !isStrict, hasInnerBracket, isAt("]") {
      throw problem("classes do not nest or subtract; list the characters instead, or write \\[ for a bracket")
    }
    return spelling + "]"
  }

  private mutating func classMember(_ hasInnerBracket: inout Bool) throws(Problem) -> Member {
    if !isStrict, let name = posixClass(after: "[:") {
      guard PatternClasses.posixNames.contains(String(name.trimmingPrefix("^"))) else {
        throw problem("[:\(name):] is not a POSIX class")
      }
      return .set("[:\(name):]")
    }
    if isAt("["), !isAt("[]") { hasInnerBracket = true }
    return try member()
  }

  /// Takes the likes of `[:alnum:]`, from `opening` on.
  private mutating func posixClass(after opening: String) -> String? {
    var ahead = self
    guard ahead.take(opening) else { return nil }
    let name = (ahead.take("^") ? "^" : "") + ahead.take { $0.isASCII && $0.properties.isAlphabetic }
    guard name.utf8.count >= 4, ahead.take(":]") else { return nil }
    self = ahead
    return name
  }

  /// Refuses a JavaScript literal such as `/^a+$/i`, whose slashes and flags would be matched as text.
  func refuseDelimiters() throws(Problem) {
    guard scalars.first == "/", let close = scalars.lastIndex(of: "/"), close > 1, scalars[close - 1] != "\\" else {
      return
    }
    let flags = scalars[(close + 1)...]
    guard flags.allSatisfy("gimsux".unicodeScalars.contains), Set(flags).count == flags.count,
      !flags.isEmpty || scalars[1] == "^" || scalars[close - 1] == "$" && scalars[close - 2] != "\\"
    else { return }
    throw Problem(
      "a pattern is written without /slashes/ and flags; begin it with (?i) to ignore case, or with \\/ for a slash")
  }

  private mutating func symbolicCounts() -> Counts? {
    if take("*") { return Counts(minimum: 0, maximum: nil) }
    if take("+") { return Counts(minimum: 1, maximum: nil) }
    return take("?") ? Counts(minimum: 0, maximum: 1) : nil
  }

  private mutating func bracedCounts() -> Counts? {
    var ahead = self
    guard ahead.take("{"), let minimum = ahead.number() else { return nil }
    let maximum = ahead.take(",") ? ahead.number() : minimum
    guard ahead.take("}") else { return nil }
    self = ahead
    return Counts(minimum: minimum, maximum: maximum == Self.largestNumber ? nil : maximum)
  }

  private mutating func member() throws(Problem) -> Member {
    let isEscaped = take("\\")
    guard !isAtEnd else { throw problem("it ends too soon") }
    if isEscaped, let octal = number(radix: 8, digits: 1...3) { return .scalar(UInt32(octal)) }
    let scalar = scalars[index]
    index += 1
    return isEscaped ? try escape(scalar) : .scalar(scalar.value)
  }

  private mutating func escape(_ letter: Unicode.Scalar) throws(Problem) -> Member {
    switch letter {
    case "d", "D", "w", "W": return .set("\\\(letter)")
    case "s": return .set(PatternClasses.whitespace)
    case "S": return .set(PatternClasses.nonWhitespace)
    case "b": return .scalar(0x08)
    case "t": return .scalar(0x09)
    case "n": return .scalar(0x0A)
    case "v": return .scalar(0x0B)
    case "f": return .scalar(0x0C)
    case "r": return .scalar(0x0D)
    case "p" where take("{"), "P" where take("{"):
      let name = take { $0 == "=" || $0.properties.isIDContinue }
      guard !name.isEmpty, take("}") else { throw problem("a property's name is malformed") }
      if !isStrict, PatternClasses.javaNames.contains(name) {
        return .set("[:\(letter == "P" ? "^" : "")\(name.lowercased()):]")
      }
      return .set("\\\(letter){\(PatternClasses.property(named: name))}")
    case "c":
      guard !isAtEnd, UInt8(exactly: scalars[index].value)?.isLetter == true else { break }
      index += 1
      return .scalar(scalars[index - 1].value % 32)
    case "x", "u":
      if let value = hexEscape(digits: letter == "x" ? 2 : 4) { return .scalar(UInt32(value)) }
    default:
      // Any other letter has a meaning in some dialect, and to read it as itself would quietly fail good values.
      if !letter.isASCII || !letter.properties.isAlphabetic { return .scalar(letter.value) }
    }
    throw problem("\\\(letter) is not an ECMA-262 escape")
  }

  private mutating func hexEscape(digits: Int) -> Int? {
    if take("{") { return number(radix: 16).flatMap { $0 <= 0x10FFFF && take("}") ? $0 : nil } }
    guard let value = number(radix: 16, digits: digits...digits) else { return nil }
    var ahead = self
    guard (0xD800...0xDBFF).contains(value), ahead.take("\\u"), let low = ahead.number(radix: 16, digits: 4...4),
      (0xDC00...0xDFFF).contains(low)
    else { return value }
    self = ahead
    return 0x10000 + (value - 0xD800) << 10 + (low - 0xDC00)
  }

  private mutating func take(while test: (Unicode.Scalar) -> Bool) -> String {
    let taken = scalars[index...].prefix(while: test)
    index += taken.count
    return String(String.UnicodeScalarView(taken))
  }

  private static func value(of digit: Unicode.Scalar) -> Int {
    UInt8(exactly: digit.value)?.hexValue.map(Int.init) ?? .max
  }
}
