import WinnowContracts
import WinnowCore
import WinnowEngine
import WinnowHTTP

/// A path with `{parameters}`, as routes and OpenAPI documents write it.
package struct PathTemplate: Hashable {
  /// The literal text of a segment, split at its parameters: `a{x}b` is `[a, b]`, and a bare parameter two empty parts.
  package struct Segment: Hashable {
    let parts: [[UInt8]]
    /// For a parameter that can run over slashes, the fewest segments that it takes: 1 for `{proxy+}`, 0 for `{path}*`.
    private(set) var leastSpanned: Int?

    init(literal: [UInt8]) { parts = [literal] }

    private init(parts: [[UInt8]]) { self.parts = parts }

    fileprivate init(_ text: Substring) throws(Problem) {
      var parts: [Substring] = []
      var rest = text
      while let open = rest.firstIndex(of: "{") {
        guard let close = rest[open...].firstIndex(of: "}") else { throw Problem("\"\(text)\" has a { without a }") }
        parts.append(rest[..<open])
        let name = rest[open..<close].dropFirst()
        rest = rest[close...].dropFirst()
        if rest == "*" || name.hasPrefix("*") || name.hasSuffix("*") || name.hasSuffix(":path") { leastSpanned = 0 }
        if name.hasSuffix("+") || name.hasPrefix("+") { leastSpanned = 1 }
        if rest == "*" { rest = "" }
      }
      if parts.count > 1 { leastSpanned = nil }
      self.parts = (parts + [rest]).map { Array($0.percentDecoded.utf8) }
    }

    var literal: [UInt8]? { parts.count == 1 ? parts[0] : nil }

    /// Higher for a segment that fewer paths match.
    var specificity: Int { literal == nil ? parts.reduce(leastSpanned == nil ? 0 : -1) { $0 + 2 * $1.count } : .max }

    func matches(_ text: Bytes, ignoringCase: Bool) -> Bool {
      guard ignoringCase else { return matches(text) }
      if let literal { return literal.equalsIgnoringCase(text) }
      return matches(text) || text.lowercased.withBytes(Segment(parts: parts.map(\.lowercased)).matches)
    }

    /// Whether its parameter can stand for all of two or more segments, or for none.
    func spans(_ texts: Slice<UnsafeBufferPointer<Bytes>>) -> Bool {
      guard let first = texts.first, let last = texts.last else { return leastSpanned == 0 && parts == [[], []] }
      return first.startsIgnoringCase(with: parts[0]) && last.suffix(parts[1].count).equalsIgnoringCase(parts[1])
    }

    /// What one of its parameters stands for in a segment. An earlier one takes as much as it can, as in `{name}.{ext}`.
    package func value(ofParameter index: Int, in text: Bytes) -> Bytes? {
      let start = parts[0].count
      var end = text.count - parts[parts.count - 1].count
      guard start < end else { return nil }
      if parts.count == 2, end - start == text.count { return text }
      guard matches(text, ignoringCase: true) else { return nil }
      for later in stride(from: parts.count - 2, through: max(index, 1), by: -1) {
        let places = stride(from: end - parts[later].count - 1, to: start, by: -1)
        guard let place = places.first(where: { text[$0...].starts(with: parts[later]) }) else { return nil }
        if later == index { return text.slice(place + parts[later].count, end) }
        end = place
      }
      return text.slice(start, end)
    }

    /// Whether some text could match both.
    func overlaps(_ other: Segment) -> Bool {
      if let text = other.literal { return text.withBytes { matches($0, ignoringCase: true) } }
      return literal == nil || other.overlaps(self)
    }

    /// Each parameter takes at least one byte.
    func matches(_ text: Bytes) -> Bool {
      guard parts.count > 1 else { return text.elementsEqual(parts[0]) }
      guard text.starts(with: parts[0]) else { return false }
      var offset = parts[0].count
      for part in parts[1..<parts.count - 1] {
        let starts = stride(from: offset + 1, to: text.count, by: 1)
        guard let start = starts.first(where: { text[$0...].starts(with: part) }) else { return false }
        offset = start + part.count
      }
      let last = parts[parts.count - 1]
      return text.count - last.count > offset && text.suffix(last.count).elementsEqual(last)
    }
  }

  /// A query parameter that a request must have, among any others.
  struct Parameter: Hashable {
    let name: [UInt8]
    /// Nil if any will do.
    let value: [UInt8]?

    fileprivate init(_ pair: ParameterPair) {
      let isOpen = pair.value.isEmpty || pair.value.first == .openBrace && pair.value.last == .closeBrace
      name = pair.name.percentDecoded(keepingPlus: false)
      value = isOpen ? nil : pair.value.percentDecoded(keepingPlus: false)
    }
  }

  static let segmentLimit = 40

  var segments: [Segment] = []
  /// Whether any further segments match too, as after a route's `/**`.
  var isOpenEnded = false
  /// Whether it describes `;parameters`, which other templates overlook.
  var hasSemicolon: Bool
  var query: Set<Parameter> = []

  init(_ text: some StringProtocol) throws(Problem) {
    hasSemicolon = text.contains(";")
    for segment in String(text).split(separator: "/") { segments.append(try Segment(segment)) }
    guard segments.count <= Self.segmentLimit else { throw Problem("a path has \(Self.segmentLimit) segments at most") }
  }

  /// Also reads `?name` and `?name=value`.
  init(withQuery text: some StringProtocol) throws(Problem) {
    let path = text.prefix { $0 != "?" }
    try self.init(path)
    query = String(text.dropFirst(path.count + 1)).withBytes { Set($0.queryPairs.map(Parameter.init)) }
  }

  /// What is left to match of a path that starts with `prefix`, or nil if no such path matches.
  func dropping(_ prefix: [[UInt8]]) -> PathTemplate? {
    guard prefix.count <= segments.count,
      zip(segments, prefix).allSatisfy({ segment, text in text.withBytes(segment.matches) })
    else { return nil }
    var rest = self
    rest.segments.removeFirst(prefix.count)
    return rest
  }

  /// Whether some path could match both this route's template and an operation's.
  func overlaps(_ other: PathTemplate) -> Bool {
    let fixed = other.segments.prefix { $0.leastSpanned == nil }
    let fits =
      fixed.count < other.segments.count
      ? isOpenEnded || segments.count >= fixed.count
      : isOpenEnded ? segments.count <= fixed.count : segments.count == fixed.count
    return fits && zip(segments, fixed).allSatisfy { $0.overlaps($1) }
  }

  /// Whether every path that `other` matches is sure to match this template too.
  func covers(_ other: PathTemplate) -> Bool {
    let fits = isOpenEnded ? segments.count <= other.segments.count : segments.count == other.segments.count
    return fits && (isOpenEnded || !other.isOpenEnded)
      && query.allSatisfy { mine in other.query.contains { $0 == mine || mine.value == nil && $0.name == mine.name } }
      && zip(segments, other.segments).allSatisfy { mine, theirs in
        theirs.literal?.withBytes(mine.matches) ?? (mine == theirs || mine.parts == [[], []])
      }
  }
}
