import Testing

@testable import WinnowEngine

struct ReportTests {
  @Test func issuesAreGroupedWorstFirstAndActionsCountedOnce() throws {
    let schema = """
      {"items":{"required":["id","t"],"additionalProperties":{"type":"object","additionalProperties":false},
        "properties":{"id":{},"t":{},"n":{"maximum":1,"multipleOf":2,"x-winnow":{"warn":{"minimum":0}}}}}}
      """
    let body = #"[{"id":1,"t":"a\u202e","n":-2},{"n":3},{"id":1,"t":1,"a@b.example":{"x/y":1},"name":{"k":1}}]"#
    let header = String(decoding: try Filtered(body, schema: schema).report.header, as: UTF8.self)
    let groups = [
      ("/*/id", "required", "rejected", 1, "/1/id"), ("/*/t", "required", "rejected", 1, "/1/t"),
      ("/*/n", "maximum", "dropped", 1, "/1/n"), ("/*/n", "multipleOf", "dropped", 1, "/1/n"),
      ("/*/*/*", "additionalProperties", "dropped", 2, "/2/*/*"), ("/*/n", "minimum", "warned", 1, "/0/n"),
      ("/*/t", "text", "sanitized", 1, "/0/t"),
    ].map { #"{"path":"\#($0)","rule":"\#($1)","action":"\#($2)","count":\#($3),"first":"\#($4)"}"# }
    let counts = #""rejected":1,"repaired":3,"sanitized":1,"warnings":1"#
    #expect(header == #"{"outcome":"repaired",\#(counts),"issues":[\#(groups.joined(separator: ","))]}"#)
  }

  @Test func theHeaderStaysSmallAndPrintableWhileCountsStayExact() throws {
    let names = (0..<1500).map { "nämé\($0)" }
    let schema = "{\"properties\":{" + names.map { "\"\($0)\":false" }.joined(separator: ",") + "}}"
    var report = try Filtered("{" + names.map { "\"\($0)\":1" }.joined(separator: ",") + "}", schema: schema).report
    report.contract = String(repeating: "😀\n", count: 500)
    let header = try JSONNode(json: report.header, file: "")
    #expect(report.header.count <= 1024 && report.header.allSatisfy { (0x20..<0x7F).contains($0) })
    #expect(header["repaired"]?.number == "1500")
    #expect(header["more"]?.number == String(1500 - (header["issues"]?.items?.count ?? 0)))
    let full = try JSONNode(json: report.full, file: "")
    #expect(full["issues"]?.items?.count == 1000 && full["more"]?.number == "500")
  }

  @Test func theFullReportShowsTheUpstreamsValueBriefly() throws {
    let body = #"{"a/b":"\#(String(repeating: "\\ud83d\\ude00", count: 200))","n":1.50,"o":{}}"#
    let issues = try Filtered(body, schema: #"{"additionalProperties":false}"#).report.issues
    #expect(issues.map(\.path) == ["/a~1b", "/n", "/o"])
    #expect(issues.map(\.value) == [String(repeating: "😀", count: 80) + "...", "1.50", nil])
  }

  @Test func keysInsideASecretAndTokensAnywhereAreHidden() throws {
    let token = "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.c2ln"
    let body = #"{"credentials":{"live_abc":1},"note":"\#(token)","max_tokens":7}"#
    let schema = #"{"properties":{"credentials":{"additionalProperties":false}},"additionalProperties":false}"#
    let report = try Filtered(body, schema: schema).report
    #expect(report.groups.map(\.first).contains("/credentials/*"))
    let masked = try #require(Filter().masked(Array(body.utf8)))
    for shown in [report.full, masked].map({ String(decoding: $0, as: UTF8.self) }) {
      #expect(!shown.contains("live_abc") && !shown.contains("eyJ") && shown.contains("7"))
    }
  }

  @Test func secretsAppearInNoReportAndNoShownBody() throws {
    let contract = try Contract.compile(
      """
      {"additionalProperties":{"additionalProperties":false},"properties":{
        "pin":{"writeOnly":true,"maxLength":1},"code":{"format":"password","maxLength":1,"x-winnow":{"from":"old"}},
        "keys":{"items":{"format":"password","maxLength":1},"x-winnow":{"gather":"k{n}"}},"shown":{"maxLength":1},
        "u":{"oneOf":[{"properties":{"t":{"const":1},"v":{"writeOnly":true}}}]}}}
      """)
    let body = """
      {"pin":"hush","pin":"hush","old":"hush","k1":"hush","u":{"t":2,"v":"hush\\u202e"},"myToken":{"in":"hush"},
       "x":{"PASS\\u200bWORD":"hush"},"shown":"plain"}
      """
    let masked = try #require(Filter().masked(Array(body.utf8), under: [contract]))
    for shown in [Filtered(body, contract).report.full, masked].map({ String(decoding: $0, as: UTF8.self) }) {
      #expect(!shown.contains("hush") && shown.contains("plain"))
    }
  }
}
