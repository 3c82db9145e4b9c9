import Testing
import WinnowTestSupport

struct ResponseHeaderTests {
  /// An upstream that answers with the headers that the request lists under `Reply`.
  private func mirror(basePath: String = "/v1", settings: String = "") throws -> Rig {
    try Rig(basePath: basePath, settings: settings) { request, connection in
      let headers = request.values("Reply").map { $0.replacing("UP", with: request["Host"] ?? "") }
      try connection.reply(302, headers)
    }
  }

  private func mapped(_ name: String, _ value: String, by rig: Rig, _ extra: [String] = []) throws -> String? {
    try rig.winnow.request("GET /", ["Host: app.example:81", "Reply: \(name): \(value)"] + extra)[name]
  }

  @Test func onlyURLsUnderTheUpstreamAreMapped() throws {
    let rig = try mirror()
    let cases = [
      "http://UP/v1/a?b#c": "http://app.example:81/a?b#c", "HTTP://UP/v1": "http://app.example:81",
      "//UP/v1/a": "http://app.example:81/a", "/v1/a": "/a", "/v1": "/", "/v1?a": "/?a",
      "/v1//other.example": "/.//other.example",
    ]
    for (url, expected) in cases { check(try mapped("Location", url, by: rig), expected) }
    for url in [
      "/v10", "/login", "next", "https://UP/v1/a", "http://UP/v2", "http://UP0/v1", "http://other.example/v1",
    ] {
      check(try mapped("Location", url, by: rig), url.replacing("UP", with: "127.0.0.1:\(rig.upstream.port)"))
    }
    check(
      try mapped("Content-Location", "http://UP/v1/a", by: rig, ["X-Forwarded-Proto: https"]),
      "https://app.example:81/a")
    check(
      try mapped("Link", #"<http://UP/v1/a,b>; rel=next, </v1/c>; title="\"</v1/d>", <//other.example/v1>"#, by: rig),
      #"<http://app.example:81/a,b>; rel=next, </c>; title="\"</v1/d>", <//other.example/v1>"#)
    check(Set(rig.upstream.requests.map(\.target)), ["/v1/"], "a redirect was followed")
  }

  @Test func publicURLNamesTheProxy() throws {
    let rig = try mirror(settings: "publicURL: https://staging.example/api/")
    check(try mapped("Location", "http://UP/v1/a", by: rig), "https://staging.example/api/a")
    check(try mapped("Location", "/v1/a", by: rig), "/api/a")
    check(
      try mapped("Set-Cookie", "a=1; Path=/v1; Domain=staging.example", by: rig),
      "a=1; Path=/api; Domain=staging.example")
    check(
      ["X-Forwarded-Host", "X-Forwarded-Proto"].map { rig.upstream.requests.last?[$0] }, ["staging.example", "https"])
  }

  @Test func cookiesStaySeparateAndUsable() throws {
    let rig = try mirror(basePath: "/v1/api")
    let cookies = [
      ("a=1; Domain=api.example; Path=/v1/api/x; HttpOnly", "a=1; Path=/x; HttpOnly"),
      ("b=2; domain=.APP.example; path=/v1/api", "b=2; domain=.APP.example; path=/"),
      ("c=3; Domain=pp.example; Path=/v1", "c=3; Path=/"),
      (
        "d=4; Path=/v1/apis; Expires=Fri, 01 Jan 2100 00:00:00 GMT",
        "d=4; Path=/v1/apis; Expires=Fri, 01 Jan 2100 00:00:00 GMT"
      ),
      ("e=Domain=x; Secure; SameSite=None", "e=Domain=x; Secure; SameSite=None"),
    ]
    for _ in 0..<2 {
      let response = try rig.winnow.request(
        "GET /", ["Host: app.example"] + cookies.map { "Reply: Set-Cookie: \($0.0)" })
      check(response.values("Set-Cookie"), cookies.map(\.1))
    }
    func notices() -> Int { (rig.winnow.standardError + rig.winnow.standardOutput).ranges(of: "Secure cookie").count }
    try eventually("the log mentions the Secure cookie") { notices() > 0 }
    check(notices(), 1)
  }

  @Test func insecureCookiesSparesPrefixedNames() throws {
    let rig = try mirror(settings: "insecureCookies: true")
    let cases = [
      "a=1; secure; SameSite=None; HttpOnly": "a=1; HttpOnly", "a=1; Secure; SameSite=Lax": "a=1; SameSite=Lax",
      "__Host-a=1; Secure; Path=/": "__Host-a=1; Secure; Path=/",
      "__Secure-a=1; Secure; SameSite=None": "__Secure-a=1; Secure; SameSite=None",
    ]
    for (cookie, expected) in cases { check(try mapped("Set-Cookie", cookie, by: rig), expected) }
  }

  @Test func browsersMayReadTheReport() throws {
    let rig = try mirror()
    let (name, origin) = ("Access-Control-Expose-Headers", "Reply: Access-Control-Allow-Origin: *")
    check(try mapped(name, "ETag", by: rig, [origin]), "ETag, X-Validation-Report")
    check(try mapped(name, "ETag", by: rig), "ETag")
    check(try rig.winnow.request("GET /", [origin])[name], "X-Validation-Report")
  }

  @Test func aChangedBodyLosesWhatDescribedItsBytes() throws {
    let described = [
      "Content-Digest: a", "Repr-Digest: a", "Digest: a", "Content-MD5: a", "Signature: a", "Signature-Input: a",
    ]
    let rig = try Rig(settings: "schema: {}") { request, connection in
      let headers = described + ["Cache-Control: no-transform", "ETag: \"a\""]
      try connection.reply(200, headers, json: request.target == "/dirty" ? dirtyJSON : cleanedJSON)
    }
    let (changed, unchanged) = (try rig.winnow.request("GET /dirty"), try rig.winnow.request("GET /clean"))
    check([changed.text, changed["Cache-Control"]], [cleanedJSON, "no-transform"])
    check(changed.headerLines.filter(described.contains), [])
    check(unchanged.headerLines.filter(described.contains), described)
    check(unchanged["ETag"], "\"a\"")
  }

  @Test(arguments: ["\"a,b\"", "W/\"a\"", "bare"]) func mappedTagsServeCachesAndLocks(original: String) throws {
    let rig = try Rig { request, connection in
      let isFresh = request["If-None-Match"]?.contains(original) == true
      try connection.reply(isFresh ? 304 : 200, ["ETag: \(original)"], json: isFresh ? "" : dirtyJSON)
    }
    let tag = try #require(try rig.winnow.request("GET /")["ETag"])
    check(tag.replacing(/-px\.[0-9a-f]{8}/, with: "+"), original == "bare" ? "bare+" : original.dropLast() + "+\"")
    let revalidated = try rig.winnow.request("GET /", ["If-None-Match: \"other\", \(tag)"])
    check([String(revalidated.status), revalidated["ETag"]], ["304", tag])

    let outdated = tag.replacing(/-px\.[0-9a-f]{8}/, with: "-px.00000000")
    let stale = try rig.forwarded("GET /", ["If-None-Match: \(outdated)", "If-Modified-Since: then"])
    check([stale["If-None-Match"], stale["If-Modified-Since"]], [nil, nil])
    check(try rig.forwarded("PUT /", ["If-Match: \(outdated), \"x\""])["If-Match"], "\(original), \"x\"")
    check(try rig.forwarded("PUT /", ["If-None-Match: *"])["If-None-Match"], "*")
    check(try rig.forwarded("GET /", ["If-Range: \(tag)"])["If-Range"], tag)
  }

  @Test func a304DescribesTheClientsCopy() throws {
    let rig = try Rig(settings: "schema: {}") { request, connection in
      let isFresh = request["If-None-Match"] != nil || request["If-Modified-Since"] != nil
      let headers = ["ETag: \"a\"", "Repr-Digest: a", "Content-Type: application/json; charset=latin1"]
      try connection.reply(isFresh ? 304 : 200, headers, body: isFresh ? [] : [0x22, 0xE9, 0x22])
    }
    func described(_ condition: String) throws -> [String?] {
      let response = try rig.winnow.request("GET /", [condition])
      return [String(response.status), response["Repr-Digest"], response["Content-Type"]]
    }
    let tag = try #require(try rig.winnow.request("GET /")["ETag"])
    check(try described("If-None-Match: \(tag)"), ["304", nil, nil])
    check(try described("If-Modified-Since: then"), ["304", nil, nil])
    check(try described("If-None-Match: \"a\""), ["304", "a", "application/json; charset=latin1"])
  }

  @Test func aDateResumesOnlyWhatIsNeverChanged() throws {
    let rig = try Rig { request, connection in
      let type = "Content-Type: \(request.target.dropFirst())"
      guard request["Range"] != nil else { return try connection.reply(200, [type], body: dirtyJSON.bytes) }
      try connection.reply(206, [type, "Content-Range: bytes 20-21/22"], body: "\"}".bytes)
    }
    func resume(_ type: String, if condition: String) throws -> String {
      let response = try rig.winnow.request("GET /\(type)", ["Range: bytes=20-", "If-Range: \(condition)"])
      return "\(response.status) \(response.text)"
    }
    let date = "Wed, 01 Jan 2020 00:00:00 GMT"
    check(try resume("application/json", if: date), "200 \(cleanedJSON)")
    check(try resume("application/json", if: "\"a\""), "206 \"}")
    check(try resume("video/mp4", if: date), "206 \"}")
  }

  @Test func byteRangesPassUnlessOnlyJSONIsExpected() throws {
    let rig = try Rig(settings: bookRoutes) { request, connection in
      guard let range = request["Range"] else {
        return try connection.reply(200, ["Accept-Ranges: bytes"], json: #"{"id":1}"#)
      }
      let isBytes = range.hasPrefix("bytes")
      try connection.reply(
        206, ["Content-Range: \(isBytes ? "bytes" : "items") 0-1/9"], json: isBytes ? "{\"" : #"{"id":"1"}"#)
    }
    let partial = try rig.winnow.request("GET /file", ["Range: bytes=0-1"])
    check([partial.text, partial.report?.verdict], ["{\"", "unchecked/partial"])
    let whole = try rig.winnow.request("GET /books", ["Range: bytes=0-1"])
    check([String(whole.status), whole["Accept-Ranges"]], ["200", nil])
    let page = try rig.winnow.request("GET /books", ["Range: items=0-1"])
    check([String(page.status), page.text], ["206", #"{"id":1}"#])
  }
}
