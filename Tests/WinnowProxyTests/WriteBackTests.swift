import Testing
import WinnowTestSupport

/// When a write reads first, what it asks, and what becomes of it.
struct WriteBackTests {
  private static let always = "writeBack: always\n"
  private static let json = ["Content-Type: application/json"]
  private let restored = ["GET", "PUT \(dirtyJSON)"]
  private let untouched = ["PUT \(cleanedJSON)"]

  private func rig(_ settings: String = always, files: [String: String] = [:], stored: String = dirtyJSON) throws -> Rig
  {
    try Rig(settings: settings, files: files) { request, connection in
      guard request.method == "GET" else { return try connection.reply(200, json: "{}") }
      if request.target == "/closed" { return connection.hangUp() }
      if request.target == "/text" { return try connection.reply(200, ["Content-Type: text/csv"], body: stored.bytes) }
      let body = ["/clean": "{}", "/broken": "{", "/known": "[1]"][request.target] ?? stored
      try connection.reply(Int(request.target.dropFirst()) ?? 200, json: body)
    }
  }

  /// The methods and bodies that the upstream gets for one write.
  private func trail(_ rig: Rig, _ line: String = "PUT /x", _ headers: [String] = json, body: String = cleanedJSON)
    throws -> [String]
  {
    let before = rig.upstream.requests.count
    _ = try rig.winnow.request(line, headers, body: body.bytes)
    return rig.upstream.requests.dropFirst(before).map { $0.method == "GET" ? "GET" : "\($0.method) \($0.text)" }
  }

  @Test func autoGoesByTheSettingsAlone() throws {
    let rig = try rig(
      """
      routes:
        - {match: GET /own, schema: {}}
        - {match: /mended, schema: {}, mode: mend}
        - {match: /cleaned, schema: {}, mode: clean}
        - {match: /bare, mode: repair}
        - {match: /strict, text: strict}
      """)
    for _ in 0..<2 {
      for path in ["/x", "/cleaned", "/bare"] { check(try trail(rig, "PUT \(path)"), untouched, path) }
      for path in ["/own", "/mended", "/strict"] { check(try trail(rig, "PUT \(path)"), restored, path) }
      check(try rig.winnow.request("GET /x").text, cleanedJSON)
    }
    check(try trail(rig, "PUT /x", Self.json + [#"If-Match: "a""#]), untouched)
    check(try trail(rig, "POST /own"), ["POST \(cleanedJSON)"])
    check(try trail(self.rig("mapURLs: true")), restored)
  }

  @Test func aTagFromAnotherInstanceIsCause() throws {
    let other = try Rig { _, connection in try connection.reply(200, [#"ETag: "a""#], json: dirtyJSON) }
    let (rig, tag) = (try rig(""), try #require(try other.winnow.request("GET /x")["ETag"]))
    check(try trail(rig, "PUT /x", Self.json + ["If-Match: \(tag)"]), restored)
    check(rig.upstream.requests.map { $0["If-Match"] }, [nil, #""a""#])
  }

  @Test func theSettingGoesByRoute() throws {
    let rig = try rig(
      """
      writeBack: off
      debug: true
      routes:
        - {match: GET /read, writeBack: always}
        - {match: PUT /write, writeBack: always}
        - {match: /report, writeBack: always, mode: report}
        - {match: /off, writeBack: always, mode: off}
        - {match: /made, writeBack: always, respond: {status: 200}}
      """)
    for path in ["/read", "/write"] { check(try trail(rig, "PUT \(path)"), restored, path) }
    for path in ["/x", "/report", "/off"] { check(try trail(rig, "PUT \(path)"), untouched, path) }
    check(try trail(rig, "PUT /made"), [])
    check(try trail(rig, "PUT /read", Self.json + ["X-Validation-Mode: off"]), untouched)
  }

  @Test func theReadHasTheClientsOwnHeaders() throws {
    let rig = try rig()
    let kept = ["Authorization: Bearer a", "Cookie: a=1", "Accept: application/json", "X-Tenant: 7"]
    let particular = [
      "If-None-Match: *", "If-Unmodified-Since: x", "Range: bytes=0-", "Idempotency-Key: 1", "X-Idempotency-Key: 1",
      "Content-Language: en", "X-HTTP-Method-Override: PATCH",
    ]
    let digests = ["Content-Digest: a", "Repr-Digest: a", "Digest: a", "Content-MD5: a"]
    let headers = Self.json + kept + particular + digests
    let answer = try rig.winnow.request("PUT /x?v=1", headers, body: cleanedJSON.bytes)
    check(answer["X-Validation-Report"], contains: #""restored":1"#)
    check(rig.upstream.requests.map(\.target), ["/x?v=1", "/x?v=1"])
    check(rig.upstream.requests.map { headers.filter($0.headerLines.contains) }, [kept, Self.json + kept + particular])
    try eventually("the log counts it") { rig.winnow.standardOutput.contains("restored") }
    check(
      try rig.winnow.request("PUT /x", headers, body: "{}".bytes)["X-Validation-Report"]?.contains("restored"), false)
    check(rig.upstream.requests.last?["Content-Digest"], "a")
  }

  @Test func aReadThatFailsStopsTheWriteUnderAContract() throws {
    for path in ["/500", "/closed"] { check(try trail(rig(), "PUT \(path)").suffix(1), untouched[...], path) }
    let rig = try rig("schema: {}")
    for path in ["/301", "/401", "/404", "/405", "/501", "/text", "/broken"] {
      check(try trail(rig, "PUT \(path)"), ["GET"] + untouched, path)
    }
    let before = rig.upstream.requests.count
    for path in ["/408", "/429", "/500", "/503", "/closed"] {
      let answer = try rig.winnow.request("PUT \(path)", Self.json, body: cleanedJSON.bytes)
      check(answer.status, 502, path)
      check(answer.text, contains: "Nothing was written")
    }
    check(Set(rig.upstream.requests.dropFirst(before).map(\.method)), ["GET"])
  }

  @Test(arguments: [
    #"Authorization: Digest username="a", nonce="b""#, #"Authorization: OAuth oauth_nonce="a""#,
    "Authorization: dpop a",
    "Authorization: AWS4-HMAC-SHA256 Credential=a", #"Signature-Input: sig=("@method")"#,
  ])
  func credentialsForOneRequestAreNeverLentToTheRead(header: String) throws {
    check(try trail(rig(), "PUT /x", Self.json + [header]), untouched)
    let rig = try rig("schema: {}")
    let answer = try rig.winnow.request("PUT /x", Self.json + [header], body: cleanedJSON.bytes)
    check([answer.status, rig.upstream.requests.count], [409, 0])
    check(answer.text, contains: "writeBack")
  }

  @Test func anExpiredTokenIsTheClientsToRenew() throws {
    let rig = try rig("schema: {}")
    let answer = try rig.winnow.request("PUT /401", Self.json + ["Authorization: Bearer a"], body: cleanedJSON.bytes)
    check(answer.status, 401)
    check(rig.upstream.requests.map(\.method), ["GET"])
  }

  @Test func theReadIsFreshAndItsTagAndCookiesCount() throws {
    let rig = try Rig(settings: Self.always) { request, connection in
      guard request.method == "GET" else { return try connection.reply(200, [#"ETag: "3""#], json: "{}") }
      try connection.reply(200, [#"ETag: W/"2""#, "Set-Cookie: session=new; Path=/"], json: dirtyJSON)
    }
    func put(_ tags: String) throws -> Message {
      try rig.winnow.request(
        "PUT /x", Self.json + ["If-Match: \(tags)", "Cookie: a=1; session=old"], body: cleanedJSON.bytes)
    }
    check(try put(#""1""#).status, 412)
    check(rig.upstream.requests.map { $0["Cache-Control"] }, ["no-cache"])
    for tags in ["*", "2", #""1", "2""#] {
      let answer = try put(tags)
      check(
        [answer["Set-Cookie"], rig.upstream.requests.last?["Cookie"]], ["session=new; Path=/", "a=1; session=new"])
      check(answer["ETag"]?.hasPrefix(#""3-"#), true, answer["ETag"] ?? "")
    }
  }

  @Test func aPOSTReadsFirstOnlyWhereItSaves() throws {
    let rig = try rig(
      """
      schema: {}
      routes:
        - {match: "/posts/{id}", schema: {}}
        - {match: POST /profile, writeBack: always}
        - {match: /posts, writeBack: always}
      """)
    for path in ["/posts/1", "/profile"] { check(try trail(rig, "POST \(path)"), ["GET", "POST \(dirtyJSON)"], path) }
    check(try trail(rig, "POST /posts"), ["POST \(cleanedJSON)"])
    check(try trail(rig, "POST /posts/1", body: "[]"), ["POST []"])
  }

  @Test func jsonIsKnownUnderAVagueType() throws {
    let rig = try rig()
    for headers in [
      [], ["Content-Type: text/plain;charset=UTF-8"], ["Content-Type: application/x-www-form-urlencoded"],
    ] {
      check(try trail(rig, "PUT /x", headers), restored)
      check(try trail(rig, "PUT /x", headers, body: "title=Note"), ["PUT title=Note"])
    }
    check(try trail(rig, "PUT /x", ["Content-Type: image/png"]), untouched)
  }

  @Test func aBodyMayBeAwaitedChunkedOrCompressed() throws {
    let rig = try rig()
    let client = try rig.winnow.connect()
    try client.send(
      "PUT /x HTTP/1.1\r\nHost: a\r\nContent-Type: application/json\r\nTransfer-Encoding: chunked\r\n"
        + "Expect: 100-continue\r\n\r\n")
    check(try client.readMessage().status, 100)
    for byte in cleanedJSON { try client.sendChunk(String(byte)) }
    try client.sendChunk("")
    check(try client.readMessage().status, 200)
    check(rig.upstream.requests.last?.text, dirtyJSON)
    let zipped = try shell("gzip", input: cleanedJSON.bytes)
    check(try client.request("PUT /x", Self.json + ["Content-Encoding: gzip"], body: zipped).status, 200)
    check(try shell("gzip -d", input: rig.upstream.requests.last?.body ?? []).string, dirtyJSON)
    check(try client.request("PUT /x", Self.json + ["Content-Encoding: br"], body: zipped).status, 415)
  }

  @Test func aWriteTooLargeToHoldStreamsOnlyIfNothingIsHidden() throws {
    let rig = try rig(Self.always + "limits: {jsonBody: 1KB}")
    let body = "[" + String(repeating: "1,", count: 100_000) + "1]"
    check(try trail(rig, "PUT /clean", body: body) == ["GET", "PUT \(body)"], true)
    check(try rig.winnow.request("PUT /x", Self.json, body: body.bytes.prefix(2000).map(\.self)).status, 413)
    let client = try rig.winnow.connect()
    try client.send(
      "PUT /clean HTTP/1.1\r\nHost: a\r\nContent-Type: application/json\r\nTransfer-Encoding: chunked\r\n\r\n")
    for _ in 0..<30 { try client.sendChunk(String(repeating: "1", count: 100)) }
    try client.sendChunk("")
    check(try client.readMessage().status, 200)
    check(rig.upstream.requests.last?.body.count, 3000)
  }

  @Test func aLargeWriteIsMergedOffTheLoop() throws {
    let padding = #"{"pad":"\#(String(repeating: "x", count: 2 << 20))","#
    let rig = try rig(stored: padding + dirtyJSON.dropFirst())
    check(
      try trail(rig, body: padding + cleanedJSON.dropFirst()).last == "PUT " + padding + dirtyJSON.dropFirst(), true)
  }

  @Test func aDeepBodyIsMerged() throws {
    func nest(_ core: String) -> String {
      String(repeating: #"{"a":"#, count: 2000) + core + String(repeating: "}", count: 2000)
    }
    let rig = try rig(Self.always + "limits: {jsonDepth: 4096}", stored: nest(dirtyJSON + #","b":1"#))
    check(try trail(rig, body: nest(cleanedJSON + #","b":2"#)).last == "PUT " + nest(dirtyJSON + #","b":2"#), true)
  }

  @Test func aClientThatLeavesDuringTheReadWritesNothing() throws {
    let (asked, left) = (Gate(), Gate())
    let rig = try Rig(settings: Self.always) { _, connection in
      asked.open()
      try connection.awaitClose()
      left.open()
    }
    let client = try rig.winnow.connect()
    try client.send("PUT /x HTTP/1.1\r\nHost: a\r\nContent-Length: 2\r\n\r\n{}")
    try asked.pass()
    client.reset()
    try left.pass()
    try eventually("it is logged") { rig.winnow.standardOutput.contains("499") }
    check(rig.upstream.requests.map(\.method), ["GET"])
  }

  @Test func itemsThatALookupRemovedComeBack() throws {
    let rig = try rig(
      "routes: [{match: GET /x, schema: {items: {x-winnow: {references: {route: /known, in: /*, complete: true}}}}}]",
      stored: "[1,2]")
    check(try rig.winnow.request("GET /x").text, "[1]")
    check(try trail(rig, body: "[1,3]"), ["GET", "GET", "PUT [1,2,3]"])
  }

  @Test func theDocumentSaysWhatARequestMayHold() throws {
    let document = """
      openapi: 3.0.3
      paths:
        /x:
          get:
            responses: {200: {content: {application/json: {schema: {additionalProperties: {type: integer}}}}}}
          put:
            requestBody:
              content:
                application/json:
                  schema: {additionalProperties: false, properties: {id: {readOnly: true}, n: {type: integer}}}
      """
    let rig = try rig(
      "mode: repair\nopenapi: api.yaml", files: ["api.yaml": document], stored: #"{"id":"a","n":"b","o":"c"}"#)
    check(try trail(rig, body: "{}"), ["GET", #"PUT {"n":"b"}"#])
  }

  @Test func anItemInDoubtIsNotWritten() throws {
    let rig = try rig("schema: {items: {properties: {n: {maximum: 5}}}}", stored: #"[{"name":"a","q":1,"n":9}]"#)
    let answer = try rig.winnow.request("PUT /x", Self.json, body: #"[{"name":"b","q":1},{"name":"c","q":1}]"#.bytes)
    check(answer.startLine, "HTTP/1.1 409 Conflict")
    check(
      answer.text,
      contains: "the value at /0. Give such objects an id, or name what identifies them with x-winnow: {sameBy")
    check(rig.upstream.requests.map(\.method), ["GET"])
  }

  @Test func aConflictSaysWhy() throws {
    let rig = try rig("schema: {items: {enum: [a]}}", stored: #"["x","a"]"#)
    let patch = #"[{"op":"remove","path":"/0"}]"#.bytes
    let answer = try rig.winnow.request("PATCH /x", ["Content-Type: application/json-patch+json"], body: patch)
    check(answer.startLine, "HTTP/1.1 409 Conflict")
    check(answer.text, contains: "indexes into the list at the root, from which the proxy had removed items")
  }
}
