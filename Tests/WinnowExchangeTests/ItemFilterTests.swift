import Testing
import WinnowEngine
import WinnowTestSupport

@testable import WinnowExchange

/// Each `expect` also tries every split of its input.
struct ItemFilterTests {
  private let events = "text/event-stream"
  private let lines = "application/x-ndjson"
  private let sequence = "application/json-seq"
  private let good = #"{"n":1}"#
  private let mendable = #"{"n":"1"}"#
  private let bad = #"{"m":1}"#

  @Test func linesKeepTheirFraming() throws {
    let stream = try StreamFixture(lines)
    try stream.expect(
      "\u{FEFF}\(mendable)\r\n\n \(mendable) \n[DONE]\n\(mendable)", "\u{FEFF}\(good)\r\n\n \(good) \n[DONE]\n\(good)")
    try stream.expect("\u{FEFF}\(bad)\r\n<b>Warning</b>\n\(good)\n{\"n\":", "\u{FEFF}\(good)\n")
    try stream.expect("")
  }

  @Test(arguments: ["\n", "\r\n", "\r"]) func eventsKeepTheirFraming(end: String) throws {
    let stream = try StreamFixture(events)
    func expect(_ input: String, _ expected: String? = nil) throws {
      try stream.expect(input.replacing("|", with: end), expected?.replacing("|", with: end))
    }
    try expect(
      "\u{FEFF}data:\(mendable)||: ping||event: a|data: \(mendable)|id: 7|||",
      "\u{FEFF}data:\(good)||: ping||event: a|data: \(good)|id: 7|||")
    try expect(#"data: [DONE]||data||data: ||data: 3 cats||data: "so||data: true story||retry: 5||other: x||"#)
    try expect(#"data: {|: note|data:  "n": "1"|data: }||"#, #"data: {|: note|data:  "n": 1|data: }||"#)
    try expect("data: \(mendable)", "data: \(good)")
    try expect("event: a|data: \(bad)||data: {\"n\"||data: 7||data: \(good)||", "data: \(good)||")
    try expect(
      "event: a|id: 7|data: \(bad)|identity: 1|retry: 9|: note||id|data: \(bad)||", "id: 7|retry: 9|: note||id||")
    try expect(": ping|data: \(bad)||: ping||data: \(bad)||", ": ping||: ping||")
  }

  @Test func anEventMayLoseADataLine() throws {
    let stream = try StreamFixture(events, each: "{additionalProperties: {type: integer}}")
    try stream.expect(
      "data: {\ndata: \"a\":1,\ndata: \"b\":[]\ndata: }\nid: 1\n\n", "data: {\ndata: \"a\":1\ndata: }\nid: 1\n\n")
  }

  @Test func aRecordMaySpanLines() throws {
    let (stream, mark) = (try StreamFixture(sequence), "\u{1E}")
    try stream.expect(
      "\(mark){\n\"n\": \"1\", \"s\": \"}\\\"\"\n}\n\(mark)\(bad)\n\(mark){\"n\":\(mark)\(mendable)\n\n",
      "\(mark){\n\"n\": 1, \"s\": \"}\\\"\"\n}\n\(mark)\(good)\n\n")
  }

  @Test func anItemLeavesWithItsLastByte() throws {
    let cases = [
      (lines, "\(good)\n"), (sequence, "\u{1E}\(good)\n"), (events, "data: \(good)\r\r"), (events, ": ping\n"),
    ]
    for (type, frame) in cases {
      check(try StreamFixture(type).run([frame.bytes, "{".bytes], ending: nil).output.string, frame)
    }
  }

  @Test func remediesKeepAnItemWithinItsFraming() throws {
    let each = "{properties: {a: {type: object}}}"
    let (wrapped, flat) = (#"{"a":"{\r\n\"b\":1\n}"}"#, #"{"a":{  "b":1 }}"#)
    try StreamFixture(lines, each: each).expect("\(wrapped)\n{\"c\":NaN}\n", "\(flat)\n{\"c\":null}\n")
    try StreamFixture(events, each: each).expect("data: \(wrapped)\n\n", "data: \(flat)\n\n")
    try StreamFixture(events, each: each).expect("data: {\"c\":\"x\ndata: y\"}\n\n", #"data: {"c":"x\ny"}"# + "\n\n")
    try StreamFixture(events, each: "{type: string}").expect(
      "data: hello\n\ndata: [DONE]\n\ndata: NaN\n\ndata: -Infinity\n\n")
  }

  @Test func modesApplyToEachItem() throws {
    let input = "\(good)\n\(mendable)\n\(bad)\n{\n"
    let outputs = [
      "report": input, "mend": "\(good)\n\(good)\n\(bad)\n{\n", "repair": "\(good)\n\(good)\n", "block": "\(good)\n",
    ]
    for (mode, output) in outputs {
      let report = try StreamFixture(lines, settings: "mode: \(mode)").expect(input, output)
      check([report.outcome.rawValue, report.mode.rawValue, "\(report.itemCount)"], ["invalid", mode, "4"])
    }
    check(try StreamFixture(lines, settings: "mode: off").isFiltered, false)
  }

  @Test func issuesNameTheirItem() throws {
    let report = try StreamFixture(lines).expect(
      "\(good)\n\(mendable)\n\(bad)\n\(mendable)\n", "\(good)\n\(good)\n\(good)\n")
    check(report.issues.map { "\($0.path) \($0.action)" }, ["/1/n converted", "/2/n rejected", "/3/n converted"])
    check(report.groups.map { "\($0.path) \($0.count) \($0.first)" }, ["/*/n 1 /2/n", "/*/n 2 /1/n"])
    check([report.rejected, report.repaired], [1, 2])
    let many = try StreamFixture(lines).run([String(repeating: mendable + "\n", count: 1500).bytes]).report
    check([many.issues.count, many.issueCount, many.groups[0].count], [Report.issueLimit, 1500, 1500])
  }

  @Test func textStaysUnlessTheContractAsks() throws {
    let text = #""a":"\ud83d","b":"\u200d\u202e","\u200bc":1}"#
    try StreamFixture(events).expect(#"data: {"n":"1",\#(text)"#, #"data: {"n":1,\#(text)"#)
    let half = #"{"n":1,"a":""#.bytes + [0xF0, 0x9F] + "\"}\n".bytes
    check(try StreamFixture(lines).run([half]).output, half)
    try StreamFixture(lines, each: "{additionalProperties: {x-winnow: {text: strict}}}")
      .expect(#"{"a":"x\ud83d","b":"No\u200bte"}"#, "{\"a\":\"x\u{FFFD}\",\"b\":\"Note\"}")
  }

  @Test func anItemPastTheLimitPassesOrIsLeftOut() throws {
    let large = #"{"n":"1","s":"\#(String(repeating: "x", count: 60))"}"#
    func stream(_ type: String, _ mode: String) throws -> StreamFixture {
      try StreamFixture(type, settings: "mode: \(mode)\nlimits: {jsonBody: 50}")
    }
    check(try stream(lines, "mend").expect("\(large)\n\(mendable)\n", "\(large)\n\(good)\n").warnings, 1)
    check(try stream(lines, "repair").expect("\(large)\n\(mendable)\n\(large)", "\(good)\n").rejected, 2)
    try stream(events, "repair").expect(
      "data: \(large)\r\nid: 4\r\n\r\ndata: \(mendable)\n\n", "id: 4\r\n\r\ndata: \(good)\n\n")
    try stream(events, "report").expect("data: \(large)\n\ndata: \(mendable)\n\n")
  }

  @Test func aLackOfMemoryLosesNothingUnseen() throws {
    let input = "\(good)\n{\"n\":\"1\",\"s\":\"\(String(repeating: "x", count: 50_000))\"}\n".bytes
    let cut = try StreamFixture(lines, settings: "limits: {buffered: 100KB}").run([input])
    check(cut.output.string, "\(good)\n")
    check("\(cut.status)", contains: "limits.buffered")
    check(try StreamFixture(lines, settings: "mode: mend\nlimits: {buffered: 100KB}").run([input]).output, input)
  }

  @Test func longWorkIsLeftToAnotherThread() throws {
    let large = "{\"n\":1,\"s\":\"\(String(repeating: "x", count: 2 << 20))\"}\n"
    let first = try StreamFixture(lines).makeFilter().run(
      "\(good)\n\(large)".bytes, ending: nil, with: Filter(), isOnLoop: true)
    check([first.output.string, "\(first.status)"], ["\(good)\n", "hasBacklog"])
    let result = try StreamFixture(lines).run(["\u{FEFF}\(mendable)\n\(mendable)\n".bytes], workLimit: 1)
    check([result.output.string, "\(result.report.repaired)"], ["\u{FEFF}\(good)\n\(good)\n", "2"])
  }

  @Test func aStreamThatIsCutShortDeliversItsWholeItems() throws {
    let result = try StreamFixture(lines).run(["\(mendable)\n\(good)".bytes], ending: .cutShort)
    check([result.output.string, "\(result.status)"], ["\(good)\n", "cut(nil)"])
  }

  @Test func gzipIsDecodedAndEncodedAgain() throws {
    let (stream, member) = (
      try StreamFixture(lines, isGzip: true), try shell("gzip", input: "\(mendable)\n\(bad)\n".bytes)
    )
    for pieces in [[member + member], (member + member).map { [$0] }] {
      check(try shell("gzip -d", input: stream.run(pieces).output).string, "\(good)\n\(good)\n")
    }
    for damaged in [Array(member.dropLast()), member + [1, 2, 3]] {
      check("\(try stream.run([damaged]).status)", contains: "gzip")
    }
    let reporting = try StreamFixture(lines, settings: "mode: report", isGzip: true)
    let result = try reporting.run([member, [1, 2, 3], [4]])
    check(result.output, member + [1, 2, 3, 4])
    check("\(result.report.itemCount) \(result.status)", "2 ended")
  }

  @Test func aRoundDecodesOnlySoMuch() throws {
    let packed = try shell("gzip", input: [UInt8](repeating: 0x20, count: 8 << 20))
    let stream = try StreamFixture(lines, settings: "mode: mend\nlimits: {jsonBody: 1KB}", isGzip: true)
    check(try stream.makeFilter().run(packed, ending: nil, with: Filter(), isOnLoop: true).status, .hasBacklog)
    check(try shell("gzip -d", input: stream.run([packed]).output).count, 8 << 20)
  }

  @Test(arguments: ["report", "mend", "repair"]) func anyInputGivesTheSameOutputAtEverySplit(mode: String) throws {
    let parts = [
      good, mendable, bad, "data: ", "data:", "id: 1", ":", "event: a", "\n", "\n", "\r", "\r\n", "\n\n", "\u{1E}",
      "\u{FEFF}", "[DONE]", "\"", "{",
    ]
    var random = SeededGenerator(seed: 17)
    for type in [events, lines, sequence] {
      let stream = try StreamFixture(type, settings: "mode: \(mode)\nlimits: {jsonBody: 30}")
      for _ in 0..<40 {
        let input = (0..<12).compactMap { _ in parts.randomElement(using: &random) }.joined()
        try stream.expect(input, mode == "report" ? nil : stream.run([input.bytes]).output.string)
      }
    }
  }
}
