import Foundation
import Testing
import WinnowCore

@testable import WinnowEngine

struct FormatTests {
  @Test func anISBNIsJudgedHoweverItIsGrouped() {
    var random = SeededGenerator(seed: 1)
    for _ in 0..<3000 {
      let digits = (0..<random.pick([12, 13, 13, 13, 14])).map { _ in Int.random(in: 0...9, using: &random) }
      let sum = digits.enumerated().reduce(0) { $0 + $1.element * ($1.offset % 2 == 0 ? 1 : 3) }
      let text = digits.map { "\($0)\(random.pick(["", "", "", "-", " ", "--"]))" }.joined()
      #expect(text.withBytes(Format.isbn13.accepts) == (digits.count == 13 && sum % 10 == 0), "\(text)")
      #expect(!text.replacing(/[- ]/, with: ":").withBytes(Format.isbn13.accepts) || text.count == 13)
    }
  }

  @Test(.needsShared) func everyFormatCaseOfTheSuitePasses() throws {
    var checked = 0
    for file in try Shared.files(under: "corpora/json-schema-suite/tests") where file.path.contains("/format/") {
      for group in try JSONNode(json: Array(Data(contentsOf: file)), file: file.path).items ?? [] {
        guard let format = group["schema"]?["format"]?.string.flatMap(Format.init) else { continue }
        for test in group["tests"]?.items ?? [] {
          guard let text = test["data"]?.string else { continue }
          #expect(text.withBytes(format.accepts) == test["valid"]?.bool, "\(format): \(text.debugDescription)")
          checked += 1
        }
      }
    }
    #expect(checked > 1000)
  }

  static let examples: [(Format, valid: [String], invalid: [String])] = [
    (
      .isbn13, ["9780306406157", "978-0 306-40615-7"],
      ["9780306406158", "978030640615", "09780306406157", "9990009780306406157", "９780306406157", ""]
    ),
    (.isbn10, ["0306406152", "0-8044-2957-X", "080442957x"], ["0306406153", "X306406152", "03064061520"]),
    (.iban, ["GB82 WEST 1234 5698 7654 32", "de89370400440532013000"], ["GB82WEST12345698765433", "1B82", "GB82"]),
    (.luhn, ["4111 1111 1111 1111", "79927398713"], ["79927398710", "0", "", "- -", "4111x"]),
    (.byte, ["", "YQ==", "YWI=", "YW+/"], ["YQ", "Y===", "YQ==YQ==", "YW\nI="]),
    (.dateTime, ["2024-02-29T23:59:60Z"], ["2023-02-29T00:00:00Z", "2024-01-01 00:00:00Z", "2024-01-01T00:00:00"]),
    (.uri, ["https://a.example:8/b?c#d", "http://u:p@[::1]/"], ["//a.example", "http://a b", "http://a/#b#c"]),
    (.hostname, ["a.example", "xn--bcher-kva.example"], ["a..example", "xn--a.example"]),
  ]

  @Test(arguments: examples) func verdicts(format: Format, valid: [String], invalid: [String]) {
    #expect((valid + invalid).filter { $0.withBytes(format.accepts) } == valid)
  }

  @Test func noDamagedValueTraps() {
    var random = SeededGenerator(seed: 2)
    let seeds = Self.examples.flatMap(\.valid) + ["P1Y2MT3H", "\"a\\\"\"@[IPv6:::1]", "{+a:3,b*}", "(?<n>[a-\\u{62}])"]
    for _ in 0..<500 {
      let text = String(random.pick(seeds).prefix(random.pick(Array(0...30)))) + random.pick(seeds).dropFirst(5)
      let accepted = Format.allCases.filter { text.withBytes($0.accepts) }
      #expect(!accepted.contains(.uri) || accepted.contains(.uriReference) && accepted.contains(.iri), "\(text)")
    }
  }

  @Test(arguments: [
    ("1970-01-01", 0, 0), ("0000-01-01", -62_167_219_200, 0), ("2024-03-01", 1_709_251_200, 0),
    ("1969-12-31T23:00:01.25-01:00", 1, 250_000_000), ("2000-02-29t12:00:00.1234567891z", 951_825_600, 123_456_789),
  ])
  func timestamps(text: String, seconds: Int, nanoseconds: Int) {
    #expect(text.withBytes(Timestamp.init).map { [$0.seconds, $0.nanoseconds] } == [seconds, nanoseconds])
  }

  @Test func aURLRuleMatchesWholeHosts() {
    let rule = URLRule(schemes: ["HTTPS"], hosts: ["Covers.example", "*.cdn.example"])
    let good = ["https://covers.example/a", "HTTPS://COVERS.example:8443", "https://a.b.cdn.example/?x"]
    let bad = [
      "http://covers.example", "https://covers.example.evil.example", "https://covers.example@evil.example",
      "https://u@covers.example", "https://cdn.example", "https://.cdn.example", "https://evilcdn.example",
      "https://evil.example%2F.cdn.example", "https://evil.example\\.cdn.example", "https:covers.example", "/a", "",
    ]
    #expect((good + bad).filter { $0.withBytes(rule.accepts) } == good)
  }

  @Test func aURLNeedsAHostUnlessItsListedSchemeHasNone() {
    let urls = ["https://a.example", "mailto:a@b.example", "https:///a", "javascript:alert(1)"]
    let (open, listed) = (URLRule(schemes: nil, hosts: nil), URLRule(schemes: ["https", "mailto"], hosts: nil))
    #expect(urls.map { $0.withBytes(open.accepts) } == [true, false, false, false])
    #expect(urls.map { $0.withBytes(listed.accepts) } == [true, true, false, false])
  }
}
