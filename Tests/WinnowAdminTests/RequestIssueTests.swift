import Testing
import WinnowEngine
import WinnowTestSupport

struct RequestIssueTests {
  private static let document = """
    openapi: 3.0.3
    paths:
      /users:
        post:
          parameters: [{name: api_key, in: query, schema: {maxLength: 1}}]
          requestBody:
            content:
              application/json:
                schema: {properties: {word: {writeOnly: true, maxLength: 1}}, additionalProperties: {type: integer}}
          responses: {204: {}}
    """

  @Test(arguments: ["text", "json"])
  func theyAreShownEverywhereWithoutSecrets(format: String) throws {
    let upstream = try ScriptedUpstream { try $1.reply(204) }
    let winnow = try WinnowProcess.serve(
      upstream: upstream.url, settings: "openapi: api.yaml", arguments: ["--log", format],
      files: ["api.yaml": Self.document])
    let body = Array(#"{"word":"hunter2","undeclared":"plain"}"#.utf8)
    let id = try #require(
      try winnow.request("POST /users?api_key=hunter2", ["Content-Type: application/json"], body: body).report?.id)

    let summary = try winnow.summary(afterRequests: 1)
    #expect(summary["issues"]?.items?.isEmpty == true)
    #expect(
      summary["requestIssues"]?.rows("contract", "path", "rule", "requests") == [
        "POST /users /body/* type 1", "POST /users /body/word maxLength 1", "POST /users /query/api_key maxLength 1",
      ])
    let pages = try ["/reports/\(id)", "/exchanges/1", "/metrics", "/live?after=0"].map {
      try winnow.adminRequest("GET " + $0)
    }
    #expect(try pages[0].json["request"]?.rows("path", "value").contains("/body/undeclared plain") == true)
    #expect(
      pages[2].text.contains(
        #"winnow_request_issues_total{contract="POST /users",path="/body/*",rule="type",action="kept"} 1"#))
    #expect(try pages[3].json["exchanges"]?.rows("id", "requestIssues") == ["\(id) 3"])
    #expect(!pages.contains { $0.text.contains("hunter2") })
    try eventually("the line is logged") {
      winnow.standardOutput.contains(id) && winnow.standardOutput.contains("/query/api_key")
    }
    #expect(!["hunter2", "undeclared", "plain"].contains(where: winnow.standardOutput.contains))
  }
}
