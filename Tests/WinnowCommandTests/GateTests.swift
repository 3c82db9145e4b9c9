import Foundation
import Testing
import WinnowTestSupport

/// `winnow run` and `winnow check` in a pipeline.
struct GateTests {
  /// The command waits while this test plays its requests, and then exits with `status`.
  private func run(_ requests: [String], upstream: String, exiting status: Int = 0, flags: [String] = []) throws
    -> WinnowProcess
  {
    let script = #"echo "$WINNOW_URL" > url; until [ -e done ]; do sleep 0.05; done; exit \#(status)"#
    let winnow = try WinnowProcess(
      ["run", "--openapi", "api.yaml", "--upstream", upstream] + flags + ["--", "sh", "-c", script],
      files: ["api.yaml": Tasks.document])
    try winnow.awaitListening()
    for request in requests { _ = try winnow.request(request) }
    try winnow.write("", to: "done")
    _ = try winnow.exitStatus()
    #expect(winnow.read("url") == "http://127.0.0.1:\(winnow.port)\n")
    return winnow
  }

  @Test(arguments: [
    (["GET /tasks/1"], 0, 0), (["GET /tasks/2"], 0, 1), (["GET /tasks/2"], 7, 7), ([], 0, 1), (["GET /other"], 0, 1),
    (["GET /tasks/1", "GET /tasks/3"], 0, 1), (["GET /tasks/1", "GET /tasks/4"], 0, 1),
  ])
  func theExitStatusSaysWhatFailed(requests: [String], commandStatus: Int, expected: Int) throws {
    let upstream = try ScriptedUpstream { request, connection in
      switch request.target.last {
      case "2": try connection.reply(json: "{}")
      case "3": try connection.reply(503)
      case "4": throw TestFailure("hangs up")
      default: try connection.reply(json: #"{"id":1,"title":"a\u0007","new":1}"#)
      }
    }
    let winnow = try run(requests, upstream: upstream.url, exiting: commandStatus, flags: ["--junit", "out/j.xml"])
    #expect(try winnow.exitStatus() == expected, "\(winnow.standardOutput)")
    #expect(
      winnow.read("out/j.xml").contains("<failure") == requests.contains { $0.hasSuffix("2") || $0.hasSuffix("3") })
  }

  @Test(arguments: [(#"{"id":2}"#, 0, "0 findings in 1 checked"), ("{}", 1, "1 of 3, in GET /export")])
  func theItemsOfAStreamCount(item: String, status: Int, line: String) throws {
    let upstream = try ScriptedUpstream { _, connection in
      try connection.reply(
        200, ["Content-Type: application/x-ndjson"], body: Array("{\"id\":1}\n\(item)\n{\"id\":3}\n".utf8))
    }
    let winnow = try run(["GET /export"], upstream: upstream.url)
    #expect(try winnow.exitStatus() == status && winnow.standardOutput.contains(line), "\(winnow.standardOutput)")
  }

  @Test func clearingThePageDoesNotMakeARunPass() throws {
    let upstream = try ScriptedUpstream(json: "{}")
    let winnow = try WinnowProcess(
      [
        "run", "--openapi", "api.yaml", "--upstream", upstream.url, "--", "sh", "-c",
        "until [ -e done ]; do sleep 0.05; done",
      ],
      files: ["api.yaml": Tasks.document])
    try winnow.awaitListening()
    _ = try winnow.request("GET /tasks/2")
    try eventually("it is found") { try winnow.adminRequest("GET /drift").text.contains("Task.id") }
    _ = try winnow.adminRequest("DELETE /exchanges")
    try winnow.write("", to: "done")
    #expect(try winnow.exitStatus() == 1 && winnow.standardOutput.contains("Task.id [required]"))
  }

  @Test func aRunsFilesCostNeitherTheRecordingNorTheCommandsStatus() throws {
    let statuses = try ["--record a.har --junit a.har", "--junit ."].map {
      try WinnowProcess.finished("run --upstream http://127.0.0.1:1 \($0) --", ["sh", "-c", "exit 7"]).exitStatus()
    }
    #expect(statuses == [2, 7])
  }

  @Test func anUpdatedBaselineKeepsTheCommentsOfItsLines() throws {
    let known = "# gone\nTask.old [type]\n# until March\nTask.id [required]\n# last\n"
    let files = [
      "api.yaml": Tasks.document, "k": known, "a.har": Tasks.archive([("GET /tasks/1", 200, #"{"title":"a"}"#)]),
    ]
    let winnow = try WinnowProcess(
      ["check", "--openapi", "api.yaml", "--baseline", "k", "--update-baseline", "a.har"], files: files)
    #expect(try winnow.exitStatus() == 0)
    #expect(winnow.read("k").hasSuffix("mended.\n# until March\nTask.id [required]\n# last\n"))
  }

  @Test func aSignalReachesTheCommand() throws {
    let script = "trap 'exit 9' TERM; : > ready; for i in $(seq 1200); do sleep 0.05; done"
    let winnow = try WinnowProcess(["run", "--upstream", "http://127.0.0.1:1", "--", "sh", "-c", script])
    try eventually("the command runs") { FileManager.default.fileExists(atPath: winnow.folder.path + "/ready") }
    winnow.signal(SIGTERM)
    #expect(try winnow.exitStatus() == 9)
    let statuses = try [["./absent"], ["sh", "-c", "kill -PIPE $$"]].map {
      try WinnowProcess.finished("run --upstream http://127.0.0.1:1 --", $0).exitStatus()
    }
    #expect(statuses == [127, 128 + Int(SIGPIPE)])
  }

  @Test func anInterruptIsPassedOnWhereNoTerminalHasSentIt() throws {
    let script = "trap 'exit 8' INT; : > ready; for i in $(seq 1200); do sleep 0.05; done"
    let winnow = try WinnowProcess(["run", "--upstream", "http://127.0.0.1:1", "--", "sh", "-c", script])
    try eventually("the command runs") { FileManager.default.fileExists(atPath: winnow.folder.path + "/ready") }
    winnow.signal(SIGINT)
    #expect(try winnow.exitStatus() == 8)
  }

  /// `script` gives it a terminal. The command leaves on a signal that winnow handles after the interrupt.
  @Test func controlCReachesTheCommandOnce() throws {
    let command = """
      trap 'echo interrupted >> heard; kill -USR1 $PPID' INT
      trap 'echo end >> heard; exit' USR1
      : > ready
      i=0; while [ $((i += 1)) -lt 50000000 ]; do :; done
      """
    let place = try WinnowProcess(["--version"], files: ["command.sh": command])
    let line = "'\(WinnowProcess.binary.path)' run --upstream http://127.0.0.1:1 -- sh command.sh"
    #if os(macOS)
      let terminal = "script -q /dev/null \(line)"
    #else
      let terminal = #"script -qc "exec \#(line)" /dev/null"#
    #endif
    let typing = "until [ -e ready ]; do sleep 0.05; done; printf '\\003'; until grep -q end heard; do sleep 0.05; done"
    try shell("cd '\(place.folder.path)' && (\(typing)) | \(terminal); true")
    #expect(place.read("heard") == "interrupted\nend\n")
  }

  @Test func checkNeedsNoSecretEvenToFetchItsDocument() throws {
    let server = try ScriptedUpstream { _, connection in try connection.reply(body: Array(Tasks.document.utf8)) }
    let settings = """
      upstream: {url: '\(server.url)', headers: {Authorization: '${TOKEN}'}}
      admin: {token: '${NOT_SET}'}
      openapi: \(server.url)/api.yaml
      """
    let files = ["winnow.yaml": settings, "a.har": Tasks.archive([("GET /tasks", 200, "[]")])]
    for environment in [[:], ["TOKEN": "a"]] {
      let winnow = try WinnowProcess.finished(
        "check --config winnow.yaml a.har", files: files, environment: environment)
      #expect(try winnow.exitStatus() == 0, "\(winnow.standardError)")
    }
    #expect(server.requests.map { $0["Authorization"] } == [nil, "a"])
  }

  @Test func aBaselineExcusesOnlyWhatItKnows() throws {
    var files = [
      "old.har": Tasks.archive([("GET /tasks", 200, #"[{"title":[]}]"#)]),
      "new.har": Tasks.archive([("GET /tasks/1", 200, #"{"status":"<a>&\"\uffff\u0000"}"#)]),
    ]
    let check = "check --openapi api.yaml --baseline known.txt --junit j.xml old.har"
    #expect(try WinnowProcess.finished(check, files: files).exitStatus() == 2)
    let first = try WinnowProcess.finished(check + " --update-baseline", files: files)
    #expect(try first.exitStatus() == 0)
    #expect(first.read("known.txt").split(separator: "\n").dropFirst() == ["Task.id [required]", "Task.title [type]"])

    files["known.txt"] = "\u{FEFF}" + first.read("known.txt").replacing("\n", with: "\r\n")
    #expect(try WinnowProcess.finished(check, files: files).exitStatus() == 0)
    let second = try WinnowProcess.finished(check + " new.har", files: files)
    let junit = second.read("j.xml")
    #expect(try second.exitStatus() == 1 && junit.contains(#"tests="3" failures="1" errors="0" skipped="2""#))
    #expect(!junit.contains("<a>") && junit.utf8.allSatisfy { $0 == 10 || (32..<127).contains($0) })
  }

  @Test(arguments: [
    ("--route /tasks/1 good.json good.json", 0), ("--route /tasks/1 good.json bad.json", 1), ("other.har", 1),
    ("--route /tasks/1 bad.json --baseline k --update-baseline", 0), ("--route /tasks/1 good.json --junit api.yaml", 2),
    ("--route /tasks/1 good.json --update-baseline", 2), ("--config secrets.yaml good.har", 0),
  ])
  func checkTakesSeveralFiles(words: String, status: Int) throws {
    let files = [
      "good.json": #"{"id":1}"#, "bad.json": "{}", "other.har": Tasks.archive([("GET /other", 200, "{}")]),
      "good.har": Tasks.archive([
        ("GET /v1/tasks", 200, #"[{"id":1,"pin":"********"}]"#), ("GET https://other.example/tasks", 200, "{}"),
      ]),
      "secrets.yaml": "upstream: {url: 'https://api.example/v1', headers: {Authorization: '${NOT_SET}'}}",
    ]
    let winnow = try WinnowProcess.finished("check --openapi api.yaml " + words, files: files)
    #expect(try winnow.exitStatus() == status, "\(winnow.standardOutput) \(winnow.standardError)")
  }
}
