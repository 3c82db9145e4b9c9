import Foundation
import Testing
import WinnowTestSupport

/// Which bodies are filtered, and what the client gets when one cannot be repaired.
struct FilteringTests {
  /// An upstream that answers with the request's body, under the status and headers that the request names.
  private func mirror(_ settings: String = "") throws -> Rig {
    try Rig(settings: bookRoutes + settings) { request, connection in
      try connection.reply(request["Status"].flatMap { Int($0) } ?? 200, request.values("Reply"), body: request.body)
    }
  }

  private func reflect(
    _ rig: Rig, _ line: String = "GET /any", status: Int = 200, type: String = "application/json",
    replying headers: [String] = [], asking: [String] = [], body: [UInt8]
  ) throws -> Message {
    let replies = (["Content-Type: \(type)"] + headers).map { "Reply: \($0)" }
    return try rig.winnow.request(line, ["Status: \(status)"] + replies + asking, body: body)
  }

  private func summary(_ response: Message) -> String {
    "\(response.status) \(response.report?.verdict ?? "no report")"
  }

  @Test func aSmallBodyThatIsMuchWorkStillGetsItsVerdict() throws {
    let rig = try Rig(settings: "schema: {items: {pattern: '^(a+)+$'}}") { _, connection in
      try connection.reply(200, json: #"["aa","\#(String(repeating: "a", count: 18))!"]"#)
    }
    check(try rig.winnow.request("GET /any").text, #"["aa"]"#)
  }

  @Test func onlyJSONIsFiltered() throws {
    let rig = try mirror()
    for type in ["application/json", "Text/JSON; v=1", "application/vnd.api+json"] {
      check(try reflect(rig, type: type, body: dirtyJSON.bytes).text, cleanedJSON, type)
    }
    for type in ["text/plain", "application/x-ndjson", "application/json-seq"] {
      check(try reflect(rig, type: type, body: dirtyJSON.bytes).text, dirtyJSON, type)
    }
    check(try reflect(rig, status: 302, body: dirtyJSON.bytes).text, dirtyJSON)
    check(summary(try reflect(rig, body: [])), "200 unchecked/no-body")
    let nothing = try reflect(rig, replying: ["Content-Encoding: gzip"], body: try shell("gzip"))
    check(summary(nothing), "200 unchecked/no-body")
    check(summary(try reflect(rig, "GET /books", body: [])), "502 invalid")
    check(summary(try reflect(rig, "GET /books", type: "text/html", body: "<form>".bytes)), "502 invalid")
    check(summary(try reflect(rig, "GET /books", type: "text/html", body: #"{"id":1}"#.bytes)), "200 valid")
  }

  @Test func errorsAndWritesAreNeverReplaced() throws {
    let search = "  - {match: POST /search, treatAsRead: true, schema: {type: array}}\n"
    let modes =
      "  - {match: /blocked, mode: block, schema: {type: array}}\n  - {match: /watched, mode: report, schema: {type: array}}"
    let rig = try mirror(search + modes)
    let cases: [(line: String, status: Int, body: String, expected: String)] = [
      ("GET /books", 200, "{}", "502 invalid"), ("POST /books", 201, "{}", "201 invalid"),
      ("POST /search", 200, "{}", "502 invalid"), ("POST /blocked", 200, "{}", "502 invalid"),
      ("GET /watched", 200, dirtyJSON, "200 invalid"), ("GET /books", 401, "{", "401 invalid/no-contract"),
      ("GET /blocked", 500, "{", "500 invalid/no-contract"),
    ]
    for (line, status, body, expected) in cases {
      let response = try reflect(rig, line, status: status, body: body.bytes)
      check(summary(response), expected, line)
      if response.status != 502 { check(response.text, body, line) }
    }
  }

  @Test func aRefusalSaysWhyAndKeepsTheSession() throws {
    let headers = [
      "Set-Cookie: session=2", "Access-Control-Allow-Origin: *", "ETag: \"a\"", "Cache-Control: max-age=9",
    ]
    let response = try reflect(try mirror(), "GET /books", status: 203, replying: headers, body: "{}".bytes)
    check(
      ["Content-Type", "Set-Cookie", "Access-Control-Allow-Origin", "ETag", "Cache-Control"].map { response[$0] },
      ["application/problem+json", "session=2", "*", nil, "no-store"])
    check(response.text, contains: #""status":502"#)
    check(response.text, contains: #""upstreamStatus":203,"issues":[{"path":"/id","rule":"required""#)
    check(response.report?.contract, "/books")
  }

  @Test func gzipIsKeptOrRedone() throws {
    let rig = try mirror("mode: repair\nlimits: {jsonBody: 1MB}")
    func gzip(_ text: String) throws -> [UInt8] { try shell("gzip -9", input: text.bytes) }
    func send(_ body: [UInt8], as coding: String = "gzip", _ line: String = "GET /any") throws -> Message {
      try reflect(rig, line, replying: ["Content-Encoding: \(coding)"], body: body)
    }
    let clean = try gzip(cleanedJSON)
    check(try send(clean).body, clean)
    let padding = String(repeating: " ", count: 600_000)
    for body in [
      try gzip(dirtyJSON), try gzip(String(dirtyJSON.prefix(5))) + gzip("\(dirtyJSON.dropFirst(5))\(padding)"),
    ] {
      let response = try send(body)
      check(try shell("gzip -d", input: response.body).filter { $0 != 32 }.string, cleanedJSON)
      check(response["Content-Encoding"], "gzip")
    }
    let long = try gzip("[\((0..<3000).map { "\($0 * $0)" }.joined(separator: ","))]")
    for cut in Array(1..<30) + stride(from: 30, to: long.count, by: 97) + (long.count - 12..<long.count) {
      check(summary(try send(Array(long[..<cut]))), "502 invalid/encoding", "cut at \(cut)")
    }
    check(summary(try send(clean + [1, 2, 3])), "502 invalid/encoding")
    check(summary(try send(clean, as: "br")), "502 invalid/encoding")
    check(try send(clean, as: "br", "POST /any").body, clean)
    let bomb = try gzip("\(padding)\(padding)0")
    check(summary(try send(bomb)), "502 invalid/too-large")
    let passed = try send(bomb, "POST /any")
    check([summary(passed), String(passed.body == bomb)], ["200 unchecked/too-large", "true"])
  }

  @Test(arguments: [0, 40, 70_000, 400_000]) func aChangedBodyIsCompressedWhateverItHolds(length: Int) throws {
    let rig = try mirror("mode: repair")
    var random = SeededGenerator(seed: 1)
    let noise = (0..<length).map { _ in UInt8.random(in: 35...91, using: &random) }.string
    let body = try shell("gzip", input: #"["\#(noise)","a\u202eb"]"#.bytes)
    let response = try reflect(rig, "GET /any", replying: ["Content-Encoding: gzip"], body: body)
    check(try shell("gzip -d", input: response.body).string, #"["\#(noise)","ab"]"#)
  }

  @Test func declaredCharsetsBecomeUTF8() throws {
    let rig = try mirror("mode: repair")
    let cases: [(String, [UInt8], String)] = [
      ("ISO-8859-1", [0x22, 0xE9, 0x80, 0x22], "\"\u{E9}\u{20AC}\""),
      ("\"utf-16\"", [0, 0x22, 0, 0xE9, 0, 0x22], "\"\u{E9}\""),
      ("utf-16", [0xFF, 0xFE, 0x31, 0], "1"), ("Shift_JIS", [0x22, 0x82, 0xA0, 0x5C, 0x6E, 0x22], "\"\u{3042}\\n\""),
      ("windows-1258", [0x22, 0xE9, 0x22], "\"\u{E9}\""),
    ]
    for (charset, body, text) in cases {
      let response = try reflect(rig, type: "application/json; charset=\(charset); v=1", body: body)
      check([response.text, response["Content-Type"]], [text, "application/json; v=1; charset=utf-8"])
    }
    check(summary(try reflect(rig, type: "application/json; charset=klingon", body: [0xFF])), "502 invalid/encoding")
    check(
      summary(try reflect(rig, type: "application/json; charset=utf-16le", body: [0x31, 0, 0x32])),
      "502 invalid/encoding")
  }

  @Test func validUTF8BeatsItsLabel() throws {
    let rig = try mirror()
    for charset in ["ISO-8859-1", "utf-16", "klingon"] {
      let type = "application/json; charset=\(charset)"
      check(try reflect(rig, type: type, body: "\"Zo\u{EB}\"".bytes).text, "\"Zo\u{EB}\"", charset)
    }
    let changed = try reflect(rig, type: "application/json; charset=latin1", body: "\"Zo\u{EB}\\u202e\"".bytes)
    check([changed.text, changed["Content-Type"]], ["\"Zo\u{EB}\"", "application/json; charset=utf-8"])
  }

  @Test func mendPassesWhatItCannotRead() throws {
    let rig = try mirror("mode: mend\nlimits: {jsonBody: 100KB, buffered: 150KB, jsonDepth: 2}")
    func long(_ count: Int) -> [UInt8] { "\"\(String(repeating: "a", count: count))\"".bytes }
    let cases: [(type: String, coding: String, body: [UInt8], verdict: String)] = [
      ("application/json", "identity", "{".bytes, "invalid"),
      ("text/html; charset=latin1", "", [0x3C, 0xE9], "invalid"),
      ("application/json", "", "[[[[]]]]".bytes, "unchecked/too-complex"),
      ("application/json", "", long(200_000), "unchecked/too-large"),
      ("application/json", "", long(90_000), "unchecked/too-large"),
      ("application/json", "br", [1], "unchecked/encoding"),
      ("application/json", "gzip", [1], "invalid/encoding"),
      ("application/json; charset=klingon", "", [0xFF], "unchecked/encoding"),
      ("image/png", "", #"{"id":"1"}"#.bytes, "unchecked/not-json"),
    ]
    for (type, coding, body, verdict) in cases {
      let response = try reflect(rig, "GET /books", type: type, replying: ["Content-Encoding: \(coding)"], body: body)
      check([summary(response), String(response.body == body)], ["200 \(verdict)", "true"], "\(type) \(coding)")
    }
  }

  @Test func aJSONContractReadsOnlyVagueTypes() throws {
    let rig = try mirror()
    func send(_ type: String, _ line: String = "GET /books") throws -> Message {
      try reflect(rig, line, type: type, body: #"{"id":"1"}"#.bytes)
    }
    for type in ["", "Text/Plain; charset=utf-8", "application/octet-stream"] {
      check(try send(type).text, #"{"id":1}"#, type)
    }
    for type in ["text/event-stream", "application/x-ndjson", "application/jsonl", "multipart/mixed; boundary=a"] {
      check(summary(try send(type)), "200 unchecked/not-json", type)
    }
    let refused = try send("image/png")
    check(summary(refused), "502 invalid/not-json")
    check(refused.text, contains: "Content-Type image/png")
    check(summary(try send("image/png", "POST /books")), "200 unchecked/not-json")
  }

  @Test func aPauseMakesAStreamOnlyAfterAWholeLine() throws {
    let rig = try Rig { request, connection in
      try connection.send(
        "HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nTransfer-Encoding: chunked\r\n\r\n1\r\n[\r\n")
      if request.target == "/watch" {
        try connection.sendChunk("]\n")
        return try connection.awaitClose()
      }
      Thread.sleep(forTimeInterval: 0.4)
      for piece in [dirtyJSON + "]", ""] { try connection.sendChunk(piece) }
    }
    let client = try rig.winnow.connect()
    check(try client.request("GET /slow").text, "[\(cleanedJSON)]")
    try client.send("GET /watch HTTP/1.1\r\nHost: a\r\n\r\n")
    check([summary(try client.readHead()), try client.readChunk()?.string], ["200 unchecked/stream", "[]\n"])
  }

  @Test func theModeHeaderCannotLiftTheCeiling() throws {
    let rig = try Rig(settings: "debug: true", environment: ["WINNOW_MODE": "off"]) { try $1.reply(json: dirtyJSON) }
    check(summary(try rig.winnow.request("GET /", ["X-Validation-Mode: report"])), "200 unchecked/off")
  }

  @Test func bodyURLsAreMappedOnRequest() throws {
    let rig = try mirror("mapURLs: true")
    let body = #"["\#(rig.upstream.url)/a?b","http://other.example/a"]"#
    check(
      try reflect(rig, asking: ["Host: app.example"], body: body.bytes).text,
      #"["http://app.example/a?b","http://other.example/a"]"#)
  }

  @Test func theModeHeaderNeedsDebug() throws {
    let (plain, debugging) = (try mirror(), try mirror("debug: true"))
    func ask(_ rig: Rig, _ mode: String) throws -> Message {
      try reflect(
        rig, replying: ["Cache-Control: max-age=9"], asking: ["X-Validation-Mode: \(mode)"], body: dirtyJSON.bytes)
    }
    check(try ask(plain, "off").text, cleanedJSON)
    for (mode, expected) in ["OFF": "200 unchecked/off", "report": "200 invalid/no-contract"] {
      let response = try ask(debugging, mode)
      check([summary(response), response.text, response["Cache-Control"]], [expected, dirtyJSON, "no-store"])
    }
    check(
      try ask(debugging, "explain").text,
      contains: #""issues":[{"path":"/title","rule":"text","action":"sanitized","message""#)
    check(try ask(debugging, "loud").status, 400)
    check((plain.upstream.requests + debugging.upstream.requests).compactMap { $0["X-Validation-Mode"] }, [])
  }

  @Test(arguments: Poller.allCases) func referencesAreLookedUpAsTheClient(poller: Poller) throws {
    let settings = """
      routes:
        - match: GET /books
          schema: {type: array, items: {type: object, required: [id, title]}}
        - match: GET /loans
          schema:
            type: array
            items:
              required: [book]
              properties: {book: {x-winnow: {references: {route: /books, in: "/*/id"}}}}
      """
    let rig = try Rig(poller, basePath: "/v1", settings: settings) { request, connection in
      if request.target == "/v1/loans" {
        return try connection.reply(200, ["ETag: \"a\""], json: #"[{"book":1},{"book":2}]"#)
      }
      try connection.reply(request["Authorization"] == nil ? 401 : 200, json: #"[{"id":1,"title":"A"},{"id":2}]"#)
    }
    let response = try rig.winnow.request(
      "GET /loans", ["Authorization: me", "If-None-Match: \"a\"", "Content-Language: en"])
    check([response.text, response["ETag"], response["Cache-Control"]], [#"[{"book":1}]"#, nil, "no-store"])
    check(
      rig.upstream.requests.map { [$0.target, $0["If-None-Match"], $0["Content-Language"]] },
      [["/v1/loans", nil, "en"], ["/v1/books", nil, nil]])
    let unverified = try rig.winnow.request("GET /loans")
    check([unverified.text, unverified.report?.warnings?.description], [#"[{"book":1},{"book":2}]"#, "2"])
  }
}
