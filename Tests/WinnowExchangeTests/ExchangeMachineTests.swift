import Testing
import WinnowTestSupport

@testable import WinnowExchange

/// Events in and actions out, with no socket and no clock.
struct ExchangeMachineTests {
  private static let chunkedJSON: Script.Event = .head(200, "application/json", length: nil)

  @Test func aBodyIsBufferedFilteredAndSent() throws {
    let script = try Script("GET /own")
    check(
      script.play(.head(200, "application/json", length: 10), .body(#"{"id""#), .body(#":"1"}"#), .end, .worked),
      ["wait", "wait", "wait", "work", #"send 200 {"id":1}"#])
    check(script.verdict, "repaired")
    check(script.play(.clientLeft, .failure, .quiet, .end), ["wait", "wait", "wait", "wait"])
  }

  @Test func anotherTypeStreams() throws {
    check(
      try Script("GET /any").play(.head(200, "image/png", length: 2), .body("a"), .quiet, .body("b"), .end),
      ["begin 200 of 2: ", "write a", "wait", "write b", "end "])
  }

  @Test func aFailureIsAnErrorUntilTheHeadHasLeft() throws {
    check(try Script("GET /any").play(.failure), ["send 502"])
    check(try Script("GET /any").play(Self.chunkedJSON, .body("["), .failure).last, "send 502")
    check(try Script("GET /any").play(.head(200, "image/png", length: nil), .failure).last, "abort")
    check(try Script("GET /secret").play(Self.chunkedJSON, .quiet, .failure).last, "abort")
  }

  @Test func aClientThatLeavesEndsEveryPhase() throws {
    let events: [Script.Event] = [Self.chunkedJSON, .body("1"), .end]
    for count in 0...events.count {
      let script = try Script("GET /any")
      for event in events.prefix(count) { _ = script.play(event) }
      check(script.play(.clientLeft, .worked), ["finish", "wait"])
      check(script.record?.status, ExchangeRecord.clientLeftStatus)
    }
  }

  @Test func aBodyThatOutgrowsItsLimitLosesNothing() throws {
    let (first, second) = (String(repeating: "1", count: 60), String(repeating: "2", count: 60))
    check(
      try Script("GET /any").play(Self.chunkedJSON, .body(first), .body(second), .body("3")).suffix(2),
      ["begin 200: \(first)\(second)", "write 3"])
    check(try Script("GET /own").play(Self.chunkedJSON, .body(first), .body(second)).last, "send 502")
  }

  @Test func lookupsComeBeforeTheFilter() throws {
    let script = try Script("GET /refers")
    check(script.play(Self.chunkedJSON, .body("[1,2]"), .end), ["watch", "watch", "fetch /a /b"])
    check(script.play(.fetched([(200, "[1]"), (200, "[1]")]), .worked), ["work", "send 200 [1]"])
    check(script.verdict, "repaired")
  }

  @Test func aPUTIsHeldWhileWhatItOverwritesIsRead() throws {
    let script = try Script("PUT /own", sending: #"{"id":1}"#)
    check(script.play(.sent(#"{"id""#), .sent(":1}"), .sentAll, .worked), ["wait", "wait", "work", "fetch /own"])
    check(script.play(.fetched([(200, #"{"id":1,"n":9}"#)]), .worked), ["work", #"forward {"id":1,"n":9}"#])
    check(script.play(.head(204, "", length: 0), .end), ["begin 204 of 0: ", "end "])
    check(script.record?.report.request?.restored, 1)
  }

  @Test func aPUTThatCannotBeSavedIsNeverForwarded() throws {
    func play(_ events: Script.Event...) throws -> String? {
      let script = try Script("PUT /own", sending: "{}")
      return ([.sent("{}"), .sentAll, .worked] + events).flatMap { script.play($0) }.last
    }
    check(try play(.fetched([(503, "")])), "send 502")
    check(try play(.clientLeft), "finish")
    check(try play(.clientLeft, .fetched([(200, "{}")]), .worked), "wait")
    check(try play(.fetched([(404, "")])), "forward {}")
  }

  @Test func aLookupThatFailsStopsASave() throws {
    let script = try Script("PUT /refers", sending: "[1]")
    check(script.play(.sent("[1]"), .sentAll, .worked, .fetched([(200, "[1,2]")])).last, "fetch /a /b")
    check(script.play(.fetched([(200, "[1]"), (503, "")])), ["send 502"])
  }

  @Test func anEventStreamIsFilteredAsItComes() throws {
    let script = try Script("GET /each")
    check(script.play(.head(200, "text/event-stream", length: nil)), ["begin 200: "])
    check(script.play(.body("data: \"1\"\n\ndata: tr"), .ready), ["write ", "work"])
    // What comes during a round waits for the next one.
    check(script.play(.body("ue\n\ndata: 2\n\n"), .ready), ["write ", "wait"])
    check(script.machine.holdsUpstreamBack(isClientBehind: false), true)
    check(script.play(.worked, .ready, .worked), ["write data: 1\n\n", "work", "write data: 2\n\n"])
    check(script.play(.end, .ready, .worked), ["write ", "work", "end "])
    check(script.verdict, "invalid/stream")
  }

  @Test(arguments: ["{\"a\":1}\n{\"a\":2}\n", "\n[1]\r\n\r\n \"]\"\r\n", "1\nnull\n", "{}\n{}"])
  func jsonLinesStreamAtEverySplit(body: String) throws {
    for cut in 0...body.utf8.count {
      for length in [nil, body.utf8.count] {
        let script = try Script("GET /own")
        let (start, rest) = (body.utf8.prefix(cut).string, body.utf8.dropFirst(cut).string)
        _ = script.play(.head(200, "application/json", length: length), .body(start), .body(rest), .end, .worked)
        check([script.delivered, script.verdict], [body, "unchecked/stream"], "cut at \(cut)")
      }
    }
  }

  @Test(arguments: ["{\n\"a\":1}\n", "[[1]\n,[2]]\n", "{a}\n{b}\n", "{}\n<b>Warning</b>\n", "{}", "[1,", " \n[", "tr"])
  func otherBodiesAreNoStreams(body: String) throws {
    check(try Script("GET /mended").play(Self.chunkedJSON, .body(body), .quiet, .end).suffix(2), ["wait", "work"])
  }

  @Test func aBodyThatPausesIsRelayedAndThenChecked() throws {
    func play(_ line: String, _ rest: String) throws -> (actions: [String], verdict: String?) {
      let script = try Script(line)
      _ = script.play(Self.chunkedJSON, .body("["), .quiet, .quiet, .quiet, .body(#""\u202e","#), .quiet, .quiet)
      return (script.play(.quiet, .quiet, .body(rest), .end, .worked), script.verdict)
    }
    let begun = #"begin 200: ["\u202e","#
    check(try play("GET /any", "NaN]").actions, ["watch", begun, "write NaN]", "work", "end "])
    check(try play("GET /any", "NaN]").verdict, "invalid/no-contract")
    check(try play("GET /any", "1]").verdict, "unchecked/no-contract")
    check(try play("GET /any", String(repeating: "1", count: 100) + "]").verdict, "unchecked/too-large")
    check(try play("GET /mended", "1]").actions, ["wait", "wait", "watch", "work", #"send 200 ["",1]"#])
    let longPoll = try Script("GET /any")
    _ = longPoll.play(Self.chunkedJSON, .quiet, .body("[NaN]"), .end, .worked)
    check([longPoll.delivered, longPoll.verdict], ["[NaN]", "invalid/no-contract"])
  }

  @Test func quietReleasesAHeadOrALine() throws {
    check(try Script("GET /any").play(Self.chunkedJSON, .quiet), ["watch", "begin 200: "])
    check(try Script("GET /any").play(Self.chunkedJSON, .body("\n"), .quiet), ["watch", "watch", "begin 200: \n"])
    check(try Script("GET /own").play(Self.chunkedJSON, .quiet), ["watch", "wait"])
    check(try Script("GET /own").play(Self.chunkedJSON, .body("{}\n"), .quiet), ["watch", "watch", "begin 200: {}\n"])
    check(try Script("GET /any").play(.head(200, "application/json", length: 9), .body("{}\n")), ["wait", "wait"])
  }

  @Test func textThatCannotBeJSONDoesNotExtendTheWait() throws {
    check(
      try Script("GET /any").play(Self.chunkedJSON, .body("the"), .body(" end"), .quiet),
      ["watch", "watch", "wait", "begin 200: the end"])
  }

  @Test func flushedGzipIsSeenThrough() throws {
    func flushed(_ text: String) -> [UInt8] {
      let count = UInt8(text.utf8.count)
      return [0, count, 0, ~count, 0xFF] + text.bytes + [0, 0, 0, 0xFF, 0xFF]
    }
    let header: [UInt8] = [0x1F, 0x8B, 8, 0, 0, 0, 0, 0, 0, 3]
    let cases: [(pieces: [[UInt8]], isQuiet: Bool, verdict: String)] = [
      ([header], true, "unchecked/stream"), ([header, flushed("{}\n")], true, "unchecked/stream"),
      ([header + flushed("{}\n"), flushed("[1,2]\n")], false, "unchecked/stream"),
      ([header, flushed("{}\n")], false, "unchecked/no-body"), ([header, flushed("{\n")], true, "unchecked/no-body"),
    ]
    for (pieces, isQuiet, verdict) in cases {
      let script = try Script("GET /any")
      _ = script.play(.head(200, "application/json", length: nil, ["Content-Encoding": "gzip"]))
      for piece in pieces { _ = script.play(.bytes(piece)) }
      if isQuiet { _ = script.play(.quiet) }
      _ = script.play(.clientLeft)
      check(script.verdict, verdict, "\(pieces)")
    }
  }

  @Test func whatFollowsAQuietSpellIsFilteredOrCutUnderWriteOnly() throws {
    let (line, clean) = (#"{"id":1,"pin":"7"}"# + "\n", #"{"id":1}"# + "\n")
    func play(_ events: Script.Event...) throws -> [String] {
      let script = try Script("GET /secret")
      return script.settle([Self.chunkedJSON] + events).filter { !["wait", "watch", "work", "write "].contains($0) }
    }
    check(try play(.quiet, .body(line), .end), ["begin 200: ", "end \(clean)"])
    check(try play(.quiet, .body(line), .body(line)), ["begin 200: ", "write \(clean)\(clean)"])
    check(
      try play(.body(line), .quiet, .body(line), .end), ["begin 200: ", "write \(clean)", "write \(clean)", "end "])
    check(try play(.quiet, .body("Warning: " + line), .quiet), ["begin 200: ", "abort"])
    check(try play(.body("Warning: " + line), .quiet), ["send 502"])
  }

  @Test func aLateBodyUnderEachMayBeAnything() throws {
    func delivered(_ events: Script.Event...) throws -> String {
      let script = try Script("GET /each")
      _ = script.settle([Self.chunkedJSON, .quiet] + events)
      return script.delivered
    }
    let long = String(repeating: "1", count: 120)
    check(try delivered(.body("\"1\"\n"), .quiet, .body("true\n2"), .end), "1\n2")
    check(try delivered(.body("{\n}\n"), .quiet, .end, .worked), "{\n}\n")
    check(try delivered(.body("some"), .quiet, .body(" text"), .end), "some text")
    check(try delivered(.body("["), .body(long), .body("]"), .end), "[\(long)]")
  }

  @Test func aRangeByDateIsAskedForAgainWhole() throws {
    let script = try Script("GET /any", ["Range": "bytes=1-", "If-Range": "Wed, 01 Jan 2020 00:00:00 GMT"])
    check(
      script.play(.head(206, "application/json", length: 1, ["Content-Range": "bytes 1-1/2"]), Self.chunkedJSON),
      ["forward instead", "watch"])
  }
}
