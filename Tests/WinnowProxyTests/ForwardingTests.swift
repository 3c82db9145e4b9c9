import Testing
import WinnowTestSupport

/// What the upstream gets.
struct ForwardingTests {
  @Test func targetsGoByteForByte() throws {
    let rig = try Rig(basePath: "/v1", environment: ["http_proxy": "http://127.0.0.1:1"]) { try $1.reply() }
    let targets = [
      "/", "/a%2fb%2Fc", "//other.example/x", "/@other.example", "/a?b=%zz&c=[1]&d=../..", "/caf\u{E9}", "/a;b=c/",
      "/?",
    ]
    for target in targets { check(try rig.forwarded("GET \(target)").target, "/v1" + target) }
    check(try rig.forwarded("GET http://other.example/a?b").target, "/v1/a?b")
    check(try rig.forwarded("GET http://other.example?b")["Host"], "127.0.0.1:\(rig.upstream.port)")
    check(try rig.forwarded("OPTIONS *").target, "*")
  }

  @Test func headersKeepTheirOrderAndSpelling() throws {
    let rig = try Rig { try $1.reply() }
    let kept = ["x-b: 1", "Cookie: a=1", "X-Empty:", "X-B: 2", "Cookie: b=2", "Authorization: Bearer \u{E9}"]
    let dropped = [
      "Connection: X-Private, keep-alive", "X-Private: 1", "Keep-Alive: timeout=5", "TE: trailers", "Upgrade: h2c",
      "Proxy-Authorization: x", "X-Validation-Mode: off",
    ]
    let chains = ["Via: 1.1 edge", "X-Forwarded-For: 203.0.113.7", "X-Forwarded-Proto: https", "Host: app.example"]
    let added = [
      "Accept-Encoding: identity", "Via: 1.1 edge, 1.1 winnow", "X-Forwarded-For: 203.0.113.7, 127.0.0.1",
      "X-Forwarded-Proto: https",
    ]
    let request = try rig.forwarded("GET /", dropped + kept + chains)
    check(request.headerLines, ["Host: 127.0.0.1:\(rig.upstream.port)"] + kept + added)
  }

  @Test func aPageOfTheProxysOwnIsSameOriginUpstream() throws {
    let rig = try Rig(basePath: "/v1") { try $1.reply() }
    func forwarded(host: String, page: String) throws -> [String?] {
      let request = try rig.forwarded("POST /", ["Host: \(host)", "Origin: \(page)", "Referer: \(page)/lab?a"])
      return [request["Origin"], request["Referer"]]
    }
    let upstream = rig.upstream.url
    check(try forwarded(host: "localhost:1", page: "http://localhost:1"), [upstream, upstream + "/v1/lab?a"])
    for (host, page) in [("localhost:1", "http://localhost:12"), ("rebound.example", "http://rebound.example")] {
      check(try forwarded(host: host, page: page), [page, page + "/lab?a"])
    }
  }

  @Test func acceptEncodingIsNarrowed() throws {
    let rig = try Rig { try $1.reply() }
    let cases = [
      "gzip, deflate, br": "gzip", "br": "identity", "GZIP;q=0.5": "gzip", "gzip; q=0.0, *": "identity", "*": "gzip",
      "*;q=0": "identity", "": "identity",
    ]
    for (sent, narrowed) in cases {
      check(try rig.forwarded("GET /", ["Accept-Encoding: \(sent)"]).values("Accept-Encoding"), [narrowed], sent)
    }
  }

  @Test(arguments: Poller.allCases) func everyMethodCarriesItsBody(poller: Poller) throws {
    let rig = try Rig(poller) { request, connection in
      try connection.reply(body: request.method == "HEAD" ? [] : request.body)
    }
    let client = try rig.winnow.connect()
    for method in ["POST", "GET", "PUT", "DELETE", "PATCH", "OPTIONS", "PROPFIND"] {
      for body in [nil, [], pattern(count: 70_000)] {
        check(try client.request("\(method) /", body: body).body == body ?? [], true, method)
        let request = try #require(rig.upstream.requests.last)
        let needsLength = ["POST", "PUT", "PATCH"].contains(method)
        check(request.method, method)
        check(request["Content-Length"], body.map { String($0.count) } ?? (needsLength ? "0" : nil), method)
        check(["Content-Type", "Accept", "Expect", "Transfer-Encoding"].compactMap { request[$0] }, [])
        check(try client.request("HEAD /").status, 200)
      }
    }
    check(rig.upstream.connectionCount, 1)
  }

  @Test(arguments: Poller.allCases) func chunkedUploadsWaitForContinue(poller: Poller) throws {
    let rig = try Rig(poller) { try $1.reply(body: $0.body) }
    let client = try rig.winnow.connect()
    let type = "Content-Type: multipart/form-data; boundary=b"
    try client.send(
      "POST / HTTP/1.1\r\nHost: a\r\n\(type)\r\nExpect: 100-continue\r\nTransfer-Encoding: chunked\r\n\r\n")
    check(try client.readHead().status, 100)
    try client.send("5;note=1\r\n--b\r\n\r\n")
    try client.sendChunk("\r\npart\r\n--b--")
    try client.send("0\r\nTrailing: 1\r\n\r\n")
    check(try client.readMessage().text, "--b\r\n\r\npart\r\n--b--")
    check(rig.upstream.requests.first?.headerLines.contains(type), true)
    check(try client.request("GET /").status, 200)
  }

  @Test(arguments: Poller.allCases) func unsafeRequestsNeverGoUpstream(poller: Poller) throws {
    let rig = try Rig(poller, settings: "limits: {requestHead: 4KB}") { try $1.reply() }
    let post = "POST / HTTP/1.1\r\nHost: a\r\n"
    let cases = [
      post + "Content-Length: 1\r\nTransfer-Encoding: chunked\r\n\r\n0\r\n\r\n": 400,
      post + "Content-Length: 1\r\nContent-Length: 2\r\n\r\nab": 400,
      post + "Transfer-Encoding: chunked\r\n\r\nzz\r\n": 400,
      post + "Expect: more\r\n\r\n": 417,
      post + "X: \(String(repeating: "a", count: 5000))\r\n\r\n": 431,
      "GET /a/%2e%2E/b HTTP/1.1\r\nHost: a\r\n\r\n": 400,
      "GET /a/..%2fb HTTP/1.1\r\nHost: a\r\n\r\n": 400,
      "TRACE / HTTP/1.1\r\nHost: a\r\n\r\n": 405,
      "CONNECT other.example:443 HTTP/1.1\r\nHost: other.example:443\r\n\r\n": 405,
      "GET / HTTP/1.1\r\nHost: a\r\n\(String(repeating: "Via: 1.1 winnow\r\n", count: 8))\r\n": 508,
      "\u{16}\u{3}\u{1}": 400,
    ]
    for (wire, status) in cases {
      let response = try rig.exchange(wire)
      check(response.status, status, wire)
      check(response["Content-Type"], "application/problem+json")
      check(response.report?.verdict, "unchecked/refused")
    }
    check(try rig.forwarded("GET /fine").target, "/fine")
    check(rig.upstream.requests.count, 1)
  }

  @Test func maxForwardsIsCounted() throws {
    let rig = try Rig { try $1.reply() }
    check(try rig.forwarded("OPTIONS /", ["Max-Forwards: 3"])["Max-Forwards"], "2")
    check(try rig.winnow.request("OPTIONS /", ["Max-Forwards: 0"]).status, 200)
    check(rig.upstream.requests.count, 1)
  }

  @Test func lentCredentialsNeedATrustedHost() throws {
    let settings = """
      upstream: {headers: {Authorization: "Bearer ${KEY}"}}
      publicURL: https://staging.example
      """
    let rig = try Rig(settings: settings, environment: ["KEY": "k1"]) { try $1.reply() }
    for host in ["localhost:1", "10.0.2.2:4800", "[::1]:1", "Mac.local", "winnow", "STAGING.example:443"] {
      let request = try rig.forwarded("GET /", ["Host: \(host)", "authorization: mine"])
      check(request.values("Authorization"), ["Bearer k1"], host)
    }
    for host in ["other.example", "127.0.0.1.other.example", "localhost.other.example"] {
      check(try rig.winnow.request("GET /", ["Host: \(host)"]).status, 403, host)
    }
  }

  @Test func lentCredentialsNeedATrustedOrigin() throws {
    let rig = try Rig(settings: "upstream: {headers: {X-Key: k}}\npublicURL: https://staging.example") {
      try $1.reply()
    }
    func status(from origins: String..., at rig: Rig) throws -> Int {
      try rig.winnow.request("POST /", ["Host: mac.local:4800"] + origins.map { "Origin: \($0)" }).status
    }
    for origin in [
      "http://localhost:3000", "http://127.0.0.2", "http://[::1]:1", "capacitor://localhost", "http://app.localhost",
      "http://Mac.local:3000", "https://staging.example",
    ] { check(try status(from: origin, at: rig), 200, origin) }
    let forwarded = rig.upstream.requests.count
    for origin in [
      "null", "", "https://other.example", "http://10.0.0.5", "http://other.local", "http://127.0.0.1.other.example",
      "http://localhost.other.example", "http://localhost:1@other.example", "localhost", "file://",
    ] { check(try status(from: origin, at: rig), 403, origin) }
    check(try status(from: "http://localhost", "https://other.example", at: rig), 403)
    check(rig.upstream.requests.count, forwarded)
    check(try status(from: "https://other.example", at: try Rig { try $1.reply() }), 200)
  }

  @Test func onlyAFrontProxysHostIsForwarded() throws {
    let rig = try Rig { try $1.reply() }
    check(try rig.forwarded("GET /", ["Host: app.example"])["X-Forwarded-Host"], nil)
    check(try rig.forwarded("GET /", ["X-Forwarded-Host: app.example"]).values("X-Forwarded-Host"), ["app.example"])
  }

  /// The upstream takes a request on a reused connection and closes without a word.
  @Test(arguments: Poller.allCases) func onlyIdempotentRequestsAreRepeated(poller: Poller) throws {
    let cases: [(method: String, body: String?, sends: Int)] = [
      ("POST", nil, 1), ("POST", "pay", 1), ("PATCH", "x", 1), ("LOCK", nil, 1), ("GET", nil, 2), ("PUT", "x", 2),
    ]
    let rig = try Rig(poller) { request, connection in
      try connection.reply(body: request.body)
      guard request.target == "/warm" else { return connection.hangUp() }
      _ = try connection.readMessage()
      connection.hangUp()
    }
    for (method, body, sends) in cases {
      _ = try rig.winnow.request("GET /warm")
      let response = try rig.winnow.request("\(method) /\(method)", body: body?.bytes)
      check(response.status, sends == 1 ? 502 : 200, method)
      // The first send is read by the script itself, so only a repeat is recorded.
      check(
        rig.upstream.requests.filter { $0.method == method && $0.target != "/warm" }.map(\.text),
        sends == 1 ? [] : [body ?? ""])
    }
  }
}
