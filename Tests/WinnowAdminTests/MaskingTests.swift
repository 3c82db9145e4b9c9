import Foundation
import Testing
import WinnowCore
import WinnowEngine
import WinnowTestSupport

struct MaskingTests {
  private static let jwt = "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.aHVudGVyMg"

  @Test func secretsInPathsAreNeitherLoggedNorShown() throws {
    let upstream = try ScriptedUpstream(json: "{}")
    let routes = ["GET /tokens/mine", "GET /tokens/{token}", "/users/{id}/cards/{iban}.json", "/{apiKey}/status"]
    let winnow = try WinnowProcess.serve(
      upstream: upstream.url,
      settings: "mask: [iban]\nroutes:\n" + routes.map { "  - {match: '\($0)', schema: {type: object}}\n" }.joined())
    let shown = [
      "GET /tokens/hunter2": "/tokens/********", "OPTIONS /Tok%65ns//hunter2/more": "/Tok%65ns//********/more",
      "GET /tokens/mine": "/tokens/mine", "GET /users/7/cards/hunter2.json": "/users/7/cards/********",
      "GET /hunter2/status": "/********/status", "GET /jobs/7/status": "/jobs/7/status",
      "GET /verify/\(Self.jwt)/now": "/verify/********/now",
    ]
    for request in shown.keys { _ = try winnow.request(request) }
    try eventually("the lines are written") { winnow.standardOutput.count { $0 == "\n" } == shown.count }
    let logged = winnow.standardOutput.split(separator: "\n").map { String($0.split(separator: " ")[3]) }
    #expect(logged.sorted() == shown.values.sorted())
    #expect(try winnow.adminRequest("GET /live").json["exchanges"]?.rows("path").sorted() == shown.values.sorted())
  }

  @Test(arguments: [
    "see /reset?a=1&token=% now", "Server=a;Pwd=%;", "postgres://me:%@db/a", "sent Bearer %", "<secret><![CDATA[%]]>",
    #"<input name="csrf_token" value="%">"#, #"in(password: "%")"#, "if (token==a) go()", "max_tokens=5",
    #"<token type="a">%</token>"#,
    "password: %", "user: me\n  - api_key: %\nport: 80", "Your password: % expires", "{user: me, token: %}", "pwd = %",
    "login pass: %", "DB_PASS=%", "<p>Password: %</p>", "got token: % twice", #"{"pin": %, "a"#, "password:%",
    "query($password: String!) { in(password: $password) }", "PASS: test_a", "pass: 12, fail: 0", "has_token: false",
    "boarding_pass: LH400", "arn:aws:token:name", "password:\n",
    "Bearer authentication failed", "http://a:80/b@c", "Invalid token: expired", "token=",
  ])
  func onlyTheSecretInATextIsMasked(pattern: String) {
    let masked = pattern.replacing("%", with: "hunter22").withBytes { SecretNames().masking(inText: $0) }
    #expect(masked?.text == (pattern.contains("%") ? pattern.replacing("%", with: "********") : nil))
  }

  @Test(arguments: ["/K7MDENG+bPx1", "=ab12cd34", ":ab12cd34"])
  func aValueWithoutQuotesMayBeginWithASign(value: String) {
    #expect("secret_key: \(value)".withBytes { SecretNames().masking(inText: $0) }?.text == "secret_key: ********")
    #expect("secret:\(value)".withBytes { SecretNames().masking(inText: $0) } == nil)
  }

  @Test(arguments: [
    #"[{"name":"DB_PASSWORD","value":"%"},{"name":"PORT","value":"80"}]"#, #"{"Value":"%","Key":"X-API-Key"}"#,
    #"{"name":"tokens","value":12}"#, #"{"label":"password","value":"a"}"#,
    #"{"pass":"%","smtpPass":"%","dbpass":"%","RABBIT_PASS":"%","pass2":"%","pass_hash":"%"}"#,
    #"[{"pass":true},{"pass":12},{"pass":["a"]},{"boarding_pass":"a","bypass":"a","pass_rate":"a","compass":"a"}]"#,
  ])
  func aValueIsMaskedByTheNameBesideIt(pattern: String) {
    let masked = Filter().masked(Array(pattern.replacing("%", with: "hunter22").utf8), contract: nil)
    #expect(masked?.text == pattern.replacing("%", with: "********"))
  }

  @Test func aValueOnALineOfItsOwnMayHaveSpaces() {
    let masked = "Authorization: Basic aGk=\npassphrase: a b c\r\nx: 1".withBytes { SecretNames().masking(inText: $0) }
    #expect(masked?.text == "Authorization: ********\npassphrase: ********\r\nx: 1")
  }

  @Test func aCredentialThatTheUpstreamRepeatsIsNotShown() throws {
    let upstream = try ScriptedUpstream(
      json: #"{"who":"as hunter2222\/x!","seen":{"hunter2222/x":1},"crumb":"hunter3333","a":"b"}"#)
    let winnow = try WinnowProcess.serve(
      settings: """
        upstream: {url: '\(upstream.url)', headers: {X-Api-Key: hunter2222/x, Cookie: 'sid=hunter3333; a=b'}}
        routes: [{match: /a, schema: {properties: {who: {enum: [a]}}}}]
        """)
    let id = try #require(try winnow.request("GET /a").report?.id)
    _ = try winnow.summary(afterRequests: 1)
    #expect(try winnow.adminRequest("GET /reports/\(id)/before").text.contains("as ********!"))
    for path in ["/reports/\(id)", "/reports/\(id)/before", "/reports/\(id)/after", "/drift", "/live"] {
      #expect(try !winnow.adminRequest("GET \(path)").text.contains("hunter"), "\(path)")
    }
  }

  @Test func aSecretInsideAStringIsNeitherShownNorAnExample() throws {
    let upstream = try ScriptedUpstream(json: #"{"link":"https://a.example/x?token=hunter2"}"#)
    let winnow = try WinnowProcess.serve(
      upstream: upstream.url, settings: "routes: [{match: /a, schema: {properties: {link: {enum: [a]}}}}]")
    let id = try #require(try winnow.request("GET /a").report?.id)
    _ = try winnow.summary(afterRequests: 1)
    #expect(try winnow.adminRequest("GET /reports/\(id)/before").text.contains("x?token=********"))
    for path in ["/reports/\(id)", "/drift"] {
      let text = try winnow.adminRequest("GET \(path)").text
      #expect(text.contains("/link") && !text.contains("hunter2"))
    }
  }

  @Test func aReportOpensAsBeforeOnceItsContractIsGone() throws {
    let upstream = try Library.upstream()
    let winnow = try WinnowProcess.serve(upstream: upstream.url, settings: Library.settings)
    let id = try #require(try winnow.request("GET /books").report?.id)
    _ = try winnow.summary(afterRequests: 1)
    func opened() throws -> [String] {
      try ["", "/before", "/after"].map { try winnow.adminRequest("GET /reports/\(id)\($0)").text }
    }
    let before = try opened()
    try winnow.write("routes: []", to: "winnow.yaml")
    try eventually("it reloads") { winnow.standardError.contains("reloaded, at") }
    #expect(try opened() == before)
    #expect(before[2].contains("Emma") && !before.joined().contains("hunter2"))
  }
}
