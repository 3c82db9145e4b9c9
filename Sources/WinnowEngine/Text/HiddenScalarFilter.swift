import WinnowCore

/// The `safe` profile: removes hidden scalars that have no job where they stand, and surplus marks.
struct HiddenScalarFilter {
  private var output: TextOutput
  private let text: Bytes
  /// The text up to here has been written or removed.
  private var copied = 0
  private var keepsHidden = false
  /// Direction embeddings and isolates that were kept and are not closed yet.
  private var openDirections = 0
  private lazy var survey = Survey(text)

  /// What direction controls need to know of the whole text.
  private struct Survey {
    let hasRightToLeft: Bool
    let isOnlyWords: Bool

    init(_ text: Bytes) {
      hasRightToLeft = !text.allScalars { !Neighbour(value: $0).isRightToLeftText }
      isOnlyWords = text.allScalars { !ScalarTraits.of($0).isDisjoint(with: [.hidden, .mark, .letter, .whitespace]) }
    }
  }

  /// The output needs as much room as the text takes.
  init(_ text: Bytes, output: TextOutput) {
    self.text = text
    self.output = output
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
        let gapStart = start
        while traits.contains(.hidden) || traits.contains(.mark) && marks >= base.markLimit {
          start = index
          scalar = index < text.count ? Neighbour(value: text.nextScalar(at: &index)) : .edge
          traits = scalar == .edge ? [] : ScalarTraits.of(scalar.value)
        }
        if gapStart < start { decide(gapStart..<start, in: Gap(before: previous, after: scalar)) }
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
  private mutating func decide(_ range: Range<Int>, in gap: Gap) {
    var gap = gap
    var index = range.lowerBound
    if gap.before.value == 0x1F3F4, let end = endOfFlagTags(in: range) {
      gap.keep(0xE007F)
      index = end
    }
    while index < range.upperBound {
      let start = index
      let scalar = text.nextScalar(at: &index)
      let closesDirection = scalar == 0x202C || scalar == 0x2069  // PDF, PDI
      if closesDirection ? openDirections > 0 : !gap.isFull && keeps(scalar, in: gap) {
        openDirections += closesDirection ? -1 : Self.opensDirection(scalar) ? 1 : 0
        gap.keep(scalar)
      } else {
        output.append(text, copied..<start)
        copied = index
      }
    }
    if !gap.isEmpty { keepsHidden = true }
  }

  /// A subdivision's flag, such as Scotland's, is spelled in three to seven tags and a terminator.
  private func endOfFlagTags(in range: Range<Int>) -> Int? {
    var index = range.lowerBound
    var tags = 0
    while index < range.upperBound {
      switch text.nextScalar(at: &index) {
      case 0xE0030...0xE0039, 0xE0061...0xE007A: tags += 1
      case 0xE007F: return (3...7).contains(tags) ? index : nil
      default: return nil
      }
    }
    return nil
  }

  private mutating func keeps(_ scalar: UInt32, in gap: Gap) -> Bool {
    if gap.needs(scalar) { return true }
    guard Gap.isDirectionMark(scalar) || Self.opensDirection(scalar), gap.allowsDirectionControls else { return false }
    let opensRightToLeft = scalar == 0x202B || scalar == 0x2067
    let setsDirection = gap.before == .edge && gap.isEmpty && (opensRightToLeft || scalar == 0x200F)
    if setsDirection || survey.hasRightToLeft { return true }
    return Self.opensDirection(scalar) ? !opensRightToLeft : !survey.isOnlyWords
  }

  /// LRE, RLE, LRI, RLI and FSI. The overrides are not among them: they always go.
  private static func opensDirection(_ scalar: UInt32) -> Bool {
    scalar == 0x202A || scalar == 0x202B || (0x2066...0x2068).contains(scalar)
  }
}
