import Testing
import WinnowCore
import WinnowEngine

@testable import WinnowConfig

/// What a flaw in an OpenAPI document switches off, and what it does not.
struct FlawTests {
  private static let gone = "{$ref: '#/components/schemas/Gone'}"

  private func snapshot(_ schema: String, more: String = "", settings: String = "") throws -> Snapshot {
    let document = """
      openapi: 3.1.0
      paths: {/a: {get: {responses: {200: {content: {application/json: {schema: \(schema)}}}}}}}
      components: {schemas: {Loop: {$ref: '#/components/schemas/Loop'}, Bad: {type: null}}}
      \(more)
      """
    return try load("openapi: api.yaml\n" + settings, files: ["api.yaml": document])
  }

  @Test(arguments: [
    gone, "{type: string, pattern: '('}", "{type: null}", "{$ref: '#/components/schemas/Loop'}", "7",
    "{not: {properties: {q: \(gone)}}}", "{if: {properties: {q: \(gone)}}, then: false}",
    "{oneOf: [{properties: {q: \(gone)}}, {type: object}]}",
    "{allOf: [\(gone), {properties: {z: {}}, additionalProperties: false}]}",
    "{allOf: [\(gone)], unevaluatedProperties: false}",
  ])
  func onlyItsPartIsUnchecked(part: String) throws {
    let snapshot = try snapshot("{properties: {odd: \(part), n: {type: integer}}}")
    #expect(snapshot.filter(#"{"odd":{"q":1},"n":"1"}"#, as: "GET /a") == #"{"odd":{"q":1},"n":1}"#)
    #expect(snapshot.overview.openAPI?.covered == ["GET /a"] && snapshot.overview.problems.count == 1)
    let contract = snapshot.match("GET /a")?.expectation(status: 200, mediaType: "application/json".utf8).contract
    func rules(_ body: String) -> Set<String> {
      Set(Filter().run(Array(body.utf8), contract: contract, options: FilterOptions()).report.groups.map(\.rule))
    }
    #expect(rules(#"{"odd":{"q":1}}"#) == ["contract-error"] && rules(#"{"n":1}"#) == [])
  }

  @Test(arguments: [gone, "{type: null}", "{$ref: '#/components/schemas/Bad'}", "{$ref: '#/components/schemas/Loop'}"])
  func aFlawAtTheRootLeavesNothing(schema: String) throws {
    #expect(try snapshot(schema).filter("{}", as: "GET /a") == "broken")
  }

  @Test(arguments: ["{type: null, PIN}", "{oneOf: [\(gone), {PIN}]}", "{if: \(gone), then: {PIN}}"])
  func anUncheckedPartStillLosesItsSecrets(part: String) throws {
    let schema = "{items: \(part.replacing("PIN", with: "properties: {pin: {writeOnly: true}}"))}"
    #expect(try snapshot(schema).filter(#"[{"a":1,"pin":2}]"#, as: "GET /a") == #"[{"a":1}]"#)
  }

  @Test func theUsersOwnFlawsAreErrors() {
    #expect(throws: Problems.self) { try load("schema: {properties: {a: {pattern: '('}}}") }
    #expect(throws: Problems.self) { try snapshot("{}", settings: "schema: api.yaml#/components/schemas/Bad") }
    #expect(throws: Problems.self) {
      try snapshot(
        "{items: {$ref: '#/components/schemas/Bad'}}", settings: "amend: {Bad: {type: string, pattern: '('}}")
    }
  }

  @Test(arguments: [
    "info: {description: a, description: b}", "info: {description: \"a\u{1}b\u{92}\"}", "example: {a: {b: 1, b: 2}}",
    "# a\u{7}",
  ])
  func faultyProseIsAWarningOnlyInADocument(text: String) throws {
    let snapshot = try snapshot("{type: integer}", more: text)
    #expect(snapshot.filter(#""1""#, as: "GET /a") == "1")
    #expect(snapshot.overview.notes.count == 1 && snapshot.overview.problems.isEmpty)
    #expect(throws: Problems.self) { try load("schema: own.yaml", files: ["own.yaml": "type: object\n" + text]) }
  }

  @Test(arguments: [
    "x: {type: a, type: b}", "x: {enum: [\"a\u{1}\"]}", "x: {properties: {example: {type: a, type: b}}}",
  ])
  func aFaultOutsideProseIsAnError(text: String) {
    #expect(throws: Problems.self) { try snapshot("{}", more: text) }
  }

  @Test func aJSONDocumentMayHaveALineBreakInItsProse() throws {
    let document = "{\"openapi\":\"3.0.0\",\"info\":{\"description\":\"a \\\" \n\tb\"},\n\"paths\":{}}"
    #expect(try load("openapi: api.json", files: ["api.json": document]).overview.notes.count == 1)
  }

  @Test(arguments: [
    ("{x-winnow: {pick: true}}", "", 1), ("{x-winnow: {pick: true}}", "mode: mend", 0),
    ("{x-winnow: {text: raw}}", "", 0),
    ("{format: date-time}", "dates: {zone: UTC}", 1), ("{format: date-time}", "dates: {zone: UTC}\nmode: repair", 0),
  ])
  func rulesThatCleanDoesNotApplyAreNamed(schema: String, settings: String, notes: Int) throws {
    #expect(try snapshot(schema, settings: settings).overview.notes.count == notes)
  }
}
