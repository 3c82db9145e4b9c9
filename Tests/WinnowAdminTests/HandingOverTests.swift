import Foundation
import Testing
import WinnowEngine
import WinnowExchange
import WinnowTestSupport

@testable import WinnowAdmin

/// What the page, the log and a finding say of the response that broke an app.
struct HandingOverTests {
  private let upstream: ScriptedUpstream
  private let schema = "schema: {properties: {books: {items: {properties: {n: {type: string}}}}}}"

  init() throws {
    upstream = try ScriptedUpstream { request, connection in
      switch request.target {
      case "/v1/graphql":
        try connection.reply(json: #"{"errors":[{"message":"Caf\u00e9 is closed"}],"token":"hunter2"}"#)
      case "/v1/html":
        try connection.reply(500, ["Content-Type: text/html"], body: "<title>Oops</title>\n<p>Disk full</p>".bytes)
      case "/v1/debug":
        try connection.reply(500, ["Content-Type: text/html"], body: "<title>Oops</title>\nDB_PASSWORD=hunter2".bytes)
      default: try connection.reply(json: #"{"id":1,"books":[{"id":"b7","n":3}]}"#)
      }
    }
  }

  private func json(_ path: String, of winnow: WinnowProcess) throws -> JSONNode {
    try JSONNode(json: winnow.adminRequest("GET " + path).body, file: path)
  }

  @Test func aGraphQLErrorIsFoundByItsNameAndItsWords() throws {
    let winnow = try WinnowProcess.serve(upstream: upstream.url + "/v1")
    _ = try winnow.request(
      "POST /graphql", ["Content-Type: application/json"], body: #"{"query":"query Menu { dishes }"}"#.bytes)
    let row = try json("/live", of: winnow)["exchanges"]?.items?.first
    check([row?["operation"]?.string, row?["errors"]?.number, row?["size"]?.number], ["Menu", "1", "64"])
    check(
      try ["caf%C3%A9+is", "DISHES", "hunter2"].map { try json("/search?for=\($0)", of: winnow).items?.count },
      [1, 1, 0])
    try eventually("it is logged") { winnow.standardOutput.contains("POST /graphql Menu errors=1") }
  }

  @Test func anErrorsTextIsShownUnlessItHoldsASecret() throws {
    let winnow = try WinnowProcess.serve(upstream: upstream.url + "/v1")
    for (number, path) in [(1, "html"), (2, "debug")] {
      _ = try winnow.request("GET /\(path)")
      try eventually("it is kept") { try winnow.adminRequest("GET /exchanges/\(number)").status == 200 }
    }
    check(try json("/exchanges/1", of: winnow)["errorText"]?.string, contains: "Disk full")
    check(try json("/exchanges/2", of: winnow)["errorText"]?.string, "Oops\n\n(The rest seems to hold a secret.)")
  }

  @Test func aFindingStandsAlone() throws {
    let winnow = try WinnowProcess.serve(
      upstream: upstream.url + "/v1", settings: schema, arguments: ["--mode", "report"])
    let id = try #require(try winnow.request("GET /books?page=2&api_key=hunter2").report?.id)
    let url = upstream.url + "/v1/books?page=2&api_key=********"
    let listing = try WinnowProcess(["drift", "--from", "http://127.0.0.1:\(winnow.adminPort)"])
    _ = try listing.exitStatus()
    check(
      listing.standardOutput, contains: "`3` at /books/0/n, in the item with the id \"b7\"\n      from GET \(url) at 2")
    check(listing.standardOutput.contains(id), false)
    check(try json("/exchanges/1", of: winnow)["upstreamCurl"]?.string, contains: url)
    try eventually("it is logged") { winnow.standardOutput.contains("would convert /books/*/n") }

    let draft = try WinnowProcess(["infer"], input: winnow.adminRequest("GET /har").body)
    _ = try draft.exitStatus()
    check(draft.standardOutput, contains: upstream.url + "/v1")
    check(draft.standardOutput, contains: "GET /books")
  }

  @Test func startUpNamesTheRoutesThatMayDelete() throws {
    let settings = "routes: [{match: GET /a, schema: {}}, {match: GET /b, schema: {}, mode: mend}]"
    check(
      try WinnowProcess.serve(upstream: upstream.url, settings: settings).standardError,
      contains: "may delete what breaks the contract in GET /a\n")
  }

  @Test func aLogEntryFitsATerminal() {
    var (format, line) = (LogFormat(isJSON: false, isColoured: false, width: 40), [UInt8]())
    let record = ExchangeRecord(
      method: "GET", path: ArraySlice("/a".utf8), status: 502, report: Report(outcome: .unchecked),
      failure: String(repeating: "word ", count: 20))
    format.append(record, at: Date(timeIntervalSince1970: 1), to: &line)
    check(line.string.hasPrefix("00:00:01.000Z 502 GET /a unchecked word\n    word"), true, line.string)
    check(line.split(separator: 10).allSatisfy { $0.count <= 40 }, true)
  }
}
