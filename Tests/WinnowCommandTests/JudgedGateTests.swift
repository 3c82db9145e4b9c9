import Foundation
import Testing
import WinnowEngine
import WinnowTestSupport

/// The gate passes only what it has judged, and a baseline excuses only what it names.
struct JudgedGateTests {
  private static let document = """
    openapi: 3.2.0
    paths:
      /order: {get: {responses: {200: {content: {application/json: {schema: {$ref: '#/components/schemas/Order'}}}}}}}
      /dead: {get: {responses: {200: {content: {application/json: {schema: {$ref: '#/gone'}}}}}}}
      /lines: {get: {responses: {200: {content: {application/jsonl: {itemSchema: {$ref: '#/gone'}}}}}}}
    components:
      schemas:
        Order:
          additionalProperties: false
          properties: {status: {enum: [paid]}, kind: {oneOf: [{const: a}, {const: b}]}, code: {pattern: '('},
            list: {contains: {pattern: '('}}, map: {propertyNames: {pattern: '('}}}
    """

  private func check(
    _ answers: [(path: String, status: Int, body: String)], baseline: String = "", _ flags: String...,
    blocks: Int? = nil
  ) throws -> WinnowProcess {
    let entries = ([("/order", 200, "{}")] + answers).map { path, status, body in
      let type = path == "/lines" ? "application/jsonl" : "application/json"
      let content = JSONNode.object(["mimeType": .string(type), "text": .string(body)])
      return JSONNode.object([
        "request": .object(["url": .string("http://localhost" + path)]),
        "response": .object(["status": .integer(status), "content": content]),
      ])
    }
    let archive = JSONNode.object(["log": .object(["entries": .array(entries)])]).serialized.string
    let winnow = try WinnowProcess(
      ["check", "--openapi", "api.yaml", "--baseline", "b.txt", "a.har"] + flags,
      files: ["api.yaml": Self.document, "a.har": archive, "b.txt": baseline], environment: ["TMPDIR": "/absent"],
      fileBlockLimit: blocks)
    _ = try winnow.exitStatus()
    return winnow
  }

  @Test(arguments: [
    ("/dead", 200, "{}", "GET /dead [contract-error]", "gone"),
    ("/lines", 200, "{}\n{}\n", "GET /lines [contract-error]", "gone"),
    ("/order", 200, #"{"code":"a"}"#, "Order.code [contract-error]", "pattern"),
    ("/order", 200, #"{"list":["a"]}"#, "Order.list [contract-error]", "pattern"),
    ("/order", 200, #"{"map":{"a":1}}"#, "Order.map [contract-error]", "pattern"),
    ("/order", 500, "{}", "GET /order [status] 500", "500"), ("/other", 503, "", "GET /other [status] 503", "503"),
    ("/order", 200, #"{"status":"lost"}"#, "Order.status [enum] lost", "lost"),
  ])
  func aFindingFailsUntilItsLineExcusesIt(path: String, status: Int, body: String, line: String, cause: String) throws {
    let failed = try check([(path, status, body)])
    #expect(try failed.exitStatus() == 1 && failed.standardOutput.contains(cause), "\(failed.standardOutput)")
    let baseline = try check([(path, status, body)], "--update-baseline").read("b.txt")
    #expect(baseline.hasSuffix(".\n\(line)\n"), "\(baseline)")
    #expect(try check([(path, status, body)], baseline: baseline).exitStatus() == 0)
  }

  @Test(arguments: ["status", "kind"]) func aNewValueIsANewFinding(member: String) throws {
    let answers = [#""refunded""#, #""a] b""#, "7", #""lost""#].map { ("/order", 200, #"{"\#(member)":\#($0)}"#) }
    let baseline = try check(answers.dropLast(), "--update-baseline").read("b.txt")
    #expect(try check(answers.dropLast(), baseline: baseline).exitStatus() == 0)
    let later = try check(answers, baseline: baseline)
    #expect(
      try later.exitStatus() == 1 && later.standardOutput.contains(#"values: "lost"\#n"#), "\(later.standardOutput)")
    let old = baseline.replacing(/\] .*/, with: "]")
    #expect(try check(answers, baseline: old).exitStatus() == 0)
    #expect(try check(answers, baseline: old, "--update-baseline").read("b.txt").hasSuffix("]\n"))
  }

  @Test func aNewValueIsTheExampleOfItsFinding() throws {
    let answers = [#""lost""#, #""refunded""#].map { ("/order", 200, #"{"status":\#($0)}"#) }
    let baseline = try check([answers[1]], "--update-baseline").read("b.txt")
    #expect(try check(answers, baseline: baseline).standardOutput.contains(#"for example `"lost"`"#))
  }

  @Test(arguments: [(3, 700), (1, 1100)]) func whatCannotBeNamedIsNeverExcused(bodies: Int, members: Int) throws {
    let answers = (0..<bodies).map { body in
      ("/order", 200, "{" + (0..<members).map { "\"m\(body)_\($0)\":1" }.joined(separator: ",") + "}")
    }
    let baseline = try check(answers, "--update-baseline").read("b.txt")
    #expect(!baseline.contains("(other)"))
    #expect(
      try check(answers, baseline: baseline + "(other) [additionalProperties]\n(other) [limit]\n").exitStatus() == 1)
  }

  @Test func aFullDiskFailsTheCommandAndSparesTheBaseline() throws {
    let body = "{" + (0..<300).map { "\"m\($0)\":1" }.joined(separator: ",") + "}"
    let full = try check([("/order", 200, body)], baseline: "Old [type]\n", "--update-baseline", blocks: 1)
    #expect(try full.exitStatus() != 0 && full.read("b.txt") == "Old [type]\n")
    let shell = Process()
    shell.executableURL = URL(filePath: "/bin/sh")
    shell.arguments = [
      "-c", #""$0" drift --openapi api.yaml --amend a.har > /dev/full 2> /dev/null"#, WinnowProcess.binary.path,
    ]
    shell.currentDirectoryURL = full.folder
    try shell.run()
    shell.waitUntilExit()
    #expect(shell.terminationStatus != 0)
  }
}
