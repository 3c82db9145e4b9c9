import Testing
import WinnowTestSupport

/// `/secret` has a `writeOnly` member `pin`, whatever its status. `/mixed` has it in a 200, which may also be a video.
let secretDocument = """
  openapi: 3.0.3
  paths:
    /secret:
      get: &operation
        responses:
          default: {content: {application/json: &user {schema: {properties: {pin: {writeOnly: true}}}}}}
      post: *operation
    /mixed: {get: {responses: {200: {content: {application/json: *user, video/mp4: {}}}}}}
  """

/// No `writeOnly` value leaves in a body that cannot be read.
struct WithholdingTests {
  private static let user = #"{"pin":"4711"}"#

  /// The upstream answers with the request's body, under the status and headers that the request names.
  private func serve(_ settings: String = "mode: mend") throws -> Rig {
    let limits = "limits: {jsonBody: 1MB, buffered: 1500KB, jsonDepth: 4}"
    return try Rig(settings: "openapi: api.yaml\n\(limits)\n\(settings)", files: ["api.yaml": secretDocument]) {
      try $1.reply($0["Status"].flatMap { Int($0) } ?? 200, $0.values("Reply"), body: $0.body)
    }
  }

  private func reflect(_ rig: Rig, _ line: String, _ status: Int, _ headers: [String], _ body: [UInt8]) throws
    -> Message
  {
    try rig.winnow.request(line, ["Status: \(status)"] + headers.map { "Reply: \($0)" }, body: body)
  }

  @Test(arguments: ["mend", "repair"]) func anUnreadableBodyIsWithheld(mode: String) throws {
    let (rig, user, json) = (try serve("mode: \(mode)"), Self.user, "Content-Type: application/json")
    func padded(_ count: Int) -> [UInt8] { (user + String(repeating: " ", count: count)).bytes }
    let cases: [(headers: [String], body: [UInt8], refusal: Int)] = [
      ([json], (user + ",").bytes, 502), ([json], #"{"pin":"4711","a":[[[[[[]]]]]]}"#.bytes, 502),
      ([json], padded(1_100_000), 502), ([json], padded(900_000), 503),
      ([json, "Content-Encoding: br"], user.bytes, 502), ([json, "Content-Encoding: gzip"], user.bytes, 502),
      ([json + "; charset=klingon"], user.bytes + [0xFF], 502),
      (["Content-Type: application/x-ndjson", "Content-Encoding: br"], user.bytes, 502),
    ]
    for (headers, body, refusal) in cases {
      for (line, status) in [("GET /secret", 200), ("POST /secret", 201), ("GET /secret", 401)] {
        let note = "\(line) \(status) \(headers) \(body.count)"
        let response = try reflect(rig, line, status, headers + ["Location: /next"], body)
        check("\(response.headerLines) \(response.text)".contains("\"4711"), false, note)
        check(response.status, status == 200 ? refusal : status, note)
        if status != 200 {
          check([response.text, response["Location"], response["Content-Type"]], ["", "/next", nil], note)
        }
      }
    }
  }

  @Test(arguments: ["mend", "repair"]) func aStreamLosesOnlyItsSecrets(mode: String) throws {
    let (rig, user) = (try serve("mode: \(mode)"), Self.user)
    let cases = [
      ("application/json", "\(user)\n\(user)\n7\n", "{}\n{}\n7\n"),
      ("application/x-ndjson", "\(user),\n{\n\"pin\": 4711\n}\n\(user)", "{}"),
      (
        "text/event-stream", "data: \(user)\n\nid: 2\ndata: a \(user)\n\ndata: [DONE]\n\n",
        "data: {}\n\nid: 2\n\ndata: [DONE]\n\n"
      ),
      ("text/event-stream", user, ""),
    ]
    for (type, body, expected) in cases {
      for (line, status) in [("GET /secret", 200), ("POST /secret", 201), ("GET /secret", 401)] {
        let response = try reflect(rig, line, status, ["Content-Type: \(type)"], body.bytes)
        check("\(response.status) \(response.text)", "\(status) \(expected)", type)
      }
    }
  }

  @Test func redirectsAndPartsAreNoWayRound() throws {
    let (rig, json) = (try serve(), "Content-Type: application/json")
    check(try reflect(rig, "GET /secret", 302, [json], Self.user.bytes).text, "{}")
    check(try reflect(rig, "GET /mixed", 206, [json, "Content-Range: items 0-0/9"], Self.user.bytes).text, "{}")
    let range = "Content-Range: bytes 7-12/14"
    for headers in [[json, range], ["Content-Type: multipart/byteranges; boundary=a"]] {
      check(try reflect(rig, "GET /mixed", 206, headers, #""4711""#.bytes).status, 502)
    }
    check(try reflect(rig, "GET /mixed", 206, ["Content-Type: video/mp4", range], "frames".bytes).text, "frames")
  }

  @Test func anEmptyBodyAnotherTypeAndTheGentleModesPass() throws {
    let json = ["Content-Type: application/json"]
    check(try reflect(try serve(), "GET /secret", 200, json, []).status, 200)
    for line in ["GET /secret", "POST /secret"] {
      check(try reflect(try serve(), line, 200, ["Content-Type: text/csv"], "pin\n1".bytes).text, "pin\n1")
    }
    for mode in ["report", "clean"] {
      check(try reflect(try serve("mode: \(mode)"), "GET /secret", 200, json, "{,".bytes).text, "{,")
    }
  }
}
