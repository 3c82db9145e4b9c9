import Testing

@testable import WinnowEngine

struct WriteOnlyTests {
  private static let tagged =
    #"[{"properties":{"k":{"const":"a"},"v":{"writeOnly":true}}},{"properties":{"k":{"const":"b"}}}]"#

  @Test(
    arguments: [
      (#"{"anyOf":[{"type":"object"},{"properties":{"p":{"writeOnly":true}}}]}"#, #"{"a":1,"p":"hush"}"#, #"{"a":1}"#),
      (
        #"{"anyOf":[{"type":"object"},{"properties":{"u":{"items":{"properties":{"p":{"writeOnly":true}}}}}}]}"#,
        #"{"u":[{"p":"hush"}]}"#, #"{"u":[{}]}"#
      ),
      (
        #"{"additionalProperties":{"anyOf":[{"type":"string","writeOnly":true},{"type":"null"}]}}"#,
        #"{"a":1234,"b":null}"#, #"{"b":null}"#
      ),
      (#"{"items":{"writeOnly":true}}"#, "[1,2,3,4,5,6]", "[]"),
      (#"{"items":{"anyOf":[{"type":"string","writeOnly":true},{"type":"array"}]}}"#, #"["hush",[],"hush"]"#, "[[]]"),
      (#"{"prefixItems":[{"writeOnly":true},{}]}"#, #"["hush",1]"#, "[null,1]"),
      (#"{"oneOf":\#(tagged)}"#, #"{"k":"new","v":"hush"}"#, #"{"k":"new"}"#),
      (#"{"oneOf":\#(tagged)}"#, #"{"k":"b","v":"shown"}"#, #"{"k":"b","v":"shown"}"#),
      (
        #"{"properties":{"n":{"type":"integer"}},"if":{"properties":{"n":{"const":1}}},"#
          + #""then":{"properties":{"p":{"writeOnly":true}}}}"#, #"{"n":"1","p":"hush"}"#, #"{"n":1}"#
      ),
      (#"{"properties":{"p":{"writeOnly":true,"x-winnow":{"from":"old"}}}}"#, #"{"old":"hush"}"#, "{}"),
      (#"{"patternProperties":{"^p":{"writeOnly":true}}}"#, #"{"pin":"hush","a":1}"#, #"{"a":1}"#),
      (#"{"type":"array","items":{"properties":{"p":{"writeOnly":true}}}}"#, #"{"a":1,"p":"hush"}"#, #"{"a":1}"#),
      (#"{"type":"object","properties":{"p":{"writeOnly":true}}}"#, #"[{"p":"hush"}]"#, "[{}]"),
      (#"{"properties":{"p":{"writeOnly":true}}}"#, #"[{"p":"hush"}]"#, "[{}]"),
      (#"{"items":{"properties":{"p":{"writeOnly":true}}}}"#, #"{"a":1,"p":"hush"}"#, #"{"a":1}"#),
      (#"{"properties":{"p":{"type":"array","items":{"writeOnly":true}}}}"#, #"{"p":"hush"}"#, "{}"),
      (#"{"properties":{"p":{"type":"array","items":{"writeOnly":true}}}}"#, #"{"p":{"0":"hush"}}"#, "{}"),
      (
        #"{"if":{"properties":{"p":{"writeOnly":true}}},"then":{"required":["a"]}}"#, #"{"a":1,"p":"hush"}"#,
        #"{"a":1}"#
      ),
      (#"{"contains":{"properties":{"p":{"writeOnly":true}}}}"#, #"[{"p":"hush"}]"#, "[{}]"),
      (#"{"properties":{"p":{"writeOnly":true}}}"#, #"{"p":1,"p\u200b":"hush"}"#, "{}"),
    ], [Mode.mend, .repair])
  func noneLeaves(_ example: (schema: String, body: String, output: String), mode: Mode) throws {
    let options = FilterOptions { ($0.mode, $0.neverRefuses) = (mode, true) }
    let filtered = Filtered(example.body, try .compile(asOpenAPI: JSONNode(text: example.schema)), options)
    #expect(filtered.output == example.output)
    #expect(!String(decoding: filtered.report.full, as: UTF8.self).contains("hush"))
  }

  @Test func aListThatIsSentAsAnObjectLosesThemToo() throws {
    let schema = #"{"type":"array","items":{"type":"object","properties":{"p":{"writeOnly":true}}}}"#
    let contract = try Contract.compile(asOpenAPI: JSONNode(text: schema))
    let filtered = Filtered(#"{"2":{"a":1,"p":"hush"}}"#, contract, FilterOptions { $0.mode = .mend })
    #expect(filtered.output == #"{"2":{"a":1}}"#)
  }

  private static let user = #"{"type":"object","properties":{"n":{"maximum":5},"p":{"writeOnly":true}}}"#

  @Test(
    arguments: [
      (user, #"{"a":1, "p":"hush"}"#, #"{"a":1}"#), (user, #"[{"\u0070":"hush"}]"#, "[{}]"),
      (#"{"anyOf":[\#(user),{"type":"null"}]}"#, #"{"p":"hush"}"#, "{}"), (user, #"{"p":"hush","a"#, ""),
      (#"{"properties":{"u":\#(user)}}"#, #"{"u":"{\"p\":\"hush\"}"}"#, #"{"u":"{}"}"#),
      (user, #"{"a": 1}"#, #"{"a": 1}"#),
    ])
  func noneLeavesInsideAString(schema: String, json: String, rest: String) throws {
    func body(_ json: String) -> String { JSONNode.object(["u": .string(json)]).text }
    let contract = try Contract.compile(asOpenAPI: JSONNode(text: #"{"required":["u"],"properties":{"u":\#(schema)}}"#))
    #expect(Filtered(body(json), contract, FilterOptions { $0.mode = .mend }).output == body(rest))
    for converts in [true, false] {
      let filtered = Filtered(body(json), contract, FilterOptions { ($0.convert, $0.neverRefuses) = (converts, true) })
      #expect(filtered.output?.contains("hush") == false)
      #expect(!String(decoding: filtered.report.full, as: UTF8.self).contains("hush"))
    }
    #expect(Filter().masked(Array(body(json).utf8), under: [contract])?.text.contains("hush") == false)
  }

  @Test func whatElseAStringHidIsStillWrittenBack() throws {
    let contract = try Contract.compile(asOpenAPI: JSONNode(text: #"{"properties":{"u":\#(Self.user)}}"#))
    let stored = Array(#"{"u":"{\"id\":1,\"n\":9,\"p\":\"hush\"}"}"#.utf8)
    for (write, sent) in [
      (#"{"u":{"id":1}}"#, #"{"u":"{\"id\":1,\"n\":9}"}"#), (#"{"u":{"id":1,"a":1}}"#, #"{"u":{"id":1,"n":9,"a":1}}"#),
    ] {
      let outcome = Filter().writeBack(
        Write(Array(write.utf8), .whole), over: stored, contract: contract, options: FilterOptions())
      #expect(outcome == .changed(Array(sent.utf8), restored: 1))
    }
  }

  @Test(
    arguments: [
      #"{"type":"string","writeOnly":true}"#, #"{"enum":["hush"],"default":"hush","writeOnly":true}"#,
      #"{"anyOf":[{"type":"string","writeOnly":true},{"type":"integer"}]}"#,
    ], [Mode.mend, .repair])
  func theNullInATupleFailsNothing(item: String, mode: Mode) throws {
    let contract = try Contract.compile(asOpenAPI: JSONNode(text: #"{"prefixItems":[\#(item),{"type":"integer"}]}"#))
    let filtered = Filtered(#"["hush",1]"#, contract, FilterOptions { $0.mode = mode })
    #expect(filtered.output == "[null,1]")
    #expect(filtered.issues == ["/0 writeOnly replaced"])
  }

  @Test func aListOfThemMayBeEmpty() throws {
    let contract = try Contract.compile(asOpenAPI: JSONNode(text: #"{"minItems":1,"items":{"writeOnly":true}}"#))
    #expect(Filtered(#"["hush"]"#, contract).output == "[]")
  }

  @Test(arguments: [#"{"p":"hush""#, #"{"p":"hush","a":[[[1]]]}"#])
  func aBodyThatCannotBeReadIsRefusedEvenInMend(body: String) throws {
    let contract = try Contract.compile(asOpenAPI: JSONNode(text: #"{"properties":{"p":{"writeOnly":true}}}"#))
    #expect(Filtered(body, contract, FilterOptions { ($0.mode, $0.maxDepth) = (.mend, 2) }).output == nil)
  }
}
