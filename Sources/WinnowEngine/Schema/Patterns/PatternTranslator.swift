/// Rewrites an ECMA-262 pattern in PCRE2's syntax, with the checkpoints that `PatternMatcher` meters.
///
/// Patterns are read as with the `u` flag, but for the web's lenient forms: `\_`, `[\w-.]`, a literal `{` or `]`.
struct PatternTranslator {
  /// The last thing read, which a quantifier would repeat.
  private enum Atom {
    case none
    case character(String)
    /// With where it starts in the output.
    case group(start: Int)
  }

  private var reader: PatternReader
  private var output = ""
  private var cost = PatternCost()
  private var last = Atom.none
  private var openGroups: [(start: Int, isLookbehind: Bool, ignoredCase: Bool)] = []
  private var ignoresCase = false
  /// Set where a repeated group is to be written once.
  private var repeats: GroupRepeats?
  private var captureCount = 0
  private var captureNames: [String: Int] = [:]
  private var referredNames: Set<String> = []
  /// How many terms the current top-level alternative has.
  private var terms = 0
  /// After a group or `|`, matching can go back unseen, so a repeat needs a checkpoint at its start too.
  private var hasBranches = false
  private var dotMatchesAll = false
  /// The groups, known from a first reading, if something refers to them. Otherwise none needs to capture.
  private var captures: (count: Int, names: [String: Int])?

  private static var checkpoint: String { "(?C)" }
  private static var largestCount: Int { 65535 }

  /// - Parameter isCompact: Gives a smaller and slower pattern, for one that is too large otherwise.
  static func translate(_ source: String, isCompact: Bool) throws(Problem) -> (pattern: String, cost: PatternCost) {
    var translator = PatternTranslator(reader: PatternReader(source, isStrict: false))
    try translator.reader.refuseDelimiters()
    if isCompact { translator.repeats = GroupRepeats() }
    try translator.run()
    if translator.cost.comparesCaptures {
      let captures = (translator.captureCount, translator.captureNames)
      translator = PatternTranslator(reader: PatternReader(source, isStrict: false), captures: captures)
      try translator.run()
    }
    translator.cost.perCheckpoint = 10 + min(source.utf8.count / 4, 100)
    return (translator.output + (translator.repeats?.definitions ?? ""), translator.cost)
  }

  /// For the `regex` format, which admits nothing from other dialects.
  static func isWellFormed(_ source: String) -> Bool {
    var translator = PatternTranslator(reader: PatternReader(source, isStrict: true))
    return (try? translator.run()) != nil
  }

  private init(reader: PatternReader, captures: (count: Int, names: [String: Int])? = nil) {
    self.reader = reader
    self.captures = captures
  }

  private mutating func run() throws(Problem) {
    beginAlternative()
    while !reader.isAtEnd {
      if let counts = try reader.quantifier() {
        try repeatLast(counts)
      } else {
        try term()
      }
    }
    flush()
    guard openGroups.isEmpty else { throw reader.problem("a group is not closed") }
    guard referredNames.isSubset(of: captureNames.keys) else { throw reader.problem("\\k names no group") }
  }

  private mutating func term() throws(Problem) {
    flush()
    terms += 1
    if reader.isAt("|") || reader.isAt("(") { hasBranches = true }
    if reader.take("|") {
      emit(openGroups.isEmpty ? "|" : Self.checkpoint + "|")
      if openGroups.isEmpty { beginAlternative() }
    } else if reader.take("(") {
      try openGroup()
    } else if reader.take(")") {
      guard let group = openGroups.popLast() else { throw reader.problem("a `)` closes no group") }
      emit(Self.checkpoint + ")")
      ignoresCase = group.ignoredCase
      if !group.isLookbehind { last = .group(start: group.start) }
    } else if let assertion = reader.assertion() {
      emit(assertion)
    } else if reader.take(".") {
      last = .character(dotMatchesAll ? #"[\s\S]"# : #"[^\n\r\x{2028}\x{2029}]"#)
    } else if try !backreference() {
      last = .character(try reader.characterOrClass())
    }
  }

  /// An alternative without `^` is tried at every position.
  private mutating func beginAlternative() {
    terms = 0
    if !reader.isAt("^") { emit(Self.checkpoint) }
  }

  private mutating func openGroup() throws(Problem) {
    if let kind = ["?:", "?=", "?!", "?<=", "?<!"].first(where: { reader.take($0) }) {
      openGroups.append((output.utf8.count, kind.hasPrefix("?<"), ignoresCase))
      return emit("(" + kind)
    }
    // Flags for the rest of the pattern are not ECMA-262, but documents written for other engines mean only this.
    if !reader.isStrict, let flags = ["?i)", "?s)", "?is)", "?si)"].first(where: { reader.take($0) }) {
      if flags.contains("i") {
        emit("(?i)")
        ignoresCase = true
      }
      if flags.contains("s") { dotMatchesAll = true }
      return
    }
    openGroups.append((output.utf8.count, false, ignoresCase))
    if reader.take("?i:") {
      ignoresCase = true
      return emit("(?i:")
    }
    captureCount += 1
    if reader.take("?<") || !reader.isStrict && reader.take("?P<") {
      captureNames[try reader.groupName()] = captureCount
    } else if reader.isAt("?") {
      throw reader.problem("this kind of group is not ECMA-262")
    }
    emit(captures == nil ? "(?:" : "(")
  }

  private mutating func backreference() throws(Problem) -> Bool {
    var ahead = reader
    var group: Int?
    if ahead.take("\\k<") {
      let name = try ahead.groupName()
      referredNames.insert(name)
      group = captures?.names[name] ?? 0
    } else if ahead.take("\\"), !ahead.isAt("0") {
      group = ahead.number()
    }
    // A number past the last group is an octal escape.
    guard let group, group <= captures?.count ?? .max else { return false }
    reader = ahead
    cost.comparesCaptures = true
    last = .group(start: output.utf8.count)
    emit("(?:\\g{\(group)}\(Self.checkpoint))")
    return true
  }

  private mutating func repeatLast(_ counts: PatternReader.Counts) throws(Problem) {
    defer { last = .none }
    switch last {
    case .none: throw reader.problem("there is nothing to repeat")
    case .group(let start):
      guard repeats != nil, counts.maximum ?? counts.minimum > 2 else { return emit(counts.description) }
      let split = output.utf8.index(output.startIndex, offsetBy: start)
      let group = (ignoresCase ? "(?i)" : "(?-i)") + output[split...]
      output.removeSubrange(split...)
      emit(repeats?.repeating(group, counts) ?? "")
    case .character(let character):
      cost.longestRepeat = max(cost.longestRepeat, counts.minimum)
      // Only the validity matters, so `x+y` may start at the last `x`. That keeps such a search linear.
      let maximum = terms == 1 ? counts.minimum : counts.maximum
      if maximum != counts.minimum && hasBranches { emit(Self.checkpoint) }
      emit(Self.repeated(character, times: counts.minimum))
      guard maximum != counts.minimum else { return }
      emit(Self.repeated(character, atMost: maximum.map { $0 - counts.minimum }, isLazy: counts.isLazy))
      emit(Self.checkpoint)
    }
  }

  private static func repeated(_ character: String, times: Int) -> String {
    let (blocks, rest) = times.quotientAndRemainder(dividingBy: largestCount)
    return (blocks > 0 ? "(?:\(character){\(largestCount)}){\(blocks)}" : "")
      + (rest > 0 ? "\(character){\(rest)}" : "")
  }

  private static func repeated(_ character: String, atMost maximum: Int?, isLazy: Bool) -> String {
    guard let maximum, maximum > largestCount else {
      return character + PatternReader.Counts(minimum: 0, maximum: maximum, isLazy: isLazy).description
    }
    // Whole blocks and a remainder, so that each length matches in one way only.
    let (blocks, rest) = maximum.quotientAndRemainder(dividingBy: largestCount)
    let block = "(?:\(character){\(largestCount)})"
    return "(?:\(block){\(blocks)}\(character){0,\(rest)}|\(block){0,\(blocks - 1)}\(character){0,\(largestCount - 1)})"
  }

  private mutating func flush() {
    if case .character(let character) = last { emit(character) }
    last = .none
  }

  private mutating func emit(_ text: String) {
    // A strict reading wants only the validity, and its source can be as long as a body.
    guard !reader.isStrict, text != Self.checkpoint || !output.utf8.reversed().starts(with: text.utf8.reversed()) else {
      return
    }
    output += text
  }
}
