import WinnowCore

/// The visible scalar beside a hidden one. Its script decides whether the hidden one has a job.
struct Neighbour: Equatable {
  let value: UInt32

  /// Stands at either end of the text. It is no scalar, so it is in no script.
  static var edge: Neighbour { Neighbour(value: 0x11_0000) }

  var isLetter: Bool { self != .edge && ScalarTraits.of(value).contains(.letter) }
  var isMark: Bool { self != .edge && ScalarTraits.of(value).contains(.mark) }
  var isBlank: Bool { self == .edge || ScalarTraits.of(value).contains(.whitespace) }

  var isRightToLeft: Bool {
    switch value {
    case 0x590...0x8FF, 0xFB1D...0xFDFF, 0xFE70...0xFEFC, 0x10800...0x10FFF, 0x1E800...0x1EFFF: true
    default: false
    }
  }

  var isRightToLeftText: Bool { isRightToLeft && ScalarTraits.of(value).isDisjoint(with: [.hidden, .mark]) }

  /// In a right-to-left or Indic script, where joiners are part of spelling.
  var isShaped: Bool {
    switch value {
    case 0x900...0x109F, 0x1700...0x1AAF, 0x1B00...0x1CFF, 0x2D30...0x2D7F: true
    case 0xA800...0xAAFF, 0xABC0...0xABFF, 0x11000...0x11FFF: true
    default: isRightToLeft
    }
  }

  /// In a script that is written without spaces between words.
  var isUnspaced: Bool {
    switch value {
    case 0xE00...0x109F, 0x1780...0x17FF, 0x1950...0x1AAF, 0x1B00...0x1BFF, 0xA980...0xAADF: true
    default: isCJK
    }
  }

  var isCJK: Bool {
    switch value {
    case 0x3001...0x30FF, 0x3400...0x9FFF, 0xF900...0xFAFF, 0xFF01...0xFF9F, 0x20000...0x3FFFF: true
    default: false
    }
  }

  /// A Latin, Greek, Cyrillic or Armenian letter.
  var isAlphabetLetter: Bool { ((0x41...0x58F).contains(value) || (0x1E00...0x1FFF).contains(value)) && isLetter }

  var isBlackFlag: Bool { value == 0x1F3F4 }

  var isPictograph: Bool { (0x2190...0x2BFF).contains(value) || (0x1F000...0x1FAFF).contains(value) }

  var takesVariationSelector: Bool {
    switch value {
    case 0x30...0x39, 0x23, 0x2A, 0xA9, 0xAE: true  // Keycaps, copyright and registered signs.
    default: !isBlank && (value >= 0x2010 || isShaped)
    }
  }

  /// How many marks it can carry. Thai and Lao stack them upwards, over other lines.
  var markLimit: Int { isShaped && !(0xE00...0xEFF).contains(value) ? 10 : 4 }
}
