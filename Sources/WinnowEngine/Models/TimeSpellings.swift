import WinnowCore

/// `x-winnow: {times}`: the spellings of a time that an app's decoder was seen to take, and to refuse.
///
/// Each is a sample of the instant 2020-01-02T03:04:05Z. Times are spelled alike if they differ only in their digits.
package final class TimeSpellings: Sendable, Hashable {
  private struct Spelling {
    let sample: [UInt8]
    let form: UInt64
    /// False for one such as a bare year, which only the app can read.
    let isReadable: Bool
  }

  package let samples: [JSONNode]
  private let taken: [Spelling]
  private let refused: Set<UInt64>
  /// If it takes a number: what that counts, and from when, in milliseconds.
  private let epoch: (unit: Int, start: Int)?

  private static let epochs = [
    "1577934245": (1000, 0), "1577934245000": (1, 0), "599627045": (1000, 978_307_200_000),
  ]

  package init(takes: [JSONNode], refuses: [String]) {
    taken = takes.compactMap(\.string).map { sample in
      sample.withBytes { Spelling(sample: Array($0), form: Self.form(of: $0), isReadable: Self.time(in: $0) != nil) }
    }
    samples = takes
    refused = Set(refuses.map { $0.withBytes(Self.form) })
    epoch = takes.compactMap(\.number).compactMap { Self.epochs[$0] }.first
  }

  package static func == (left: TimeSpellings, right: TimeSpellings) -> Bool { left === right }
  package func hash(into hasher: inout Hasher) { hasher.combine(ObjectIdentifier(self)) }

  package var takesText: Bool { !taken.isEmpty }

  func takes(_ text: Bytes) -> Bool {
    let form = Self.form(of: text)
    return taken.contains { $0.form == form && (!$0.isReadable || Self.time(in: text) != nil) }
  }

  /// For a text that it was not seen to take. Real parsers take more spellings than can be tried.
  package func mayTake(_ text: Bytes) -> Bool {
    text.contains(where: \.isDigit) && (!refused.contains(Self.form(of: text)) || Self.time(in: text) == nil)
  }

  /// The time in the spelling that loses least, as JSON. No zone and no time of day is guessed or left out.
  func json(for text: Bytes, isNumber: Bool, _ rules: DateRules, in output: inout Buffer<UInt8>) -> Bytes? {
    guard var time = isNumber ? rules.epoch?.time(sinceEpoch: text) : CalendarTime(anySpelling: text) else {
      return nil
    }
    let isLocal = time.offset == nil
    if isLocal { time.offset = rules.zone?.offset(at: time) }
    let candidates = taken.compactMap { spelling in
      spelling.sample.withBytes { Self.respell(time, isLocal: isLocal, like: $0) }
    }
    var json = candidates.min { $0.loss < $1.loss }.map { "\"\($0.text)\"" }
    if json == nil, !isNumber, let epoch, let offset = time.offset {
      let milliseconds = (time.secondsFrom1970 - offset.minutesAhead * 60) * 1000 + (Int(time.fractionDigits(3)) ?? 0)
      json = String((milliseconds - epoch.start) / epoch.unit)
    }
    output.truncate(to: 0)
    json?.withBytes { output.append(contentsOf: $0) }
    return json == nil ? nil : output.bytes
  }

  private static func respell(_ time: CalendarTime, isLocal: Bool, like sample: Bytes) -> (text: String, loss: Int)? {
    guard sample.first?.isDigit == true, let model = Self.time(in: sample) else { return nil }
    var (time, loss) = (time, 0)
    var scratch = Buffer<UInt8>()
    guard sample.count > 10 else { return time.isMidnight ? (time.dateJSON(in: &scratch).slice(1, 11).text, 8) : nil }
    guard sample.count >= 19, sample[16] == .colon, model.offset == nil ? isLocal : time.offset != nil else {
      return nil
    }
    var zone = sample.dropFirst(19).drop { $0 == .period || $0.isDigit }.text
    let ahead = time.offset?.minutesAhead ?? 0
    if case .minutes = model.offset {
      let digits = String(10000 + abs(ahead) / 60 * 100 + abs(ahead) % 60).dropFirst()
      zone =
        (zone.first == " " ? " " : "") + (ahead < 0 ? "-" : "+") + digits.prefix(2) + (zone.contains(":") ? ":" : "")
        + digits.suffix(2)
      if case .utc = time.offset { loss += 1 }
    } else if model.offset != nil, ahead != 0 {
      guard let shifted = CalendarTime(millisecondsFrom1970: (time.secondsFrom1970 - ahead * 60) * 1000, offset: .utc)
      else { return nil }
      (time.date, time.minuteOfDay, loss) = (shifted.date, shifted.minuteOfDay, 2)
    }
    let (had, places) = (time.fractionDigits(nil).count, model.fractionDigits(nil).count)
    loss += places < had ? 4 * (had - places) : min(1, places - had)
    let whole = time.dateTimeJSON(in: &scratch)
    let fraction = places == 0 ? "" : "." + time.fractionDigits(places)
    return (whole.slice(1, 11).text + [sample[10]].text + whole.slice(12, 20).text + fraction + zone, loss)
  }

  private static func time(in text: Bytes) -> CalendarTime? {
    var reader = FormatReader(text)
    return text.count == 10
      ? reader.calendarDate().map { CalendarTime(date: $0, minuteOfDay: 0) } : CalendarTime(anySpelling: text)
  }

  /// A hash that is blind to digits, to names, and to the sign of an offset. A fraction has 1 or 2 digits, 3, or more.
  private static func form(of text: Bytes) -> UInt64 {
    var (form, places) = (UInt64(1), -1)
    for byte in text {
      places = byte == .period ? 0 : places >= 0 && byte.isDigit ? places &+ 1 : -1
      if places == 2 || places > 4 { continue }
      let kind = byte.isDigit ? .digitZero : byte == .plus ? .minus : byte.isLetter && !text[0].isDigit ? 0x61 : byte
      form = form &* 0x100_0000_01B3 &+ UInt64(kind)
    }
    return form
  }
}

extension CalendarTime {
  /// Cut or padded to `count`, if that is given.
  fileprivate func fractionDigits(_ count: Int?) -> String {
    let digits =
      switch fraction {
      case .none: ""
      case .digits(let digits): digits.text
      case .milliseconds(let milliseconds): String(String(1000 + milliseconds).dropFirst())
      }
    return count.map { String((digits + String(repeating: "0", count: $0)).prefix($0)) } ?? digits
  }
}
