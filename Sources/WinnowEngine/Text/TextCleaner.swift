import WinnowCore

/// Applies a text profile. Each thread needs its own.
struct TextCleaner: ~Copyable {
  // Each pass reads what the last one wrote, so two buffers take turns.
  private var first = TextBuffer()
  private var second = TextBuffer()
  private var composer = Composer()

  /// The cleaned text, valid until the next call, or nil if the text is clean already.
  /// - Parameter found: What the scanner saw in it, which can spare a pass.
  mutating func clean(_ text: Bytes, as profile: TextProfile, found: Node.Traits = .suspect) -> Bytes? {
    guard profile != .raw else { return nil }
    guard profile != .safe else {
      var output = output(beside: text)
      let kept = DeceivingText.removing(from: text, into: &output)
      return kept.count == text.count ? nil : kept
    }
    var current = text
    var isSettled = false
    var isStrict = !found.contains(.suspect)
    if !isStrict, text.contains(TerminalEscapes.escape) {
      var output = output(beside: text)
      current = TerminalEscapes.removing(from: text, keepingColours: profile == .strict, into: &output)
    }
    while !isSettled {
      var (visible, traits): (Bytes, ScalarTraits) = (current, found.contains(.composable) ? .composable : [])
      if !isStrict {
        var filter = HiddenScalarFilter(current, keepsData: profile == .strict, output: output(beside: current))
        (visible, traits) = filter.run()
      }
      let isSpacedWell = isStrict && profile != .strict && !found.contains(.loose) && !visible.hasStraySpace
      isStrict = false
      if profile == .strict { return visible.count == text.count ? nil : visible }

      var spaced = output(beside: visible)
      current =
        isSpacedWell
        ? visible : Self.collapsingWhitespace(in: visible, keepingBreaks: profile == .multiline, into: &spaced)
      // Trimming gives hidden scalars new neighbours, which calls for another round.
      isSettled = !traits.contains(.hidden) || current.equals(visible)
      guard traits.contains(.composable) else { continue }

      var composed = output(beside: current, growth: Composer.maximumGrowth)
      if composer.compose(current, into: &composed) { isSettled = false }
      current = composed.bytes
    }
    return current.equals(text) ? nil : current
  }

  /// Room for a pass over `input`, in the buffer that does not hold it.
  @inline(__always)
  private mutating func output(beside input: Bytes, growth: Int = 1) -> TextOutput {
    first.holds(input) ? second.output(reserving: input.count * growth) : first.output(reserving: input.count * growth)
  }

  /// Returns the text itself if nothing changes.
  private static func collapsingWhitespace(in text: Bytes, keepingBreaks: Bool, into output: inout TextOutput) -> Bytes
  {
    var index = 0
    var copied = 0
    while index < text.count {
      if index > 0 || text[0] != .space { index = text.endOfSingleSpacedWords(from: index) }
      guard index < text.count else { break }
      let start = index
      guard ScalarTraits.of(text.nextScalar(at: &index)).contains(.whitespace) else { continue }
      let run = WhitespaceRun(in: text, from: start)
      index = run.end
      let isInterior = start > 0 && index < text.count
      let isLoneNewline = index == start &+ 1 && text[start] == .newline
      if isInterior, run.isLoneSpace || keepingBreaks && isLoneNewline { continue }
      output.append(text, copied..<start)
      copied = index
      guard isInterior else { continue }
      if keepingBreaks && run.breaks > 0 {
        for _ in 0..<run.breaks { output.append(.newline) }
      } else {
        output.append(.space)
      }
    }
    guard copied > 0 else { return text }
    output.append(text, copied..<text.count)
    return output.bytes
  }
}

private struct WhitespaceRun {
  var end: Int
  /// CRLF counts once.
  var breaks = 0
  /// One `Zs`, which may have been chosen on purpose, as a no-break space is.
  var isLoneSpace = false

  @inline(__always)
  init(in text: Bytes, from start: Int) {
    end = start
    var previous: UInt32 = 0
    while end < text.count {
      var next = end
      let scalar = text.nextScalar(at: &next)
      guard ScalarTraits.of(scalar).contains(.whitespace) else { return }
      let isBreak = (0x0A...0x0D).contains(scalar) || scalar == 0x85 || scalar == 0x2028 || scalar == 0x2029
      if isBreak && (previous, scalar) != (0x0D, 0x0A) { breaks &+= 1 }
      isLoneSpace = end == start && !isBreak && scalar != 0x09
      previous = scalar
      end = next
    }
  }
}
