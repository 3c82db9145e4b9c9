import Foundation
import Testing
import WinnowTestSupport

struct MadeUpAnswerTests {
  private let upstream: ScriptedUpstream

  init() throws { upstream = try ScriptedUpstream { request, connection in try connection.reply(body: request.body) } }

  @Test func aRouteAnswersWithoutTheUpstream() throws {
    let settings = """
      routes:
        - {match: /down, respond: {status: 503, headers: {Retry-After: 7, Set-Cookie: [a=1, b=2]}, body: {error: down}}}
        - {match: /text, respond: {body: hello}}
        - {match: /gone, respond: {status: 204}}
        - {match: /file, respond: {file: list.json}, schema: {items: {type: integer}}}
      """
    let winnow = try WinnowProcess.serve(upstream: upstream.url, settings: settings, files: ["list.json": #"["1"]"#])
    let connection = try winnow.connect()
    let down = try connection.request(
      "PUT /down", ["Content-Type: application/json"], body: Array(repeating: 0x20, count: 3 << 20))
    #expect(down.status == 503 && down.text == #"{"error":"down"}"# && down["Content-Type"] == "application/json")
    #expect(
      down["Retry-After"] == "7" && down.values("Set-Cookie") == ["a=1", "b=2"] && down.report?.source == "made-up")
    #expect(try connection.request("HEAD /text")["Content-Length"] == "5")
    #expect(try connection.request("GET /text").text == "hello")
    #expect(try connection.request("DELETE /gone").status == 204)
    let file = try connection.request("GET /file")
    #expect(file.text == "[1]" && file.report?.outcome == "repaired" && file.report?.source == "made-up")
    try winnow.write("[2]", to: "list.json")
    #expect(try winnow.request("GET /file").text == "[2]")
    #expect(upstream.requests.isEmpty)
    #expect(try winnow.request("GET /other").report?.source == nil)
  }

  @Test func withoutABodyItIsTheDocumentsExample() throws {
    let document = """
      openapi: 3.0.3
      paths:
        /a: {get: {responses: {404: {content: {application/problem+json: {example: {title: gone}}}}}}}
        /b: {get: {responses: {4XX: {content: {application/json: {examples: {x: {$ref: '#/components/examples/X'}}}}}}}}
        /c: {get: {responses: {default: {content: {application/json: {schema: {items: {$ref: '#/components/schemas/T'}}}}}}}}
        /d: {get: {responses: {200: {content: {application/json: {example: [1]}}}}}}
      components:
        examples: {X: {value: [1]}}
        schemas: {T: {properties: {id: {example: 7}, kind: {enum: [a, b]}}}}
      """
    let winnow = try WinnowProcess.serve(
      settings: "openapi: api.yaml\nroutes: [{match: /**, respond: {status: 404}}]", files: ["api.yaml": document])
    let answers = try ["a", "b", "c", "d"].map { try winnow.request("GET /\($0)") }
    #expect(
      answers.map(\.text) == [
        #"{"title":"gone"}"#, "[1]", #"[{"id":7,"kind":"a"},{"id":8,"kind":"b"},{"id":9,"kind":"a"}]"#, "",
      ])
    #expect(answers.allSatisfy { $0.status == 404 } && answers[0]["Content-Type"] == "application/problem+json")
  }

  @Test func aDelayHoldsBackItsRouteAlone() throws {
    let settings = "workers: 1\nroutes: [{match: /slow, delay: 300ms}, {match: /never, delay: 1h, respond: {}}]"
    let winnow = try WinnowProcess.serve(upstream: upstream.url, settings: settings)
    let waiting = try winnow.connect()
    try waiting.send("GET /never HTTP/1.1\r\nHost: localhost\r\n\r\n")
    for size in [0, 10, 2 << 20] {
      let (body, started) = ((0..<size).map { UInt8(truncatingIfNeeded: $0) }, ContinuousClock.now)
      #expect(try winnow.request("POST /slow", ["Content-Type: image/png"], body: body).body == body)
      #expect(ContinuousClock.now - started >= .milliseconds(290))
    }
    waiting.hangUp()
    try eventually("the client is seen to leave") { winnow.standardOutput.contains("499 GET /never") }
  }

  @Test(arguments: [
    ("{status: 99}", "from 200 to 599"), ("{body: a, file: b}", "not both"), ("{file: no.json}", "cannot read"),
    ("{stauts: 500}", #"did you mean "status"?"#), ("{status: 204, body: a}", "has no body"), ("500", "a mapping"),
  ])
  func lintNamesEachSlip(respond: String, message: String) throws {
    let settings = "routes: [{match: /a, respond: \(respond)}]"
    let winnow = try WinnowProcess(["lint", "--config", "w.yaml"], files: ["w.yaml": settings])
    #expect(try winnow.exitStatus() == 1 && winnow.standardOutput.contains(message), "\(winnow.standardOutput)")
  }
}
