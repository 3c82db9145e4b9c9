import WinnowCore

/// A date and a time of day as a clock shows them, with that clock's offset from UTC if it is known.
struct CalendarTime {
  /// An offset as it is written.
  enum Offset {
    case utc
    /// The sign is kept apart, since `-00:00` has a meaning of its own (RFC 3339, section 4.3).
    case minutes(Int, isBehind: Bool)

    var minutesAhead: Int { if case .minutes(let size, let isBehind) = self { isBehind ? -size : size } else { 0 } }
  }

  enum Fraction {
    case none
    /// Those after the point.
    case digits(Bytes)
    case milliseconds(Int)
  }

  var date: CalendarDate
  var minuteOfDay: Int
  /// Up to 60, for a leap second.
  var second = 0
  var fraction = Fraction.none
  var offset: Offset?

  var isMidnight: Bool {
    guard minuteOfDay == 0, second == 0 else { return false }
    return switch fraction {
    case .none: true
    case .digits(let digits): digits.allSatisfy { $0 == .digitZero }
    case .milliseconds(let milliseconds): milliseconds == 0
    }
  }

  /// As if the clock were in UTC.
  var secondsFrom1970: Int { date.daysFrom1970 * 86400 + minuteOfDay * 60 + second }

  /// A JSON string that replaces what `output` held.
  func dateJSON(in output: inout Buffer<UInt8>) -> Bytes {
    beginJSON(in: &output)
    output.append(.quote)
    return output.bytes
  }

  /// The same for all of it, as RFC 3339 spells it.
  func dateTimeJSON(in output: inout Buffer<UInt8>) -> Bytes {
    beginJSON(in: &output)
    output.append(UInt8(ascii: "T"), then: minuteOfDay / 60, digits: 2)
    output.append(.colon, then: minuteOfDay % 60, digits: 2)
    output.append(.colon, then: second, digits: 2)
    switch fraction {
    case .none: break
    case .milliseconds(let milliseconds): output.append(.period, then: milliseconds, digits: 3)
    case .digits(let digits):
      output.append(.period)
      output.append(contentsOf: digits)
    }
    switch offset {
    case nil: break
    case .utc: output.append(UInt8(ascii: "Z"))
    case .minutes(let minutes, let isBehind):
      output.append(isBehind ? .minus : .plus, then: minutes / 60, digits: 2)
      output.append(.colon, then: minutes % 60, digits: 2)
    }
    output.append(.quote)
    return output.bytes
  }

  @inline(always)
  private func beginJSON(in output: inout Buffer<UInt8>) {
    output.truncate(to: 0)
    output.append(.quote, then: date.year, digits: 4)
    output.append(.minus, then: date.month, digits: 2)
    output.append(.minus, then: date.day, digits: 2)
  }
}

extension CalendarTime {
  /// What a clock with this offset shows at an instant. Nil outside the years 0 to 9999.
  /// - Parameter millisecondsFrom1970: Of at most 18 digits.
  init?(millisecondsFrom1970: Int, offset: Offset) {
    let (local, day) = (millisecondsFrom1970 + offset.minutesAhead * 60_000, 86_400_000)
    let ofDay = (local % day + day) % day
    guard let date = CalendarDate(daysFrom1970: (local - ofDay) / day) else { return nil }
    let fraction = ofDay % 1000 == 0 ? Fraction.none : .milliseconds(ofDay % 1000)
    self.init(date: date, minuteOfDay: ofDay / 60_000, second: ofDay / 1000 % 60, fraction: fraction, offset: offset)
  }

  /// Reads ISO 8601 as databases and libraries write it, an HTTP date, or .NET's `/Date(…)/`.
  @inline(always)
  init?(anySpelling text: Bytes) {
    var reader = FormatReader(text)
    let time = reader.next.isDigit ? reader.isoTime() : reader.next == .slash ? reader.dotNetTime() : reader.httpTime()
    guard let time, reader.isAtEnd else { return nil }
    self = time
  }
}

extension Bytes {
  /// The instant that a time in any spelling stands for.
  package var secondsFrom1970: Int? {
    CalendarTime(anySpelling: self).map { $0.secondsFrom1970 - ($0.offset?.minutesAhead ?? 0) * 60 }
  }
}

extension FormatReader {
  @inline(always)
  fileprivate mutating func isoTime() -> CalendarTime? {
    guard let date = calendarDate(), take(letter: "t") || take(" ") else { return nil }
    return timeOfDay(on: date)
  }

  /// The three forms of RFC 9110, section 5.6.7.
  fileprivate mutating func httpTime() -> CalendarTime? {
    guard let weekday = name(among: "MonTueWedThuFriSatSun") else { return nil }
    if take(" ") { return asctime() }
    skip(while: \.isLetter)
    guard take(word: ", "), let day = dayOfMonth(),
      let date = take("-") ? rfc850Date(day: day, weekday: weekday) : fixdate(day: day), take(" ")
    else { return nil }
    return timeOfDay(on: date)
  }

  /// The month and year of `Sun, 03 Feb 2030 04:05:06 GMT`.
  private mutating func fixdate(day: Int) -> CalendarDate? {
    guard take(" "), let month = month(), take(" "), let year = number(digits: 4, in: 0...9999) else { return nil }
    return CalendarDate(year, month, day)
  }

  /// Those of `Sunday, 03-Feb-30 04:05:06 GMT`. The weekday tells the century, so the result does not depend on today.
  private mutating func rfc850Date(day: Int, weekday: Int) -> CalendarDate? {
    guard let month = month(), take("-"), let digits = number(digits: 2, in: 0...99) else { return nil }
    // Cookies spell the year out.
    if next.isDigit { return number(digits: 2, in: 0...99).flatMap { CalendarDate(digits * 100 + $0, month, day) } }
    return [1900, 2000].compactMap { CalendarDate($0 + digits, month, day) }.first { $0.weekday == weekday }
  }

  /// What follows the weekday in `Sun Feb  3 04:05:06 2030`, which HTTP reads as UTC.
  private mutating func asctime() -> CalendarTime? {
    guard let month = month(), skip(while: { $0 == .space }) > 0, let day = dayOfMonth(), take(" "),
      let minutes = hoursAndMinutes(), take(":"), let second = number(digits: 2, in: 0...60), take(" "),
      let year = number(digits: 4, in: 0...9999), let date = CalendarDate(year, month, day)
    else { return nil }
    return CalendarTime(date: date, minuteOfDay: minutes, second: second, offset: .utc)
  }

  private mutating func month() -> Int? { name(among: "JanFebMarAprMayJunJulAugSepOctNovDec").map { $0 + 1 } }

  private mutating func dayOfMonth() -> Int? {
    number(digits: index + 1 < text.count && text[index + 1].isDigit ? 2 : 1, in: 1...31)
  }

  /// `/Date(1896321906000+0530)/`, where the milliseconds count in UTC whatever the offset.
  fileprivate mutating func dotNetTime() -> CalendarTime? {
    guard take(word: "/Date(") else { return nil }
    let start = index
    _ = take("-")
    guard (1...18).contains(skip(while: \.isDigit)), let milliseconds = Int(text[start..<index].text),
      let offset = next == UInt8(ascii: ")") ? .utc : offset(), take(word: ")/")
    else { return nil }
    return CalendarTime(millisecondsFrom1970: milliseconds, offset: offset)
  }

  @inline(always)
  private mutating func timeOfDay(on date: CalendarDate) -> CalendarTime? {
    guard let minutes = hoursAndMinutes() else { return nil }
    var time = CalendarTime(date: date, minuteOfDay: minutes)
    if take(":") {
      guard let second = number(digits: 2, in: 0...60) else { return nil }
      time.second = second
      if take(".") {
        let count = skip(while: \.isDigit)
        guard count > 0 else { return nil }
        time.fraction = .digits(text.slice(index &- count, index))
      }
    }
    if isAtEnd { return time }
    _ = take(" ")
    time.offset = offset()
    // Go writes the zone's name after its offset, or the offset again if the zone has none.
    if case .minutes = time.offset, take(" "), next.isLetter ? skip(while: \.isLetter) < 3 : offset() == nil {
      return nil
    }
    return time.offset == nil ? nil : time
  }

  /// `Z`, `UTC`, `GMT`, `+05:30`, `+0530` or `-08`. Other names, such as `CST`, each stand for several zones.
  mutating func offset() -> CalendarTime.Offset? {
    if take(letter: "z") || take(word: "UTC") || take(word: "GMT") { return .utc }
    let isBehind = take("-")
    guard isBehind || take("+"), let hours = number(digits: 2, in: 0...23),
      let minutes = take(":") || next.isDigit ? number(digits: 2, in: 0...59) : 0
    else { return nil }
    return .minutes(hours * 60 + minutes, isBehind: isBehind)
  }

  /// Takes one of several names of three letters, and returns its position.
  private mutating func name(among names: StaticString) -> Int? {
    (0..<names.utf8CodeUnitCount / 3).first { take(names.bytes.slice($0 * 3, $0 * 3 + 3)) }
  }
}

extension Buffer<UInt8> {
  @inline(always)
  fileprivate mutating func append(_ separator: UInt8, then number: Int, digits: Int) {
    // SAFETY: the caller's `digits` is at most four, so one word holds them and the separator.
    append(atMost: 8) { space in
      var (word, rest) = (UInt64(0), UInt32(truncatingIfNeeded: number))
      for _ in 0..<digits { (word, rest) = ((word | UInt64(rest % 10 | 0x30)) << 8, rest / 10) }
      UnsafeMutableRawPointer(space).storeBytes(of: (word | UInt64(separator)).littleEndian, as: UInt64.self)
      return 1 &+ digits
    }
  }
}
