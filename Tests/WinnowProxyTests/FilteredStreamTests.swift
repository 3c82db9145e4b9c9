import Foundation
import Testing
import WinnowTestSupport

/// Streams under `each`, through the real binary.
struct FilteredStreamTests {
  private static let routes =
    "routes: [{match: /s, each: {type: object, required: [n], properties: {n: {type: integer}}}}]\n"
  private let good = #"{"n":1}"# + "\n"
  private let mendable = #"{"n":"1"}"# + "\n"
  private let bad = #"{"m":1}"# + "\n"
  private let lines = "Content-Type: application/x-ndjson"

  /// The upstream answers with the request's body, under the headers that the request names.
  private func serve(_ settings: String = "", routes: String = routes) throws -> Rig {
    try Rig(settings: routes + settings, files: ["api.yaml": secretDocument]) {
      try $1.reply($0["Status"].flatMap { Int($0) } ?? 200, $0.values("Reply"), body: $0.body)
    }
  }

  private func reflect(_ rig: Rig, _ headers: [String], _ body: [UInt8], line: String = "POST /s") throws -> Message {
    try rig.winnow.request(line, headers.map { "Reply: \($0)" }, body: body)
  }

  @Test func theReportAndTheTotalsGrowWithEachItem() throws {
    let (gate, chunks) = (Gate(), [mendable, bad + good, ""])
    let rig = try Rig(settings: Self.routes + "timeouts: {response: 5s}") { [lines] _, connection in
      try connection.send("HTTP/1.1 200 OK\r\n\(lines)\r\nTransfer-Encoding: chunked\r\n\r\n")
      for chunk in chunks {
        try gate.pass()
        try connection.sendChunk(chunk)
      }
    }
    let client = try rig.winnow.connect()
    try client.send("GET /s HTTP/1.1\r\nHost: a\r\n\r\n")
    let header = try #require(client.readHead().report)
    check([header.verdict, header.contract], ["unchecked/stream", "/s"])
    func report() throws -> String { try rig.winnow.adminRequest("GET /reports/\(header.id ?? "")").text }
    check(try report(), contains: #""outcome":"unchecked","reason":"stream""#)
    for (chunk, counts) in [(good, #"1,"rejected":0"#), (good, #"3,"rejected":1"#), ("", #"3,"rejected":1"#)] {
      gate.open()
      check(try client.readChunk()?.string, chunk)
      check(try report(), contains: #""items":\#(counts),"repaired":1"#)
    }
    check(try report(), contains: #""path":"/1/n","rule":"required","action":"rejected""#)
    let summary = try rig.winnow.adminRequest("GET /summary").text
    check(summary, contains: #""outcomes":{"valid":1,"repaired":1,"invalid":1,"unchecked":0}"#)
    check(summary, contains: #""path":"/*/n","rule":"type","action":"converted","count":1,"responses":1"#)
  }

  @Test func headersThatDescribeTheBytesGoUnlessNothingCanChange() throws {
    let headers = [lines, #"ETag: "a""#, "Content-Digest: sha-256=:x:", "Accept-Ranges: bytes"]
    let rig = try serve()
    let changed = try reflect(rig, headers, (mendable + bad).bytes)
    check(
      [changed.text, changed["Content-Length"], changed["Content-Digest"], changed["Accept-Ranges"]],
      [good, nil, nil, nil])
    check(changed["ETag"], contains: "a-px.")
    let same = try reflect(try serve("mode: report"), headers, mendable.bytes)
    check(
      [same.text, same["Content-Length"], same["ETag"], same["Content-Digest"]],
      [mendable, "10", #""a""#, "sha-256=:x:"])
  }

  @Test func aRangeOfAStreamIsAnsweredWithAllOfIt() throws {
    let rig = try Rig(settings: Self.routes) { [mendable] request, connection in
      let type = "Content-Type: \(request["Accept"] ?? "")"
      guard request["Range"] != nil else { return try connection.reply(200, [type], body: mendable.bytes) }
      try connection.reply(206, [type, "Content-Range: bytes 0-0/10"], body: "{".bytes)
    }
    for (type, expected) in [("application/x-ndjson", "200 \(good)"), ("video/mp4", "206 {")] {
      let response = try rig.winnow.request("GET /s", ["Range: bytes=0-0", "Accept: \(type)"])
      check("\(response.status) \(response.text)", expected)
    }
  }

  @Test func whatHasNoItemContractIsLeftAlone() throws {
    let rig = try serve()
    let other = try reflect(rig, [lines], mendable.bytes, line: "POST /other")
    check([other.text, other["Content-Length"], other.report?.id], [mendable, "10", nil])
    check(try rig.winnow.request("POST /s", ["Status: 400", "Reply: \(lines)"], body: bad.bytes).text, bad)
    let whole = try reflect(rig, ["Content-Type: application/json"], bad.bytes)
    check([whole.text, whole.report?.mode], [bad, "clean"])
  }

  @Test(arguments: ["application/json", "text/plain", "application/x-ndjson"], [false, true])
  func linesAreFilteredAtAnyLength(type: String, isGzip: Bool) throws {
    let rig = try serve("limits: {jsonBody: 10KB}")
    for count in [1, 4000] {
      let text = String(repeating: mendable + bad, count: count).bytes
      let headers = ["Content-Type: \(type)"] + (isGzip ? ["Content-Encoding: gzip"] : [])
      let response = try reflect(rig, headers, isGzip ? shell("gzip", input: text) : text)
      let body = isGzip ? try shell("gzip -d", input: response.body) : response.body
      check(body.string == String(repeating: good, count: count), true, "\(count)")
    }
  }

  @Test(arguments: ["mend", "repair"]) func linesThatAreNearlyJSONAreAStream(mode: String) throws {
    let body = String(repeating: #"{"n":1,"x":NaN}"# + "\n", count: 2)
    let response = try reflect(try serve("mode: \(mode)"), ["Content-Type: application/json"], body.bytes)
    check(response.text, body.replacing("NaN", with: "null"))
  }

  @Test func itemsKeepTheirOrderAroundALargeOne() throws {
    let large = #","s":"\#(String(repeating: "x", count: 3 << 20))"}"# + "\n"
    let response = try reflect(try serve(), [lines], (mendable + #"{"n":"2""# + large + mendable).bytes)
    check(response.text == good + #"{"n":2"# + large + good, true)
  }

  @Test func anUnknownCodingPassesOrIsRefused() throws {
    let headers = [lines, "Content-Encoding: br"]
    check(try reflect(try serve(), headers, bad.bytes, line: "GET /s").status, 502)
    check(
      try reflect(try serve("mode: mend"), headers, bad.bytes, line: "GET /s").report?.verdict, "unchecked/encoding")
  }

  @Test func aCutStreamNeverLooksComplete() throws {
    let rig = try Rig(settings: Self.routes) { [lines, mendable] _, connection in
      try connection.send("HTTP/1.1 200 OK\r\n\(lines)\r\nContent-Length: 99\r\n\r\n\(mendable){")
      connection.hangUp()
    }
    let response = try rig.winnow.request("GET /s")
    check("\(response.isComplete) \(response.text)", "false \(good)")
  }

  @Test func aSlowReaderHoldsBackTheSender() throws {
    let (blocked, done) = (Gate(), Gate())
    let block = String(repeating: #"{"n":1,"s":"\#(String(repeating: "x", count: 16 << 10))"}"# + "\n", count: 64).bytes
    let rig = try Rig(settings: Self.routes + "mode: mend") { [lines] _, connection in
      try connection.send("HTTP/1.1 200 OK\r\n\(lines)\r\n\r\n")
      if connection.sendUntilBlocked(block, atMost: 256 << 20) < 64 << 20 { blocked.open() }
      try done.pass()
    }
    let client = try rig.winnow.connect()
    try client.send("GET /s HTTP/1.0\r\n\r\n")
    try blocked.pass()
    _ = try client.readHead()
    check(try client.read(block.count) == block, true)
    done.open()
  }
}
