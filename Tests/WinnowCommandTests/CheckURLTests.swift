import Foundation
import Testing
import WinnowTestSupport

/// `winnow check` on a URL, and on what `curl -i` prints.
struct CheckURLTests {
  private let api = """
    openapi: 3.0.3
    servers: [{url: /v1}]
    paths:
      /books/{id}:
        get:
          responses:
            200: {content: {application/json: {schema: {items: {properties: {title: {type: integer}}}}}}}
            404: {content: {application/json: {schema: {required: [error]}}}}
    """

  private func run(_ arguments: String..., input: String = "") throws -> WinnowProcess {
    let winnow = try WinnowProcess(
      ["check", "--openapi", "api.yaml"] + arguments, files: ["api.yaml": api], input: input.bytes)
    _ = try winnow.exitStatus()
    return winnow
  }

  @Test func aURLIsFetchedOnceWithItsHeaders() throws {
    let upstream = try ScriptedUpstream { request, connection in
      request.target.contains("moved")
        ? try connection.reply(302, ["Location: /v1/books/7"]) : try connection.reply(json: #"[{"title":"3"}]"#)
    }
    let found = try run("-H", "A: 1", "-HB: 2", upstream.url + "/v1/books/7?token=hunter2")
    check(
      [upstream.requests.last?["A"], upstream.requests.last?["B"], found.standardOutput],
      ["1", "2", #"[{"title":"3"}]"#])
    check(try found.exitStatus(), 1)
    check(found.standardError, contains: "/v1/books/7?token=********, against GET /books/{id}")
    check(found.standardError, contains: #"got `"3"`"#)
    let moved = try run(upstream.url + "/v1/books/moved")
    check(try [moved.exitStatus(), upstream.requests.count], [1, 2])
    check(moved.standardError, contains: "no contract describes its status, 302")
  }

  @Test(arguments: [
    "HTTP/2 404 \r\ncontent-type: application/json\r\ncontent-encoding: gzip\r\n\r\n{}",
    "HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 301 Moved\r\nLocation: /\r\n\r\nHTTP/3 404\nContent-Type: application/json\n\n{}",
  ])
  func theStatusAndHeadersOfCurlAreRead(printed: String) throws {
    let winnow = try run("--route", "https://api.example/v1/books/7?a=b", input: printed)
    check(winnow.standardOutput, "{}")
    check(winnow.standardError, contains: "/error")
  }
}
