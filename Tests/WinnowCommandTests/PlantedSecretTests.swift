import Foundation
import Testing
import WinnowCore
import WinnowEngine
import WinnowTestSupport

/// Plants secrets in every kind of place, and looks for them in all that winnow writes.
struct PlantedSecretTests {
  private static let document = """
    openapi: 3.2.0
    paths:
      /a/{code}:
        post:
          parameters:
            - {name: code, in: path, schema: {format: password, maxLength: 1}}
            - {name: q, in: query, schema: {enum: [a]}}
          requestBody: {content: {application/json: {schema: {$ref: '#/components/schemas/A'}}}}
          responses:
            200:
              content:
                application/json: {schema: {$ref: '#/components/schemas/A'}}
                text/event-stream: {itemSchema: {properties: {id: {enum: [a]}, data: {contentSchema: {type: array}}}}}
    components:
      schemas:
        A: {properties: {text: {enum: [a]}, word: {format: password, enum: [a]}}, additionalProperties: {type: integer}}
    """
  /// Each has its secret at the percent sign.
  private static let texts = [
    #"{"a":{"password":"%"}}"#, #"{"a":"{\"token\":\"%\"}"#, "redis://:%@db/0", "/bin/x --password=%", "x --token %",
    #"mutation { in(password: """%""") }"#, #"{ checkToken(a: "%") { b } }"#, #"{ a(session: "%") }"#,
    "https://a.example/?api_key=%#a", "a=1&secret=%", "<pwd>%</pwd>",
    "Authorization: Basic %", "eyJhbGciOiJub25lIn0.e30.%", "PLANTEDlent0123", "/a/%", "at https://a.example/a/% now",
  ]

  @Test(arguments: [1, 2] as [UInt64]) func noOutputHasOne(seed: UInt64) throws {
    var random = SeededGenerator(seed: seed)
    func secret() -> String { "PLANTED\(Int.random(in: 1000...9999, using: &random))" }
    func escaped(_ text: String) -> String { text.addingPercentEncoding(withAllowedCharacters: .alphanumerics) ?? "" }
    let upstream = try ScriptedUpstream { request, connection in
      let (type, text) = (request["Accept"] ?? "", request["X-Note"] ?? "")
      let event = "id: \(text)\nevent: \(text)\n: \(text)\n\(text)\ndata: \(request.text)\n\ndata: \(text)\n\n"
      let body = type == "text/plain" ? text : type == "text/event-stream" ? event : request.text
      try connection.reply(200, ["Content-Type: \(type)", "X-Note: \(text)"], body: Array(body.utf8))
    }
    let settings = "openapi: api.yaml\ncapture: all\nupstream: {headers: {X-Api-Key: PLANTEDlent0123}}"
    let winnow = try WinnowProcess.serve(
      upstream: upstream.url, settings: settings,
      arguments: ["--record", "a.har", "--log", seed == 1 ? "json" : "text"],
      files: ["api.yaml": Self.document])
    var (outputs, count) = ([String: String](), 0)
    for pattern in Self.texts.shuffled(using: &random) {
      let text = pattern.replacing("%", with: secret())
      let body = JSONNode(
        .object([
          .init("text", .string(text)), .init(text, .null), .init("query", .string(text)),
          .init("word", .string(secret())),
        ]))
      let types = ["application/json", "text/event-stream", "text/plain"]
      for (path, type) in types.map({ ("/a/\(secret())", $0) }) + [("/b/\(escaped(text))", types[0])] {
        let headers = ["Accept: \(type)", "X-Note: \(text)", "Content-Type: application/json", "Cookie: a=\(secret())"]
        let sent = path.hasPrefix("/a") ? body : .object(["text": .string(text)])
        let answer = try winnow.request("POST \(path)?q=\(escaped(text))", headers, body: sent.serialized)
        count += 1
        outputs["report \(count)"] = answer["X-Validation-Report"]
        guard let id = answer.report?.id else { continue }
        for part in ["", "/before", "/after"] {
          outputs["\(id)\(part)"] = try winnow.adminRequest("GET /reports/\(id)\(part)").text
        }
      }
    }
    try eventually("all is recorded") { winnow.read("a.har").ranges(of: "startedDateTime").count == count }
    for page in ["/live", "/har", "/drift", "/summary", "/metrics"] + (1...count).map({ "/exchanges/\($0)" }) {
      outputs[page] = try winnow.adminRequest("GET \(page)").text
    }
    let check = try WinnowProcess(
      ["check", "--openapi", "api.yaml", "--junit", "j.xml", "--baseline", "b.txt", "--update-baseline", "a.har"],
      files: ["api.yaml": Self.document, "a.har": winnow.read("a.har")])
    _ = try check.exitStatus()
    (outputs["log"], outputs["recording"]) = (winnow.standardOutput + winnow.standardError, winnow.read("a.har"))
    outputs["gate"] = check.standardOutput + check.read("j.xml") + check.read("b.txt")
    #expect(outputs["/drift"]?.contains("A.text") == true && outputs["log"]?.contains("/a/********") == true)
    let leaks = outputs.compactMapValues { $0.firstMatch(of: /.{0,50}PLANTED.{0,10}/).map { String($0.0) } }
    #expect(leaks.isEmpty, "\(leaks.sorted { $0.key < $1.key }.prefix(8))")
  }
}
