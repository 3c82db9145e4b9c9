import Foundation
import Testing
import WinnowTestSupport

/// Several upstreams behind one proxy.
struct ServiceTests {
  private let api: ScriptedUpstream
  private let login: ScriptedUpstream

  /// Each answers with the header lines and the body that a request's `X-Send` and `X-Body` give.
  init() throws {
    let script: ScriptedUpstream.Script = { request, connection in
      try connection.reply(200, request.values("X-Send"), json: request["X-Body"] ?? #"[{"id":1}]"#)
    }
    (api, login) = (try ScriptedUpstream(script: script), try ScriptedUpstream(script: script))
  }

  private func serve(top: String = "", service: String = "", files: [String: String] = [:]) throws -> WinnowProcess {
    let settings = """
      upstream: \(api.url)/v1
      \(top)
      services:
        - {mount: /auth, upstream: "\(login.url)/v2", \(service)}
        - {mount: /auth/admin/, upstream: "\(login.url)"}
      """
    return try .serve(settings: settings, files: files)
  }

  @Test func theLongestMountOfWholeSegmentsWinsAndIsTakenOff() throws {
    let winnow = try serve()
    for (sent, got) in [
      ("/auth/me?a=/auth", "/v2/me?a=/auth"), ("/auth", "/v2"), ("/auth/", "/v2/"), ("/auth?a", "/v2?a"),
      ("/%61uth/a%2Fb", "/v2/a%2Fb"), ("//auth/me", "/v2/me"), ("/auth/admin/x", "/x"), ("/auth//admin", "/"),
      ("/auth/admin?a", "/?a"), ("/auth/administer", "/v2/administer"),
    ] {
      #expect(try winnow.request("GET \(sent)").report?.service?.hasPrefix("/auth") == true)
      #expect(login.requests.last?.target == got)
    }
    for path in ["/authors", "/auth%2Fme", "/Auth/me", "/x/auth"] {
      #expect(try winnow.request("GET \(path)").report?.service == nil && api.requests.last?.target == "/v1" + path)
    }
    for path in ["/auth/../books", "/auth/%2e%2e/books", "/x/../auth/me", "/./auth"] {
      #expect(try winnow.request("GET \(path)").status == 400)
    }
  }

  @Test func aServiceInheritsTheRulesThatItDoesNotSet() throws {
    let routes = "routes: [{match: /list, schema: {items: {type: integer}}}]"
    let body = [#"X-Body: [1,"2"]"#]
    let inheriting = try serve(top: "convert: false\nroutes: [{match: /**, mode: off}]", service: routes)
    #expect(try inheriting.request("GET /auth/list", body).status == 502)
    #expect(try inheriting.request("GET /list", body).report?.mode == "off")
    let setting = try serve(top: "convert: false\nschema: {type: object}", service: "convert: true, " + routes)
    #expect(try setting.request("GET /auth/list", body).text == "[1,2]")
    #expect(try setting.request("GET /auth/admin/list", body).status == 502)
  }

  @Test func theModeFlagIsACeilingForServicesToo() throws {
    let winnow = try WinnowProcess.serve(
      settings: "services: [{mount: /a, upstream: '\(api.url)', mode: block}]", arguments: ["--mode", "report"])
    #expect(try winnow.request("GET /a/x").report?.mode == "report")
    #expect(try winnow.request("GET /elsewhere").status == 404)
  }

  @Test func credentialsStayWithTheirService() throws {
    let document = "openapi: 3.0.0\npaths: {}"
    let publisher = try ScriptedUpstream { request, connection in
      try request.target.hasSuffix("yaml")
        ? connection.reply(body: Array(document.utf8)) : connection.reply(json: #"[{"id":1}]"#)
    }
    let settings = """
      upstream: {url: '\(publisher.url)', headers: {X-Top: top}}
      services:
        - mount: /auth
          upstream: {url: '\(login.url)', headers: {X-Auth: auth}}
          openapi: \(publisher.url)/auth.yaml
        - {mount: /open, upstream: '\(api.url)'}
      routes:
        - match: /books
          schema: {items: {properties: {id: {x-winnow: {references: {route: /auth/users, in: /*/id}}}}}}
      """
    let winnow = try WinnowProcess.serve(settings: settings)
    #expect(try winnow.request("GET /books", ["Authorization: mine"]).report?.verdict == "valid")
    #expect(
      login.requests.map { [$0.target, $0["X-Auth"], $0["X-Top"], $0["Authorization"]] } == [
        ["/users", "auth", nil, "mine"]
      ])
    #expect(publisher.requests.map { [$0["X-Top"], $0["X-Auth"]] } == [[nil, nil], ["top", nil]])

    for foreign in ["Host: rebound.example", "Origin: https://other.example"] {
      #expect(try winnow.request("GET /auth/users", [foreign]).status == 403)
      #expect(try winnow.request("GET /open/x", [foreign]).status == 200)
    }
    #expect(api.requests.allSatisfy { $0["X-Top"] == nil && $0["X-Auth"] == nil })
  }

  @Test func redirectsAndLinksLeadAcrossServices() throws {
    let winnow = try serve(top: "mapURLs: true")
    for (path, sent, got) in [
      ("/x", "\(login.url)/v2/in?a", "http://localhost/auth/in?a"),
      ("/auth/x", "\(api.url)/v1/a", "http://localhost/a"),
      ("/x", "\(login.url)/other", "http://localhost/auth/admin/other"), ("/auth/x", "/v2/in", "/auth/in"),
      ("/auth/x", "http://localhost/back", "http://localhost/back"), ("/x", "/outside", "\(api.url)/outside"),
      ("/x", "\(api.url)/v1/auth/hidden", "\(api.url)/v1/auth/hidden"),
    ] {
      let answer = try winnow.request(
        "GET \(path)",
        [
          "X-Send: Location: \(sent)", "X-Send: Next-Page: \(sent)", "X-Send: Link: <\(sent)>; rel=next",
          #"X-Body: ["\#(sent)"]"#,
        ])
      #expect(answer["Location"] == got && answer["Link"] == "<\(got)>; rel=next")
      if sent.hasPrefix("http") { #expect(answer.text == #"["\#(got)"]"# && answer["Next-Page"] == got) }
    }
  }

  @Test func aCookieReachesTheServicesThatItWasMeantFor() throws {
    let winnow = try WinnowProcess.serve(
      settings: "upstream: \(api.url)/v1\nservices: [{mount: /auth, upstream: '\(login.url)/v2'}]")
    for (sent, got) in [
      ("a=1; Path=/", "a=1; Path=/auth"), ("a=1; Path=/v2", "a=1; Path=/auth"),
      ("a=1; Path=/v2/in", "a=1; Path=/auth/in"),
      ("__Host-a=1; Secure; Path=/", "__Host-a=1; Secure; Path=/"), ("a=1; Path=/; Domain=127.0.0.1", "a=1; Path=/"),
    ] {
      #expect(try winnow.request("GET /auth/x", ["X-Send: Set-Cookie: \(sent)"])["Set-Cookie"] == got)
    }
    #expect(try winnow.request("GET /x", ["X-Send: Set-Cookie: a=1; Path=/v1"])["Set-Cookie"] == "a=1; Path=/")
  }

  @Test func totalsAndDriftNameTheService() throws {
    func document(_ type: String) -> String {
      """
      openapi: 3.0.3
      paths:
        /me: {get: {responses: {200: {content: {application/json: {schema: {$ref: '#/components/schemas/Me'}}}}}}}
        /reset/{token}: {get: {responses: {204: {description: a}}}}
      components: {schemas: {Me: {properties: {id: {type: \(type)}}}}}
      """
    }
    let winnow = try serve(
      top: "openapi: api.yaml\nlog: json\nrecord: a.har", service: "openapi: auth.yaml",
      files: ["api.yaml": document("string").replacing("{token}", with: "{id}"), "auth.yaml": document("integer")])
    for path in ["/me", "/auth/me", "/auth/reset/hidden"] {
      _ = try winnow.request("GET \(path)", [#"X-Body: {"id":"x"}"#])
    }
    let summary = try winnow.adminRequest("GET /summary").text
    #expect(summary.contains(#"{"contract":"GET /me","requests":1"#))
    #expect(summary.contains(#"{"service":"/auth","contract":"GET /me","path":"/id""#))
    #expect(
      try winnow.adminRequest("GET /metrics").text.contains(
        #"{service="/auth",contract="GET /me",outcome="invalid"} 1"#))
    try eventually("it is logged") { winnow.standardOutput.contains(#""path":"/auth/reset/********""#) }
    try eventually("it is recorded") { winnow.read("a.har").contains("/v2/reset/********") }

    func run(_ arguments: [String], input: String = "") throws -> String {
      let command = try WinnowProcess(arguments, input: Array(input.utf8))
      #expect(try command.exitStatus() < 2, "\(command.standardError)")
      return command.standardOutput + command.standardError
    }
    let settings = ["--config", winnow.folder.path + "/winnow.yaml"]
    for source in [["--from", "http://127.0.0.1:\(winnow.adminPort)"], settings + [winnow.folder.path + "/a.har"]] {
      let listing = try run(["drift"] + source)
      #expect(listing.contains("/auth: Me.id [type]") && listing.contains("1 finding in"), "\(listing)")
      #expect(try run(["drift", "--amend", "--service", "/auth/"] + source).contains("Me:"))
      #expect(try !run(["drift", "--amend"] + source).contains("Me:"))
    }
    #expect(
      try run(["check", "--mode", "mend", "--route", "GET /auth/me"] + settings, input: #"{"id":"7"}"#).hasPrefix(
        #"{"id":7}"#))
  }

  @Test(arguments: [
    ("[{upstream: 'http://a'}]", #""mount" is missing"#), ("[{mount: /a}]", #""upstream" is missing"#),
    ("[{mount: /a, upstream: 'http://a'}, {mount: /a/, upstream: 'http://b'}]", "another service is there"),
    ("[{mount: /a/**, upstream: 'http://a'}]", "a plain path"),
    ("[{mount: /a/.., upstream: 'http://a'}]", "no . or .."),
    ("[{mount: /a, upstream: 'http://a', listen: 1}]", "set it at the top"), ("{mount: /a}", "a list item"),
    ("[{mount: /a, upstream: 'http://a', opneapi: x}]", #"did you mean "openapi"?"#),
    ("[{mount: /a, upstream: 'http://a', routes: [{match: /a/b, mode: off}]}]", "begins with its service's mount"),
  ])
  func lintNamesEachSlip(services: String, message: String) throws {
    let winnow = try WinnowProcess(["lint", "--config", "w.yaml"], files: ["w.yaml": "services: \(services)"])
    #expect(try winnow.exitStatus() == 1 && winnow.standardOutput.contains(message), "\(winnow.standardOutput)")
  }
}
