import WinnowCore

/// The `strict` profile: removes hidden scalars that have no job where they stand, and surplus marks.
struct HiddenScalarFilter {
  private var output: TextOutput
  private let text: Bytes
  /// Whether colours, separators and a file's byte order mark stay, as they do not in text that is only for display.
  private let keepsData: Bool
  /// The text up to here has been written or removed.
  private var copied = 0
  private var keepsHidden = false
  /// Direction embeddings and isolates that were kept and are not closed yet.
  private var openDirections = 0
  private lazy var survey = Survey(text, keepsData: keepsData)
  private lazy var mayBeFile = keepsData && text.contains(.newline)

  /// What direction controls need to know of the whole text.
  private struct Survey {
    let hasRightToLeft: Bool
    let isOnlyWords: Bool

    init(_ text: Bytes, keepsData: Bool) {
      var (index, found) = (0, false)
      while index < text.count, !found {
        index = text.skippingPrintableWords(from: index)
        found = Neighbour(value: text.nextScalar(at: &index)).isRightToLeftText
      }
      hasRightToLeft = found
      isOnlyWords = text.allScalars {
        !HiddenScalarFilter.traits(of: $0, keepsData: keepsData).isDisjoint(with: [
          .hidden, .mark, .letter, .whitespace,
        ])
      }
    }
  }

  /// The output needs as much room as the text takes. Each ESC in the text must begin a colour.
  init(_ text: Bytes, keepsData: Bool, output: TextOutput) {
    self.text = text
    self.keepsData = keepsData
    self.output = output
  }

  /// As data, ESC and the four separators after it are like any visible scalar.
  private static func traits(of scalar: UInt32, keepsData: Bool) -> ScalarTraits {
    keepsData && (0x1B...0x1F).contains(scalar) ? [] : ScalarTraits.of(scalar)
  }

  /// Returns what is left, which is the text itself if nothing goes, and the traits of its non-ASCII.
  mutating func run() -> (text: Bytes, traits: ScalarTraits) {
    let text = text
    var index = 0
    var previous = Neighbour.edge
    var base = Neighbour.edge
    var marks: UInt32 = 0
    var visible: ScalarTraits = []
    while index < text.count {
      if text[index] < 0x80 { index = text.skippingPrintableWords(from: index) }
      var start = index
      var scalar = Neighbour(value: text.nextScalar(at: &index))
      var traits = ScalarTraits.of(scalar.value)
      if _slowPath(traits.contains(.hidden) || marks >= 4) {
        let runStart = start
        traits = Self.traits(of: scalar.value, keepsData: keepsData)
        while traits.contains(.hidden) || traits.contains(.mark) && marks >= base.markLimit {
          start = index
          scalar = index < text.count ? Neighbour(value: text.nextScalar(at: &index)) : .edge
          traits = scalar == .edge ? [] : Self.traits(of: scalar.value, keepsData: keepsData)
        }
        if runStart < start { decide(runStart..<start, in: HiddenRun(before: previous, after: scalar)) }
      }
      marks = (marks &+ 1) & traits.markMask
      base = Neighbour(value: base.value & traits.markMask | scalar.value & ~traits.markMask)
      previous = scalar
      visible.formUnion(traits)
    }
    if keepsHidden { visible.insert(.hidden) }
    guard copied > 0 else { return (text, visible) }
    output.append(text, copied..<text.count)
    return (output.bytes, visible)
  }

  /// Removes what has no job from a range that holds only hidden scalars and surplus marks.
  @inline(never)
  private mutating func decide(_ range: Range<Int>, in run: HiddenRun) {
    var run = run
    var index = range.lowerBound
    if run.before.isBlackFlag, let end = text.endOfFlagTags(from: index) {
      run.keep(0xE007F)
      index = end
    }
    while index < range.upperBound {
      let start = index
      let scalar = text.nextScalar(at: &index)
      let closesDirection = scalar == 0x202C || scalar == 0x2069  // PDF, PDI
      if closesDirection ? openDirections > 0 : !run.isFull && keeps(scalar, in: run) {
        openDirections += closesDirection ? -1 : Self.opensDirection(scalar) ? 1 : 0
        run.keep(scalar)
      } else {
        output.append(text, copied..<start)
        copied = index
      }
    }
    if !run.isEmpty { keepsHidden = true }
  }

  private mutating func keeps(_ scalar: UInt32, in run: HiddenRun) -> Bool {
    if run.needs(scalar) { return true }
    if scalar == 0xFEFF { return run.isEmpty && !(run.before.isLetter && run.after.isLetter) && mayBeFile }
    guard HiddenRun.isDirectionMark(scalar) || Self.opensDirection(scalar), run.allowsDirectionControls else {
      return false
    }
    let opensRightToLeft = scalar == 0x202B || scalar == 0x2067
    let setsDirection = run.before == .edge && run.isEmpty && (opensRightToLeft || scalar == 0x200F)
    if setsDirection || survey.hasRightToLeft { return true }
    return Self.opensDirection(scalar) ? !opensRightToLeft : !survey.isOnlyWords
  }

  /// LRE, RLE, LRI, RLI and FSI. The overrides are not among them: they always go.
  private static func opensDirection(_ scalar: UInt32) -> Bool {
    scalar == 0x202A || scalar == 0x202B || (0x2066...0x2068).contains(scalar)
  }
}
