import Testing
import WinnowEngine
import WinnowTestSupport

/// The ways in which documents describe the items of a stream.
struct ItemSchemaTests {
  private static let item = "{$ref: '#/components/schemas/Item'}"
  private static let json = "{type: string, contentMediaType: application/json, contentSchema: \(item)}"
  private static let union = """
    {itemSchema: {properties: {data: {type: string}}, oneOf: [
          {required: [event], properties: {event: {const: count}, data: \(json)}},
          {required: [event], properties: {event: {enum: [user, guest]}, data: {contentSchema: {$ref: '#/components/schemas/User'}}}},
          {required: [event], properties: {event: {const: text}}}]}}
    """

  @Test(arguments: [
    "{type: array, prefixItems: [{required: [total]}], items: \(item)}",
    "{allOf: [{prefixItems: [{required: [total]}], items: \(item)}, {type: array}]}",
    "{oneOf: [{type: array, prefixItems: [true], items: \(item)}, {type: object, required: [message]}]}",
    "{items: [{}], additionalItems: \(item)}",
  ])
  func aStreamIsReadAsAnArray(schema: String) throws {
    try StreamFixture("application/jsonl", content: "{schema: \(schema)}", settings: "mode: repair")
      .expect("{\"total\":2}\n\n{\"n\":1}\n{\"total\":3}\n", "{\"total\":2}\n\n{\"n\":1}\n")
  }

  @Test(arguments: [
    "{properties: {data: {maxLength: 50}}}", "{properties: {data: {description: a}, event: {type: string}}}",
    "{properties: {data: {anyOf: [{type: string}, \(item)]}}}", "{maxLength: 50}",
    "{anyOf: [{properties: {data: {type: string}}}, {properties: {data: \(json)}}]}",
  ])
  func dataIsTextUnlessItsSchemaSaysJSON(schema: String) throws {
    let fixture = try StreamFixture("text/event-stream", content: "{itemSchema: \(schema)}", settings: "mode: repair")
    check(fixture.isFiltered, false)
  }

  @Test(arguments: [
    "oneOf: [USER, {const: DONE}]", "oneOf: [USER, {type: string}]", "oneOf: [USER, {type: array}]",
    "oneOf: [{type: array, items: USER}, {type: array, maxItems: 0}]", "oneOf: [{items: USER}, {type: array}]",
    "patternProperties: {'^p': {writeOnly: true}}", "if: {required: [pin]}, then: USER",
  ])
  func noWayToWriteAnItemLosesItsWriteOnlyMembers(schema: String) throws {
    let content = "{schema: {\(schema.replacing("USER", with: "{$ref: '#/components/schemas/User'}"))}}"
    try StreamFixture("application/jsonl", content: content).expect("{\"pin\":7}\n", "{}\n")
    try StreamFixture("text/event-stream", content: content).expect("data: {\"pin\":7}\n\n", "data: {}\n\n")
  }

  @Test func aListedTextMayLookLikeJSON() throws {
    let content = "{itemSchema: {properties: {data: {anyOf: [\(Self.json), {const: '42'}]}}}}"
    try StreamFixture("text/event-stream", content: content, settings: "mode: repair")
      .expect("data: 42\n\ndata: 43\n\n", "data: 42\n\n")
  }

  @Test func anErrorPastALimitReachesTheApp() throws {
    let (settings, long) = ("mode: repair\nlimits: {jsonBody: 30, jsonDepth: 3}", String(repeating: "x", count: 40))
    let errors = "{\"error\": \"\(long)\"}\n{\"errors\":[[[[1]]]]}\n"
    try StreamFixture("application/jsonl", settings: settings).expect(
      errors + "{\"error\":null,\"a\":\"\(long)\"}\n", errors)
    let event = "event: error\ndata: \(long)\n\n"
    try StreamFixture("text/event-stream", settings: settings).expect(event)
    try StreamFixture(
      "text/event-stream", content: "{itemSchema: {$ref: '#/components/schemas/User'}}", settings: settings
    )
    .expect(event, "event: error\ndata: {}\n\n")
    try StreamFixture("text/event-stream", each: "{properties: {n: {}}, x-winnow: {pick: true}}")
      .expect("event: error\ndata: {\"why\":1}\n\n")
  }

  @Test(arguments: ["mend", "repair", "block"]) func anErrorReachesTheApp(mode: String) throws {
    let schema = "{required: [n], properties: {n: {}, pin: {writeOnly: true}}, additionalProperties: false}"
    let errors = #"data: {"n":1,"errors":[1]}"# + "\n\nevent: error\ndata: [NaN]\n\n"
    let fixture = try StreamFixture("text/event-stream", content: "{itemSchema: \(schema)}", settings: "mode: \(mode)")
    try fixture.expect(#"data: {"n":1,"errors":[1]}"# + "\n\n")
    try fixture.expect(#"data: {"error":"busy","pin":1}"# + "\n\n", #"data: {"error":"busy"}"# + "\n\n")
    try fixture.expect("event: error\ndata: no \"pin\"\n\n", "event: error\ndata: {}\n\n")
    let own = try StreamFixture(
      "text/event-stream", each: "{required: [n], x-winnow: {pick: true}}", settings: "mode: \(mode)")
    check(
      try own.run([errors.bytes]).output.string.hasPrefix(#"data: {"n":1,"errors":[1]}"# + "\n\nevent: error\n"), true)
    guard mode != "mend" else { return }
    for empty in ["null", "[]", "\"\"", "false"] { try fixture.expect("data: {\"error\":\(empty)}\n\n", "") }
  }

  @Test(arguments: [
    "{itemSchema: \(item)}", "{itemSchema: \(json)}", "{schema: \(item)}", "{schema: {type: array, items: \(item)}}",
    "{itemSchema: \(item), schema: {type: array, items: {type: string}}}",
    "{itemSchema: {required: [data], properties: {data: \(json), id: {type: string}, retry: {type: integer}}}}",
    "{itemSchema: {properties: {data: \(item), event: {type: string}}}}",
    "{schema: {type: array, items: {properties: {data: \(json)}}}}",
    "{itemSchema: {oneOf: [{properties: {data: {const: '[DONE]'}}}, {properties: {data: \(json)}}]}}",
    "{itemSchema: {properties: {data: {anyOf: [{const: '[DONE]'}, \(json)]}}}}",
    "{itemSchema: {required: [n], properties: {n: {type: integer}, data: {type: object}}}}",
  ])
  func anEventsDataIsMended(content: String) throws {
    let report = try StreamFixture("text/event-stream", content: content).expect(
      "data: {\"n\":\"1\"}\n\ndata: {}\n\ndata: [DONE]\n\n", "data: {\"n\":1}\n\ndata: {}\n\ndata: [DONE]\n\n")
    check([report.repaired, report.kept], [1, 1])
  }

  @Test(arguments: [
    "{}", "{schema: {}}", "{itemSchema: {}}", "{schema: {type: string}}", "{schema: {format: binary}}",
    "{schema: {type: array}}", "{schema: {type: array, items: {type: string}}}", "{itemSchema: {type: string}}",
    "{itemSchema: {properties: {data: {type: string}, event: {type: string}}}}",
  ])
  func someSchemasSayNothingOfItems(content: String) throws {
    check(try StreamFixture("text/event-stream", content: content).isFiltered, false)
  }

  @Test func onlyAnItemSchemaMakesJSONAStream() throws {
    check(try StreamFixture("application/json", content: "{itemSchema: \(Self.item)}").isFiltered, true)
    check(try StreamFixture("application/json", content: "{schema: {items: \(Self.item)}}").isFiltered, false)
  }

  @Test func anEventsNameChoosesItsContract() throws {
    func event(_ name: String, _ data: String) -> String { "event: \(name)\ndata: \(data)\n\n" }
    let (dirty, stripped) = (#"{"n":"1","pin":7}"#, #"{"n":"1"}"#)
    let input = event("count", stripped) + event("guest", dirty) + event("text", "[1") + "id: 4\n" + event("new", dirty)
    let known = event("count", #"{"n":1}"#) + event("guest", stripped) + event("text", "[1") + "id: 4\n"
    let mended = try StreamFixture("text/event-stream", content: Self.union).expect(
      input, known + event("new", stripped))
    check(mended.issues.filter { $0.action == .kept }.map(\.path), ["/2"])
    try StreamFixture("text/event-stream", content: Self.union, settings: "mode: repair").expect(input, known + "\n")
  }

  @Test func aConditionChoosesAnEventsContract() throws {
    let user = "{properties: {data: {contentSchema: {$ref: '#/components/schemas/User'}}}}"
    let count = "{properties: {data: \(Self.json)}}"
    func named(_ name: String) -> String { "if: {properties: {event: {const: \(name)}}}" }
    let many = (0..<20).map { "{\(named("e\($0)")), then: \(count)}" }.joined(separator: ", ")
    for schema in [
      "\(named("user")), then: \(user), else: \(count)", "allOf: [{\(named("user")), then: \(user)}, \(many)]",
      "properties: {event: {enum: [user, e1]}}, \(named("e1")), then: \(count), else: \(user)",
    ] {
      try StreamFixture("text/event-stream", content: "{itemSchema: {\(schema)}}").expect(
        "event: user\ndata: {\"pin\":7}\n\nevent: e1\ndata: {\"n\":\"1\"}\n\n",
        "event: user\ndata: {}\n\nevent: e1\ndata: {\"n\":1}\n\n")
    }
    try StreamFixture("text/event-stream", content: "{itemSchema: {if: {required: [id]}, then: \(user)}}")
      .expect("id: 1\ndata: {\"pin\":7}\n\n", "id: 1\ndata: {}\n\n")
  }

  @Test func eachComesBeforeTheDocument() throws {
    let settings = "routes: [{match: /s, each: {required: [m]}}]"
    try StreamFixture("application/jsonl", content: "{itemSchema: \(Self.item)}", settings: settings)
      .expect("{\"m\":1}\n{\"n\":1}\n", "{\"m\":1}\n")
  }

  @Test func anItemThatCannotBeReadKeepsItsSecrets() throws {
    let content = "{itemSchema: {$ref: '#/components/schemas/User'}}"
    let long = #"{"pin":"\#(String(repeating: "7", count: 40))"}"#
    try StreamFixture("application/jsonl", content: content, settings: "mode: mend\nlimits: {jsonBody: 30}")
      .expect("{\"pin\":7}\n\(long)\n{\"pin\":7\n[DONE]\n", "{}\n[DONE]\n")
  }
}
