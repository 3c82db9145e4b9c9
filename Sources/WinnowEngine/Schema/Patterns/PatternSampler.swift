import WinnowCore

/// Makes up texts that a pattern is likely to match. It passes over lookarounds, so the caller must check them.
package struct PatternSampler: ~Copyable {
  private var matcher = PatternMatcher()
  /// By a class in PCRE2's spelling, some of its characters.
  private var classes: [String: [Unicode.Scalar]] = [:]
  private var (reader, seed, repeats, depth) = (PatternReader("", isStrict: false), 0, 0, 0)

  private static var longest: Int { 10_000 }
  private static var plain: String { "abcdefghijklmnopqrstuvwxyz123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ" }

  package init() {}

  package mutating func matches(_ pattern: Pattern, _ text: String) -> Bool {
    var budget = 1_000_000
    return Array(text.utf8).withBytes { matcher.matches(pattern, $0, budget: &budget) } == true
  }

  /// - Parameter repeats: How often a quantifier repeats, as far as its counts allow.
  package mutating func text(for pattern: Pattern, seed: Int, repeats: Int) -> String? {
    (reader, self.seed, self.repeats, depth) = (PatternReader(pattern.source, isStrict: false), seed, repeats, 0)
    return (try? alternatives()).map { String(String.UnicodeScalarView($0)) }
  }

  private mutating func pick<Value>(from values: [Value]) -> Value {
    seed = seed &* 1_103_515_245 &+ 12345
    return values[Int(UInt(bitPattern: seed) >> 16 % UInt(values.count))]
  }

  private mutating func alternatives() throws(Problem) -> [Unicode.Scalar] {
    var all: [[Unicode.Scalar]] = [[]]
    while !reader.isAtEnd, !reader.take(")") {
      if reader.take("|") {
        all.append([])
      } else if reader.assertion() == nil {
        all[all.count - 1] += try term()
        guard all[all.count - 1].count <= Self.longest else { throw Problem("too long") }
      }
    }
    let filled = all.filter { !$0.isEmpty }
    return filled.isEmpty ? [] : pick(from: filled)
  }

  private mutating func term() throws(Problem) -> [Unicode.Scalar] {
    if ["(?i)", "(?s)", "(?is)", "(?si)"].contains(where: { reader.take($0) }) { return [] }
    guard reader.take("(") else {
      let choices = try characters(in: reader.take(".") ? "[a-zA-Z0-9]" : try reader.characterOrClass())
      return try (0..<times()).map { _ in pick(from: choices) }
    }
    let looksAround = ["?=", "?!", "?<=", "?<!"].contains { reader.take($0) }
    if reader.take("?<") || reader.take("?P<") {
      _ = try reader.groupName()
    } else {
      _ = reader.take("?:") || reader.take("?i:")
    }
    depth += 1
    guard depth < 64 else { throw Problem("too deep") }
    let text = try alternatives()
    depth -= 1
    let count = try times()
    guard count * text.count <= Self.longest else { throw Problem("too long") }
    return looksAround ? [] : Array(repeatElement(text, count: count).joined())
  }

  private mutating func times() throws(Problem) -> Int {
    guard let counts = try reader.quantifier() else { return 1 }
    return min(max(repeats, counts.minimum), counts.maximum ?? .max, Self.longest)
  }

  /// Letters and digits, if it has any.
  private mutating func characters(in spelling: String) throws(Problem) -> [Unicode.Scalar] {
    if let known = classes[spelling] { return known }
    let named = spelling.split(separator: "{").compactMap { UInt32($0.prefix { $0 != "}" }, radix: 16) }
    guard spelling.hasPrefix("[") else { return [named.first.flatMap(Unicode.Scalar.init) ?? "?"] }
    let pattern = try Pattern(spelling)
    let pools = [
      Array(Self.plain.unicodeScalars),
      (named + (0x20..<0x7F) + [0xE9, 0x3B1, 0x44F, 0x627, 0x4E2D]).compactMap(Unicode.Scalar.init),
    ]
    for pool in pools {
      let found = pool.filter { matches(pattern, String($0)) }
      classes[spelling] = found.isEmpty ? nil : found
      if !found.isEmpty { return found }
    }
    throw Problem("no character is known for \(spelling)")
  }
}
