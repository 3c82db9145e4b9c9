import Foundation
import Testing
import WinnowEngine
import WinnowTestSupport

@testable import WinnowAdmin

struct ExchangeDetailsTests {
  @Test func requestsAreShownAndSavedWithoutTheirSecrets() throws {
    let upstream = try ScriptedUpstream(
      json: #"{"name":"Ada","jwt":"hunter2"}"#,
      headers: [
        "Set-Cookie: sid=hunter2; HttpOnly", "Location: https://ada:hunter2@a.example/b?page=2#access_token=hunter2",
      ])
    let winnow = try WinnowProcess.serve(
      upstream: upstream.url,
      settings:
        "{capture: all, mask: iban, routes: [{match: /users, schema: {properties: {word: {format: password}}}}]}")
    let headers = [
      "Authorization: Bearer hunter2", "Cookie: a=hunter2; hunter2", "X-Api-Key: hunter2", "X-Trace: shown",
      "Link: </next?token=hunter2>; rel=next",
    ]
    let target = "/users?page=2&api%5Fkey=hunter2&sig=hunter2&variables=%7B%22pin%22:%22hunter2%22%7D"
    let bodies = [
      ("application/json", #"{"title":"Emma","word":"hunter2","IBAN":"hunter2"}"#),
      ("application/x-www-form-urlencoded", "user=ada&password=hunter2"),
      ("application/x-www-form-urlencoded", #"{"a":"b=c","password":"hunter2""#), ("text/plain", "hunter2"),
    ]
    for (type, body) in bodies {
      _ = try winnow.request("POST " + target, headers + ["Content-Type: " + type], body: Array(body.utf8))
    }
    let paths = [
      "/exchanges/1", "/exchanges/2", "/exchanges/3", "/exchanges/4", "/exchanges/1/before", "/har", "/live",
    ]
    func shown() throws -> [String] { try paths.map { try winnow.adminRequest("GET " + $0).text } }
    let before = try shown()
    #expect(before.filter { $0.contains("hunter2") } == [])
    #expect(["Emma", "page=2", "Bearer ********", "sid=********; HttpOnly", "shown"].allSatisfy(before[0].contains))
    #expect(before[1].contains("user=ada") && before[4].contains("Ada") && before[5].contains("Emma"))

    winnow.signal(SIGHUP)
    try eventually("it reloads") { winnow.standardError.contains("reloaded, at") }
    #expect(try shown().dropLast() == before.dropLast())
  }

  @Test func clearingEmptiesThePageAndLeavesTheTotals() throws {
    let upstream = try Library.upstream()
    let winnow = try WinnowProcess.serve(upstream: upstream.url, settings: Library.settings + "\ncapture: issues")
    for target in ["/books?clean", "/books"] { _ = try winnow.request("GET " + target) }
    #expect(try [1, 2].map { try winnow.adminRequest("GET /exchanges/\($0)/before").status } == [404, 200])
    #expect(
      try winnow.adminRequest("GET /drift").json["findings"]?.rows("rule", "count", "total") == [
        "type 1 1", "required 1 3",
      ])
    #expect(
      try ["POST", "GET", "DELETE"].map { try winnow.adminRequest("\($0) /exchanges").status } == [405, 404, 200])
    #expect(try winnow.adminRequest("GET /live").json["exchanges"]?.items?.isEmpty == true)
    #expect(try winnow.adminRequest("GET /drift").json["findings"]?.items?.isEmpty == true)
    #expect(try winnow.adminRequest("GET /summary").json["requests"]?.number == "2")
  }

  @Test func aShellReadsAWordBackAsItWas() throws {
    var generator = SeededGenerator(seed: 18)
    let pieces = [
      "'", "\\", "\"", "$(exit 1)", "`exit 1`", "!", "é", "\u{1B}[201~", "\t", " ", ";", "%s", "-", "\u{3}7",
    ]
    let words = (0..<50).map { _ in (0..<6).compactMap { _ in pieces.randomElement(using: &generator) }.joined() }
    let (shell, output) = (Process(), Pipe())
    shell.executableURL = URL(filePath: "/bin/sh")
    shell.arguments = ["-c", #"printf '%s\n' "# + words.map(\.shellWord).joined(separator: " ")]
    shell.standardOutput = output
    try shell.run()
    #expect(try output.fileHandleForReading.readToEnd()?.string == words.map { $0 + "\n" }.joined())
    #expect(words.allSatisfy { $0.shellWord.utf8.allSatisfy { (0x20..<0x7F).contains($0) } })
  }
}
