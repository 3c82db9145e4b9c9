import Foundation
import WinnowCore

/// What an `assert` expression evaluates to.
package enum AssertValue: BitwiseCopyable {
  case null
  case bool(Bool)
  /// These two mean what a `Decimal` would, without the allocation in each of its operations.
  case integer(Int)
  case fixed(Int, places: Int)
  case decimal(DecimalBits)
  case text(Bytes)
  /// Nanoseconds since 1970.
  case timestamp(Int128)
  case duration(Int128)
  /// An array or object of the body.
  case container(Int)
  /// A list written in the rule, or a sum of lists, by its expression.
  case list(Int)

  /// A `Decimal` is plain bits, but does not say so to other modules.
  package struct DecimalBits: BitwiseCopyable {
    private let bits: (UInt32, UInt32, UInt32, UInt32, UInt32)

    init(_ decimal: Decimal) { bits = unsafeBitCast(decimal, to: (UInt32, UInt32, UInt32, UInt32, UInt32).self) }
    var value: Decimal { unsafeBitCast(bits, to: Decimal.self) }
  }

  /// A JSON number. Most are short and have no exponent, and are read in one pass.
  @inline(always)
  init?(spelling: Bytes) {
    var (units, index) = (0, spelling[0] == .minus ? 1 : 0)
    @inline(always)
    func takeDigits() {
      while index < spelling.count, spelling[index].isDigit {
        (units, index) = (units &* 10 &+ Int(spelling[index] &- .digitZero), index &+ 1)
      }
    }
    takeDigits()
    var places = 0
    if spelling.byte(at: index) == .period {
      index &+= 1
      places = spelling.count &- index
      takeDigits()
    }
    guard index == spelling.count, index <= 18 else {
      self.init(ExactNumber(spelling))
      return
    }
    while places > 0, units % 10 == 0 { (units, places) = (units / 10, places &- 1) }
    if spelling[0] == .minus { units = 0 &- units }
    self = places == 0 ? .integer(units) : .fixed(units, places: places)
  }

  /// Nil if `Decimal` cannot hold the number exactly.
  @inline(never)
  package init?(_ number: ExactNumber) {
    if number.digitCount <= 18, (-18..<0).contains(number.exponent) {
      self = .fixed(number.significand, places: -number.exponent)
      return
    }
    if let integer = number.integer {
      self = .integer(integer)
      return
    }
    guard number.digitCount <= 38, (-128...127).contains(number.exponent) else { return nil }
    let significand =
      number.digitCount <= 19
      ? Decimal(number.digits.reduce(UInt64(0)) { $0 * 10 + UInt64($1 - .digitZero) })
      : number.digits.reduce(Decimal(0)) { $0 * 10 + Decimal($1 - .digitZero) }
    self.init(Decimal(sign: number.isNegative ? .minus : .plus, exponent: number.exponent, significand: significand))
  }

  init?(_ decimal: Decimal) {
    guard !decimal.isNaN else { return nil }
    self = .decimal(DecimalBits(decimal))
  }

  @inline(always)
  package init?(timestamp text: Bytes) {
    guard let time = Timestamp(text) else { return nil }
    self = .timestamp(Int128(time.seconds) &* Self.second &+ Int128(time.nanoseconds))
  }

  /// Reads a duration such as `90d`, `1h30m`, `250ms` or `-1.5s`.
  package init?(duration text: Bytes) {
    var rest = text.dropFirst(text.first == .minus ? 1 : 0)
    var total: Int128 = 0
    repeat {
      let whole = rest.prefix(while: \.isDigit)
      rest = rest.dropFirst(whole.count)
      let fraction = rest.first == .period ? rest.dropFirst().prefix(while: \.isDigit) : rest.prefix(0)
      if !fraction.isEmpty { rest = rest.dropFirst(fraction.count + 1) }
      let name = rest.prefix { !$0.isDigit }
      rest = rest.dropFirst(name.count)
      guard (1...19).contains(whole.count), whole.count + fraction.count <= 24, fraction.count <= 9, text.count <= 100,
        let unit = Self.nanosecondsPerUnit[name.text]
      else { return nil }
      let digits = (Array(whole) + fraction).reduce(Int128(0)) { $0 * 10 + Int128($1 - .digitZero) }
      total += fraction.reduce(digits * unit) { scaled, _ in scaled / 10 }
    } while !rest.isEmpty
    self = .duration(text.first == .minus ? -total : total)
  }

  private static var second: Int128 { 1_000_000_000 }
  private static let nanosecondsPerUnit: [String: Int128] = [
    "d": 86400 * second, "h": 3600 * second, "m": 60 * second, "s": second, "ms": 1_000_000, "us": 1000, "µs": 1000,
    "ns": 1,
  ]

  var decimal: Decimal? {
    switch self {
    case .integer(let integer): Decimal(integer)
    case .fixed(let units, let places):
      Decimal(sign: units < 0 ? .minus : .plus, exponent: -places, significand: Decimal(units.magnitude))
    case .decimal(let bits): bits.value
    default: nil
    }
  }

  /// Two numbers as counts of the same decimal unit, if both have up to 19 digits and 18 places.
  @inline(always)
  private func aligned(with other: AssertValue) -> (left: Int128, right: Int128, places: Int)? {
    func parts(_ value: AssertValue) -> (units: Int, places: Int)? {
      if case .fixed(let units, let places) = value { return (units, places) }
      if case .integer(let units) = value { return (units, 0) }
      return nil
    }
    guard let left = parts(self), let right = parts(other) else { return nil }
    let places = max(left.places, right.places)
    return (
      Int128(left.units) &* Int128(Int.tenToThe(places &- left.places)),
      Int128(right.units) &* Int128(Int.tenToThe(places &- right.places)), places
    )
  }

  /// Negative, zero or positive; nil for values that have no order between them.
  @inline(always)
  package func compare(_ other: AssertValue) -> Int? {
    func order<Value: Comparable>(_ left: Value, _ right: Value) -> Int { left < right ? -1 : left == right ? 0 : 1 }
    switch (self, other) {
    case (.integer(let left), .integer(let right)): return order(left, right)
    case (.timestamp(let left), .timestamp(let right)), (.duration(let left), .duration(let right)):
      return order(left, right)
    case (.text(let left), .text(let right)):
      return left.equals(right) ? 0 : left.lexicographicallyPrecedes(right) ? -1 : 1
    case (.bool(let left), .bool(let right)): return order(left ? 1 : 0, right ? 1 : 0)
    default:
      if let (left, right, _) = aligned(with: other) { return order(left, right) }
      return compareDecimals(other)
    }
  }

  @inline(never)
  private func compareDecimals(_ other: AssertValue) -> Int? {
    guard let left = decimal, let right = other.decimal else { return nil }
    return left < right ? -1 : left == right ? 0 : 1
  }

  /// `+ - * /` on numbers, and `+ -` on times.
  @inline(always)
  func applying(_ operation: Assertion.Operator, _ other: AssertValue) throws(AssertStop) -> AssertValue {
    switch (self, operation, other) {
    case (.timestamp(let left), .subtract, .timestamp(let right)),
      (.duration(let left), .subtract, .duration(let right)):
      return .duration(left - right)
    case (.duration(let left), .add, .duration(let right)): return .duration(left + right)
    case (.timestamp(let time), .add, .duration(let span)), (.duration(let span), .add, .timestamp(let time)):
      return .timestamp(time + span)
    case (.timestamp(let time), .subtract, .duration(let span)): return .timestamp(time - span)
    default: break
    }
    if operation != .divide, let (left, right, places) = aligned(with: other) {
      let (result, overflows) =
        operation == .multiply
        ? left.multipliedReportingOverflow(by: right) : (operation == .add ? left + right : left - right, false)
      let resultPlaces = operation == .multiply ? places * 2 : places
      if let units = Int(exactly: result), resultPlaces <= 18, !overflows {
        return resultPlaces == 0 ? .integer(units) : .fixed(units, places: resultPlaces)
      }
    }
    return try applyingToDecimals(operation, other)
  }

  @inline(never)
  private func applyingToDecimals(_ operation: Assertion.Operator, _ other: AssertValue) throws(AssertStop)
    -> AssertValue
  {
    guard let left = decimal, let right = other.decimal, operation != .divide || !right.isZero else { throw .error }
    // `Decimal` traps when a result's exponent falls below its range, and a quotient's can fall by 76 more than this.
    let exponent = operation == .multiply ? left.exponent + right.exponent : left.exponent - right.exponent
    if operation == .multiply && exponent < -128 || operation == .divide && exponent < -52 { throw .outOfRange }
    let result =
      switch operation {
      case .add: left + right
      case .subtract: left - right
      case .multiply: left * right
      default: left / right
      }
    guard let value = AssertValue(result) else { throw .outOfRange }
    return value
  }
}

/// Why a rule has no value.
enum AssertStop: Error {
  /// It read a member that is absent, null or invalid.
  case skipped
  case outOfRange
  case error
  case halted(Halt)
}
