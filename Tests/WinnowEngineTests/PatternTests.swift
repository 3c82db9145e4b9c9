import Foundation
import Testing
import WinnowCore

@testable import WinnowEngine

struct PatternTests {
  private func verdicts(_ source: String, _ texts: [String]) throws -> [Bool?] {
    let pattern = try Pattern(source)
    var matcher = PatternMatcher()
    var budget = 5_000_000 + 400 * texts.reduce(0) { $0 + $1.utf8.count }
    return texts.map { text in text.withBytes { matcher.matches(pattern, $0, budget: &budget) } }
  }

  static let examples: [(String, matching: [String], others: [String])] = [
    ("", ["", "a"], []), ("^abc$", ["abc"], ["abc\n", ""]), ("b+c", ["abbc"], ["ac"]), ("a*", [""], []),
    (#"^\d\w$"#, ["1_"], ["٣a", "1é"]), (#"^\s$"#, ["\u{A0}", "\u{FEFF}", "\u{B}"], ["\u{85}", "a"]),
    (#"^[^\S\n]$"#, [" ", "\u{3000}"], ["\n", "a", "😀"]), ("^.$", ["😀", "\u{85}"], ["\u{2028}", "\r"]),
    (#"^\v\cC\0\x41$"#, ["\u{B}\u{3}\0A"], ["\n\u{3}\0A"]), (#"^[\w-.]+\_$"#, ["a-._"], ["a/_"]),
    (#"^\ud83d\ude00\u{1F600}[\ud800-\udfff]?$"#, ["😀😀"], ["😀"]), ("^[^][]?$", ["\n"], ["", "ab"]),
    (#"^\p{Letter}\p{gc=Nd}\P{Script=Greek}\p{Assigned}$"#, ["é٣aa"], ["é٣λa"]), ("^[[:a]{,}]$", [":{,}]"], ["a"]),
    ("^[[:alnum:]]+$", ["abc1"], ["a-b", "é", "a]"]),
    ("^[^[:space:][:digit:]_][[:^alpha:]]$", ["a1"], ["1a", "_1", "aa"]),
    (#"^\p{Alnum}[\p{XDigit}-]$"#, ["z-", "zf"], ["zz"]), ("/api/", ["/api/a"], ["api"]),
    (#"^[a&\[]$"#, ["&", "["], ["b"]),
    (#"^(?<q>['"])(a)?.*\k<q>\2$"#, ["'b'", "'aba'a"], ["'b\""]), (#"^\101(?=b)(?<!x)\Bb$"#, ["Ab"], ["A"]),
    ("^(?:a|bc){2,3}?$|^z", ["abc", "zz"], ["a", "aaaa"]), (#"(?i)\Aab\z"#, ["AB"], ["AABz"]), ("(?s)^.$", ["\n"], []),
    (#"^a:/\/é\.\\"#, [#"a://é.\"#, #"a://é.\b"#], [#"a://éx\"#, "a://é.", #" a://é.\"#]), ("^", ["", "a"], []),
    ("^a.", ["ab"], ["a"]), (#"^a\d"#, ["a1"], ["ad"]), ("^ab?", ["a"], ["b"]), ("^a|b", ["cb"], ["ca"]),
  ]

  @Test(arguments: examples) func patternsMeanWhatECMAScriptSays(source: String, matching: [String], others: [String])
    throws
  {
    #expect(try verdicts(source, matching + others) == matching.map { _ in true } + others.map { _ in false })
  }

  @Test(arguments: [
    "(", "a)", "[a", "*a", "a**", "a{2,1}", "[z-a]", "\\", #"\h"#, #"\k<n>"#, #"\p{Nope}"#, "(?>a)",
    "[a-z&&[^b]]", "/^a$/i", "/abc/g", "/^a$/", "[:alnum:]", "[[:alphanum:]]", "[a-z-[aeiou]]", "a{,2}",
  ])
  func aBadPatternIsRefused(source: String) {
    #expect(throws: Problem.self) { try Pattern(source) }
  }

  @Test func countsMayExceedTheLibrarysLimit() throws {
    let texts = [1, 2, 65536, 65537, 140_000, 140_001].map { String(repeating: "a", count: $0) }
    #expect(try verdicts("^.{2,140000}$", texts) == [false, true, true, true, true, false])
    #expect(try verdicts("^a{65537,2147483647}$", texts) == [false, false, false, true, true, true])
  }

  @Test(arguments: [(1, 1024), (0, 5000), (1056, 1057), (3000, 70000)])
  func aGroupMayRepeatManyTimes(least: Int, most: Int) throws {
    let counts = [0, 1, 31, 32, 33, 1023, 1024, 1025, least - 1, least, (least + most) / 2, most - 1, most, most + 1]
      .filter { $0 >= 0 }
    let found = try verdicts("^([a-z]|[0-9]){\(least),\(most)}$", counts.map { String(repeating: "7", count: $0) })
    #expect(found == counts.map { (least...most).contains($0) })
  }

  @Test func largeRepeatsNestAndKeepTheirFlags() throws {
    let texts = ["ab.C1.x", "ab.X", "ab..x", String(repeating: "a", count: 256) + ".x"]
    #expect(try verdicts(#"^(?i:(([a-z]|\d){1,255}\.){1,127})x$"#, texts) == [true, false, false, false])
  }

  @Test(arguments: ["^(a+)+$", "^(a|a)*$", "(?:a+)b$", "^a*a*a*$", #"^(a*)\1*b"#, "(?=.*c)", "a{20000}b"])
  func runawayMatchingIsUndecided(source: String) throws {
    #expect(try verdicts(source, [String(repeating: "a", count: 30000) + "!b!"]) == [nil])
  }

  @Test func manyMediumStringsShareOneBudget() throws {
    let found = try verdicts("(a+)b$", Array(repeating: String(repeating: "a", count: 2000) + "!b", count: 50))
    #expect(found.first == .some(false) && found.last == .some(nil))
  }

  @Test func longStringsStillGetAVerdict() throws {
    let text = String(repeating: "QUJD", count: 500_000)
    let base64 = "^(?:[A-Za-z0-9+/]{4})*(?:[A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?$"
    #expect(try verdicts(base64, [text, text + "!"]) == [true, false])
    #expect(try verdicts(#"\S+@\S+"#, [text + " @", text + "@a"]) == [false, true])
  }
}
