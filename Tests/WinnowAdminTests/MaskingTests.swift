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
    "see /reset?a=1&token=% now", "sent Bearer %", "<secret><![CDATA[%]]>", #"<input name="csrf_token" value="%">"#,
    #"in(password: """%""")"#, #"<token type="a">%</token>"#, "user: me\n  - api_key: %\nport: 80", "pwd = %",
    "/bin/x --password=%", "x --password %", #"{"pin": %, "a"#, "password:%", "the password is %", "me:%@tcp(db)/a",
    "redis://:a/%@db", "user,password\nme,%", "jdbc:a://b:1;password=%", "password=a&%",
    "Incorrect API key provided: %", "curl -u bob:% https://x", "mysql -uroot -p%", "postgres://u:12/%@db/x",
    #"<a:Password Type="x">%</a:Password>"#, #"<input value="%" name="password">"#, "password: !@#$",
  ])
  func freeTextIsMaskedWhole(pattern: String) {
    #expect(Masker.standard.text(pattern.replacing("%", with: "hunter22")) == "********")
  }

  @Test(arguments: [
    "postgres://me:%@db/a", "redis://:%@db/0", "https://%@a.example/?b=c%20d#access_token=%", "/a;jsessionid=%/b?sig=%",
    "a=1&DB_PASSWORD=%", #"{"a": {"token": "%"}, "b": "x?key=%"}"#, "/in?next=%2Fa%3Ftoken%3D%",
    "The Secret Garden", "Bearer authentication failed", "http://a:80/b@c", "mailto:a@b.example", "max_tokens=5",
    "token=", "AAtokenAA+pin/Q==", "token_endpoint=https://a.example/token", "boarding_pass: LH400",
  ])
  func whatHasAGrammarLosesOnlyItsSecrets(pattern: String) {
    let place = /%(?![23][0-9A-F])/
    #expect(
      Masker.standard.text(pattern.replacing(place, with: "hunter22")) == pattern.replacing(place, with: "********"))
  }

  @Test func keyedMasksTellValuesApartAndAJWTStillParses() throws {
    let masker = Masker(Masker.Rules(), mask: .keyed(1))
    let claims = Data(#"{"sub":"ada","pin":"hunter22"}"#.utf8).base64EncodedString()
    let body = #"{"token":["a","a","b",7,7,8,""],"jwt":"eyJhbGciOiJub25lIn0.\#(claims).c2ln"}"#
    let masked = try JSONNode(json: #require(Filter().masked(Array(body.utf8), by: masker)), file: "")
    let texts = masked["token"]?.items?.map(\.serialized) ?? []
    #expect(
      texts.map { texts.firstIndex(of: $0) } == [0, 0, 2, 3, 3, 5, 6] && masked["token"]?.items?[3].number != "7")
    let parts = try #require(masked["jwt"]?.string).split(separator: ".")
    let decoded = Data(base64Encoded: String(parts[1]) + "==".prefix(-parts[1].count & 3))?.text ?? ""
    #expect(
      decoded.hasPrefix(#"{"sub":"ada","pin":"********"#) && parts[0] == "eyJhbGciOiJub25lIn0" && parts[2] != "c2ln")
    #expect(masker.text(#"{"token":{"expires_in":60,"a":1}}"#).contains(/:60,"a":\d{9}\}/))
    #expect(Masker(Masker.Rules(), mask: .keyed(2)).text("pin=1") != masker.text("pin=1"))
  }

  @Test(arguments: [
    #"[{"name":"DB_PASSWORD","value":"%"},{"name":"PORT","value":"80"}]"#, #"{"Value":"%","Key":"X-API-Key"}"#,
    #"["-v","--password","%","a"]"#, #"[["Authorization","%"],["a","b"]]"#, #"["token","code"]"#,
    #"["Host","a","Authorization","%","Cookie","Accept"]"#, #"{"loc":["body","password"],"input":"%"}"#,
    #"{"field":"password","rejectedValue":"%","X-Auth-Key":"%"}"#,
    #"{"name":"tokens","value":12}"#, #"{"label":"password","value":"a"}"#,
    #"{"pass":"%","smtpPass":"%","dbpass":"%","RABBIT_PASS":"%","pass2":"%","pass_hash":"%"}"#,
    #"[{"pass":true},{"pass":12},{"pass":["a"]},{"boarding_pass":"a","bypass":"a","pass_rate":"a","compass":"a"}]"#,
  ])
  func aValueIsMaskedByTheNameBesideIt(pattern: String) {
    let masked = Filter().masked(Array(pattern.replacing("%", with: "hunter22").utf8))
    #expect(masked?.text == pattern.replacing("%", with: "********"))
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
    _ = try winnow.request("GET /k/hunter%32222/x")
    _ = try winnow.summary(afterRequests: 2)
    #expect(try winnow.adminRequest("GET /reports/\(id)/before").text.contains(#""who":"********""#))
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
