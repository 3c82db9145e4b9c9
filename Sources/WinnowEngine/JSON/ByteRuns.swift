import WinnowCore

/// Finding the end of a run of like bytes, a word or a `Chunk` at a time.
extension Bytes {
  private static var ones: UInt64 { 0x0101_0101_0101_0101 }
  private static var topBits: UInt64 { 0x8080_8080_8080_8080 }

  /// The eight bytes at `offset`, the first lowest.
  @inline(always)
  func word(at offset: Int) -> UInt64 { UInt64(littleEndian: load(UInt64.self, unchecked: offset)) }

  /// The lowest bit that is set in the result lies in the first byte that is zero.
  @inline(always)
  private static func zeros(in word: UInt64) -> UInt64 { (word &- ones) & ~word & topBits }

  /// The same for bytes below 0x20.
  @inline(always)
  private static func controls(in word: UInt64) -> UInt64 { (word &- ones &* 0x20) & ~word & topBits }

  @inline(always)
  private func chunk(at start: Int) -> Chunk { Chunk(bytes: load(SIMD16<UInt8>.self, unchecked: start)) }

  /// A bit for each of the sixty-four bytes at `start` that is not plain text, the first lowest.
  @inline(always)
  func stops(inBlockAt start: Int) -> UInt64 {
    chunk(at: start).stops | chunk(at: start &+ 16).stops << 16 | chunk(at: start &+ 32).stops << 32
      | chunk(at: start &+ 48).stops << 48
  }

  /// The offset of the first byte from `start` that is a quote, a backslash or not printable ASCII.
  @inline(always)
  func endOfPlainText(from start: Int) -> Int {
    guard _fastPath(start <= count &- 32) else { return endOfPlainTextNearEnd(from: start) }
    return endOfPlainText(from: start, startingBy: count &- 32) ?? endOfPlainTextNearEnd(from: count &- 31)
  }

  /// The same, unless the search would have to go on from past `limit`. Thirty-two bytes must follow that and `start`.
  @inline(always)
  func endOfPlainText(from start: Int, startingBy limit: Int) -> Int? {
    let first = chunk(at: start).stops
    if first != 0 { return start &+ first.trailingZeroBitCount }
    // Longer steps leave fewer branches that depend on a text's length, which no processor can foresee.
    var at = start &+ 16
    while _fastPath(at <= limit) {
      let stops = chunk(at: at).stops | chunk(at: at &+ 16).stops << 16
      if stops != 0 { return at &+ stops.trailingZeroBitCount }
      at &+= 32
    }
    return nil
  }

  private func endOfPlainTextNearEnd(from start: Int) -> Int {
    var at = start
    while at &+ 8 <= count {
      let stops = word(at: at).unplainBytes
      if stops != 0 { return at &+ stops.trailingZeroBitCount &>> 3 }
      at &+= 8
    }
    while at < count, self[unchecked: at].isPlainText { at &+= 1 }
    return at
  }

  /// The offset of the first byte from `start` that a JSON string must escape.
  func endOfUnescaped(from start: Int) -> Int {
    var at = start
    // The padding counts as a control.
    while at < count {
      let word = paddedWord(at: at)
      let stops =
        Self.controls(in: word) | Self.zeros(in: word ^ Self.ones &* 0x22) | Self.zeros(in: word ^ Self.ones &* 0x5C)
      if stops != 0 { return at &+ stops.trailingZeroBitCount &>> 3 }
      at &+= 8
    }
    return at
  }

  /// A byte below 0x20 borrows into its top bit, and one from 0x7F up has it or carries into it.
  @inline(always)
  private static func unprintable(in word: UInt64) -> UInt64 {
    (word | (word &- ones &* 0x20) | (word &+ ones)) & topBits
  }

  /// Whether there are eight bytes at `index`, all printable ASCII.
  @inline(always)
  func hasPrintableWord(at index: Int) -> Bool { index &+ 8 <= count && Self.unprintable(in: word(at: index)) == 0 }

  /// The eight bytes at `index` as they lie in memory, if they exist, and how many of them come before a backslash.
  @inline(always)
  func wordUpToBackslash(at index: Int) -> (word: UInt64, count: Int)? {
    guard index &+ 8 <= count else { return nil }
    return (
      load(UInt64.self, unchecked: index),
      Self.zeros(in: word(at: index) ^ Self.ones &* 0x5C).trailingZeroBitCount &>> 3
    )
  }

  @inline(always)
  func endOfSpaces(from start: Int) -> Int {
    var at = start
    while _fastPath(at <= count &- 8) {
      let others = word(at: at) ^ Self.ones &* 0x20
      if others != 0 { return at &+ others.trailingZeroBitCount &>> 3 }
      at &+= 8
    }
    while at < count, self[unchecked: at] == .space { at &+= 1 }
    return at
  }

  /// The eight bytes at `offset`, the first lowest, with zeros past the end. The first must exist.
  ///
  /// SAFETY: near the end it reads before `offset`, so it is not for a view that starts at a tape's `origin`.
  @inline(always)
  func paddedWord(at offset: Int) -> UInt64 {
    guard _fastPath(count >= 8) else {
      let (head, tail) = ends
      let all = count >= 4 ? head | tail &<< (8 &* (count &- 4)) : (head | tail << 16) & ~(.max &<< (8 &* count))
      return all &>> (8 &* offset)
    }
    let start = Swift.min(offset, count &- 8)
    return word(at: start) &>> (8 &* (offset &- start))
  }

  /// How many bytes of a word, from the lowest, are ASCII.
  @inline(always)
  static func asciiCount(in word: UInt64) -> Int { (word & topBits).trailingZeroBitCount &>> 3 }

  /// Passes UTF-8 whose only whitespace is single spaces between words. It may stop early, at the start of a scalar.
  @inline(always)
  func endOfSingleSpacedWords(from start: Int) -> Int {
    var at = start
    while at < count {
      let word = paddedWord(at: at)
      @inline(always)
      func pairs(_ first: UInt64, _ second: UInt64, in leads: UInt64) -> UInt64 {
        Self.zeros(in: (leads ^ Self.ones &* first) | (word >> 8 ^ Self.ones &* second))
      }
      // The padding counts as a control.
      var stops = Self.controls(in: word) | pairs(0x20, 0x20, in: word)
      // Beyond ASCII, whitespace begins with C2, E1 9A, E2 80, E2 81 or E3 80.
      if word & Self.topBits != 0 {
        stops |= Self.zeros(in: word ^ Self.ones &* 0xC2) | pairs(0xE1, 0x9A, in: word)
        stops |= pairs(0xE2, 0x81, in: word) | pairs(0xE3, 0x80, in: word | Self.ones)
      }
      if stops != 0 {
        at &+= stops.trailingZeroBitCount &>> 3
        return at > start && self[unchecked: at &- 1] == .space ? at &- 1 : at
      }
      at &+= 7
    }
    return at
  }

  @inline(always)
  func endOfDigits(from start: Int) -> Int {
    var at = start
    while at &+ 8 <= count {
      let offsets = word(at: at) ^ Self.ones &* 0x30
      let others = (offsets | (offsets &+ Self.ones &* 0x76)) & Self.topBits
      if others != 0 { return at &+ others.trailingZeroBitCount &>> 3 }
      at &+= 8
    }
    while at < count, self[unchecked: at].isDigit { at &+= 1 }
    return at
  }

  /// Whether the quoted string at `start` has a space at either end, or two in a row.
  @inline(always)
  func hasStraySpace(inStringAt start: Int, count length: Int) -> Bool {
    if _fastPath(length <= 64 && start <= count &- 64) {
      @inline(always)
      func spaces(_ offset: Int) -> UInt64 { chunk(at: start &+ offset).spaces &<< UInt64(offset) }
      // The closing quote moves to the top bit, which drops what follows it.
      let found = (spaces(0) | spaces(16) | spaces(32) | spaces(48)) &<< UInt64(truncatingIfNeeded: 64 &- length)
      return found & (found << 1 | 1 << 62 | 2 &<< UInt64(truncatingIfNeeded: 64 &- length)) != 0
    }
    return slice(unchecked: start &+ 1, start &+ length &- 1).hasStraySpace
  }

  /// The same for text without quotes.
  @inline(never)
  var hasStraySpace: Bool {
    if first == .space || last == .space { return true }
    @inline(always)
    func pairs(inWordAt start: Int) -> UInt64 {
      Self.zeros(in: (word(at: start) ^ Self.ones &* 0x20) | (word(at: start &+ 1) ^ Self.ones &* 0x20))
    }
    var at = count &- 9
    guard at >= 0 else {
      for index in 1..<Swift.max(count, 1)
      where self[unchecked: index] == .space && self[unchecked: index &- 1] == .space { return true }
      return false
    }
    var found = pairs(inWordAt: 0)
    while at > 0 { (found, at) = (found | pairs(inWordAt: at), at &- 8) }
    return found != 0
  }
}

extension UInt8 {
  /// Whether it stands for itself in a JSON string, and is printable ASCII.
  @inline(always)
  var isPlainText: Bool { self &- .space < 0x5F && self != .quote && self != .backslash }
}
