import Foundation
import Synchronization
import Testing
import WinnowConfig
import WinnowEngine
import WinnowExchange
import WinnowTestSupport

@testable import WinnowAdmin

struct OutputTests {
  private func logLine(style: String, target: String) throws -> (line: String, id: String) {
    let upstream = try Library.upstream()
    let winnow = try WinnowProcess.serve(
      upstream: upstream.url, settings: Library.settings, arguments: ["--log", style])
    let id = try winnow.request("GET \(target)").report?.id ?? "none"
    try eventually("the line is written") { winnow.standardOutput.hasSuffix("\n") }
    return (winnow.standardOutput, id)
  }

  @Test func aSessionInThePathIsNotLogged() throws {
    let line = try logLine(style: "text", target: "/books;session=hunter2").0
    #expect(line.contains(" GET /books ") && !line.contains("hunter2"))
  }

  @Test func aTextLineNamesTheIssuesAndNoValues() throws {
    let (line, id) = try logLine(style: "text", target: "/books?key=hunter2")
    #expect(line.contains("Z 200 GET /books repaired "))
    #expect(
      line.hasSuffix("id=\(id) | rejected /*/title required | dropped /*/apiToken type | sanitized /*/title text\n"))
    #expect(!line.contains("hunter2"))
  }

  @Test func aJSONLineHasTheGroupsWithoutLocations() throws {
    let (line, id) = try logLine(style: "json", target: "/books?key=hunter2")
    let entry = try JSONNode(json: Array(line.utf8), file: "log")
    #expect(JSONNode.array([entry]).rows("method", "path", "status", "id", "rejected") == ["GET /books 200 \(id) 1"])
    #expect(entry["issues"]?.rows("path", "rule", "count", "first").first == "/*/title required 1 -")
    #expect(!line.contains("hunter2"))
  }

  @Test(arguments: [false, true]) func aLineIsPrintableWhateverItQuotes(isJSON: Bool) {
    let hostile = "\u{1B}[2J\n\u{9B}\u{202E}"
    let record = ExchangeRecord(
      method: "GET", path: ArraySlice(hostile.utf8) + [0xFF], status: 502, report: Report(outcome: .unchecked),
      failure: hostile)
    var format = LogFormat(isJSON: isJSON, isColoured: false)
    var line: [UInt8] = []
    format.append(record, at: Date(), to: &line)
    #expect(line.filter { !(0x20..<0x7F).contains($0) } == [0x0A])
  }

  @Test func aBlockedLogDropsLinesAndSaysSo() throws {
    let pipe = Pipe()
    let log = RequestLog(output: pipe.fileHandleForWriting)
    log.use(.json)
    let record = ExchangeRecord(
      method: "GET", path: ArraySlice(repeating: 0x61, count: 500), status: 200, report: Report(outcome: .valid))
    // More than the pipe, the batch being written and the buffer can hold together.
    for _ in 0..<16_000 { log.write(record) }
    #expect(log.droppedLines > 0)
    try eventually("the loss is announced") { pipe.fileHandleForReading.availableData.string.contains("droppedLines") }
  }

  @Test func theWebhookGetsEachIssueOnceEvenAfterAFailure() throws {
    let upstream = try Library.upstream()
    let calls = Atomic(0)
    let hook = try ScriptedUpstream { _, connection in
      try connection.reply(calls.add(1, ordering: .relaxed).oldValue == 0 ? 500 : 200)
    }
    let winnow = try WinnowProcess.serve(
      upstream: upstream.url,
      settings: Library.settings + "admin: off\nwebhook: {url: '\(hook.url)/hunter2', every: 1s}")
    _ = try winnow.request("GET /books")
    try eventually("the failed post is repeated") { hook.requests.count == 2 }
    _ = try winnow.request("GET /books")
    winnow.signal(SIGTERM)
    #expect(try winnow.exitStatus() == 0)
    let firstIssues = try hook.requests.map { try $0.json["issues"]?.rows("rule", "count").first }
    #expect(firstIssues == ["required 1", "required 1", "required 1"])
    #expect(winnow.standardError.contains("status 500") && !winnow.standardError.contains("hunter2"))
  }

  @Test func aWebhookThatNeverAnswersHoldsUpNoRequest() throws {
    let upstream = try Library.upstream()
    let hook = try ScriptedUpstream { _, connection in try connection.awaitClose() }
    let winnow = try WinnowProcess.serve(
      upstream: upstream.url, settings: Library.settings + "webhook: {url: '\(hook.url)', every: 1s}")
    _ = try winnow.request("GET /books")
    try eventually("the webhook is called") { !hook.requests.isEmpty }
    #expect(try winnow.request("GET /books").status == 200)
    #expect(try winnow.summary(afterRequests: 2)["issues"]?.rows("count").first == "2")
  }
}
