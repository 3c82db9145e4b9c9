import Foundation
import Testing
import WinnowEngine
import WinnowTestSupport

struct AdminPortTests {
  @Test func aReportAndItsBodiesAreKeptWithSecretsMasked() throws {
    let upstream = try Library.upstream()
    let winnow = try WinnowProcess.serve(upstream: upstream.url, settings: Library.settings)
    let id = try #require(try winnow.request("GET /books?key=hunter2").report?.id)
    _ = try winnow.summary(afterRequests: 1)

    let answers = try ["/reports/\(id)", "/reports/\(id)/before", "/reports/\(id)/after/", "/live?after=0"]
      .map { try winnow.adminRequest("GET \($0)") }
    #expect(answers.map(\.status) == [200, 200, 200, 200])
    #expect(!answers.contains { $0.text.contains("hunter2") })
    #expect(
      try answers[0].json["issues"]?.rows("path", "rule", "action").contains("/1/title required rejected") == true)
    #expect(try answers[1].json.rows("title", "note") == ["Em\u{202E}ma -", "- private"])
    #expect(try answers[2].json.rows("title") == ["Emma"])
    #expect(try answers[3].json["exchanges"]?.rows("path", "outcome", "id") == ["/books repaired \(id)"])
    #expect(try winnow.adminRequest("GET /live?after=1").json["exchanges"]?.items?.count == 0)
  }

  @Test func totalsCountExactlyAndHoldNoValues() throws {
    let upstream = try Library.upstream()
    let winnow = try WinnowProcess.serve(upstream: upstream.url, settings: Library.settings)
    for target in ["/books", "/books?key=hunter2", "/books?clean", "/other/hunter2?clean"] {
      _ = try winnow.request("GET \(target)")
    }
    let summary = try winnow.summary(afterRequests: 4)
    #expect(summary["contracts"]?.rows("contract", "requests") == ["- 1", "GET /books 3"])
    #expect(
      summary["issues"]?.rows("path", "rule", "action", "count") == [
        "/*/title required rejected 2", "/*/apiToken type dropped 2", "/*/title text sanitized 2",
      ])

    let metrics = try winnow.adminRequest("GET /metrics").text
    let expected = [
      #"winnow_requests_total{contract="GET /books",outcome="repaired"} 2"#,
      #"winnow_requests_total{contract="",outcome="unchecked"} 1"#,
      #"winnow_issues_total{contract="GET /books",path="/*/title",rule="required",action="rejected"} 2"#,
      #"winnow_upstream_duration_seconds_bucket{le="+Inf"} 4"#, "winnow_filter_duration_seconds_count 4",
    ]
    #expect(expected.filter { !metrics.contains($0 + "\n") } == [])
    #expect(!(metrics + summary.serialized.string).contains("hunter2"))
  }

  @Test func theOldestReportsMakeRoomForTheNewest() throws {
    let upstream = try ScriptedUpstream(json: #"[{},{"title":"\#(String(repeating: "a", count: 6 << 20))"}]"#)
    let winnow = try WinnowProcess.serve(upstream: upstream.url, settings: Library.settings)
    // One connection is one worker, so the exchanges are recorded in order.
    let connection = try winnow.connect()
    let ids = try (0..<7).map { _ in try connection.request("GET /books").report?.id ?? "" }
    _ = try winnow.summary(afterRequests: 7)
    #expect(try [ids[0], ids[6]].map { try winnow.adminRequest("GET /reports/\($0)").status } == [404, 200])
  }

  @Test func kindsOfIssueAreBounded() throws {
    let names = (0..<2100).map { "k\($0)" }
    let upstream = try ScriptedUpstream { request, connection in
      let part =
        request.target.hasSuffix("1")
        ? names[..<700] : request.target.hasSuffix("2") ? names[700..<1400] : names[1400...]
      try connection.reply(json: "{\(part.map { #""\#($0)":1"# }.joined(separator: ","))}")
    }
    let properties = names.map { "\($0): {type: array}" }.joined(separator: ", ")
    let winnow = try WinnowProcess.serve(
      upstream: upstream.url, settings: "routes: [{match: GET /a, schema: {properties: {\(properties)}}}]")
    for part in 1...3 { _ = try winnow.request("GET /a?\(part)") }
    let issues = try winnow.summary(afterRequests: 3)["issues"]?.rows("path", "count", "responses")
    #expect(issues?.count == 2001 && issues?.first == "(other) 100 1")
  }

  @Test func thePageRunsOnlyItsOwnScript() throws {
    let winnow = try WinnowProcess.serve(upstream: "http://127.0.0.1:1")
    let page = try winnow.adminRequest("GET /")
    let policy = try #require(page["Content-Security-Policy"])
    let nonce = try #require(policy.firstMatch(of: /script-src 'nonce-([^']+)';/)?.1)
    #expect(policy.hasPrefix("default-src 'none'") && page.text.contains(#"<script type="module" nonce="\#(nonce)">"#))
    #expect(try !winnow.adminRequest("GET /").text.contains(nonce))
    #expect(
      try ["GET /nothing", "POST /summary", "HEAD /healthz"].map { try winnow.adminRequest($0).status } == [
        404, 405, 200,
      ])
  }

  @Test func onLoopbackOnlyLoopbackNamesSeeData() throws {
    let winnow = try WinnowProcess.serve(upstream: "http://127.0.0.1:1")
    let allowed = ["localhost:1", "LOCALHOST.", "app.localhost", "127.0.0.1:4801", "[::1]:4801"]
    let refused = ["evil.example", "localhost.evil.example", "127.0.0.1.evil.example", "10.0.0.1"]
    #expect(
      try (allowed + refused).filter { try winnow.adminRequest("GET /summary", ["Host: \($0)"]).status == 200 }
        == allowed)
    let statuses = try ["/", "/live", "/reports/1", "/metrics", "/healthz"]
      .map { try winnow.adminRequest("GET \($0)", ["Host: evil.example"]).status }
    #expect(statuses == [403, 403, 403, 200, 200])
  }

  @Test func beyondLoopbackThePortIsClosedUntilItHasAToken() throws {
    let winnow = try WinnowProcess.serve(upstream: "http://127.0.0.1:1", settings: "admin: {listen: '0.0.0.0:0'}")
    #expect(try ["/summary", "/metrics"].map { try winnow.adminRequest("GET \($0)").status } == [403, 200])

    try winnow.write("admin: {listen: '0.0.0.0:0', token: 's3:cret'}", to: "winnow.yaml")
    winnow.signal(SIGHUP)
    try eventually("the token applies") { try winnow.adminRequest("GET /").status == 401 }
    let good = ["Bearer s3:cret", "bearer  s3:cret", "Basic " + Data("ada:s3:cret".utf8).base64EncodedString()]
    let bad = ["Bearer s3", "Bearer s3:crets", "Bearer", "Basic !", "Basic Og==", "s3:cret"]
    let accepted = try (good + bad).filter {
      try winnow.adminRequest("GET /summary", ["Host: staging.example", "Authorization: \($0)"]).status == 200
    }
    #expect(accepted == good)
    #expect(try winnow.adminRequest("GET /")["WWW-Authenticate"]?.hasPrefix("Basic") == true)
  }
}
