import Foundation
import Testing
import WinnowCore

@testable import WinnowEngine

struct ReadingTests {
  @Test(.needsShared) func parsingSuiteIsJudgedAsItsNamesSay() throws {
    var counts: [Character: Int] = [:]
    for file in try Shared.files(under: "corpora/json-parsing") {
      let filtered = Filtered(bytes: [UInt8](try Data(contentsOf: file)), nil, FilterOptions { $0.maxDepth = 600 })
      let kind = file.lastPathComponent.first ?? " "
      counts[kind, default: 0] += 1
      if kind == "y" { #expect(filtered.bytes != nil, "\(file.lastPathComponent)") }
      if kind == "n" {
        let isNearlyJSON = file.lastPathComponent.contains(/^n_(number_(NaN|(minus_)?infinity)|string_unescaped_\w+)\./)
        #expect(filtered.report.issues.first?.rule == "syntax", "\(file.lastPathComponent)")
        #expect((filtered.bytes != nil) == isNearlyJSON, "\(file.lastPathComponent)")
      }
      if let output = filtered.bytes { #expect(String(validating: output, as: UTF8.self) != nil) }
    }
    #expect(counts == ["y": 95, "n": 188, "i": 35])
  }

  @Test(arguments: [
    ("{\n  \"é\": tru }", "line 2, column 8, expected a value"), ("[1,]", "no comma before"), ("", "it is empty"),
    ("<html>", "HTML"), ("{\"a\":\"x\ny\"}", "not escaped"), ("[1, // one\n2]", "no comments"),
    ("{\"a\":[1", "ends early"), ("[\0]\0", "UTF-16"),
  ])
  func syntaxErrorsNameTheirCause(body: String, cause: String) {
    #expect(Filtered(body, nil).report.issues.first?.message.contains(cause) == true)
  }

  @Test func everyPrefixOfABodyIsASyntaxError() {
    let body = Array(#"{"a\u00e9":[-1.5e+3,true,null,"é😀\ud83d\ude00 and some plain text"],"b":{}}"#.utf8)
    for cut in 0..<body.count { #expect(Filtered(bytes: Array(body[..<cut]), nil).issues == [" syntax rejected"]) }
  }

  /// The scanner guesses keys, with the punctuation around them, from the bodies that it has read.
  @Test(arguments: ["", " ", "\n    "]) func whatAFilterHasSeenNeverChangesItsResult(space: String) {
    let item = #"{_"id":_1,_"a key of more than sixteen bytes":_{_"id":_[],_"ie":_"a"_},_"ie":_null_}"#
    let body = Array("[\(item),\(item),\(item)]".replacing("_", with: space).utf8)
    let practised = Filter()
    for index in body.indices {
      for replacement in ["", ",", "d", " ", "{", "}", "\"", ",\"id\":2,"] {
        let variant = Array(body[..<index] + replacement.utf8 + body[(index + 1)...])
        let runs = [body, variant].map { practised.run($0, contract: nil, options: FilterOptions()) }
        let (seen, fresh) = (Filtered(input: variant, result: runs[1]), Filtered(bytes: variant, nil))
        #expect(seen.bytes == fresh.bytes && seen.report.full == fresh.report.full, "\(variant.text)")
      }
    }
  }

  @Test func invalidBytesBecomeReplacementCharactersWhereverTheyStand() {
    let sequences: [[UInt8]] = [
      [0xFF], [0xC3], [0xC0, 0xAF], [0xED, 0xA0, 0x80], [0xF4, 0x90, 0x80, 0x80], [0xE2, 0x82],
    ]
    for sequence in sequences {
      for padding in 0..<20 {
        let text = [UInt8](repeating: UInt8(ascii: "a"), count: padding) + sequence
        let filtered = Filtered(bytes: [.openBrace, .quote] + text + #"":""#.utf8 + text + #""}"#.utf8, nil)
        let expected = String(decoding: text, as: UTF8.self)
        #expect(filtered.bytes == Array(#"{"\#(expected)":"\#(expected)"}"#.utf8))
        #expect(filtered.report.repaired == 2)
      }
    }
  }

  @Test func aRepeatedKeyIsFoundInEveryItemThatHasOne() {
    let filtered = Filtered(#"[{"a":1,"b":2},{"a":1,"b":2,"a":3},{"a":1,"b":2,"a":3},{"b":1,"a":2}]"#, nil)
    #expect(filtered.output == #"[{"a":1,"b":2},{"b":2,"a":3},{"b":2,"a":3},{"b":1,"a":2}]"#)
  }

  @Test func untouchedKeysAndValuesKeepTheirSpelling() {
    let filtered = Filtered(#"{ "\u0061" : 1.0 , "b\/":"\u00e9", "c" : "x\u202e" , "d":[ 1 ,2 ] }"#, nil)
    #expect(filtered.output == #"{ "\u0061" : 1.0, "b\/":"\u00e9", "c":"x", "d":[ 1 ,2 ] }"#)
  }

  @Test func anIndentedBodyStaysIndented() throws {
    let body = "[\n  {\n    \"a\": 1,\n    \"b\": \"2\"\n  },\n  7,\n  {\"b\": 3, \"a\": 1}\n]\n"
    let schema = #"{"items":{"type":"object","properties":{"a":false,"b":{"type":"integer"}}}}"#
    #expect(try Filtered(body, schema: schema).output == "[\n  {\n    \"b\": 2\n  },\n  {\"b\": 3}\n]\n")
  }

  @Test(arguments: [TextProfile.safe, .strict, .line, .multiline])
  func textCasesPassRawAndEscaped(profile: TextProfile) throws {
    for example in try JSONNode(contentsOf: Shared.cases("text.json")).items ?? [] {
      let input = try #require(example["input"]?.string)
      for body in spellings(of: input) {
        let output = try #require(Filtered(bytes: body, nil, FilterOptions { $0.text = profile }).bytes)
        #expect(try JSONNode(json: output, file: "").text == example[profile.rawValue]?.text)
      }
    }
  }

  @Test(.needsShared) func legitimateLinesStayRawAndEscaped() throws {
    let filter = Filter()
    let lines = try Data(contentsOf: Shared.url("cases/text/legit.jsonl")).split(separator: .newline)
    let changed = try lines.flatMap { spellings(of: try JSONNode(json: [UInt8]($0), file: "").string ?? "") }
      .filter { filter.run($0, contract: nil, options: FilterOptions()).report.hasIssues }
    #expect(lines.count > 12_000 && changed.isEmpty)
  }

  @Test func filesCarryTheirLines() throws {
    let node = try JSONNode(text: "\u{FEFF}{\r\n\"a\":\r\n[1,\r\n2],\r\n\"b\":1,\"b\":2}")
    #expect(node.members?.map(\.position.line) == [2, 5])
    #expect(node["a"]?.items?.map(\.position.line) == [3, 4])
    #expect(node.text == #"{"a":[1,2],"b":2}"#)
  }

  private func spellings(of text: String) -> [[UInt8]] {
    var raw = Buffer<UInt8>()
    text.withBytes { StringSyntax.quote($0, into: &raw) }
    let escaped = text.utf16.map { String(format: "\\u%04X", $0) }.joined()
    return [Array(raw.all), JSONNode.string(text).serialized, Array("\"\(escaped)\"".utf8)]
  }
}
