/// A day of the Gregorian calendar, in the years 0 to 9999.
struct CalendarDate {
  let year: Int
  let month: Int
  let day: Int

  // Days are counted in years that begin in March, so that the leap day comes last, and from the year -400, so that
  // they are positive.
  private static var daysTo1970: Int { 865_565 }

  /// Nil if the month has no such day. The numbers must be in range otherwise.
  @inline(always)
  init?(_ year: Int, _ month: Int, _ day: Int) {
    guard day <= 28 || day <= Self.days(inMonth: month, of: year) else { return nil }
    (self.year, self.month, self.day) = (year, month, day)
  }

  init?(daysFrom1970: Int) {
    let days = daysFrom1970 + Self.daysTo1970
    // The mean year gives a count that is right or one too low.
    var years = days * 400 / 146_097
    if Self.days(inYears: years + 1) <= days { years += 1 }
    let dayOfYear = days - Self.days(inYears: years)
    let months = (5 * dayOfYear + 2) / 153
    month = (months + 2) % 12 + 1
    (year, day) = (years - 400 + (month <= 2 ? 1 : 0), dayOfYear - Self.days(inMonths: months) + 1)
    guard (0...9999).contains(year) else { return nil }
  }

  @inline(always)
  var daysFrom1970: Int {
    let (years, months) = month <= 2 ? (year &+ 399, month &+ 9) : (year &+ 400, month &- 3)
    return Self.days(inYears: years) &+ Self.days(inMonths: months) &+ day &- 1 &- Self.daysTo1970
  }

  /// From 0 for Monday. 1970 began on a Thursday.
  var weekday: Int { (daysFrom1970 % 7 + 10) % 7 }

  @inline(always)
  private static func days(inYears years: Int) -> Int {
    let centuries = years / 100
    return years &* 365 &+ years >> 2 &- centuries &+ centuries >> 2
  }

  @inline(always)
  private static func days(inMonths months: Int) -> Int { (153 &* months &+ 2) / 5 }

  private static func days(inMonth month: Int, of year: Int) -> Int {
    switch month {
    case 2: year % 4 == 0 && (year % 100 != 0 || year % 400 == 0) ? 29 : 28
    case 4, 6, 9, 11: 30
    default: 31
    }
  }
}
