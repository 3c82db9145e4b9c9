import Foundation
import Testing
import WinnowConfig
import WinnowCore
import WinnowEngine
import WinnowHTTP
import WinnowTestSupport

@testable import WinnowNet
@testable import WinnowProxy

/// Events in and actions out, with no socket and no clock.
struct ExchangeMachineTests {
  private static let chunkedJSON: Script.Event = .head(200, "application/json", length: nil)

  @Test func aBodyIsBufferedFilteredAndSent() throws {
    let script = try Script("GET /own")
    check(
      script.play(.head(200, "application/json", length: 10), .body(#"{"id""#), .body(#":"1"}"#), .end, .filtered),
      ["wait", "wait", "wait", "filter", #"send 200 {"id":1}"#])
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
      check(script.play(.clientLeft, .filtered), ["finish", "wait"])
      check(script.machine.record.status, ExchangeRecord.clientLeftStatus)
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
    check(
      try Script("GET /refers").play(Self.chunkedJSON, .body("[1]"), .end, .lookedUp("/a"), .lookedUp("/b"), .filtered)
        .suffix(4), ["look up /a /b", "wait", "filter", "send 200 [1]"])
  }

  @Test(arguments: ["{\"a\":1}\n{\"a\":2}\n", "\n[1]\r\n\r\n \"]\"\r\n", "1\nnull\n", "{}\n{}"])
  func jsonLinesStreamAtEverySplit(body: String) throws {
    for cut in 0...body.utf8.count {
      for length in [nil, body.utf8.count] {
        let script = try Script("GET /own")
        let (start, rest) = (body.utf8.prefix(cut).string, body.utf8.dropFirst(cut).string)
        _ = script.play(.head(200, "application/json", length: length), .body(start), .body(rest), .end, .filtered)
        check([script.delivered, script.verdict], [body, "unchecked/stream"], "cut at \(cut)")
      }
    }
  }

  @Test(arguments: ["{\n\"a\":1}\n", "[[1]\n,[2]]\n", "{a}\n{b}\n", "{}\n<b>Warning</b>\n", "{}", "[1,", " \n[", "tr"])
  func otherBodiesAreNoStreams(body: String) throws {
    check(try Script("GET /mended").play(Self.chunkedJSON, .body(body), .quiet, .end).suffix(2), ["wait", "filter"])
  }

  @Test func aBodyThatPausesIsRelayedAndThenChecked() throws {
    func play(_ line: String, _ rest: String) throws -> (actions: [String], verdict: String) {
      let script = try Script(line)
      _ = script.play(Self.chunkedJSON, .body("["), .quiet, .quiet, .quiet, .body(#""\u202e","#), .quiet, .quiet)
      return (script.play(.quiet, .quiet, .body(rest), .end, .filtered), script.verdict)
    }
    let begun = #"begin 200: ["\u202e","#
    check(try play("GET /any", "NaN]").actions, ["watch", begun, "write NaN]", "filter", "end "])
    check(try play("GET /any", "NaN]").verdict, "invalid/no-contract")
    check(try play("GET /any", "1]").verdict, "unchecked/no-contract")
    check(try play("GET /any", String(repeating: "1", count: 100) + "]").verdict, "unchecked/too-large")
    check(try play("GET /mended", "1]").actions, ["wait", "wait", "watch", "filter", #"send 200 ["",1]"#])
    let longPoll = try Script("GET /any")
    _ = longPoll.play(Self.chunkedJSON, .quiet, .body("[NaN]"), .end, .filtered)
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
      ([header, flushed("{}\n")], false, "unchecked"), ([header, flushed("{\n")], true, "unchecked"),
    ]
    for (pieces, isQuiet, verdict) in cases {
      let script = try Script("GET /any")
      _ = script.play(.head(200, "application/json", length: nil, ["Content-Encoding": "gzip"]))
      for piece in pieces { _ = script.play(.bytes(piece)) }
      if isQuiet { _ = script.play(.quiet) }
      check(script.verdict, verdict, "\(pieces)")
    }
  }

  @Test func whatFollowsAQuietSpellIsFilteredOrCutUnderWriteOnly() throws {
    let (line, clean) = (#"{"id":1,"pin":"7"}"# + "\n", #"{"id":1}"# + "\n")
    func play(_ events: Script.Event...) throws -> [String] {
      let script = try Script("GET /secret")
      return ([Self.chunkedJSON] + events).flatMap { script.play($0) }.filter { $0 != "wait" && $0 != "watch" }
    }
    check(try play(.quiet, .body(line), .end, .filtered), ["begin 200: ", "filter", "end \(clean)"])
    check(try play(.quiet, .body(line), .body(line)), ["begin 200: ", "items \(clean)\(clean)"])
    check(try play(.body(line), .quiet, .body(line), .end), ["begin 200, items \(clean)", "items \(clean)", "items "])
    check(try play(.quiet, .body("Warning: " + line), .quiet), ["begin 200: ", "abort"])
    check(try play(.body("Warning: " + line), .quiet), ["send 502"])
  }

  @Test func aLateBodyUnderEachMayBeAnything() throws {
    func delivered(_ events: Script.Event...) throws -> String {
      let script = try Script("GET /each")
      for event in [Self.chunkedJSON, .quiet] + events { _ = script.play(event) }
      return script.delivered
    }
    let long = String(repeating: "1", count: 120)
    check(try delivered(.body("\"1\"\n"), .quiet, .body("true\n2"), .end), "1\n2")
    check(try delivered(.body("{\n}\n"), .quiet, .end, .filtered), "{\n}\n")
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

/// Plays events to a machine, and describes each action in a few words.
private final class Script {
  enum Event {
    case head(Int, String, length: Int?, [String: String] = [:])
    case body(String), bytes([UInt8])
    case quiet, end, failure, clientLeft
    case lookedUp(String)
    /// Runs the job that was last asked for, if there is one.
    case filtered
  }

  private static let snapshot = Result {
    let folder = FileManager.default.temporaryDirectory.appending(path: "winnow-test-\(UUID())")
    try FileManager.default.createDirectory(at: folder, withIntermediateDirectories: true)
    defer { try? FileManager.default.removeItem(at: folder) }
    let settings = """
      openapi: api.yaml
      limits: {jsonBody: 100}
      routes:
        - {match: /own, schema: {required: [id], properties: {id: {type: integer}}}}
        - {match: /secret, mode: mend}
        - {match: /mended, mode: mend}
        - {match: /each, each: {type: integer}}
        - match: /refers
          schema:
            prefixItems: [{x-winnow: {references: {route: /a, in: /*}}}, {x-winnow: {references: {route: /b, in: /*}}}]
      """
    try settings.write(to: folder.appending(path: "winnow.yaml"), atomically: false, encoding: .utf8)
    try secretDocument.write(to: folder.appending(path: "api.yaml"), atomically: false, encoding: .utf8)
    let invocation = Invocation(flags: [.config: folder.appending(path: "winnow.yaml").path])
    return try Loader(invocation) { _, _ in [] }.load()
  }

  private(set) var machine: ExchangeMachine
  /// All of the body that the client has been given.
  private(set) var delivered = ""
  private var job: FilterJob?
  private var items: ItemFilter?

  init(_ line: String, _ headers: KeyValuePairs<String, String> = [:]) throws {
    let (snapshot, words) = (try Self.snapshot.get(), line.split(separator: " ").map(String.init))
    let request = RequestHead(method: words[0], target: words[1].bytes, headers: Headers(headers))
    let match = try #require(snapshot.match(method: words[0].utf8, path: words[1].utf8))
    let policy = ResponsePolicy(match, method: words[0], settings: snapshot.settings, limits: snapshot.settings.limits)
    machine = ExchangeMachine(request, policy: policy, budget: MemoryBudget(), entityTags: EntityTags(revision: "0"))
    check(describe(machine.start(request)), "forward")
  }

  var verdict: String {
    machine.record.report.outcome.rawValue + (machine.record.report.reason.map { "/" + $0.rawValue } ?? "")
  }

  func play(_ events: Event...) -> [String] { events.map { describe(action(after: $0)) } }

  private func action(after event: Event) -> ExchangeAction {
    switch event {
    case .head(let status, let type, let length, let more):
      var head = ResponseHead(status: status, headers: Headers(["Content-Type": type]))
      for (name, value) in more { head.headers.add(name, value) }
      return machine.upstreamSent(head: head, length: length)
    case .body(let text): return action(after: .bytes(text.bytes))
    case .bytes(let bytes):
      var action = ExchangeAction.wait
      bytes.withSpan { action = machine.upstreamSent(body: $0) }
      return action
    case .quiet: return machine.upstreamWentQuiet()
    case .end: return machine.upstreamEnded()
    case .failure: return machine.upstreamFailed(UpstreamFailure(.terminated, "closed"))
    case .clientLeft: return machine.clientLeft()
    case .lookedUp(let route): return machine.lookedUp(route, nil)
    case .filtered:
      guard let job = job.take() else { return .wait }
      return machine.filtered(BodyFilter().run(job))
    }
  }

  private func describe(_ action: consuming ExchangeAction) -> String {
    switch consume action {
    case .wait: return "wait"
    case .forward: return "forward"
    case .forwardInstead(let request): return request.headers.contains(.range) ? "forward a range" : "forward instead"
    case .watchForQuiet: return "watch"
    case .lookUp(let contract): return "look up \(contract.lookupRoutes.joined(separator: " "))"
    case .filter(let job):
      self.job = job
      return "filter"
    case .send(let head, let body, _):
      return head.status >= 500 ? "send \(head.status)" : "send \(head.status) \(deliver(body))"
    case .begin(let head, let length, let pieces, _):
      return "begin \(head.status)\(length.map { " of \($0)" } ?? ""): \(deliver(pieces.flatMap(\.self)))"
    case .beginLate(let head, let start): return "begin \(head.status): \(deliver(start))"
    case .filterItems(let start):
      items = ItemFilter(start.rules, report: machine.record.report, budget: MemoryBudget())
      return (start.head.map { "begin \($0.status), " } ?? "") + describe(.relayItems(start.bytes, start.ending))
    case .relayItems(let bytes, let ending):
      return "items \(deliver(items?.run(bytes, ending: ending, with: Filter(), isOnLoop: false).output ?? []))"
    case .write(let bytes): return "write \(deliver(bytes))"
    case .end(let last, _): return "end \(deliver(last))"
    case .abort: return "abort"
    case .finish: return "finish"
    }
  }

  private func deliver(_ bytes: [UInt8]) -> String {
    delivered += bytes.string
    return bytes.string
  }
}
