import Foundation
import Testing
import WinnowCore
import WinnowTestSupport

/// Starting while a document's server is down.
struct OutageTests {
  @Test func nothingPassesUntilAllOfTheDocumentIsThere() throws {
    let files = Locked([String: String]())
    let publisher = try ScriptedUpstream { request, connection in
      let text = files.withLock { $0[String(request.target.prefix { $0 != "?" })] }
      try connection.reply(text == nil ? 502 : 200, body: Array((text ?? "").utf8))
    }
    let upstream = try ScriptedUpstream(json: #"["1"]"#)
    let settings = """
      upstream: \(upstream.url)
      mode: mend
      services: [{mount: /a, upstream: '\(upstream.url)/a', openapi: '\(publisher.url)/api.yaml?key=hidden'}]
      """
    let winnow = try WinnowProcess.serve(settings: settings)
    let refusal = try winnow.request("POST /a/list", body: [])
    #expect(
      refusal.status == 503 && refusal.text.contains("/api.yaml: it answered 502") && refusal["Retry-After"] == "1")
    #expect(!refusal.text.contains("hidden") && !refusal.text.contains("127.0.0.1"))
    #expect(try winnow.request("GET /list").status == 200)

    files.withLock { $0["/api.yaml"] = "<html>" }
    try eventually("the wrong page is told") { winnow.standardError.contains("not an OpenAPI document") }
    files.withLock {
      $0["/api.yaml"] =
        "openapi: 3.0.0\npaths: {/list: {get: {responses: {200: {content: {'*/*': {schema: {$ref: l.yaml}}}}}}}}"
    }
    try eventually("the part is missed") { try winnow.request("GET /a/list").text.contains("/l.yaml") }
    #expect(upstream.requests.map(\.target) == ["/list"])
    files.withLock { $0["/l.yaml"] = "items: {type: integer}" }
    try eventually("it serves") { try winnow.request("GET /a/list").text == "[1]" }
  }

  @Test func aMistakeInTheSettingsStillStopsStartUp() throws {
    let publisher = try ScriptedUpstream { _, connection in try connection.reply(503) }
    let winnow = try WinnowProcess(
      ["serve", "--upstream", publisher.url, "--openapi", publisher.url + "/api.yaml", "--schema", "absent.yaml"])
    #expect(try winnow.exitStatus() == 2 && winnow.standardError.contains("cannot read absent.yaml"))
  }
}
