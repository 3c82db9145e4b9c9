import WinnowCore
import WinnowEngine

/// Parses an `assert` rule by recursive descent, with CEL's precedence.
struct AssertParser {
  private typealias Expression = Assertion.Expression

  /// Loosest first; within a level, longer spellings first.
  private static let levels: [[Assertion.Operator]] = [
    [.or], [.and], [.equal, .unequal, .atMost, .atLeast, .less, .greater, .among], [.add, .subtract],
    [.multiply, .divide],
  ]
  /// These bound the recursion of parsing and of evaluating.
  private static let depthLimit = 32
  private static let expressionLimit = 2000

  private let source: [UInt8]
  private let store: SchemaStore
  private var at = 0
  private var depth = 0
  private var expressions: [Expression] = []

  static func parse(_ source: String, store: SchemaStore) throws(Problem) -> Assertion {
    var parser = AssertParser(source, store: store)
    let root = try parser.rule()
    return Assertion(parser.expressions, root: root)
  }

  private init(_ source: String, store: SchemaStore) {
    self.source = Array(source.utf8)
    self.store = store
  }

  /// Returns the index of the whole expression.
  private mutating func rule() throws(Problem) -> Int {
    let root = try conditional()
    skipSpace()
    guard at == source.count else {
      throw problem(
        source[at] == UInt8(ascii: "=") ? "write ==, <= or >= to compare" : "expected an operator or the end")
    }
    switch expressions[root] {
    case .literal(.bool), .call(.has, _): return root
    case .literal, .list, .emptyList, .call, .binary(.add, _, _), .binary(.subtract, _, _), .binary(.multiply, _, _),
      .binary(.divide, _, _):
      throw problem("a rule must give true or false")
    default: return root
    }
  }

  private func problem(_ cause: String) -> Problem {
    Problem("assert rule '\(String(decoding: source, as: UTF8.self).abridged())', column \(at + 1): \(cause)")
  }

  private mutating func add(_ expression: Expression) throws(Problem) -> Int {
    guard expressions.count < Self.expressionLimit else { throw problem("the rule is too long") }
    expressions.append(expression)
    return expressions.count - 1
  }

  private mutating func conditional() throws(Problem) -> Int {
    depth += 1
    defer { depth -= 1 }
    guard depth <= Self.depthLimit else { throw problem("the rule is nested too deeply") }
    let condition = try binary(level: 0)
    guard take("?") else { return condition }
    let then = try conditional()
    try expect(":")
    return try add(.conditional(condition, then, try conditional()))
  }

  private mutating func binary(level: Int) throws(Problem) -> Int {
    guard level < Self.levels.count else { return try unary() }
    var left = try binary(level: level + 1)
    while let operation = Self.levels[level].first(where: { take($0.rawValue) }) {
      left = try add(.binary(operation, left, try binary(level: level + 1)))
    }
    return left
  }

  private mutating func unary() throws(Problem) -> Int {
    var prefixes: [String] = []
    while let prefix = ["!", "-"].first(where: { take($0) }) { prefixes.append(prefix) }
    var operand = try postfix()
    for prefix in prefixes.reversed() {
      operand = try add(prefix == "!" ? .not(operand) : .binary(.subtract, try add(.literal(.integer(0))), operand))
    }
    return operand
  }

  private mutating func postfix() throws(Problem) -> Int {
    var operand = try primary()
    while true {
      if take("[") {
        operand = try add(.index(of: operand, try conditional()))
        try expect("]")
      } else if take(".") {
        guard let name = word() else { throw problem("expected a member's name") }
        if take("(") {
          guard name == "size" else { throw problem("\(name)() is not supported") }
          try expect(")")
          operand = try add(.call(.size, operand))
        } else {
          operand = try add(.member(of: operand, store.keep(text: name)))
        }
      } else {
        return operand
      }
    }
  }

  private mutating func primary() throws(Problem) -> Int {
    if take("(") {
      let inner = try conditional()
      try expect(")")
      return inner
    }
    if take("[") { return try list() }
    if let quote = ["'", "\""].first(where: { take($0) }) { return try add(.literal(.text(try text(until: quote)))) }
    if at < source.count, source[at].isDigit { return try add(.literal(try number())) }
    switch word() {
    case nil: throw problem("expected a value")
    case "self": return try add(.subject)
    case "true": return try add(.literal(.bool(true)))
    case "false": return try add(.literal(.bool(false)))
    case "null": return try add(.literal(.null))
    case let name?:
      guard take("(") else {
        let hint = take(".") ? "the value in hand is self, as in self.NAME" : "a member is written self.\(name)"
        throw problem("unknown name '\(name)'; \(hint)")
      }
      return try call(name)
    }
  }

  private mutating func list() throws(Problem) -> Int {
    var items: [Int] = []
    while !take("]") {
      items.append(try conditional())
      if take(",") { continue }
      try expect("]")
      break
    }
    var list = try add(.emptyList)
    for item in items.reversed() { list = try add(.list(first: item, rest: list)) }
    return list
  }

  private mutating func call(_ name: String) throws(Problem) -> Int {
    guard let function = Assertion.Function(rawValue: name) else {
      let known = Assertion.Function.allCases.map(\.rawValue).joined(separator: ", ")
      throw problem("unknown function '\(name)'; there are \(known)")
    }
    let argument = try conditional()
    try expect(")")
    switch (function, expressions[argument]) {
    case (.has, .member), (.has, .index): break
    case (.has, _): throw problem("has() takes a member, as in has(self.name)")
    case (.timestamp, .literal(.text(let text))):
      guard let time = AssertValue(timestamp: text) else { throw problem("that is not an RFC 3339 time or a date") }
      return try add(.literal(time))
    case (.duration, .literal(.text(let text))):
      guard let span = AssertValue(duration: text) else {
        throw problem("a duration is written like 90d, 1h30m or 250ms")
      }
      return try add(.literal(span))
    default: break
    }
    return try add(.call(function, argument))
  }

  private mutating func number() throws(Problem) -> AssertValue {
    let start = at
    while at < source.count {
      let isSign = (source[at] == .plus || source[at] == .minus) && source[at - 1].lowercased == UInt8(ascii: "e")
      guard source[at].isDigit || source[at].isLetter || source[at] == .period || isSign else { break }
      at += 1
    }
    let spelling = try? JSONNode(json: Array(source[start..<at]), file: "").number
    guard let value = spelling?.withBytes({ AssertValue(ExactNumber($0)) }) else {
      throw problem("that is not a number of up to 38 digits")
    }
    return value
  }

  /// A string's escapes are JSON's, and `\'`.
  private mutating func text(until quote: String) throws(Problem) -> Bytes {
    var json: [UInt8] = [.quote]
    while at < source.count, source[at] != quote.utf8.first {
      let isEscape = source[at] == .backslash && at + 1 < source.count
      if isEscape { at += 1 }
      if source[at] == .quote || isEscape && source[at] != UInt8(ascii: "'") { json.append(.backslash) }
      json.append(source[at])
      at += 1
    }
    try expect(quote)
    guard let text = try? JSONNode(json: json + [.quote], file: "").string else {
      throw problem("the string has a bad escape or a line break")
    }
    return store.keep(text: text)
  }

  private mutating func skipSpace() {
    while at < source.count, source[at] <= .space { at += 1 }
  }

  private func isWordByte(at index: Int) -> Bool {
    index < source.count && (source[index].isLetter || source[index].isDigit || source[index] == UInt8(ascii: "_"))
  }

  private mutating func word() -> String? {
    skipSpace()
    let start = at
    while isWordByte(at: at) { at += 1 }
    return at > start ? String(decoding: source[start..<at], as: UTF8.self) : nil
  }

  private mutating func take(_ token: String) -> Bool {
    skipSpace()
    guard source[at...].starts(with: token.utf8), !(isWordByte(at: at) && isWordByte(at: at + token.utf8.count)) else {
      return false
    }
    at += token.utf8.count
    return true
  }

  private mutating func expect(_ token: String) throws(Problem) {
    guard take(token) else { throw problem("expected \(token)") }
  }
}
