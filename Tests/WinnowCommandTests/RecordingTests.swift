import Foundation
import Testing
import WinnowCore
import WinnowEngine
import WinnowTestSupport

struct RecordingTests {
  private static let jwt = "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiJoaWRkZW4ifQ.c2lnbmF0dXJl"
  private let upstream: ScriptedUpstream

  /// It answers as a request's `X-Send` and `X-Status` say, with the body that `bodies` has for its path.
  init() throws {
    let bodies = [
      "/v1/login":
        #"{"token":"hidden","pin":1234,"secret":{"a":[1.5,"hidden",null]},"hasPassword":true,"answer":"hidden","#
        + #""nextToken":"","link":"https://a.example/x?page=2&token=hidden","id":"\#(Self.jwt)"}"#,
      "/v1/events": "event: a\ndata: {\"token\":\ndata: \"hidden\"}\n\ndata: plain\n\n",
      "/v1/lines": "{\"token\":\"hidden\"}\n{\"a\":1}\n", "/v1/form": "access_token=hidden&scope=a",
      "/v1/broken": #"{"token":"hidden",,"#, "/v1/markup": "<a><password>hidden</password></a>",
      "/v1/large": #"{"token":"hidden","pad":""# + String(repeating: "a", count: 9 << 20) + #""}"#,
    ]
    upstream = try ScriptedUpstream { request, connection in
      let path = String(request.target.prefix { $0 != "?" })
      let type = request["Accept"] ?? "application/json"
      let body =
        path == "/v1/image" ? [0x89, 0, 0xFF] : Array((bodies[path] ?? #"{"n":"\#(request["X-N"] ?? "")"}"#).utf8)
      try connection.reply(200, ["Content-Type: \(type)"] + request.values("X-Send"), body: body)
    }
  }

  private func record(_ settings: String = "", files: [String: String] = [:]) throws -> WinnowProcess {
    try .serve(upstream: upstream.url + "/v1", settings: settings, arguments: ["--record", "a.har"], files: files)
  }

  private func entries(of winnow: WinnowProcess, count: Int) throws -> [JSONNode] {
    var entries: [JSONNode] = []
    try eventually("\(count) entries are written") {
      entries =
        (try? JSONNode(json: Array(winnow.read("a.har").unkeyed.utf8), file: ""))?["log"]?["entries"]?.items ?? []
      return entries.count >= count
    }
    #expect(entries.count == count)
    return entries
  }

  private func replay(_ recorder: WinnowProcess, settings: String = "", files: [String: String] = [:]) throws
    -> WinnowProcess
  {
    try .serve(
      settings: settings, arguments: ["--replay", "a.har"],
      files: files.merging(["a.har": recorder.read("a.har")]) { $1 })
  }

  @Test func secretsAreMaskedAndKeepTheirTypes() throws {
    let document = """
      openapi: 3.0.3
      paths:
        /login:
          post:
            requestBody: {content: {application/json: {schema: {properties: {word: {writeOnly: true}}}}}}
            responses: {200: {content: {application/json: {schema: {properties: {answer: {writeOnly: true}}}}}}}
        /reset/{token}: {get: {responses: {200: {description: a}}}}
      """
    let winnow = try record("openapi: api.yaml\nupstream: {headers: {X-Tenant: hidden}}", files: ["api.yaml": document])
    let headers = ["Authorization: Bearer hidden", "Cookie: a=hidden", "X-Send: Set-Cookie: b=hidden; Path=/"]
    let json = #"{"word":"hidden","query":"mutation In { in(password: \"hidden\") }"}"#
    _ = try winnow.request(
      "POST /login?api_key=hidden&a=1", headers.dropLast() + ["Content-Type: application/json"], body: Array(json.utf8))
    _ = try winnow.request(
      "POST /x", ["Content-Type: application/x-www-form-urlencoded"], body: Array("a=1&password=hidden".utf8))
    _ = try winnow.request("POST /x", ["Content-Type: multipart/form-data; boundary=b"], body: Array("hidden".utf8))
    _ = try winnow.request("GET /reset/hidden;jsessionid=hidden", [headers[2]])
    for (path, type) in [
      ("events", "text/event-stream"), ("lines", "application/x-ndjson"), ("form", "text/plain"),
      ("broken", "application/json"), ("markup", "application/xml"), ("large", "application/json"),
    ] {
      _ = try winnow.request("GET /\(path)", ["Accept: \(type)"])
    }
    let entries = try entries(of: winnow, count: 10)
    #expect(!winnow.read("a.har").contains("hidden") && !winnow.read("a.har").contains(Self.jwt))
    #expect(entries[0]["request"]?["url"]?.string == upstream.url + "/v1/login?api_key=********&a=1")
    #expect(
      entries.prefix(3).map { $0["request"]?["postData"]?["text"]?.string } == [
        #"{"word":"********","query":"********"}"#, "a=1&password=********", nil,
      ])
    let bodies = entries.map { $0["response"]?["content"]?["text"]?.string }
    #expect(
      bodies[0]?.replacing(/\d{9}[a-p]*/, with: "9")
        == #"{"token":"********","pin":9,"secret":{"a":[9.0,"********",null]},"hasPassword":true,"answer":"********","#
        + #""nextToken":"","link":"https://a.example/x?page=2&token=********","id":"\#(Self.jwt.dropLast(12))masked_9"}"#
    )
    #expect(
      bodies[4...] == [
        "event: a\ndata: {\"token\":\ndata: \"********\"}\n\ndata: plain\n\n", "{\"token\":\"********\"}\n{\"a\":1}\n",
        "access_token=********&scope=a", nil, "********", nil,
      ])
    let mode = try FileManager.default.attributesOfItem(atPath: winnow.folder.path + "/a.har")[.posixPermissions]
    #expect(mode as? Int == 0o600)
  }

  @Test func whatTheDocumentCallsSecretIsNeitherRecordedNorShown() throws {
    let document = """
      openapi: 3.0.3
      components:
        securitySchemes: {a: {type: apiKey, in: query, name: appid}, b: {type: apiKey, in: header, name: X-Client}}
      paths:
        /in:
          post:
            parameters: [{name: w, in: query, schema: {format: password}}]
            requestBody:
              content:
                application/x-www-form-urlencoded:
                  schema: {properties: {word: {writeOnly: true}, user: {properties: {answer: {format: password}}}}}
            responses: {200: {description: a}}
      """
    let winnow = try record("openapi: api.yaml", files: ["api.yaml": document])
    let headers = ["Content-Type: application/x-www-form-urlencoded", "x-client: hidden"]
    for body in ["a=1&word=hidden&user%5Banswer%5D=hidden", #"{"word":"hidden"}"#] {
      _ = try winnow.request("POST /in?w=hidden&appid=hidden&b=2", headers, body: Array(body.utf8))
    }
    let requests = try entries(of: winnow, count: 2).compactMap { $0["request"] }
    let form = "a=1&word=********&user%5Banswer%5D=********"
    #expect(requests.map { $0["postData"]?["text"]?.string } == [form, #"{"word":"********"}"#])
    #expect(requests[0]["url"]?.string == upstream.url + "/v1/in?w=********&appid=********&b=2")
    #expect(!winnow.read("a.har").contains("hidden"))
    let shown = try winnow.adminRequest("GET /har").text
    #expect(shown.contains(form) && !shown.contains("hidden"))
    try winnow.write("routes: []", to: "winnow.yaml")
    try eventually("it reloads") { winnow.standardError.contains("reloaded, at") }
    #expect(try winnow.adminRequest("GET /har").text.contains(form))
  }

  @Test func aLentCredentialIsMaskedWhereAResponseRepeatsIt() throws {
    let winnow = try record("upstream: {headers: {Authorization: Bearer hiddenword, X-Env: production}}")
    for type in ["application/json", "text/html"] {
      _ = try winnow.request(
        "GET /a", ["X-N: hiddenword in production", "X-Send: X-Echo: hiddenword", "Accept: \(type)"])
    }
    let bodies = try entries(of: winnow, count: 2).map { $0["response"]?["content"]?["text"]?.string }
    #expect(bodies.allSatisfy { $0 == #"{"n":"********"}"# } && !winnow.read("a.har").contains("hidden"))
  }

  @Test func aRecordingReplaysWithoutItsSettings() throws {
    let winnow = try record(
      "services: [{mount: /auth, upstream: '\(upstream.url)/v2'}]\nroutes: [{match: /mock, respond: {}}]")
    for (line, number) in [
      ("GET /a?x=1&token=t&y=a+b", 1), ("GET /a?x=1&token=u&y=a+b", 2), ("GET /auth/a", 3), ("GET /mock", 4),
    ] {
      _ = try winnow.request(line, ["X-N: \(number)", "X-Send: Location: \(upstream.url)/v2/in"])
    }
    _ = try winnow.request("GET /image", ["Accept: image/png"])
    for name in ["One", "Two"] {
      _ = try winnow.request("POST /graphql", ["X-N: \(name)"], body: Array(#"{"query":"query \#(name) {a}"}"#.utf8))
    }
    _ = try entries(of: winnow, count: 6)

    let replaying = try replay(winnow)
    let answers = try (0..<3).map { _ in try replaying.request("GET /a?y=a%20b&token=other&x=1") }
    #expect(answers.map(\.text) == [1, 2, 2].map { #"{"n":"\#($0)"}"# } && answers[0].report?.source == "replayed")
    #expect(answers[0]["Location"] == "http://localhost/auth/in")
    #expect(try replaying.request("GET /auth/a").report?.service == "/auth")
    #expect(try replaying.request("GET /image").body == [0x89, 0, 0xFF])
    #expect(try replaying.request("HEAD /image")["Content-Length"] == "3")
    #expect(
      try replaying.request("POST /graphql", body: Array(#"{"operationName":"Two"}"#.utf8)).text == #"{"n":"Two"}"#)
    let miss = try replaying.request("GET /a?x=2")
    #expect(miss.status == 504 && miss.text.contains("GET /a?x=1&token=********&y=a+b") && miss.report?.source == nil)
    #expect(try replaying.request("GET /imagee").text.contains("GET /image."))
    #expect(upstream.requests.count == 6)
  }

  @Test func operationsWithoutNamesGetTheirOwnAnswers() throws {
    func ask(_ winnow: WinnowProcess, _ query: String, number: Int = 0) throws -> Message {
      try winnow.request(
        "POST /graphql", ["X-N: \(number)"], body: JSONNode.object(["query": .string(query)]).serialized)
    }
    let winnow = try record()
    for (number, query) in [#"{me(pin: "hidden)"){id name}}"#, "{books{id}}", "red shoes"].enumerated() {
      _ = try ask(winnow, query, number: number)
    }
    _ = try entries(of: winnow, count: 3)
    #expect(!winnow.read("a.har").contains("hidden"))
    let replaying = try replay(winnow)
    let answers = try ["boots", "query { books { id } }", "{ me(pin: 1) { id, name } }"].map {
      try ask(replaying, $0).text
    }
    #expect(answers == [2, 1, 0].map { #"{"n":"\#($0)"}"# })
    #expect(try ask(replaying, "{authors{id}}").status == 504)
  }

  @Test func eachRequestGetsItsOwnAnswer() throws {
    let user = #"{"query":"query User($id: ID) { user(id: $id) { a } }","variables":"#
    let hash = #"{"extensions":{"persistedQuery":{"sha256Hash":"#
    let rpc = #"{"jsonrpc":"2.0","method":"#
    let recorded = [
      #"{"q":"cats","at":1}"#, #"{"q":"dogs","at":2,"password":"a"}"#, user + #"{"id":1}}"#,
      user + #"{"id":2,"pin":5}}"#,
      #"{"query":"mutation Pay { pay(pin: \"1\") }","variables":{"n":1}}"#, hash + #""a"}}}"#, hash + #""b"}}}"#,
      rpc + #""add","params":[1],"id":1}"#, rpc + #""add","params":[2],"id":2}"#, "[\(rpc)\"a\"},\(rpc)\"b\"}]",
      #"{"query":"{ user(id: 1) { a } }"}"#, #"{"documentId":"d1","variables":{}}"#,
      #"{"query":"{p(key:\"A\",in:{pin:1}){n}}"}"#, #"{"query":"{p(key:\"B\",in:{pin:2}){n}}"}"#, "query U{u(id:1){n}}",
      "query U{u(id:2){n}}", rpc + #""token:get"}"#,
    ]
    let winnow = try record()
    for (number, body) in recorded.enumerated() {
      _ = try winnow.request("POST /x?_=\(number)", ["X-N: \(number)"], body: Array(body.utf8))
    }
    _ = try entries(of: winnow, count: recorded.count)
    let replaying = try replay(winnow, settings: "replayIgnores: [_, at]")
    func ask(_ body: String) throws -> Message { try replaying.request("POST /x?_=now", body: Array(body.utf8)) }
    let others = [
      (#"{"password":"b","at":9,"q":"dogs"}"#, 1), (#"{"q":"eels"}"#, 0), (#"{"q":"eels"}"#, 1),
      (#"{"query":"mutation Pay { pay }","variables":{"n":2}}"#, 4), (rpc + #""add","params":[2],"id":7}"#, 8),
    ]
    for (body, number) in Array(zip(recorded, 0...)).reversed() + others {
      #expect(try ask(body).text == #"{"n":"\#(number)"}"#, "\(body)")
    }
    for (body, difference) in [
      (user + #"{"id":3}}"#, "$id"), (hash + #""c"}}}"#, "hash c"), (rpc + #""sub"}"#, "method sub"),
      ("[\(rpc)\"a\"},\(rpc)\"c\"}]", "method c"), (#"{"query":"{ user(id: 2) { a } }"}"#, "arguments"),
      (#"{"query":"{p(key:\"C\",in:{pin:1}){n}}"}"#, "arguments"), (#"{"documentId":"d2"}"#, "document id d2"),
      (#"{"operationName":"Other"}"#, "operation Other"),
    ] {
      let answer = try ask(body)
      #expect(answer.status == 504 && answer.text.contains(difference), "\(answer.text)")
    }
  }

  @Test func maskedPageTokensLeadToTheirOwnPages() throws {
    let paging = try ScriptedUpstream { request, connection in
      let page = Int(request.target.suffix(1)) ?? 0
      try connection.reply(json: #"{"page":\#(page),"nextPageToken":"\#(page == 2 ? "" : "a+/\(page + 1)")"}"#)
    }
    let winnow = try WinnowProcess.serve(upstream: paging.url, arguments: ["--record", "a.har"])
    for query in ["", "?pageToken=a%2B%2F1", "?pageToken=a+/2"] { _ = try winnow.request("GET /list" + query) }
    _ = try entries(of: winnow, count: 3)
    let replaying = try replay(winnow)
    var (pages, query) = ([String](), "")
    for _ in 0..<6 {
      let answer = try JSONNode(json: replaying.request("GET /list" + query).body, file: "")
      pages.append(answer["page"]?.number ?? "")
      query = answer["nextPageToken"]?.string.flatMap { $0.isEmpty ? nil : "?pageToken=" + $0 } ?? ""
    }
    #expect(pages == ["0", "1", "2", "0", "1", "2"])
  }

  @Test func streamsAndPagesReplayAndWriteBackLeavesNoTrace() throws {
    let settings = "writeBack: always\n"
    let winnow = try record(settings)
    let next = "\(upstream.url)/v1/list?page_token=hidden"
    _ = try winnow.request("GET /list", ["X-Send: Link: <\(next)>; rel=next", "X-Send: Next-Page: \(next)"])
    _ = try winnow.request("PUT /item", ["Content-Type: application/json"], body: Array(#"{"n":"1"}"#.utf8))
    _ = try winnow.request("GET /lines", ["Accept: application/x-ndjson"])
    #expect(upstream.requests.map(\.method) == ["GET", "GET", "PUT", "GET"])
    #expect(try entries(of: winnow, count: 3).map { $0["request"]?["method"]?.string } == ["GET", "PUT", "GET"])

    let replaying = try replay(winnow, settings: settings + "routes: [{match: /lines, each: {required: [token]}}]")
    let page = try replaying.request("GET /list")
    #expect(page["Link"]?.unkeyed == "<http://localhost/list?page_token=********>; rel=next")
    #expect(page["Next-Page"]?.unkeyed == next.replacing("hidden", with: "********"))
    #expect(
      try replaying.request("PUT /item", ["Content-Type: application/json"], body: Array("{}".utf8)).status == 200)
    let lines = try replaying.request("GET /lines")
    #expect(lines.text.unkeyed == "{\"token\":\"********\"}\n" && lines.report?.source == "replayed")
  }

  @Test func aCompressedStreamThatStopsKeepsItsWholeEvents() throws {
    // One event and the start of another, each with a token, flushed and never finished.
    let gzip = try #require(Data(base64Encoded: "H4sIAAAAAAAAA0pJLEm0UqhWKsnPTs1TslLKyExJATJqubhSMGUAAAAA//8="))
    let streaming = try ScriptedUpstream { _, connection in
      try connection.reply(200, ["Content-Type: text/event-stream", "Content-Encoding: gzip"], body: Array(gzip))
    }
    let winnow = try WinnowProcess.serve(upstream: streaming.url, arguments: ["--record", "a.har"])
    _ = try winnow.request("GET /events", ["Accept-Encoding: gzip"])
    _ = try entries(of: winnow, count: 1)
    #expect(try replay(winnow).request("GET /events").text.unkeyed == "data: {\"token\":\"********\"}\n\n")
  }

  @Test func aContractCanBeEditedAgainstARecording() throws {
    let winnow = try record()
    _ = try [("/a", 7), ("/a", 8), ("/login", 0)].map { try winnow.request("GET \($0)", ["X-N: \($1)"]) }
    _ = try entries(of: winnow, count: 3)
    let strict =
      "{required: [token, pin], properties: {token: {minLength: 20}, pin: {minimum: 1000}, id: {format: uuid}}}"
    let replaying = try replay(
      winnow, settings: "routes: [{match: /a, schema: a.yaml}, {match: /login, schema: \(strict)}]",
      files: ["a.yaml": "{}"])
    #expect(try replaying.request("GET /a").text == #"{"n":"7"}"#)
    try replaying.write("properties: {n: {type: integer}}", to: "a.yaml")
    try eventually("it reloads") { replaying.standardError.contains("reloaded") }
    #expect(try replaying.request("GET /a").text == #"{"n":8}"#)
    #expect(try replaying.request("GET /login").report?.outcome == "valid")
  }

  @Test func lookupsAreReplayedAndUseUpNoAnswer() throws {
    let settings = "routes: [{match: /a, schema: {properties: {n: {x-winnow: {references: {route: /b, in: /n}}}}}}]"
    let winnow = try record(settings)
    _ = try [("/a", 1), ("/b", 1), ("/b", 2)].map { try winnow.request("GET \($0)", ["X-N: \($1)"]) }
    _ = try entries(of: winnow, count: 4)
    let replaying = try replay(winnow, settings: settings)
    let answer = try replaying.request("GET /a")
    #expect(answer.report?.outcome == "valid" && answer.report?.warnings == nil)
    #expect(try (0..<2).map { _ in try replaying.request("GET /b").text } == [#"{"n":"1"}"#, #"{"n":"2"}"#])
  }

  @Test func anotherToolsFileIsAddedToAndAnythingElseIsLeftAlone() throws {
    let entry = #"{"request": {"url": "http://a.example/"}, "response": {"status": 200}}"#
    let foreign = "\u{FEFF}{\"log\": {\"entries\": [\r\n  \(entry)\r\n ], \"pages\": [{\"id\": \"]}\"}]}}\r\n"
    let winnow = try record(files: ["a.har": foreign])
    for count in 2...4 {
      _ = try winnow.request("GET /a")
      _ = try entries(of: winnow, count: count)
    }
    #expect(winnow.read("a.har").contains(entry) && winnow.read("a.har").hasSuffix("\"]}\"}]}}\r\n"))

    for (text, message) in [
      (nil, "in use"), ("{\"a\": 1}", "not a HAR file"), (String(foreign.dropLast(9)), "cut short"),
    ] {
      let path = text == nil ? winnow.folder.path + "/a.har" : "b.har"
      let second = try WinnowProcess(
        ["serve", "--upstream", upstream.url, "--listen", "0", "--record", path], files: ["b.har": text ?? ""])
      #expect(try second.exitStatus() == 2 && second.standardError.contains(message), "\(second.standardError)")
      #expect(second.read("b.har").utf8.suffix(9).elementsEqual((text ?? "").utf8.suffix(9)))
    }

    try FileManager.default.moveItem(atPath: winnow.folder.path + "/a.har", toPath: winnow.folder.path + "/moved.har")
    _ = try winnow.request("GET /a")
    winnow.signal(SIGTERM)
    #expect(try winnow.exitStatus() == 0 && entries(of: winnow, count: 1).count == 1)
    #expect(
      try FileManager.default.contentsOfDirectory(atPath: winnow.folder.path).filter { $0.contains("har") }.sorted()
        == ["a.har", "moved.har"])
  }

  @Test func theFileIsWholeAfterEachKill() throws {
    let large = try ScriptedUpstream { _, connection in
      try connection.reply(200, ["Content-Type: image/png"], body: Array(repeating: 0, count: 200 << 10))
    }
    var (text, count) = ("", 0)
    var random = SeededGenerator(seed: 19)
    for _ in 0..<4 {
      let winnow = try WinnowProcess.serve(
        upstream: large.url, arguments: ["--record", "a.har"], files: ["a.har": text])
      _ = try winnow.request("GET /first")
      _ = try entries(of: winnow, count: count + 1)
      for _ in 0..<Int.random(in: 1...4, using: &random) { _ = try winnow.request("GET /more") }
      usleep(.random(in: 0...150_000, using: &random))
      winnow.signal(SIGKILL)
      _ = try winnow.exitStatus()
      text = winnow.read("a.har")
      let found = try #require(JSONNode(json: Array(text.utf8), file: "")["log"]?["entries"]?.items).count
      #expect(found > count)
      count = found
    }
  }

  @Test func aFullDiskCostsEntriesAndNoRequests() throws {
    // The thread sanitizer maps a temporary file if it can make one, and crashes when the limit cuts it short.
    let winnow = try WinnowProcess(
      ["serve", "--upstream", upstream.url + "/v1", "--listen", "0", "--log", "off", "--record", "a.har"],
      environment: ["TMPDIR": "/absent"], fileBlockLimit: 16)
    try winnow.awaitListening()
    _ = try winnow.request("GET /a")
    _ = try entries(of: winnow, count: 1)
    #expect(try winnow.request("GET /a", ["X-N: " + String(repeating: "a", count: 20_000)]).status == 200)
    try eventually("the loss is told") {
      winnow.standardError.contains("1 exchange not recorded so far: cannot write a.har: File too large")
    }
    #expect(try winnow.request("GET /a").status == 200)
    _ = try entries(of: winnow, count: 2)
  }
}

extension String {
  /// With each keyed mask as a plain one.
  fileprivate var unkeyed: String { replacing(/\*{8}\d{9}[a-p]{4}/, with: "********") }
}
