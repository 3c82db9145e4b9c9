import WinnowCore

/// An instant, counted from 1970 in UTC.
struct Timestamp {
  let seconds: Int
  let nanoseconds: Int
}

extension Timestamp {
  /// Reads an RFC 3339 date-time, or a date as its midnight in UTC.
  @inline(always)
  init?(_ text: Bytes) {
    var reader = FormatReader(text)
    let isDateOnly = text.count == "1970-01-01".utf8.count
    guard let timestamp = isDateOnly ? reader.date() : reader.dateTime(), reader.isAtEnd else { return nil }
    self = timestamp
  }
}

// RFC 3339, section 5.6 and appendix A.
extension FormatReader {
  @inline(__always)
  mutating func dateTime() -> Timestamp? {
    guard let date = date(), take(letter: "t"), let time = time() else { return nil }
    return Timestamp(seconds: date.seconds &+ time.seconds, nanoseconds: time.nanoseconds)
  }

  @inline(__always)
  mutating func date() -> Timestamp? {
    guard let date = calendarDate() else { return nil }
    return Timestamp(seconds: date.daysFrom1970 &* 86400, nanoseconds: 0)
  }

  @inline(__always)
  mutating func calendarDate() -> CalendarDate? {
    guard let century = number(digits: 2, in: 0...99), let (year, month, day) = threeNumbers(separatedBy: .minus),
      (1...12).contains(month), (1...31).contains(day)
    else { return nil }
    return CalendarDate(century &* 100 &+ year, month, day)
  }

  /// Of two digits each, as in `04:05:06`. That is eight bytes, which are read as one word.
  @inline(__always)
  private mutating func threeNumbers(separatedBy separator: UInt8) -> (Int, Int, Int)? {
    guard index &+ 8 <= text.count else { return nil }
    let zeros = 0x3030_0030_3000_3030 | UInt64(separator) &* 0x0000_0100_0001_0000
    let digits = UInt64(littleEndian: text.load(UInt64.self, at: index)) ^ zeros
    // A digit above nine carries into its top bit, and so does any other byte in a separator's place.
    guard (digits | (digits &+ 0x7676_7F76_767F_7676)) & 0x8080_8080_8080_8080 == 0 else { return nil }
    index &+= 8
    let numbers = digits &* 10 &+ digits >> 8
    return (Int(numbers & 0xFF), Int(numbers >> 24 & 0xFF), Int(numbers >> 48 & 0xFF))
  }

  /// The time from midnight UTC of the local date, so it can be negative.
  @inline(__always)
  mutating func time(needsOffset: Bool = true) -> Timestamp? {
    guard let (hour, minute, second) = threeNumbers(separatedBy: .colon), hour <= 23, minute <= 59, second <= 60 else {
      return nil
    }
    var nanoseconds = 0
    if take(".") {
      guard next.isDigit else { return nil }
      var places = 9
      while let digit = number(digits: 1, in: 0...9) {
        if places > 0 { (nanoseconds, places) = (nanoseconds &* 10 &+ digit, places &- 1) }
      }
      nanoseconds &*= .tenToThe(places)
    }
    var minutes = hour &* 60 &+ minute
    if !take(letter: "z"), needsOffset || !isAtEnd {
      let isAhead = take("+")
      guard isAhead || take("-"), let offset = hoursAndMinutes() else { return nil }
      minutes += isAhead ? -offset : offset
    }
    // A leap second can only end a day in UTC.
    guard second < 60 || (minutes + 1) % 1440 == 0 else { return nil }
    return Timestamp(seconds: minutes * 60 + second, nanoseconds: nanoseconds)
  }

  mutating func duration() -> Bool {
    guard take(letter: "p") else { return false }
    if amounts(in: "w") { return true }
    let hasDate = amounts(in: "ymd")
    return take(letter: "t") ? amounts(in: "hms") : hasDate
  }

  /// ISO 8601, which allows any of the units, a fraction in the last amount, and signs (as Java writes them).
  mutating func isoDuration() -> Bool {
    _ = take("-") || take("+")
    guard take(letter: "p") else { return false }
    var asDate = self
    if asDate.skip(while: \.isDigit) == 4, asDate.take("-"), asDate.number(digits: 2, in: 0...12) != nil,
      asDate.take("-"), asDate.number(digits: 2, in: 0...31) != nil
    {
      self = asDate
      return !take(letter: "t") || time(needsOffset: false) != nil
    }
    let hasDate = isoAmounts(in: "ymwd")
    return take(letter: "t") ? isoAmounts(in: "hms") : hasDate
  }

  private mutating func isoAmounts(in units: String) -> Bool {
    let start = index
    for unit in units.unicodeScalars {
      var ahead = self
      _ = ahead.take("-") || ahead.take("+")
      guard ahead.skip(while: \.isDigit) > 0 else { break }
      let hasFraction = ahead.take(".") || ahead.take(",")
      guard !hasFraction || ahead.skip(while: \.isDigit) > 0, ahead.take(letter: unit), !hasFraction || ahead.isAtEnd
      else { continue }
      self = ahead
    }
    return index > start
  }

  /// One or more amounts, whose units follow each other in `units` without a gap.
  private mutating func amounts(in units: String) -> Bool {
    var found = false
    for unit in units.unicodeScalars {
      var ahead = self
      if ahead.skip(while: \.isDigit) > 0 && ahead.take(letter: unit) {
        self = ahead
        found = true
      } else if found {
        break
      }
    }
    return found
  }

  @inline(__always)
  mutating func hoursAndMinutes() -> Int? {
    guard let hour = number(digits: 2, in: 0...23), take(":"), let minute = number(digits: 2, in: 0...59) else {
      return nil
    }
    return hour * 60 + minute
  }
}
