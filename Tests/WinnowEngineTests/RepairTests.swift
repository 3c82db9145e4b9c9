import Foundation
import Testing

@testable import WinnowEngine

struct RepairTests {
  @Test func aBodyMayGrowByMoreThanItsEdits() throws {
    let indent = String(repeating: " ", count: 60)
    func list(of item: String) -> String { "[\(Array(repeating: item, count: 100).joined(separator: ","))]" }
    let schema = #"{"items":{"required":["b"],"properties":{"b":{"default":2}}}}"#
    let filtered = try Filtered(list(of: #"{\#(indent)"a":1}"#), schema: schema)
    #expect(filtered.output == list(of: #"{\#(indent)"a":1,\#(indent)"b":2}"#))
  }

  @Test func specifiedCasesPass() throws {
    let cases = try JSONNode(contentsOf: Shared.cases("repair.json")).items ?? []
    #expect(cases.count == 56)
    for example in cases {
      let why = Comment(rawValue: example["why"]?.string ?? "")
      let settings = example["settings"]
      var options = FilterOptions(tolerating: settings?["tolerate"]?.items?.compactMap(\.string) ?? [])
      options.text = .strict
      options.convert = settings?["convert"]?.bool ?? true
      options.mode = settings?["mode"]?.string.flatMap(Mode.init) ?? .repair
      let filtered = Filtered(example["input"]?.string ?? "", try .compile(try #require(example["schema"])), options)
      let outputs = try [filtered.output, example["output"]?.string].map { try $0.map { try JSONNode(text: $0).text } }
      #expect(outputs[0] == outputs[1], why)
      #expect(filtered.report.outcome.rawValue == example["outcome"]?.string, why)
      let issues = example["issues"]?.items?.map { $0.items?.compactMap(\.string).joined(separator: " ") ?? "" }
      #expect(filtered.issues.sorted() == issues?.sorted(), why)
    }
  }

  @Test(arguments: [
    Example(
      "a repair that flips a condition is checked under the other side",
      #"{"properties":{"a":{"type":"integer"}},"if":{"required":["a"]},"else":{"properties":{"b":{"maximum":1}}}}"#,
      #"{"a":[],"b":2}"#, "{}", "/a type dropped", "/b maximum dropped"),
    Example(
      "a requirement goes with the member that brought it",
      #"{"properties":{"a":{"type":"integer"}},"dependentRequired":{"a":["b"]}}"#, #"{"a":[]}"#, "{}",
      "/a type dropped"),
    Example(
      "a dependent member cannot be dropped",
      #"{"items":{"properties":{"b":{"type":"integer"}},"dependentRequired":{"a":["b"]}}}"#,
      #"[{"a":1,"b":[]},{"b":[]},{"a":1}]"#, "[{}]", "/0/b type rejected", "/1/b type dropped",
      "/2/b dependentRequired rejected"),
    Example(
      "a condition is decided on clean text",
      #"{"if":{"properties":{"k":{"const":"ab"}}},"else":{"properties":{"x":false}}}"#, #"{"k":"a\u200bb","x":1}"#,
      #"{"k":"ab","x":1}"#, "/k text sanitized"),
    Example(
      "a tag is read as it will be cleaned",
      #"{"oneOf":[{"properties":{"k":{"const":"ab"}}},{"properties":{"k":{"const":"cd"}}}]}"#, #"{"k":"c\u200bd"}"#,
      #"{"k":"cd"}"#, "/k text sanitized"),
    Example(
      "a branch that merely holds does not make a member required",
      #"{"properties":{"a":{"type":"integer"}},"anyOf":[{"required":["a"]},{"required":["b"]}]}"#, #"{"a":[],"b":1}"#,
      #"{"b":1}"#, "/a type dropped"),
    Example(
      "the branch with the fewest violations is repaired",
      #"{"anyOf":[{"additionalProperties":{"type":"array"}},{"additionalProperties":{"type":"object"}}]}"#,
      #"{"a":{},"b":{},"c":null}"#, #"{"a":{},"b":{}}"#, "/c type dropped"),
    Example(
      "a repair that satisfies two branches fails oneOf",
      #"{"items":{"oneOf":[{"properties":{"a":{"type":"array"}}},{"properties":{"a":{"type":"object"}}}]}}"#,
      #"[{"a":null}]"#, "[]", "/0/a type dropped", "/0 oneOf rejected"),
    Example(
      "the branch that holds says how text is cleaned",
      #"{"anyOf":[{"type":"null"},{"type":"string","x-winnow":{"text":"raw"}}]}"#, #""a\u202e""#, #""a\u202e""#),
    Example(
      "the outer x-winnow wins, even beside $ref in draft 7",
      ##"{"$schema":"http://json-schema.org/draft-07/schema#","definitions":{"t":{"x-winnow":{"text":"raw"}}},"##
        + ##""items":{"$ref":"#/definitions/t","x-winnow":{"text":"line"}}}"##, #"[" a"]"#, #"["a"]"#,
      "/0 text sanitized"),
    Example(
      "nothing inside not or contains is repaired",
      #"{"properties":{"n":{"not":{"const":1}},"l":{"contains":{"type":"integer"}},"o":{"propertyNames":{"maxLength":1}}}}"#,
      #"{"n":1,"l":["1"],"o":{"ab":1}}"#, "{}", "/n not dropped", "/l contains dropped", "/o propertyNames dropped"),
    Example(
      "a link is never cleaned into another link", #"{"items":{"format":"uri"}}"#, #"["https://a\u200b.example/"]"#,
      "[]", "/0 format rejected"),
    Example(
      "a tuple fails as a whole, and loses only what follows it",
      #"{"items":{"prefixItems":[{"type":"string"}],"items":false}}"#, #"[["a",1],[{}]]"#, #"[["a"]]"#,
      "/0/1 items rejected", "/1/0 type rejected"),
    Example(
      "drop takes a number out of its list", #"{"items":{"type":"number","x-winnow":{"onInvalid":"drop"}}}"#,
      "[1,null,2]", "[1,2]", "/1 type rejected"),
    Example(
      "equal values are repeats however they are spelled", #"{"uniqueItems":true}"#,
      #"[1,1.0,{"a":1,"b":"x"},{"b":"\u0078","a":10e-1},"1"]"#, #"[1,{"a":1,"b":"x"},"1"]"#, "/1 uniqueItems rejected",
      "/3 uniqueItems rejected"),
    Example(
      "uniqueBy takes several members, and skips items without them", #"{"x-winnow":{"uniqueBy":["a","b"]}}"#,
      #"[{"a":"x","b":"yz"},{"a":"xy","b":"z"},{"a":"x"},{"a":"x"},{"b":"yz","a":"x"}]"#,
      #"[{"a":"x","b":"yz"},{"a":"xy","b":"z"},{"a":"x"},{"a":"x"}]"#, "/4 uniqueBy rejected"),
    Example(
      "a list that fails as a whole takes its items' issues along",
      #"{"properties":{"l":{"items":{"type":"object"},"x-winnow":{"maxRejected":0}}}}"#, #"{"l":[{},1]}"#, "{}",
      "/l/1 type dropped", "/l maxRejected dropped"),
    Example(
      "truncation cuts between graphemes, and after rejections",
      #"{"maxItems":1,"items":{"type":"string","maxLength":2,"x-winnow":{"onInvalid":"truncate"}},"#
        + #""x-winnow":{"onInvalid":"truncate"}}"#, #"[{},"ab\u0301","c"]"#, #"["a"]"#, "/0 type rejected",
      "/1 maxLength replaced", " maxItems replaced"),
    Example(
      "a remedy that gives no valid value leaves it to the position",
      #"{"properties":{"n":{"maximum":5,"multipleOf":2,"x-winnow":{"onInvalid":"clamp"}}}}"#, #"{"n":8}"#, "{}",
      "/n maximum dropped"),
    Example(
      "a container can be a default",
      #"{"required":["l"],"properties":{"l":{"type":"array","default":[{"a":1}],"x-winnow":{"onInvalid":"default"}}}}"#,
      #"{"l":null,"z":1}"#, #"{"l":[{"a":1}],"z":1}"#, "/l type replaced"),
    Example(
      "a blank string is one issue", #"{"properties":{"s":{"minLength":1,"x-winnow":{"text":"line"}}}}"#,
      #"{"s":" \u200b"}"#, "{}", "/s blank sanitized"),
    Example(
      "removals cascade along references, and spare the copy that is left",
      #"{"x-winnow":{"uniqueBy":"id"},"items":{"required":["id"],"properties":{"#
        + #""to":{"x-winnow":{"references":{"in":"/*/id"},"onInvalid":"reject"}}}}}"#,
      #"[{"id":1,"to":2},{"id":2,"to":3},{"id":3,"to":9},{"id":4,"to":9},{"id":4},{"id":5,"to":4}]"#,
      #"[{"id":4},{"id":5,"to":4}]"#, "/0/to references rejected", "/1/to references rejected",
      "/2/to references rejected", "/3/to references rejected"),
    Example(
      "gathered issues point at source keys",
      #"{"properties":{"l":{"x-winnow":{"gather":{"a":"a{n}","b":"b{n}"}},"items":{"required":["a","b"],"#
        + #""properties":{"b":{"type":"integer"}},"x-winnow":{"assert":["self.a != 'no'"]}}}}}"#,
      #"{"x":0,"b3":3,"a3":"no","y":0,"a1":"p","a2":"q","b2":[],"a10":"r","b10":"7"}"#,
      #"{"x":0,"l":[{"a":"r","b":7}],"y":0}"#, "/b1 required rejected", "/b2 type rejected", "/a3 assert rejected",
      "/b10 type converted"),
    Example(
      "plain values are gathered, and no source gives an empty list",
      #"{"items":{"properties":{"tags":{"x-winnow":{"gather":"tag{n}"}}}}}"#,
      #"[{"tag2":"b","tag01":"a","tags":0},{"x":1},{"tags":["kept"]}]"#,
      #"[{"tags":["a","b"]},{"x":1,"tags":[]},{"tags":["kept"]}]"#),
    Example(
      "a tag picks the branch that reshapes",
      #"{"oneOf":[{"properties":{"k":{"const":1},"n":{"x-winnow":{"from":"old"}}},"required":["n"],"#
        + #""x-winnow":{"pick":true}},{"properties":{"k":{"const":2}}}]}"#, #"{"old":5,"k":1,"z":0}"#,
      #"{"n":5,"k":1}"#),
  ])
  func examples(_ example: Example) throws { try example.check() }

  @Test(arguments: [
    Example(
      "nullable holds beside $ref and enum",
      ##"{"Root":{"items":{"$ref":"#/components/schemas/S","nullable":true,"maxLength":0}},"S":{"enum":["a"]}}"##,
      #"[null,"a","b"]"#, #"[null,"a"]"#, "/2 enum rejected"),
    Example(
      "a write-only member is dropped, and never missed",
      #"{"Root":{"items":{"required":["p"],"properties":{"p":{"writeOnly":true}}}}}"#, #"[{"p":"x"},{}]"#, "[{},{}]",
      "/0/p writeOnly dropped"),
    Example(
      "overlapping branches are a warning", #"{"Root":{"oneOf":[{"type":"object"},{"required":[]}]}}"#, "{}", "{}",
      " oneOf warned"),
    Example(
      "a discriminator chooses among variants that extend their base",
      ##"{"Root":{"items":{"$ref":"#/components/schemas/Pet"}},"Pet":{"required":["t"],"oneOf":["##
        + ##"{"$ref":"#/components/schemas/Cat"},{"$ref":"#/components/schemas/Dog"}],"##
        + ##""discriminator":{"propertyName":"t","mapping":{"dog":"#/components/schemas/Dog"}}},"##
        + ##""Cat":{"allOf":[{"$ref":"#/components/schemas/Pet"},{"properties":{"n":{"maximum":9}}}]},"##
        + ##""Dog":{"allOf":[{"$ref":"#/components/schemas/Pet"},{"required":["bark"]}]}}"##,
      #"[{"t":"Cat","n":10,"bark":1},{"t":"dog"},{"t":"new"}]"#, #"[{"t":"Cat","bark":1},{"t":"new"}]"#,
      "/0/n maximum dropped", "/1/bark required rejected"),
  ])
  func openAPIExamples(_ example: Example) throws {
    try example.check(.compile(openAPI: "3.0.3", schemas: example.schema))
  }

  @Test func toleranceReachesIntoUnions() throws {
    let schema = #"{"oneOf":[{"required":["a"]},{"required":["b","c"]}]}"#
    try Example("", schema, "{}", "{}", "/a required warned").check(options: FilterOptions(tolerating: ["required"]))
  }

  @Test func aBodyThatMustLeaveGetsEveryRepairAndKeepsItsItems() throws {
    let schema = #"{"items":{"required":["id"],"properties":{"n":{"type":"integer"}}}}"#
    let filtered = try Filtered(#"[{"n":"1"},{},{},{},{}]"#, schema: schema, FilterOptions { $0.neverRefuses = true })
    #expect(filtered.output == #"[{"n":1},{},{},{},{}]"#)
    #expect(filtered.report.outcome == .invalid && filtered.report.rejected == 0)
  }

  @Test func referencesToAnotherRouteTellRejectedFromUnknown() throws {
    let books = try Contract.compile(#"{"items":{"required":["id","title"]}}"#)
    let loans = try Contract.compile(#"{"items":{"x-winnow":{"references":{"in":"/*/id","route":"/books"}}}}"#)
    var options = FilterOptions()
    #expect(Filtered(#"["a"]"#, loans, options).issues == ["/0 references warned"])
    let catalog = Array(#"[{"id":"a","title":"A"},{"id":"b"}]"#.utf8)
    options.lookups["/books"] = Filter().lookup(catalog, contract: books, options: options, route: "/books", for: loans)
    #expect(Filtered(#"["a","b","c"]"#, loans, options).issues == ["/1 references rejected", "/2 references warned"])
  }

  @Test func onlyURLsUnderTheUpstreamAreMapped() {
    let options = FilterOptions { $0.urlMappings = [("https://api.example/v1", "http://proxy")] }
    let body = #"["https:\/\/api.example\/v1\/a",{"k":"https://api.example/v1"},"https://api.example/v10"]"#
    #expect(
      Filtered(body, nil, options).output == #"["http://proxy/a",{"k":"http://proxy"},"https://api.example/v10"]"#)
  }
}
