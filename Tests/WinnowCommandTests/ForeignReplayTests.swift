import Foundation
import Testing
import WinnowTestSupport

/// Replaying the habits of browsers' and other proxies' HAR files.
struct ForeignReplayTests {
  private static func entry(_ url: String, status: Int = 200, headers: [String: String] = [:], content: String)
    -> String
  {
    let fields = headers.map { #"{"name": "\#($0)", "value": "\#($1)"}"# }.joined(separator: ",")
    return #"{"request": {"method": "GET", "url": "\#(url)", "headers": [{"name": ":path", "value": "/"}]}, "#
      + #""response": {"status": \#(status), "headers": [\#(fields)], "content": {\#(content)}}}"#
  }

  private static func json(_ text: String) -> String { #""mimeType": "application/json", "text": "\#(text)""# }

  private static let archive =
    "\u{FEFF}" + #"{"log": {"version": "1.2", "entries": ["#
    + [
      entry("https://ads.example/v1/me", content: json("[0]")),
      entry("https://api.example/v1/me", status: 0, content: ""),
      entry(
        "https://api.example/v1/me",
        headers: [
          ":status": "200", "content-encoding": "br", "content-length": "99", "transfer-encoding": "chunked",
          "set-cookie": #"a=1\nb=2"#, "content-type": "application/json; charset=iso-8859-1", "etag": #"\"a\""#,
        ], content: json(#"[\"é\"]"#)),
      entry("https://api.example/v1/me", status: 304, headers: ["etag": #"\"a\""#], content: #""size": 0"#),
      entry("https://api.example/v1/cached", status: 304, content: json("[1]")),
      entry("https://api.example/v1/find?f[a]=b%20c|d&token=hidden#top", content: json("[2]")),
      entry(
        "https://api.example/v1/packed",
        content: #""mimeType": "application/json", "encoding": "base64", "text": "WzNd""#),
      entry("https://api.example/v1/unsaved", content: #""size": 12, "mimeType": "application/json""#),
      entry(
        "https://api.example/v1/old", status: 302, headers: ["Location": "https://api.example/v1/me"],
        content: #""size": 5"#),
      entry("data:image/png;base64,AA", content: ""),
    ].joined(separator: ",") + "]}}"

  @Test(arguments: [(nil, "/v1"), ("https://api.example/v1", ""), ("https://staging.example/v1", "")])
  func itAnswersAsTheServerDid(upstream: String?, base: String) throws {
    let winnow = try WinnowProcess.serve(
      upstream: upstream, arguments: ["--replay", "a.har"], files: ["a.har": Self.archive])
    let me = try winnow.request("GET \(base)/me", ["Accept-Encoding: gzip, br"])
    #expect(me.text == #"["é"]"# && me["Content-Encoding"] == nil && me.values("Set-Cookie") == ["a=1", "b=2"])
    #expect(me["Content-Type"] == "application/json; charset=utf-8")
    #expect(try winnow.request("GET \(base)/me", [#"If-None-Match: "a""#]).status == 304)
    #expect(try winnow.request("GET \(base)/me").text == me.text)
    for (path, body) in [("cached", "[1]"), ("find?token=hidden&f%5Ba%5D=b+c%7Cd", "[2]"), ("packed", "[3]")] {
      let answer = try winnow.request("GET \(base)/\(path)")
      #expect(answer.status == 200 && answer.text == body && answer["Content-Type"] == "application/json")
    }
    let unsaved = try winnow.request("GET \(base)/unsaved")
    #expect(unsaved.status == 504 && unsaved.text.contains("not its whole body"))
    #expect(try winnow.request("GET \(base)/find").text.contains("token=********"))
    if upstream?.contains("staging") != true {
      #expect(try winnow.request("GET \(base)/old")["Location"] == "http://localhost\(base)/me")
    }
  }

  @Test(
    arguments: [
      (
        #""_isBinary": true, "size": 60, "text": "[\"1f8b0800000000000203\",\"8b36890500fdc6583103000000\"]""#, "gzip",
        true
      ),
      (#""text": "[\"1f8b08000000000002038b36890500fdc6583103000000\"]""#, "gzip", true),
      (#""encoding": "base64", "text": "[\"H4sIAAAAAAACA4s2iQUA/cZYMQMAAAA=\"]""#, "gzip", true),
      (#""encoding": "base64", "text": "H4sIAAAAAAACA4s2iQUA/cZYMQMAAAA=""#, "identity", true),
      (#""size": 9, "text": "[4]""#, "br", true),
      (#""encoding": "base64", "text": "H4sIAAAAAAACA4s2iQUA/cZY""#, "gzip", false),
      (#""encoding": "base64", "text": "CwGAWzRdAw==""#, "br", false),
      (#""_file": "a.json""#, "identity", false), (#""size": 90, "text": "[4,""#, "identity", false),
      (nil, "identity", false),
    ] as [(String?, String, Bool)])
  func aBodyIsDecodedOrCountsAsMissing(content: String?, coding: String, isWhole: Bool) throws {
    let headers = ["Content-Type": "application/json", "Content-Encoding": coding]
    let entry = Self.entry("http://localhost/a", headers: headers, content: content ?? "")
      .replacing(#""content": {}"#, with: #""bodySize": 3"#)
    let files = ["a.har": #"{"log": {"entries": [\#(entry)]}}"#, "s.json": #"{"items": {"const": 4}}"#]
    let answer = try WinnowProcess.serve(arguments: ["--replay", "a.har"], files: files).request("GET /a")
    #expect(isWhole ? answer.text == "[4]" : answer.status == 504)
    let check = try WinnowProcess(["check", "--schema", "s.json", "a.har"], files: files)
    #expect(try check.exitStatus() == (isWhole ? 0 : 1) && check.standardOutput.contains("0 findings"))
    #expect(check.standardError.contains("lacks the whole body") == !isWhole)
  }

  @Test func aRecordingWithPlainMasksStillAnswers() throws {
    let sent = #"{\"query\":\"query L{l(password:\\\"********\\\",u:1){t}}\",\"variables\":{\"pin\":0}}"#
    let entry = Self.entry("http://localhost/a?token=********", content: Self.json("1"))
      .replacing(#""GET""#, with: #""POST", "postData": {"text": "\#(sent)"}"#).dropFirst()
    let archive = #"{"log": {"entries": [{"_winnow": {"upstream": "http://localhost", "operation": "L"}, \#(entry)]}}"#
    let winnow = try WinnowProcess.serve(arguments: ["--replay", "a.har"], files: ["a.har": archive])
    for (user, status) in [(1, 200), (2, 504)] {
      let body = #"{"query":"query L{l(password:\"abc\",u:\#(user)){t}}","variables":{"pin":12}}"#
      #expect(try winnow.request("POST /a?token=abc", body: Array(body.utf8)).status == status)
    }
  }

  @Test func aCookieLivesAsLongAsItDid() throws {
    let cookies = #"a=1; expires=Thu, 02-Jan-20 00:00:00 GMT; Path=/\nb=; Expires=Thu, 01 Jan 1970 00:00:00 GMT"#
    let entry = Self.entry("http://localhost/a", headers: ["Set-Cookie": cookies], content: Self.json("1")).dropFirst()
    let archive = #"{"log": {"entries": [{"startedDateTime": "2020-01-01T01:00:00.000+01:00", \#(entry)]}}"#
    let answer = try WinnowProcess.serve(arguments: ["--replay", "a.har"], files: ["a.har": archive]).request("GET /a")
    let formatter = DateFormatter()
    (formatter.locale, formatter.dateFormat) = (Locale(identifier: "en_US_POSIX"), "EEE, dd MMM yyyy HH:mm:ss zzz")
    let lives = answer.values("Set-Cookie").compactMap { cookie in
      cookie.firstMatch(of: /xpires=([^;]+)/).flatMap { formatter.date(from: String($0.1))?.timeIntervalSinceNow }
    }
    #expect(lives.count == 2 && abs(lives[0] - 86400) < 600 && lives[1] < 0)
  }

  @Test func itNeedsNoSecretsAndRefusesWhatIsNoRecording() throws {
    let settings = "upstream: {url: 'https://api.example/v1', headers: {X-Key: '${NOT_SET_ANYWHERE}'}}\nreplay: a.har"
    #expect(
      try WinnowProcess.serve(settings: settings, files: ["a.har": Self.archive]).request("GET /cached").status == 200)
    for (flags, message) in [
      (["--replay", "b.har"], "cannot read b.har"), (["--replay", "a.json"], "not a HAR file"),
      (["--replay", "a.har", "--record", "c.har"], "not both"),
    ] {
      let winnow = try WinnowProcess(["serve"] + flags, files: ["a.json": "{}", "a.har": Self.archive])
      #expect(try winnow.exitStatus() == 2 && winnow.standardError.contains(message), "\(winnow.standardError)")
    }
  }
}
