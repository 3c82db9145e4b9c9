import Foundation
import Testing
import WinnowTestSupport

struct DriftTests {
  private static let traffic = [
    ("GET /tasks", 200, #"[{"id":1,"title":null,"status":"snoozed"},{"id":2,"title":"a\u0007","tags":[]},{"id":3}]"#),
    ("GET /tasks/4", 200, #"{"title":null,"pin":"hunter2","credentials":{"hunter2":1}}"#),
    ("GET /tasks/5", 410, "{}"), ("GET /flags/12?key=hunter2", 200, "{}"), ("GET /flags/13", 200, "{}"),
    ("GET /nothing", 404, "{}"), ("GET https://ads.example/track", 200, "{}"),
  ]

  @Test func itListsTheFindingsAndWhatTheDocumentLacks() throws {
    let winnow = try WinnowProcess.finished(
      "drift --openapi api.yaml a.har", files: ["a.har": Tasks.archive(Self.traffic)])
    let expected = [
      "Task.title [type]", "2 of 3, in GET /tasks, GET /tasks/{id}", "Task.id [required]", "1 of 4, in GET /tasks/{id}",
      "`********` at /pin\n", "/tasks/4 (entry 2 of a.har)", "  GET /flags/{id}: 200 (2 times)\n\n",
      "GET /tasks/{id}: 410 (once)",
      "Task.tags: array (1 of 4)", #"Task.status: "snoozed" (1 of 1)"#,
      "reached:\n  GET /export\n  DELETE /tasks/{id}\n\n",
      "4 findings in 2 checked responses.",
    ]
    #expect(expected.filter { !winnow.standardOutput.contains($0) } == [], "\(winnow.standardOutput)")
    #expect(!winnow.standardOutput.contains("hunter2") && winnow.standardError.contains("https://ads.example"))
    #expect(try winnow.exitStatus() == 0)
  }

  @Test func aRunningProxyHasTheSameBehindItsToken() throws {
    let upstream = try ScriptedUpstream { request, connection in
      let (_, status, body) = Self.traffic.first { $0.0 == "GET " + request.target } ?? Self.traffic[0]
      try connection.reply(status, json: body)
    }
    let token = ["WINNOW_ADMIN_TOKEN": "open sesame"]
    let proxy = try WinnowProcess.serve(
      upstream: upstream.url, settings: "openapi: api.yaml", files: ["api.yaml": Tasks.document], environment: token)
    for (request, _, _) in Self.traffic.prefix(4) { _ = try proxy.request(request) }
    let from = "drift --from 127.0.0.1:\(proxy.adminPort)/"
    let output = try WinnowProcess.finished(from, environment: token).standardOutput
    #expect(["2 of 3", "GET /flags/{id}", "410", "Task.tags", "snoozed"].allSatisfy(output.contains), "\(output)")
    #expect(try WinnowProcess.finished(from).standardError.contains("WINNOW_ADMIN_TOKEN"))
    let summary = try proxy.adminRequest("GET /summary", ["Authorization: Bearer open sesame"]).text
    #expect(!["snoozed", "tags", "flags"].contains(where: summary.contains))

    try proxy.write(WinnowProcess.finished(from + " --amend", environment: token).standardOutput, to: "amend.yaml")
    try proxy.write("{openapi: api.yaml, amend: amend.yaml, text: raw}", to: "winnow.yaml")
    try eventually("it reloads") { proxy.standardError.contains("reloaded, at") }
    #expect(try proxy.request("GET /tasks").report?.outcome == "valid")
    #expect(try WinnowProcess.finished(from, environment: token).standardOutput.contains("0 findings in 1 checked"))
  }

  /// The schema of `Thing.a`, what the server sent for it, and what must still fail afterwards.
  @Test(arguments: [
    ("{type: string}", ["null"], "[]"), ("{type: integer}", ["1.5", #""7""#], "{}"),
    ("{$ref: '#/components/schemas/User'}", ["null", "[1]"], "{}"),
    ("{$ref: '#/components/schemas/User'}", [#"{"id":1,"new":2}"#], #"{"id":1,"new":{}}"#),
    ("{$ref: '#/components/schemas/Colour'}", [#""pink""#, #""a: #b\n""#], #""teal""#),
    ("{$ref: 'other.yaml'}", ["{}", #"{"b":null}"#], #"{"b":[]}"#),
    (
      "{type: array, items: {$ref: '#/components/schemas/Admin'}}", [#"[{"level":0},{"id":null,"level":9}]"#],
      #"[{"level":10}]"#
    ),
    ("{minimum: 0, exclusiveMinimum: true, maximum: 5}", ["0", "-2.5", "6"], "-3"),
    ("{maxLength: 2, minLength: 2}", [#""é""#, #""abcd""#], #""abcde""#),
    ("{type: string, format: email}", [#""""#], #""nobody""#),
    ("{type: integer, format: int32}", ["5000000000"], "1e30"),
    ("{type: string, format: date-time}", [#""2026-03-01T09:00:00""#], "[]"),
    ("{type: array, uniqueItems: true, maxItems: 1}", ["[1,1]"], "[1,2,3]"),
    ("{additionalProperties: false, properties: {b: {}}}", [#"{"c":1,"null":null}"#], #"{"d":1}"#),
    ("{oneOf: [{type: integer, maximum: 1}, {type: array}]}", ["2", "{}"], "3"),
    ("{additionalProperties: {type: integer}}", [#"{"b":null}"#], #"{"b":[]}"#),
    ("{properties: {password: {enum: [a]}, b: {type: array}}}", [#"{"password":"hunter2"}"#], #"{"b":1}"#),
    ("{type: string, enum: [a]}", ["{}", #""b""#, #""a""#], "[]"), ("{type: string}", [], "[]"),
  ])
  func amendmentsAllowWhatWasSeenAndNoMore(schema: String, seen: [String], damage: String) throws {
    let document = """
      openapi: 3.0.3
      paths: {/thing: {get: {responses: {200: {content: {application/json: {schema: {properties: {a: \(schema)}}}}}}}}}
      components:
        schemas:
          Colour: {enum: [red]}
          User: {type: object, required: [id], properties: {id: {type: integer}}}
          Admin: {allOf: [{$ref: '#/components/schemas/User'}, {properties: {level: {minimum: 1, maximum: 3}}}]}
      """
    func archive(_ values: [String]) -> String {
      Tasks.archive((values.map { #"{"a":\#($0)}"# } + ["{}"]).map { ("GET /thing", 200, $0) })
    }
    var files = [
      "api.yaml": document, "other.yaml": "{required: [b], properties: {b: {type: string}}}", "seen.har": archive(seen),
      "damage.har": archive([damage]), "winnow.yaml": "{openapi: api.yaml, amend: amend.yaml, mode: repair}",
    ]
    let amendments = try WinnowProcess.finished("drift --amend --openapi api.yaml seen.har", files: files)
      .standardOutput
    files["amend.yaml"] = amendments
    let statuses = try ["check --config winnow.yaml seen.har", "check --config winnow.yaml damage.har"]
      .map { try WinnowProcess.finished($0, files: files).exitStatus() }
    #expect(statuses == [0, 1], "\(amendments)")
    #expect(!amendments.contains("hunter2") && amendments.contains("dates: {zone") == schema.contains("date-time"))
  }

  @Test func aNewMemberThatIsCloseToAnOldOneIsNoSlip() throws {
    let archive = Tasks.archive([("GET /tasks/1", 200, #"{"id":1,"titles":[]}"#)])
    let amendments = try WinnowProcess.finished("drift --amend --openapi api.yaml a.har", files: ["a.har": archive])
      .standardOutput
    let files = ["amend.yaml": amendments, "winnow.yaml": "{openapi: api.yaml, amend: amend.yaml}"]
    #expect(try WinnowProcess.finished("lint --config winnow.yaml", files: files).exitStatus() == 0)
    #expect(amendments.contains("titles: {type: array"))
  }

  @Test func amendmentsKeepThoseInForceAndNeverFreeAWriteOnlyMember() throws {
    let winnow = try WinnowProcess.finished(
      "drift --amend --config winnow.yaml a.har",
      files: [
        "a.har": Tasks.archive([("GET /tasks/1", 200, #"{"id":1,"title":null,"pin":1}"#)]),
        "winnow.yaml": "{openapi: api.yaml, amend: {Task: {properties: {pin: {writeOnly: true}}}}}",
      ])
    #expect(["writeOnly: true", "nullable: true", "#   Task.pin"].allSatisfy(winnow.standardOutput.contains))
  }
}
