import Testing

@testable import WinnowEngine

/// Features that are right alone and could be wrong together.
struct CombinationTests {
  @Test(arguments: [
    Example(
      "a default is cleaned and picked like any value",
      #"{"properties":{"p":{"type":"object","default":{"a":"x ","é":1,"z":0},"x-winnow":{"onInvalid":"default","pick":true},"#
        + #""properties":{"a":{"x-winnow":{"text":"line"}},"é":{}}}}}"#, #"{"p":1}"#, #"{"p":{"a":"x","é":1}}"#,
      "/p type replaced", "/p/a text sanitized"),
    Example(
      "a rule reads a default's members, not the former ones",
      #"{"properties":{"p":{"default":{},"x-winnow":{"onInvalid":"default","assert":["self.a <= self.bb"]}}}}"#,
      #"{"p":{"a":5,"bb":1}}"#, #"{"p":{}}"#, "/p assert replaced"),
    Example(
      "no branch cleans a link for another", #"{"items":{"anyOf":[{"const":""},{"format":"uri"}]}}"#,
      #"["https://pay\u200bpal.example/"]"#, "[]", "/0 text warned", "/0 const rejected"),
    Example(
      "a condition sees its member converted",
      #"{"properties":{"n":{"type":"integer"}},"if":{"properties":{"n":{"const":0}}},"else":{"properties":{"why":false}}}"#,
      #"{"n":"0","why":"sold out"}"#, #"{"n":0,"why":"sold out"}"#, "/n type converted"),
    Example(
      "a member that is dropped requires nothing",
      #"{"properties":{"a":{"type":"integer"},"b":{"type":"integer"}},"dependentRequired":{"a":["b"]}}"#,
      #"{"a":"x","b":"y"}"#, "{}", "/a type dropped", "/b type dropped"),
    Example(
      "pick waits for clean text, and spares what a condition reads",
      #"{"x-winnow":{"pick":true},"if":{"required":["k"],"properties":{"k":{"const":"a"}}},"then":{"properties":{"x":{}}}}"#,
      #"{"k":"a\u202e","x":1,"z":2}"#, #"{"k":"a","x":1}"#, "/k text sanitized"),
    Example(
      "maxItems counts what references and uniqueBy leave",
      #"{"maxItems":2,"x-winnow":{"uniqueBy":"id"},"items":{"properties":{"to":{"x-winnow":{"references":{"in":"/*/id"}}}}}}"#,
      #"[{"id":1},{"id":1},{"id":2}]"#, #"[{"id":1},{"id":2}]"#, "/1 uniqueBy rejected"),
    Example(
      "a reference that is cut off takes nothing along",
      #"{"items":{"required":["rel"],"properties":{"rel":{"maxItems":1,"x-winnow":{"onInvalid":"truncate"},"#
        + #""items":{"type":"integer","x-winnow":{"references":{"in":"/*/id"}}}}}}}"#,
      #"[{"id":1,"rel":[1,99]},{"id":2,"rel":[1]}]"#, #"[{"id":1,"rel":[1]},{"id":2,"rel":[1]}]"#,
      "/0/rel/1 references replaced", "/0/rel maxItems replaced"),
    Example(
      "a reference is one branch among others",
      #"{"properties":{"r":{"items":{"anyOf":[{"x-winnow":{"references":{"in":"/ids/*"}}},{"const":"none"}]}}}}"#,
      #"{"ids":["a"],"r":["a","none","b"]}"#, #"{"ids":["a"],"r":["a","none"]}"#, "/r/2 references rejected"),
    Example(
      "a rejected item's dangling reference is reported too",
      #"{"items":{"required":["id","to"],"properties":{"to":{"x-winnow":{"references":{"in":"/*/id"}}}}}}"#,
      #"[{"to":9}]"#, "[]", "/0/id required rejected", "/0/to references rejected"),
    Example(
      "a tag is cleaned by its own profile",
      #"{"oneOf":[{"properties":{"k":{"const":"a","x-winnow":{"text":"line"}}}},{"properties":{"k":{"const":"b"}}}]}"#,
      #"{"k":"a "}"#, #"{"k":"a"}"#, "/k text sanitized"),
    Example(
      "a rule skips a kept member, also after a test",
      #"{"properties":{"a":{"type":"integer","x-winnow":{"onInvalid":"keep"}}},"not":{"required":["z"]},"#
        + #""x-winnow":{"assert":["self.a > 0"]}}"#, #"{"a":"n/a"}"#, #"{"a":"n/a"}"#, "/a type warned"),
    Example(
      "each rule on a scalar is reported", #"{"items":{"x-winnow":{"assert":["self > 5","self > 6"]}}}"#, "[1]", "[]",
      "/0 assert rejected", "/0 assert rejected"),
    Example(
      "a gathered list that fails is emptied, as a second filtering would have it",
      #"{"properties":{"l":{"items":{"type":"integer"},"x-winnow":{"gather":"t{n}"}}}}"#, #"{"t1":"x"}"#, #"{"l":[]}"#,
      "/t1 type dropped"),
    Example(
      "no sources are no fault, though an empty list would be",
      #"{"properties":{"l":{"minItems":1,"x-winnow":{"gather":"t{n}"}}}}"#, #"{ "x" : 1 }"#, #"{ "x" : 1 }"#),
    Example(
      "a branch can name the source", #"{"properties":{"a":{"anyOf":[{"x-winnow":{"from":"b"}},{"type":"null"}]}}}"#,
      #"{"b":"x"}"#, #"{"a":"x"}"#),
  ])
  func examples(_ example: Example) throws { try example.check() }

  @Test(arguments: [
    (
      "enum",
      Example(
        "", #"{"anyOf":[{"properties":{"t":{"enum":["a"]}}},{"type":"null"}]}"#, #"{"t":"b"}"#, #"{"t":"b"}"#,
        "/t enum warned")
    ),
    ("type", Example("", #"{"anyOf":[{"type":"string"},{"type":"null"}]}"#, "[]", "[]", " type warned")),
    ("enum", Example("", #"{"type":"integer","enum":[5]}"#, #""5""#, "5", " type converted")),
    (
      "additionalProperties",
      Example(
        "", #"{"anyOf":[{"properties":{"a":{"type":"array"}}},{"additionalProperties":false}]}"#, #"{"a":1,"b":2}"#,
        #"{"a":1,"b":2}"#, "/a additionalProperties warned", "/b additionalProperties warned")
    ),
  ])
  func toleratedFailuresLoseNothing(rule: String, _ example: Example) throws {
    try example.check(options: FilterOptions(tolerating: [rule]))
  }

  @Test func anOptionalSecretIsWriteOnlyToo() throws {
    let schemas =
      #"{"Root":{"items":{"required":["p"],"properties":{"p":{"anyOf":[{"type":"string","writeOnly":true},{"type":"null"}]}}}}}"#
    try Example("", "", #"[{"p":"x"},{}]"#, "[{},{}]", "/0/p writeOnly dropped")
      .check(.compile(openAPI: "3.1.0", schemas: schemas))
  }

  @Test(arguments: ["oneOf", "anyOf"])
  func aBranchDoesNotMissAWriteOnlyMemberOfItsParent(union: String) throws {
    let branches = #"[{"required":["key"]},{"required":["user","p"]}]"#
    let schemas = #"{"Root":{"items":{"properties":{"p":{"writeOnly":true}},"\#(union)":\#(branches)}}}"#
    let body = #"[{"user":1},{"key":1},{"user":1,"p":1},{}]"#
    try Example(
      "", "", body, #"[{"user":1},{"key":1},{"user":1}]"#, "/2/p writeOnly dropped", "/3/key required rejected"
    )
    .check(.compile(openAPI: "3.1.0", schemas: schemas))
  }

  @Test func aReferenceUnderAChoiceIsReportedOnce() throws {
    let schema =
      #"{"items":{"required":["z"],"unevaluatedProperties":false,"properties":{"n":{"x-winnow":{"references":{"in":"/*/id"}}}}}}"#
    let issues = try Filtered(#"[{"n":"a\u202e","t":1}]"#, schema: schema).report.issues
    #expect(issues.count { $0.rule == "references" } == 1)
  }

  @Test func aSecretStaysMaskedWhenItsObjectIsReplaced() throws {
    let schema =
      #"{"required":["c"],"properties":{"c":{"type":["object","null"],"required":["pin"],"properties":{"pin":{"format":"password","minLength":12}}}}}"#
    let filtered = try Filtered(#"{"c":{"pin":"hush","pin":"hush"}}"#, schema: schema)
    #expect(filtered.output == #"{"c":null}"# && filtered.report.issues.map(\.value) == ["********", "********"])
  }

  @Test func arithmeticAtTheEdgesOfDecimalNeverTraps() throws {
    let rules = "+-*/".map { #""self[0] \#($0) self[1] \#($0) self[1] != 7""# }.joined(separator: ",")
    let exponents = [-165, -128, -127, -100, -90, -65, -52, -38, -19, 0, 19, 38, 64, 90, 127]
    let numbers = ["1", "3", "1.2345678901234567", String(repeating: "9", count: 38)].flatMap { digits in
      exponents.map { "\(digits)e\($0)" }
    }
    let pairs = numbers.flatMap { left in numbers.map { "[\(left),\($0)]" } }
    let filtered = try Filtered(
      "[\(pairs.joined(separator: ","))]", schema: #"{"items":{"x-winnow":{"assert":[\#(rules)]}}}"#)
    #expect(filtered.report.warnings > 0 && filtered.report.reason == nil)
  }
}
