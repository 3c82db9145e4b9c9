import Foundation
import Testing

@testable import WinnowEngine

/// The conversions, which `mend` and `repair` share.
struct ConversionTests {
  /// Checks what a required member becomes in both modes. Nil if it must not be converted.
  private func expect(
    _ value: String, under schema: String, becomes expected: String?,
    _ configure: (inout FilterOptions) -> Void = { _ in }
  ) throws {
    let contract = try Contract.compile(#"{"required":["v"],"properties":{"v":\#(schema)}}"#)
    for mode in expected == nil ? [Mode.mend] : [.mend, .repair] {
      var options = FilterOptions(configure)
      options.mode = mode
      let filtered = Filtered(#"{"v":\#(value)}"#, contract, options)
      #expect(filtered.output == #"{"v":\#(expected ?? value)}"#, "\(value) under \(schema)")
      #expect(
        filtered.report.groups.first?.action == (expected == nil ? .kept : .converted), "\(value) under \(schema)")
    }
  }

  private func expect(
    texts: KeyValuePairs<String, String?>, under schema: String, _ configure: (inout FilterOptions) -> Void = { _ in }
  ) throws {
    for (text, expected) in texts {
      try expect("\"\(text)\"", under: schema, becomes: expected.map { "\"\($0)\"" }, configure)
    }
  }

  private static let dateTime = #"{"type":"string","format":"date-time"}"#

  /// Under AddressSanitizer this also shows that the scan of the arena's first value reads nothing before it.
  @Test func aShortListedValueMayEndBeyondASCII() throws {
    try expect(texts: [" é": "é", " 日": "日"], under: #"{"enum":["é","日"]}"#)
  }

  @Test func booleansAndNumbers() throws {
    let cases: KeyValuePairs<String, KeyValuePairs<String, String?>> = [
      "boolean": [
        #""1""#: "true", #""0""#: "false", #""tRuE""#: "true", "0": "false", #""yes""#: nil, #""01""#: nil, "2": nil,
      ],
      "number": [#"" 2.50\n""#: "2.50", #""\u00a01e2""#: "1e2", #""1,5""#: nil, #""1 000""#: nil, #""NaN""#: nil],
      "integer": [
        #""4.0""#: "4", #"" -1.50e2""#: "-150", #""-0.0""#: "0", #""1e20""#: "100000000000000000000", #""4.5""#: nil,
        #""1e999999""#: nil, #""007""#: nil, #"" ""#: nil,
      ],
    ]
    for (type, values) in cases {
      for (value, expected) in values { try expect(value, under: #"{"type":"\#(type)"}"#, becomes: expected) }
    }
  }

  @Test(arguments: [("3.0.3", "[3,100,0]"), ("3.1.0", "[3.0,1e2,-0.0]")])
  func aWholeDecimalIsAnIntegerFromOpenAPI31(version: String, output: String) throws {
    let schemas = #"{"Root":{"items":{"anyOf":[{"type":"string"},{"type":"integer"}]}}}"#
    #expect(Filtered("[3.0,1e2,-0.0]", try .compile(openAPI: version, schemas: schemas)).output == output)
  }

  @Test func listedValues() throws {
    try expect(
      texts: ["ios": "IOS", " Web\\t": "web", "ÉTÉ": "été", "ab": nil, " Ab": nil, "i os": nil, "3": nil],
      under: #"{"type":"string","enum":["IOS","web","été","Ab","aB"]}"#)
    try expect(texts: ["B": "b"], under: #"{"oneOf":[{"const":"a"},{"const":"b"},{"type":"null"}]}"#)
  }

  @Test(arguments: ["oneOf", "anyOf"]) func aUnionsTag(keyword: String) throws {
    func union(_ tags: String...) -> String {
      let branches = tags.map { #"{"properties":{"k":{"const":"\#($0)"},"n":{"type":"integer"}}}"# }
      return #"{"\#(keyword)":[\#(branches.joined(separator: ","))]}"#
    }
    try expect(#"{"k":" BANK","n":"1"}"#, under: union("card", "bank"), becomes: #"{"k":"bank","n":1}"#)
    try expect(#"{"k":"Ab"}"#, under: union("ab", "AB"), becomes: nil)
    try expect(#"{"k":"BANK"}"#, under: union("card", "bank"), becomes: nil) { $0.convert = false }
  }

  @Test func dateTimes() throws {
    try expect(
      texts: [
        "2030-02-03 04:05:06.120-00:00": "2030-02-03T04:05:06.120-00:00", "2030-02-03t04:05z": "2030-02-03T04:05:00Z",
        "2030-02-03T04:05:06.1234567891+0530": "2030-02-03T04:05:06.1234567891+05:30",
        "2030-02-03 04:05:06-08": "2030-02-03T04:05:06-08:00", "2030-02-03 04:05:06 UTC": "2030-02-03T04:05:06Z",
        "2030-02-03 04:05:06 +0100": "2030-02-03T04:05:06+01:00",
        "2030-01-02 03:04:05 +0000 UTC": "2030-01-02T03:04:05+00:00",
        "2030-01-02 03:04:05.5 +1000 AEST": "2030-01-02T03:04:05.5+10:00",
        "2030-01-02 03:04:05 -0300 -03": "2030-01-02T03:04:05-03:00",
        "2030-01-02 03:04:05 +0100 PM": nil, "2030-01-02 03:04:05 +0100 ": nil, "2030-01-02 03:04:05 UTC CET": nil,
        "Sun, 03 Feb 2030 04:05:06 GMT": "2030-02-03T04:05:06Z", "Sun, 3 Feb 2030 04:05 GMT": "2030-02-03T04:05:00Z",
        "Sunday, 03-Feb-30 04:05:06 GMT": "2030-02-03T04:05:06Z",
        "Sunday, 06-Nov-94 08:49:37 GMT": "1994-11-06T08:49:37Z",
        "Sun, 03-Feb-2030 04:05:06 GMT": "2030-02-03T04:05:06Z", "Monday, 06-Nov-94 08:49:37 GMT": nil,
        "Sun Nov  6 08:49:37 1994": "1994-11-06T08:49:37Z", "Wed Nov 16 08:49:37 1994": "1994-11-16T08:49:37Z",
        "Sun Nov 31 08:49:37 1994": nil, "Sun Nov  6 08:49:37 CST 1994": nil,
        #"\/Date(1896321906070)\/"#: "2030-02-03T04:05:06.070Z",
        "/Date(1896321906000-0800)/": "2030-02-02T20:05:06-08:00",
        "/Date(-1)/": "1969-12-31T23:59:59.999Z", "/Date(-62135596800000)/": "0001-01-01T00:00:00Z",
        "2030-02-03T04:05:06": nil, "2030-02-03": nil, "2030-02-30 04:05:06Z": nil, "2030-02-03 04:05:06 CST": nil,
        "03/02/2030 04:05Z": nil, "2030-02-03 04:05:60Z": nil, "2030-02-03 04:05:06+053": nil, "2030-02-03 04Z": nil,
        "/Date(999999999999999999)/": nil, "/Date(-999999999999999999)/": nil, "/Date()/": nil, "": nil,
      ], under: Self.dateTime)
    try expect("1896321906", under: Self.dateTime, becomes: nil)
    try expect(
      texts: ["2030-02-03 04:05Z": "2030-02-03T04:05:00Z"], under: #"{"anyOf":[\#(Self.dateTime),{"type":"null"}]}"#)
  }

  @Test func dates() throws {
    try expect(
      texts: [
        "2030-02-03T00:00:00": "2030-02-03", "2030-02-03 00:00:00.000+05:30": "2030-02-03",
        "Sun, 03 Feb 2030 00:00:00 GMT": "2030-02-03", "2030-02-03T00:00:00.000001Z": nil, "2030-02-03T00:00:01": nil,
      ], under: #"{"format":"date"}"#)
  }

  @Test func daysAreCountedAsFoundationCountsThem() throws {
    var random = SeededGenerator(seed: 1)
    // Before 1582, Foundation's calendar is the Julian one.
    for days in (0..<2000).map({ _ in Int.random(in: -140_000...2_932_896, using: &random) }) + (10950...11030) {
      let date = try #require(CalendarDate(daysFrom1970: days))
      let expected = Date(timeIntervalSince1970: Double(days * 86400)).formatted(.iso8601.year().month().day())
      #expect(
        String(format: "%04d-%02d-%02d", date.year, date.month, date.day) == expected && date.daysFrom1970 == days)
    }
  }

  @Test(arguments: [
    ("utc", "2030-07-01 12:00:00.50", "2030-07-01T12:00:00.50Z"),
    ("-0330", "2030-07-01T12:00", "2030-07-01T12:00:00-03:30"),
    ("UTC", "2030-07-01 12:00+02", "2030-07-01T12:00:00+02:00"),
    ("europe/oslo", "2030-07-01T12:00:00", "2030-07-01T12:00:00+02:00"),
    ("Europe/Oslo", "2030-03-31T02:30:00", "2030-03-31T02:30:00+01:00"),
    ("Europe/Oslo", "2030-03-31T03:00:00", "2030-03-31T03:00:00+02:00"),
    ("America/New_York", "2030-11-03T01:30:00", "2030-11-03T01:30:00-04:00"),
    ("America/New_York", "2030-11-03T02:00:00", "2030-11-03T02:00:00-05:00"),
    ("Asia/Kolkata", "2030-01-01T00:00:00", "2030-01-01T00:00:00+05:30"),
    ("America/New_York", "0001-01-01T00:00:00", "0001-01-01T00:00:00-04:56"),
  ])
  func aZoneIsGivenToTimesWithoutOne(name: String, text: String, expected: String) throws {
    let zone = try #require(DateRules.Zone(name))
    try expect(texts: [text: expected], under: Self.dateTime) { $0.dates.zone = zone }
  }

  /// The last day is 32,768 days before the first, and so takes its place among those that are remembered.
  @Test func aZoneRemembersEachDayApart() throws {
    let zone = try #require(DateRules.Zone("America/New_York"))
    for _ in 0..<2 {
      for (day, offset) in [("2030-07-01", "-04:00"), ("2030-01-01", "-05:00"), ("1940-10-13", "-05:00")] {
        try expect(texts: ["\(day)T12:00:00": "\(day)T12:00:00\(offset)"], under: Self.dateTime) {
          $0.dates.zone = zone
        }
      }
    }
  }

  @Test(arguments: ["IST", "Mars/Olympus", "+25:00", ""]) func aZoneMustBeKnownAndUnambiguous(name: String) {
    #expect(DateRules.Zone(name) == nil)
  }

  @Test(arguments: [
    (DateRules.Unit.seconds, "1896321906.5", "2030-02-03T04:05:06.500Z" as String?),
    (.seconds, "1.896321906e9", "2030-02-03T04:05:06Z"),
    (.seconds, "1896321906.9999", "2030-02-03T04:05:06.999Z"), (.seconds, "0.0004", "1970-01-01T00:00:00Z"),
    (.seconds, "-0.0004", "1969-12-31T23:59:59.999Z"), (.seconds, "0", "1970-01-01T00:00:00Z"),
    (.milliseconds, "1896321906007", "2030-02-03T04:05:06.007Z"), (.seconds, "1896321906007", nil),
    (.seconds, "1e99999999999999999999", nil), (.seconds, #""1896321906""#, nil),
  ])
  func numbersCountFromTheEpoch(unit: DateRules.Unit, number: String, expected: String?) throws {
    try expect(number, under: Self.dateTime, becomes: expected.map { "\"\($0)\"" }) { $0.dates.epoch = unit }
  }

  @Test(arguments: [
    (DateRules.Unit.seconds, #"["2030-02-03T04:05:59Z","2030-02-03T04:05:06+05:30",null,"2030-02-03T04:05:06Z"]"#),
    (.milliseconds, #"["2030-02-03T04:05:59.999Z","2030-02-03T04:05:06.000+05:30",null,"2030-02-03T04:05:06.100Z"]"#),
  ])
  func everyDateTimeGetsOneSpelling(unit: DateRules.Unit, output: String) throws {
    let schema =
      #"{"properties":{"at":{"items":{"anyOf":[\#(Self.dateTime),{"type":"null"}]}},"note":{"type":"string"}}}"#
    let times = #"["2030-02-03t04:05:59.9999z","2030-02-03T04:05:06+05:30",null,"\u0032030-02-03T04:05:06.1Z"]"#
    let note = #""note":"2030-02-03T04:05:06.1Z""#
    let filtered = try Filtered(#"{"at":\#(times),\#(note)}"#, schema: schema, FilterOptions { $0.dates.format = unit })
    #expect(filtered.output == #"{"at":\#(output),\#(note)}"#)
    #expect(filtered.report.outcome == .valid && !filtered.report.hasIssues)
  }

  @Test func links() throws {
    try expect(
      texts: [
        #"http://a.example/é b|^`<\">?p[n]=1#x#y"#: "http://a.example/%C3%A9%20b%7C%5E%60%3C%22%3E?p%5Bn%5D=1#x%23y",
        "http://u@[::1]:80/a%20b 100%": "http://u@[::1]:80/a%20b%20100%25",
        "https://a.example?q=a b": "https://a.example?q=a%20b",
        "https://é.example/a b": nil, "https://a.example b/": nil, #"https://a.example\\@b.example/ c"#: nil,
        #"https://a.example/a\\b"#: nil, "https://a.example/{id}": nil, #"https://a.example/a\u202eb"#: nil,
        #"https://a.example/a\nb"#: nil, "https://a.example/a ": nil, " https://a.example/a": nil, "/a b": nil,
        "Note: call me": nil, "https://a.example/1 https://a.example/2": nil, #"https://a.example/\ufffd"#: nil,
      ], under: #"{"format":"uri"}"#)
  }

  @Test func emptyValues() throws {
    try expect(#"" ""#, under: #"{"type":["integer","null"]}"#, becomes: "null")
    try expect(#""""#, under: #"{"format":"date"}"#, becomes: nil)
    try expect("null", under: #"{"type":"array"}"#, becomes: "[]")
    try expect("null", under: #"{"type":"array","minItems":1}"#, becomes: nil)
    try expect("{ }", under: #"{"type":"array"}"#, becomes: "[]")
    try expect("[]", under: #"{"type":"object"}"#, becomes: "{}")
    try expect("[]", under: #"{"type":"object","required":["a"]}"#, becomes: nil)
    try expect("null", under: #"{"type":"object"}"#, becomes: nil)
    try expect("null", under: #"{"type":"array"}"#, becomes: nil) { $0.convert = false }
  }

  @Test(arguments: [
    Example("null as an item", #"{"items":{"type":"array"}}"#, "[null]", "[[]]", "/0 type converted"),
    Example(
      "null for an optional list", #"{"properties":{"a":{"type":"array"}}}"#, #"{"a":null}"#, "{}", "/a type dropped"),
    Example("an empty object at the root", #"{"type":"array"}"#, "{}", nil, " type rejected"),
    Example("an empty list at the root", #"{"type":"object"}"#, "[]", nil, " type rejected"),
  ])
  func thePlaceOfAnEmptyValueMatters(_ example: Example) throws { try example.check() }

  @Test func oneFormatCanBeTolerated() throws {
    let schema = #"{"properties":{"u":{"format":"uri"},"d":{"format":"date"},"n":{"format":"int32"}}}"#
    let options = FilterOptions(tolerating: ["format:uri", "format:int32"])
    let filtered = try Filtered(#"{"u":"/a","d":"x","n":1e10}"#, schema: schema, options)
    #expect(filtered.issues == ["/u format warned", "/d format dropped", "/n format warned"])
  }
}
