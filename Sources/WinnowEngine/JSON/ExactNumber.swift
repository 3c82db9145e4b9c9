import WinnowCore

/// A JSON number as its significant digits and their place, so that it compares exactly and is never expanded.
package struct ExactNumber {
  package let isNegative: Bool
  /// From the first to the last digit that is not zero, perhaps with the decimal point inside. Empty for zero.
  private let span: Bytes
  package let digitCount: Int
  /// The power of ten of the last digit.
  let exponent: Int
  /// The digits of an exponent that `exponent` cannot hold; it is then near its limit. Otherwise empty.
  let enormousExponent: Bytes

  /// `spelling` must be a JSON number, and must outlive the result.
  @inline(always)
  package init(_ spelling: Bytes) {
    let start = spelling.byte(at: 0) == .minus ? 1 : 0
    let point = spelling.endOfDigits(from: start)
    let end = spelling.byte(at: point) == .period ? spelling.endOfDigits(from: point &+ 1) : point
    // The point sorts below the zero.
    var (first, last) = (start, end &- 1)
    while first < end, spelling[first] <= .digitZero { first &+= 1 }
    while last > first, spelling[last] <= .digitZero { last &-= 1 }
    if first == end { first = -1 }
    let written = spelling.slice(end, spelling.count)
    let digits = written.isEmpty ? written : Bytes(rebasing: written.drop { !$0.isDigit || $0 == .digitZero })
    let isEnormous = digits.count > 18 && first >= 0
    let size = digits.count > 18 ? 1 << 61 : digits.reduce(0) { $0 * 10 + Int($1 - .digitZero) }
    let shift = written.count > 1 && written[1] == .minus ? -size : size
    isNegative = first >= 0 && spelling[0] == .minus
    span = first < 0 ? spelling.slice(0, 0) : spelling.slice(first, last + 1)
    digitCount = span.count - (first < point && point < last ? 1 : 0)
    exponent = first < 0 ? 0 : shift + (last < point ? point - last - 1 : point - last)
    enormousExponent = isEnormous ? digits : digits.slice(0, 0)
  }

  package var isZero: Bool { span.isEmpty }
  package var isWhole: Bool { exponent >= 0 }
  var digits: LazyFilterSequence<Bytes> { span.lazy.filter { $0 != .period } }

  /// The significant digits as an integer, with the sign. There must be at most 18.
  @inline(always)
  var significand: Int {
    var value = 0
    for digit in span where digit != .period { value = value &* 10 &+ Int(digit &- .digitZero) }
    return isNegative ? 0 &- value : value
  }

  /// The value, if it is whole and has at most 18 digits.
  @inline(always)
  package var integer: Int? { isWhole && digitCount + exponent <= 18 ? significand &* .tenToThe(exponent) : nil }

  /// Negative, zero or positive as this number is below, at or above the other.
  package func compare(_ other: ExactNumber) -> Int {
    let sign = isZero ? 0 : isNegative ? -1 : 1
    let otherSign = other.isZero ? 0 : other.isNegative ? -1 : 1
    if sign != otherSign { return sign - otherSign }
    let place = exponent + digitCount
    let otherPlace = other.exponent + other.digitCount
    if place != otherPlace { return place < otherPlace ? -sign : sign }
    if digits.elementsEqual(other.digits) { return 0 }
    return digits.lexicographicallyPrecedes(other.digits) ? -sign : sign
  }

  /// The most significant digits that a divisor may have, so that a remainder times ten still fits.
  package static var divisorDigits: Int { 37 }

  /// `divisor` is not zero, and has at most `divisorDigits` digits.
  func isMultiple(of divisor: ExactNumber) -> Bool {
    if isZero { return true }
    // Our last digit is not zero, so no multiple ends further right than the divisor does.
    guard exponent >= divisor.exponent else { return false }
    let modulus = divisor.digits.reduce(UInt128(0)) { $0 * 10 + UInt128($1 - .digitZero) }
    if modulus == 1 { return true }
    var remainder = digits.reduce(UInt128(0)) { ($0 * 10 + UInt128($1 - .digitZero)) % modulus }
    // Each zero adds a factor of two and one of five, and the modulus has fewer than 128 of either.
    for _ in 0..<min(exponent - divisor.exponent, 128) where remainder != 0 { remainder = remainder * 10 % modulus }
    return remainder == 0
  }
}

extension Int {
  /// For powers from 0 to 18.
  @inline(always)
  static func tenToThe(_ power: Int) -> Int {
    var (result, left) = (1, power)
    while left > 0 { (result, left) = (result &* 10, left &- 1) }
    return result
  }
}
