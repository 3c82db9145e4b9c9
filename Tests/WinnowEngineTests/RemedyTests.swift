import Testing

@testable import WinnowEngine

/// The remedies that only `repair` has.
struct RemedyTests {
  private static func member(_ schema: String) -> String { #"{"properties":{"v":\#(schema)}}"# }
  private static let things =
    #"{"type":"array","items":{"type":"object","required":["n"],"properties":{"n":{"type":"integer"}}}}"#
  private static let words = #"{"type":"array","items":{"type":"string"}}"#

  @Test(arguments: [
    Example(
      "a lone value is wrapped, and its issues keep their paths", member(things), #"{"v": {"n": "1"}, "w": 2}"#,
      #"{"v": [{"n": 1}], "w": 2}"#, "/v type converted", "/v/n type converted"),
    Example("a lone scalar", member(words), #"{"v":"[x] a"}"#, #"{"v":["[x] a"]}"#, "/v type converted"),
    Example("a lone value that is no item", member(things), #"{"v":{"m":1}}"#, "{}", "/v type dropped"),
    Example("a blank string is no item", member(words), #"{"v":""}"#, "{}", "/v blank sanitized"),
    Example(
      "a list must be asked for, not merely allowed", member(#"{"if":{"required":["a"]},"else":false}"#),
      #"{"v":{"b":1}}"#,
      "{}", "/v else dropped"),
    Example("the root is not wrapped", things, #"{"n":1}"#, nil, " type rejected"),
    Example(
      "a list of lists of itself", ##"{"type":"array","items":{"$ref":"#"}}"##, "[1,[]]", "[[]]", "/0 type rejected"),
    Example(
      "indexes give the order, and the paths", things, #"{"10":{"n":3},"2":{"n":"2"},"5":{},"0":{"n":1}}"#,
      #"[{"n":1},{"n":2},{"n":3}]"#, " type converted", "/2/n type converted", "/5/n required rejected"),
    Example("a key that is no index", member(words), #"{"v":{"0":"a","01":"b"}}"#, "{}", "/v type dropped"),
    Example("indexes over nothing that fits", member(things), #"{"v":{"0":1}}"#, "{}", "/v type dropped"),
    Example("a tuple with a gap", #"{"type":"array","prefixItems":[{},{}]}"#, #"{"1":1}"#, nil, " type rejected"),
    Example(
      "a string is unwrapped, and read as a body is", member(things),
      #"{"v":" [{\"n\":1,\"n\":\"2\",\"t\":\"a\\ud800\"}]"}"#,
      #"{"v":[{"n":2,"t":"a\#u{FFFD}"}]}"#, "/v type converted", "/v/0/n duplicateKey dropped", "/v/0/n type converted",
      "/v/0/t encoding replaced"),
    Example(
      "a key repeated at the top of a string", #"{"type":"object"}"#, #""{\"a\":1,\"a\":2}""#, #"{"a":2}"#,
      " type converted", "/a duplicateKey dropped"),
    Example("a broken list in a string is no item", member(words), #"{"v":"[\"a\","}"#, "{}", "/v type dropped"),
    Example(
      "a string with the wrong container", member(#"{"type":"object"}"#), #"{"v":"[1]"}"#, "{}", "/v type dropped"),
    Example(
      "a default is for null and for what is required",
      #"{"required":["a"],"additionalProperties":{"type":"integer","default":7},"properties":{"z":{"default":1}}}"#,
      #"{"b":null,"c":"x"}"#, #"{"b":7,"a":7}"#, "/a required replaced", "/b type replaced", "/c type dropped"),
    Example(
      "a default comes before null", #"{"required":["v"],"properties":{"v":{"type":["integer","null"],"default":7}}}"#,
      "{}",
      #"{"v":7}"#, "/v required replaced"),
    Example(
      "a default that fails", member(#"{"type":"integer","default":"7"}"#), #"{"v":null}"#, "{}", "/v type dropped"),
    Example(
      "a default that needs itself", ##"{"required":["a"],"default":{},"properties":{"a":{"$ref":"#"}}}"##, "{}", nil,
      "/a required rejected"),
    Example(
      "a catch-all", #"{"items":{"enum":["A","COLOR_UNSPECIFIED"]}}"#, #"["a","b",7,null,{}]"#,
      #"["A","COLOR_UNSPECIFIED","COLOR_UNSPECIFIED"]"#, "/0 enum converted", "/1 enum replaced", "/2 enum replaced",
      "/3 enum rejected", "/4 enum rejected"),
    Example(
      "a listed value is not unknown", #"{"items":{"enum":["a","Other"],"minLength":2}}"#, #"["a","bb"]"#,
      #"["Other"]"#,
      "/0 minLength rejected", "/1 enum replaced"),
  ])
  func examples(_ example: Example) throws {
    try example.check()
    let mended = try Filtered(example.input, schema: example.schema, FilterOptions { $0.mode = .mend })
    #expect(mended.report.outcome == .invalid && !mended.report.groups.contains { $0.action == .replaced })
  }

  @Test(arguments: [("drop", "{}"), ("keep", #"{"v":"b"}"#), ("default", #"{"v":"a"}"#)])
  func onInvalidComesFirst(onInvalid: String, output: String) throws {
    let schema = Self.member(#"{"enum":["a","unknown"],"default":"a","x-winnow":{"onInvalid":"\#(onInvalid)"}}"#)
    #expect(try Filtered(#"{"v":"b"}"#, schema: schema).output == output)
  }

  @Test func aStringIsNotUnwrappedPastTheDepthLimit() throws {
    let options = FilterOptions { $0.maxDepth = 3 }
    let filtered = try Filtered(#"["[[1]]","[[[1]]]"]"#, schema: #"{"items":{"type":"array"}}"#, options)
    #expect(filtered.output == "[[[1]]]")
  }

  @Test(arguments: [
    #"{"a":1,"p":"hush"}"#, #""[{\"a\":1,\"p\":\"hush\"}]""#, #""{\"a\":1,\"p\":\"hush\"}""#,
    #"{"3":"{\"p\":\"hush\",\"a\":1}"}"#,
  ])
  func noRemedyLetsASecretOut(value: String) throws {
    for secret in [#"{"type":"integer","writeOnly":true}"#, #"{"type":"integer","format":"password"}"#] {
      let schema = Self.member(#"{"type":"array","items":{"type":"object","properties":{"p":\#(secret)}}}"#)
      let filtered = Filtered(#"{"v":\#(value)}"#, try .compile(asOpenAPI: JSONNode(text: schema)))
      #expect(filtered.output == #"{"v":[{"a":1}]}"#)
      #expect(!filtered.report.full.text.contains("hush"))
    }
  }
}
