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

  /// A run of hidden scalars, while it is being decided.
  private struct Gap {
    let before: Neighbour
    let after: Neighbour
    var kept = 0
    var keptJoiner = false

    var isEmpty: Bool { kept == 0 }
    func touches(_ test: (Neighbour) -> Bool) -> Bool { test(before) || test(after) }
  }

  /// What direction controls need to know of the whole text.
  private struct Survey {
    let hasRightToLeft: Bool
    let isOnlyWords: Bool

    init(_ text: Bytes) {
      hasRightToLeft = !text.allScalars {
        !Neighbour(value: $0).isRightToLeft || !ScalarTraits.of($0).isDisjoint(with: [.hidden, .mark])
      }
      isOnlyWords = text.allScalars { !ScalarTraits.of($0).isDisjoint(with: [.hidden, .mark, .letter, .whitespace]) }
    }
  }

  private static var longestRun: Int { 4 }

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
      gap.kept = 1
      index = end
    }
    while index < range.upperBound {
      let start = index
      let scalar = text.nextScalar(at: &index)
      let closesDirection = scalar == 0x202C || scalar == 0x2069  // PDF, PDI
      if closesDirection ? openDirections > 0 : gap.kept < Self.longestRun && keeps(scalar, in: gap) {
        openDirections += closesDirection ? -1 : Self.opensDirection(scalar) ? 1 : 0
        gap.kept += 1
        if scalar == 0x200D { gap.keptJoiner = true }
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
    let (before, after) = (gap.before, gap.after)
    switch scalar {
    case 0x200C:  // Zero-width non-joiner; between braces it disarms a template.
      return gap.touches(\.isShaped) || gap.isEmpty && (before.value, after.value) == (0x7D, 0x7B)
    case 0x200D:  // Zero-width joiner
      return gap.touches(\.isShaped) || !gap.keptJoiner && before.isPictograph && after.isPictograph
    case 0x34F:  // Combining grapheme joiner
      return gap.touches(\.isShaped) || gap.isEmpty && after.isMark
    case 0x200B:  // Zero-width space
      return gap.touches(\.isUnspaced)
    case 0x2060 where gap.touches(\.isUnspaced):  // Word joiner
      return true
    case 0x2060...0x2064:  // Word joiner, invisible operators
      return gap.isEmpty && !gap.touches(\.isBlank) && !(before.isLetter && after.isLetter)
    case 0xAD:  // Soft hyphen
      return gap.isEmpty && before.isLetter && (after.isLetter || after.value == 0x0A || after.value == 0x0D)
    case 0xFE00...0xFE0F:
      return gap.isEmpty && before.takesVariationSelector
    case 0xE0100...0xE01EF:  // Ideographic variation selectors
      return gap.isEmpty && before.isCJK
    case 0x1100...0x11FF, 0x1700...0x18FF, 0x1BC00...0x1BCFF, 0x1D100...0x1D1FF:  // A script's own invisibles
      return ScalarTraits.of(scalar).contains(.hidden) && gap.touches { $0.value >> 8 == scalar >> 8 }
    case 0x200E, 0x200F, 0x61C:  // Direction marks
      return keepsDirectionControl(scalar, in: gap)
    default:
      return Self.opensDirection(scalar) && keepsDirectionControl(scalar, in: gap)
    }
  }

  private mutating func keepsDirectionControl(_ scalar: UInt32, in gap: Gap) -> Bool {
    if gap.before == .edge && gap.after == .edge { return false }
    if gap.before.isAlphabetLetter && gap.after.isAlphabetLetter { return false }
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
