import WinnowCore

/// Identifiers that end in, or hold, check digits. Spaces and hyphens only group them.
enum Checksum {
  static func isISBN13(_ text: Bytes) -> Bool {
    var sums = DigitSums()
    let rest = sums.addChunk(of: text)
    guard symbols(in: rest, accept: { symbol, _ in sums.add(symbol) }) != nil else { return false }
    return sums.count == 13 && UInt(truncatingIfNeeded: sums.last &+ sums.others &* 3) % 10 == 0
  }

  static func isISBN10(_ text: Bytes) -> Bool {
    var sum = 0
    let count = symbols(in: text) { symbol, position in
      let isTen = position == 9 && symbol.lowercased == UInt8(ascii: "x")
      sum &+= (isTen ? 10 : Int(symbol &- .digitZero)) &* (10 &- position)
      return isTen || symbol.isDigit
    }
    return count == 10 && sum % 11 == 0
  }

  /// ISO 13616: with its first four symbols moved to the end, and letters read as 10 to 35, it is 1 modulo 97.
  static func isIBAN(_ text: Bytes) -> Bool {
    var head = 0
    var remainder = 0
    let count = symbols(in: text) { symbol, position in
      guard symbol.isLetter ? position != 2 && position != 3 : symbol.isDigit && position >= 2 else { return false }
      let (scale, value) = symbol.isLetter ? (100, Int(symbol.lowercased) - 87) : (10, Int(symbol - .digitZero))
      if position < 4 { head = head * scale + value } else { remainder = (remainder * scale + value) % 97 }
      return true
    }
    return (15...34).contains(count ?? 0) && (remainder * 1_000_000 + head) % 97 == 1
  }

  static func isLuhn(_ text: Bytes) -> Bool {
    // Every second digit from the right is doubled, so each new digit swaps the two sums.
    var sums = (lastPlain: 0, lastDoubled: 0)
    let count = symbols(in: text) { symbol, _ in
      let digit = Int(symbol &- .digitZero)
      sums = (sums.lastDoubled + digit, sums.lastPlain + (digit < 5 ? digit * 2 : digit * 2 - 9))
      return symbol.isDigit
    }
    return count ?? 0 >= 2 && sums.lastPlain % 10 == 0
  }

  /// Counts the symbols, or returns nil at the first that `accept` refuses.
  @inline(__always)
  private static func symbols(in text: Bytes, accept: (_ symbol: UInt8, _ position: Int) -> Bool) -> Int? {
    var count = 0
    for symbol in text where _fastPath(symbol.isDigit) || symbol != .minus && symbol != .space {
      guard accept(symbol, count) else { return nil }
      count &+= 1
    }
    return count
  }
}
