import Testing

@testable import WinnowEngine

struct MendTests {
  private static let mending = FilterOptions { ($0.mode, $0.text) = (.mend, .strict) }

  @Test(arguments: [
    Example(
      "what can be mended beside a fault is", #"{"items":{"required":["id"],"properties":{"n":{"type":"integer"}}}}"#,
      #"[{"n":"1","t":"a\u202e"},{"id":1,"n":"x"}]"#, #"[{"n":1,"t":"a"},{"id":1,"n":"x"}]"#, "/0/n type converted",
      "/0/t text sanitized", "/0/id required kept", "/1/n type kept"),
    Example("a repeated item stays", #"{"uniqueItems":true}"#, "[1,1]", "[1,1]", "/1 uniqueItems kept"),
    Example(
      "a blank string stays", #"{"properties":{"u":{"format":"uri"}}}"#, #"{"u":""}"#, #"{"u":""}"#, "/u format kept"),
    Example(
      "onInvalid acts as in repair",
      #"{"items":{"properties":{"a":{"maximum":1,"x-winnow":{"onInvalid":"drop"}},"#
        + #""b":{"maximum":1,"x-winnow":{"onInvalid":"reject"}},"c":{"maximum":1,"x-winnow":{"onInvalid":"clamp"}}}}}"#,
      #"[{"a":2,"c":2},{"b":2}]"#, #"[{"c":1}]"#, "/0/a maximum dropped", "/0/c maximum replaced",
      "/1/b maximum rejected"),
    Example(
      "an item's onInvalid does not see a fault that repair would absorb inside it",
      #"{"items":{"required":["id"],"properties":{"n":{"maximum":1}},"x-winnow":{"onInvalid":"drop"}}}"#,
      #"[{"id":1,"n":2},{}]"#, #"[{"id":1,"n":2}]"#, "/0/n maximum kept", "/1/id required rejected"),
    Example(
      "a fault that went with its item is not kept",
      #"{"items":{"properties":{"n":{"maximum":1}},"x-winnow":{"assert":["self.a < 1"]}}}"#, #"[{"n":2,"a":1}]"#, "[]",
      "/0/n maximum rejected", "/0 assert rejected"),
    Example(
      "a rule that fails the root refuses nothing", #"{"x-winnow":{"assert":["self.a < 1"]}}"#, #"{"a":1}"#,
      #"{"a":1}"#, " assert kept"),
    Example(
      "of two items with one key the valid one stays", #"{"items":{"required":["name"]},"x-winnow":{"uniqueBy":"id"}}"#,
      #"[{"id":1},{"id":1,"name":"a"},{"id":1,"name":"b"},{"id":2}]"#, #"[{"id":1,"name":"a"},{"id":2}]"#,
      "/0 uniqueBy rejected", "/2 uniqueBy rejected", "/3/name required kept"),
    Example(
      "a key is not cleaned into another", "{}", #"{"a":1,"a\u200b":2,"b\u200b":3}"#, #"{"a":1,"a\u200b":2,"b":3}"#,
      "/a\u{200B} text warned", "/b\u{200B} text sanitized"),
    Example("malformed JSON passes", "{}", #"{"a":"#, #"{"a":"#, " syntax kept"),
  ])
  func examples(_ example: Example) throws { try example.check(options: Self.mending) }

  @Test func aBodyPastALimitPassesUnchecked() {
    var options = Self.mending
    options.maxDepth = 1
    let filtered = Filtered("[[1]]", nil, options)
    #expect(filtered.isUnchanged && filtered.report.outcome == .unchecked && filtered.report.reason == .tooComplex)
  }

  @Test func aFaultNamesItsSchemaAndMember() throws {
    let contract = try Contract.compile(
      openAPI: "3.0.3",
      schemas: ##"{"Root":{"items":{"$ref":"#/components/schemas/Task"}},"Task":{"required":["id"],"properties":{"##
        + ##""at":{"format":"uuid"},"tags":{"uniqueItems":true,"items":{"oneOf":[{"type":"string"}]}}}}}"##)
    let groups = Filtered(#"[{"at":"x","tags":["a","a",[]]}]"#, contract, Self.mending).report.groups
    #expect(
      Set(groups.map { "\($0.origin?.description ?? "") \($0.rule)" })
        == ["Task.at format", "Task.id required", "Task.tags uniqueItems", "Task.tags.* oneOf"])
  }
}
