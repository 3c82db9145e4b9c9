import Foundation
import Testing
import WinnowConfig
import WinnowCore
import WinnowEngine
import WinnowHTTP
import WinnowTestSupport

@testable import WinnowExchange

/// Plays events to a machine, and describes each action in a few words.
final class Script {
  enum Event {
    /// The request's body, and its end.
    case sent(String), sentAll
    case head(Int, String, length: Int?, [String: String] = [:])
    case body(String), bytes([UInt8])
    case quiet, end, failure, clientLeft, ready
    /// The answers to the requests that were last asked for.
    case fetched([(status: Int, json: String)])
    /// Runs the work that was last asked for, if there is any.
    case worked
  }

  private final class Sink: ExchangeSink {
    let last = Locked<ExchangeRecord?>(nil)
    var wantsDetails: Bool { false }

    func record(_ exchange: consuming ExchangeRecord) { last.withLock { [exchange = copy exchange] in $0 = exchange } }
    func record(stream progress: StreamTally.Progress) {}
  }

  private static let service = Result {
    let settings = """
      limits: {jsonBody: 100}
      routes:
        - {match: /own, schema: {required: [id], properties: {id: {type: integer}, n: {maximum: 5}}}}
        - {match: /secret, mode: mend}
        - {match: /mended, mode: mend}
        - {match: /each, each: {type: integer}}
        - match: /refers
          schema:
            items:
              allOf:
                - x-winnow: {references: {route: /a, in: /*, complete: true}}
                - x-winnow: {references: {route: /b, in: /*, complete: true}}
      """
    let document = """
      openapi: 3.0.3
      paths:
        /secret: {get: {responses: {200: {content: {application/json: {schema: {properties: {pin: {writeOnly: true}}}}}}}}}
      """
    return ServiceRules(try load(settings, document: document))
  }

  private(set) var machine: ExchangeMachine
  /// All of the body that the client has been given.
  private(set) var delivered = ""
  private let sink = Sink()
  private var work: Work?
  private var requests: [SideRequest] = []

  /// - Parameter body: What the client will send.
  init(_ line: String, _ headers: KeyValuePairs<String, String> = [:], sending body: String? = nil) throws {
    let (service, words) = (try Self.service.get(), line.split(separator: " ").map(String.init))
    var request = RequestHead(method: words[0], target: words[1].bytes, headers: Headers(headers))
    if let body { request.framing = .length(body.utf8.count) }
    let context = WorkerContext(budget: MemoryBudget(), sink: sink, notices: Notices { _ in })
    machine = ExchangeMachine(request, try Admission(request, from: [], to: service, under: service), context: context)
    check(describe(machine.start(request)), body == nil ? "forward" : "wait")
  }

  /// Nil until the exchange has ended.
  var record: ExchangeRecord? { sink.last.withLock { $0 } }

  var verdict: String? {
    record.map { $0.report.outcome.rawValue + ($0.report.reason.map { "/" + $0.rawValue } ?? "") }
  }

  func play(_ events: Event...) -> [String] { events.map { describe(action(after: $0)) } }

  /// Plays each event as a prompt driver would, with all the work that follows from it.
  func settle(_ events: [Event]) -> [String] {
    events.flatMap { event in
      var actions = play(event, .ready)
      while work != nil { actions += play(.worked, .ready) }
      return actions
    }
  }

  private func action(after event: Event) -> ExchangeAction {
    switch event {
    case .sent(let text):
      var action = ExchangeAction.wait
      text.bytes.withSpan { action = machine.requestBody($0) ?? .wait }
      return action
    case .sentAll: return machine.requestEnded() ?? .wait
    case .head(let status, let type, let length, let more):
      var head = ResponseHead(status: status, headers: Headers(["Content-Type": type]))
      for (name, value) in more { head.headers.add(name, value) }
      return machine.upstreamSent(head: head, length: length)
    case .body(let text): return action(after: .bytes(text.bytes))
    case .bytes(let bytes):
      var action = ExchangeAction.wait
      bytes.withSpan { action = machine.upstreamSent(body: $0) }
      return action
    case .quiet: return machine.wentQuiet()
    case .end: return machine.upstreamFinished(failure: nil)
    case .failure: return machine.upstreamFinished(failure: UpstreamFailure(.terminated, "closed"))
    case .clientLeft: return machine.clientLeft()
    case .ready: return machine.clientIsReady()
    case .fetched(let answers):
      for (request, (status, json)) in zip(requests, answers) {
        let head = ResponseHead(status: status, headers: Headers(["Content-Type": "application/json"]))
        if request.receive(head: head, length: json.utf8.count) { _ = json.bytes.withSpan(request.receive) }
      }
      return machine.fetched()
    case .worked:
      guard let work = work.take() else { return .wait }
      return machine.worked(work.run(with: BodyFilter()))
    }
  }

  private func describe(_ action: consuming ExchangeAction) -> String {
    switch consume action {
    case .wait: return "wait"
    case .watchForQuiet: return "watch"
    case .pauseRequestBody: return "pause"
    case .forward(_, let body): return "forward" + (body.map { " " + $0.pieces.joined().string } ?? "")
    case .forwardInstead(let request): return request.headers.contains(.range) ? "forward a range" : "forward instead"
    case .fetch(let requests):
      self.requests = requests
      return "fetch " + requests.map(\.request.target.string).joined(separator: " ")
    case .work(let work):
      self.work = work
      return "work"
    case .sendInterim(let head): return "interim \(head.status)"
    case .send(let head, let body, _):
      return head.status >= 500 ? "send \(head.status)" : "send \(head.status) \(deliver(body))"
    case .begin(let head, let length, let pieces, _):
      return "begin \(head.status)\(length.map { " of \($0)" } ?? ""): \(deliver(pieces.flatMap(\.self)))"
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
