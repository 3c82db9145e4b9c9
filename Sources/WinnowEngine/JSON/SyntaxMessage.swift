import WinnowCore

extension Halt.Expectation {
  /// Says what is wrong at `offset` without quoting the body, which may hold a secret there.
  func describe(in body: Bytes, at offset: Int) -> (line: Int, column: Int, cause: String) {
    let before = body.prefix(offset)
    let lineStart = before.lastIndex(of: .newline).map { $0 + 1 } ?? 0
    let column = before[lineStart...].count { !UTF8.isContinuation($0) } + 1
    return (before.count { $0 == .newline } + 1, column, cause(in: body, at: offset))
  }

  private func cause(in body: Bytes, at offset: Int) -> String {
    if body.isEmpty { return "it is empty" }
    if body.starts(with: [0x1F, 0x8B]) { return "it looks like gzip" }
    if body.hasPrefix("HTTP/") { return "it begins with an HTTP head" }
    if body.starts(with: [0xFF, 0xFE]) || body.starts(with: [0xFE, 0xFF]) || body.prefix(2).contains(0) {
      return "it looks like UTF-16, and JSON must be UTF-8"
    }
    guard offset < body.count else { return "it ends early, where \(wanted) should follow" }
    if self == .closingQuote { return "a line break or control character in a string must be escaped" }
    if self == .value, body[offset] == UInt8(ascii: "<") { return "it looks like HTML or XML" }
    if body[offset] == .slash { return "JSON has no comments" }
    if body[offset] == .closeBrace || body[offset] == .closeBracket,
      body.prefix(offset).last(where: { $0 > .space }) == .comma
    {
      return "JSON allows no comma before a closing bracket"
    }
    return "expected \(wanted)"
  }

  private var wanted: String {
    switch self {
    case .value: "a value"
    case .key: "a key in double quotes"
    case .colon: "':'"
    case .commaOrBrace: "',' or '}'"
    case .commaOrBracket: "',' or ']'"
    case .digit: "a digit"
    case .escape: "a valid escape"
    case .closingQuote: "a closing quote"
    case .end: "nothing after the value"
    }
  }
}
