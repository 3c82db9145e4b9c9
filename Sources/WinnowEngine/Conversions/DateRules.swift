import Foundation
import WinnowCore

/// The `dates` setting: what no body can say about its times, and how the client wants them.
package struct DateRules: Sendable {
  package enum Unit: String, CaseIterable, Sendable {
    case seconds, milliseconds
  }

  /// For times without an offset.
  package var zone: Zone?
  /// What a number counts, from 1970.
  package var epoch: Unit?
  /// The last unit of every date-time that leaves.
  package var format: Unit?

  package init() {}
}

extension DateRules.Unit {
  /// The time in UTC that a JSON number stands for, cut to the millisecond.
  func time(sinceEpoch spelling: Bytes) -> CalendarTime? {
    let number = ExactNumber(spelling)
    let zeros = number.exponent + (self == .seconds ? 3 : 0)
    let wholeDigits = number.digitCount + zeros
    guard wholeDigits <= 18 else { return nil }
    if zeros >= 0 { return CalendarTime(millisecondsFrom1970: number.significand &* .tenToThe(zeros), offset: .utc) }
    var (size, digits) = (0, number.digits.makeIterator())
    for _ in 0..<max(0, wholeDigits) { size = size * 10 + Int((digits.next() ?? .digitZero) - .digitZero) }
    // Before 1970, cutting a clock's digits moves away from zero.
    let milliseconds = number.isNegative ? -size - (digits.next() == nil ? 0 : 1) : size
    return CalendarTime(millisecondsFrom1970: milliseconds, offset: .utc)
  }
}

extension DateRules {
  package final class Zone: Sendable {
    private enum Rule {
      case fixed(CalendarTime.Offset)
      case named(NamedZone)
    }

    private let rule: Rule

    /// Takes `UTC`, an offset or an IANA name, in any case.
    package init?(_ name: String) {
      let fixed = name.uppercased().withBytes { text in
        var reader = FormatReader(text)
        return reader.offset().flatMap { reader.isAtEnd ? $0 : nil }
      }
      if let fixed {
        rule = .fixed(fixed)
        return
      }
      let listed = TimeZone.knownTimeZoneIdentifiers.first { $0.lowercased() == name.lowercased() }
      // Foundation also takes abbreviations such as `IST`, and picks one of their meanings.
      guard name.count > 3, let zone = TimeZone(identifier: listed ?? name) else { return nil }
      rule = .named(NamedZone(zone))
    }

    func offset(at time: CalendarTime) -> CalendarTime.Offset {
      switch rule {
      case .fixed(let offset): return offset
      case .named(let zone):
        let seconds = zone.secondsAhead(at: time)
        // The local mean times of past centuries have seconds, which RFC 3339 cannot spell.
        return .minutes((abs(seconds) + 30) / 60, isBehind: seconds <= -30)
      }
    }
  }
}
