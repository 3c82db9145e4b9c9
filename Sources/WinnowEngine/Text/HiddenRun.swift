import WinnowCore

/// A run of hidden scalars between two visible ones, while it is being decided.
struct HiddenRun {
  let before: Neighbour
  let after: Neighbour
  private var kept = 0
  private var keptJoiner = false

  static var longest: Int { 4 }

  init(before: Neighbour, after: Neighbour) { (self.before, self.after) = (before, after) }

  var isEmpty: Bool { kept == 0 }
  var isFull: Bool { kept >= Self.longest }

  mutating func keep(_ scalar: UInt32) {
    kept &+= 1
    if scalar == 0x200D { keptJoiner = true }
  }

  var allowsDirectionControls: Bool {
    !(before == .edge && after == .edge) && !(before.isAlphabetLetter && after.isAlphabetLetter)
  }

  /// LRM, RLM and ALM.
  static func isDirectionMark(_ scalar: UInt32) -> Bool { scalar == 0x200E || scalar == 0x200F || scalar == 0x61C }

  /// Whether the neighbours alone show that a hidden scalar has a job here.
  @inline(always)
  func needs(_ scalar: UInt32) -> Bool {
    switch scalar {
    case 0x200C:  // Zero-width non-joiner; between braces it disarms a template.
      return touches(\.isShaped) || isEmpty && (before.value, after.value) == (0x7D, 0x7B)
    case 0x200D:  // Zero-width joiner
      return !keptJoiner && before.isPictograph && after.isPictograph || touches(\.isShaped)
    case 0x34F:  // Combining grapheme joiner
      return touches(\.isShaped) || isEmpty && after.isMark
    case 0x200B:  // Zero-width space
      return touches(\.isUnspaced)
    case 0x2060 where touches(\.isUnspaced):  // Word joiner
      return true
    case 0x2060...0x2064:  // Word joiner, invisible operators
      return isEmpty && !touches(\.isBlank) && !(before.isLetter && after.isLetter)
    case 0xAD:  // Soft hyphen
      return isEmpty && before.isLetter && (after.isLetter || after.value == 0x0A || after.value == 0x0D)
    case 0xFE00...0xFE0F:
      return isEmpty && before.takesVariationSelector
    case 0xE0100...0xE01EF:  // Ideographic variation selectors
      return isEmpty && before.isCJK
    case 0x1100...0x11FF, 0x1700...0x18FF, 0x1BC00...0x1BCFF, 0x1D100...0x1D1FF:  // A script's own invisibles
      return ScalarTraits.of(scalar).contains(.hidden) && touches { $0.value >> 8 == scalar >> 8 }
    default:
      return Self.isDirectionMark(scalar) && touches(\.isRightToLeftText)
    }
  }

  @inline(always)
  private func touches(_ test: (Neighbour) -> Bool) -> Bool { test(before) || test(after) }
}
