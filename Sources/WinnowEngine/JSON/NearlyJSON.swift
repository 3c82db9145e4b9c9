import WinnowCore

/// What a body has in place of JSON from its first byte.
enum Preamble: Equatable {
  case none
  /// `)]}'`, which keeps a body from being run as a script. Its client expects it.
  case guardLine(Range<Int>)
  /// Other text, such as PHP's warnings.
  case lines
  /// It is all text, and the root is a string that holds it.
  case bareText
}

/// Reading bodies that are nearly JSON. All of it runs only once the strict grammar has found a fault.
extension Tape {
  /// Reads the last node as Python's and Java's `NaN`, `Infinity` or `-Infinity`, and returns where it ends.
  /// It becomes a null with that spelling.
  @inline(never)
  mutating func scanNotFinite(_ input: Bytes, at start: Int) throws(Halt) -> Int {
    let words: [StaticString] = ["NaN", "Infinity", "-Infinity"]
    guard isLenient, let word = words.first(where: input.slice(start, input.count).hasPrefix) else {
      guard input.byte(at: start) == .minus else { throw .syntax(expected: .value, offset: start.narrow) }
      throw .syntax(expected: .digit, offset: start.narrow + 1)
    }
    self[lastNode].kind = .null
    irregular.append(lastNode)
    return start + word.utf8CodeUnitCount
  }

  /// Finds the closing quote of a string that has a control character at `start`.
  @inline(never)
  mutating func scanPastControls(
    _ input: Bytes, from start: Int, _ traits: Node.Traits
  ) throws(Halt) -> (quote: Int, traits: Node.Traits) {
    guard isLenient else { throw .syntax(expected: .closingQuote, offset: start.narrow) }
    var (stop, traits) = (start, traits.union([.suspect, .loose, .composable]))
    while input[stop] != .quote {
      let part = try StringSyntax.scan(input, from: stop + 1)
      (stop, traits) = (part.quote, traits.union(part.traits))
    }
    return (stop, traits)
  }

  /// Scans a body that failed with `fault` again, from where its JSON may begin.
  /// - Parameter expected: The kinds that the contract allows at the root. Nil if nothing may be lost or quoted.
  @inline(never)
  mutating func scanPastPreamble(after fault: Halt, expected: Kinds?, maxDepth: Int) throws(Halt) {
    guard case .syntax = fault else { throw fault }
    let start = startsWithByteOrderMark ? 3 : 0
    var reader = FormatReader(source.slice(start, source.count))
    if reader.take(word: ")]}'") {
      _ = reader.take(",")
      let end = source.skippingSpace(from: start + reader.index)
      preamble = .guardLine(start..<end)
      return try scanAgain(from: end, maxDepth: maxDepth)
    }
    guard let expected else { throw fault }
    let isString = expected.subtracting(Kinds(.null)) == Kinds(.string)
    // An error page may well end in a line such as `404`, so a scalar counts only where one is asked for.
    let wanted =
      expected == .all
      ? [Kinds(.object), Kinds(.array)] : isString ? Kinds(.string) : expected.union([Kinds(.object), Kinds(.array)])
    if try scanPastLines(from: start, maxDepth: maxDepth), value(.root, isOf: wanted) {
      preamble = .lines
      return
    }
    let text = reader.text
    guard isString, text.skippingSpace(from: 0) < text.count, !text.opensJSON, !text.contains(0) else { throw fault }
    preamble = .bareText
    forgetNodes()
    _ = try appendValue(quoted(text))
  }

  /// Says whether the body is JSON from some later line on. A line that is JSON, or begins as JSON does, is never passed
  /// over: the rest would be the tail of a broken body, or the last line of a stream.
  private mutating func scanPastLines(from start: Int, maxDepth: Int) throws(Halt) -> Bool {
    var line = source.skippingSpace(from: start)
    while line < source.count {
      let end = source[line...].firstIndex(of: .newline) ?? source.count
      do {
        try scanAgain(from: line, maxDepth: maxDepth)
        return true
      } catch {
        guard case .syntax(_, let offset) = error else { throw error }
        if offset > end || source.slice(line, source.count).opensJSON { return false }
      }
      line = source.skippingSpace(from: end)
    }
    return false
  }

  private mutating func scanAgain(from start: Int, maxDepth: Int) throws(Halt) {
    forgetNodes()
    try scanText(source, from: start, maxDepth: maxDepth)
  }

  private mutating func forgetNodes() {
    nodes.truncate(to: 0)
    irregular.truncate(to: 0)
  }
}

extension Bytes {
  /// Whether it begins as a string or a container does, and not as a log line such as `[02-Jan-2030] Warning`.
  fileprivate var opensJSON: Bool {
    var reader = FormatReader(self)
    reader.skip(while: \.isJSONSpace)
    guard reader.take("[") else { return reader.next == .quote || reader.next == .openBrace }
    reader.skip(while: \.isJSONSpace)
    if reader.isAtEnd || #"{[]""#.utf8.contains(reader.next) { return true }
    reader.skip { $0.isLetter || $0.isDigit || $0 == .minus || $0 == .period }
    return reader.next == .comma || reader.isAtEnd
  }
}
