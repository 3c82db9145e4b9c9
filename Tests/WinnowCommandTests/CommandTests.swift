import Foundation
import Testing
import WinnowTestSupport

struct CommandTests {
  private static let files = [
    "list.yaml": "type: array\nitems: {type: object, required: [id]}",
    "winnow.yaml": "upstream: ${NOT_SET}\nroutes: [{match: /list, schema: list.yaml}]",
    "each.yaml": "routes: [{match: /s, each: {required: [id]}}]",
    "one.jsonl": "{}\n",
    "small.yaml": "limits: {jsonBody: 4}",
    "urls.yaml": "upstream: https://api.example/v1\nmapURLs: true",
    "wrong.yaml": "mode: fix\nroutes: [{match: /a, schema: {type: lst}}]",
    "api.yaml": """
    openapi: 3.0.3
    servers: [{url: "https://api.example/v1"}]
    paths:
      /list: {get: {responses: {200: {content: {application/json: {schema: {$ref: list.yaml}}}}}}}
      /flawed: {get: {responses: {200: {content: {application/json: {schema: {pattern: "("}}}}}}}
    """,
  ]

  /// Words are separated by `|`.
  private func run(_ words: String, input: String = "") throws -> (status: Int, output: String, errors: String) {
    let winnow = try WinnowProcess(
      words.split(separator: "|").map(String.init), files: Self.files, input: Array(input.utf8))
    return (try winnow.exitStatus(), winnow.standardOutput, winnow.standardError)
  }

  @Test(arguments: [
    ("check", "[1.0, 2]", 0, "[1.0, 2]"),
    ("check|-", #"["a\u202e"]"#, 0, #"["a"]"#),
    ("check", "[1,", 1, "[1,"),
    ("check|--mode|repair", "[1,", 1, ""),
    ("check", "", 0, ""),
    ("check|--status|302", #"["a\u202e"]"#, 0, #"["a\u202e"]"#),
    ("check|--schema|list.yaml", "[{}]\n[{}]\n", 1, "[{}]\n[{}]\n"),
    ("check|--config|each.yaml|--route|/s", "{\"id\":1}\n{\"id\":2}\n", 0, "{\"id\":1}\n{\"id\":2}\n"),
    ("check|--config|each.yaml|--route|/s", "id: 1\ndata: {}\n\n", 1, "id: 1\n\n"),
    ("check|--config|each.yaml|--route|/s", "\u{1E}{}\n", 1, ""),
    ("check|--config|each.yaml|--route|/s|one.jsonl", "", 1, ""),
    ("check", "data: {}\n\n", 1, "data: {}\n\n"),
    ("check|--config|urls.yaml", #"["https://api.example/v1/a"]"#, 0, #"["http://127.0.0.1:4800/a"]"#),
    ("check|--status|204", "", 0, ""),
    ("check|--schema=list.yaml", #"[{"id":1},{}]"#, 1, #"[{"id":1}]"#),
    ("check|--schema|list.yaml|--mode|report", "{}", 1, "{}"),
    ("check|--schema|list.yaml|--mode|block", #"[{"id":1},{}]"#, 1, ""),
    ("check|--schema|list.yaml|--mode|off", "<", 0, "<"),
    ("check|--config|winnow.yaml|--route|get /list/?a=1", "{}", 1, ""),
    ("check|--config|winnow.yaml|--route|POST /list", "{}", 1, "{}"),
    ("check|--config|winnow.yaml|--route|/list|--status|404", "{}", 0, "{}"),
    ("check|--openapi|api.yaml|--route|GET /v1/list", "[{}]", 1, "[{}]"),
    ("check|--openapi|api.yaml|--route|GET /v1/list|--mode|repair", "[{}]", 1, "[]"),
    ("check|--openapi|api.yaml|--route|GET /flawed", "[{}]", 2, "[{}]"),
    ("check|--config|small.yaml", "[1,2]", 1, "[1,2]"),
    ("check|--config|small.yaml|--mode|repair", "[1,2]", 1, ""),
  ])
  func checkWritesWhatTheProxyWouldSend(words: String, input: String, status: Int, output: String) throws {
    let result = try run(words, input: input)
    #expect(result.status == status && result.output == output, "\(result)")
  }

  @Test func checkExplainsAndKeepsTheBodysTextHarmless() throws {
    let body = #"[{"id":1,"\u001b[2J":"\u202ea"},{}]"#
    let winnow = try WinnowProcess(
      ["check", "--schema", "list.yaml", "--report", "out.json"], files: Self.files, input: Array(body.utf8))
    #expect(try winnow.exitStatus() == 1)
    #expect(winnow.standardError.contains("1 item rejected") && winnow.standardError.contains("/1/id: "))
    #expect(!winnow.standardError.unicodeScalars.contains { $0 == "\u{1B}" || $0 == "\u{202E}" })
    #expect(winnow.read("out.json").contains(#""path":"/1/id","rule":"required","action":"rejected""#))
  }

  @Test(arguments: [
    ("", "Usage: winnow COMMAND"),
    ("sevre", "did you mean serve?"),
    ("serve|--upstrem|x", "did you mean --upstream?"),
    ("serve|--port|1234", "did you mean --listen HOST:PORT?"), ("demo|--host=::1", "--listen"),
    ("serve|-p|1234", "--listen"), ("serve|-listen|1234", "--listen HOST:PORT"), ("serve|--target|x", "--upstream URL"),
    ("serve|--url|x", "--upstream URL"), ("check|--url|x", "--route REQUEST"), ("lint|--spec|x", "--openapi FILE"),
    ("serve|--verbose", "--log text|json|off or --debug"), ("serve|--worker|2", "did you mean --workers?"),
    ("serve|--timeout|5", "set timeouts in the file"), ("serve|--admin-token|x", "set WINNOW_ADMIN_TOKEN"),
    ("lint|--mode|mend|--mode=repair", "--mode is given twice"),
    ("amend", "see winnow --help"),
    ("infer|--out|x", "winnow infer takes none"),
    ("serve|--upstream", "--upstream needs a value"),
    ("serve|http://127.0.0.1:1", "did you mean --upstream http://127.0.0.1:1?"),
    ("serve|--route|/a", "a flag of winnow check"),
    ("serve", "no upstream"),
    ("serve|--openapi|api.yaml", "--upstream https://api.example/v1"),
    ("serve|--config|wrong.yaml", "wrong.yaml:2:"),
    ("lint|--config|winow.yaml", "did you mean winnow.yaml?"),
    ("check|--mode|fix", "--mode: unknown value"),
    ("check|lst.yaml", "did you mean list.yaml?"),
    ("check|--openapi|api.yaml", #"--route "GET /list""#),
    ("check|--openapi|api.yaml|--route|GET /lists", #"did you mean "GET /list"?"#),
    ("check|--schema|list.yaml|--report|./list.yaml", "one of the files being read"),
    ("infer|list.yaml", "list.yaml:1:"),
  ])
  func wrongUsageExitsWithTwoAndSaysWhatToDo(words: String, expected: String) throws {
    let result = try run(words)
    #expect(result.status == 2 && result.output.isEmpty && result.errors.contains(expected), "\(result)")
  }

  @Test(arguments: [
    ("lint|--schema|list.yaml", 0, "No problems."),
    ("lint|--config|winnow.yaml|--upstream|http://127.0.0.1:1", 0, "/list  list.yaml, mode repair"),
    ("lint|--config|wrong.yaml", 1, "wrong.yaml:1: mode: "),
    ("lint|--openapi|api.yaml", 1, "\napi.yaml:5: "),
    ("--version", 0, "winnow 0."), ("check|-h", 0, "--route REQUEST"), ("help|serve", 0, "--public-url URL"),
    ("completions|bash", 0, "--insecure-cookies"), ("completions|zsh", 0, "#compdef"),
    ("completions|fish", 0, "-l route"),
  ])
  func listingsGoToStandardOutput(words: String, status: Int, expected: String) throws {
    let result = try run(words)
    #expect(result.status == status && result.output.contains(expected), "\(result)")
  }

  @Test func aDraftAcceptsItsSampleAndCatchesAChange() throws {
    let sample = #"[{"id":1,"no":"x"},{"id":2,"no":"y"}]"#
    let draft = try run("infer", input: sample).output
    let statuses = try [sample, #"[{"id":{},"no":"x"}]"#].map {
      try WinnowProcess(["check", "--schema", "draft.yaml"], files: ["draft.yaml": draft], input: Array($0.utf8))
        .exitStatus()
    }
    #expect(statuses == [0, 1])
  }
}
