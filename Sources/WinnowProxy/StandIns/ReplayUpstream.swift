import WinnowCore
import WinnowExchange
import WinnowHTTP
import WinnowNet

/// Answers one service's calls from a recording.
final class ReplayUpstream: Upstream {
  private let index: ReplayIndex
  private let service: ServiceRules
  private let loop: EventLoop
  /// False for the proxy's own reads, which must not use up the client's answers.
  private let advances: Bool

  init(_ index: ReplayIndex, for service: ServiceRules, on loop: EventLoop, advances: Bool) {
    (self.index, self.service, self.loop, self.advances) = (index, service, loop, advances)
  }

  func call(_ request: RequestHead, expectsJSON: Bool, delegate: any UpstreamDelegate) -> (any UpstreamCall)? {
    StandInCall(request, on: loop, delegate: delegate, requestBodyLimit: Capture.requestBodyLimit) { [self] body in
      answer(to: request, body: body)
    }
  }

  private func answer(to request: RequestHead, body: [UInt8]) -> StandInCall.Answer {
    guard !request.headers.contains(.upgrade) else { return failure("A WebSocket cannot be replayed.") }
    let target = service.serviceMap.own.prefix + request.target.dropFirst(service.basePath.count)
    let key = RequestKey(
      method: request.method, target: target.first == .slash ? target[...] : [.slash] + target, ignoring: index.ignored)
    let found = index.repeats(for: key)
    guard let first = found.first else {
      let nearest = index.nearest(to: key).map { "The nearest is \(name(of: $0.key, at: $0.target))." }
      return failure("The recording has no such request. " + (nearest ?? "It is empty."))
    }
    let content = RequestContent(target: target[...], headers: request.headers.fields.map(\.value.text), body: body)
    let comparison = BodyComparison(ignored: index.ignored, secrets: service.topMasker.rules.names)
    guard
      let (repeats, choices) = found.lazy.map({ ($0, $0.choices(for: content, comparison)) }).first(where: {
        !$1.isEmpty
      })
    else {
      let differences = first.entries.compactMap { content.difference(from: $0.content, comparison) }
      let difference = differences.max { $0.nearness < $1.nearness }?.text ?? "this body"
      return failure(
        "The recording has \(name(of: key, at: first.target)), but not with \(service.topMasker.text(difference)).")
    }
    // A HEAD that a GET's entry answers leaves that entry for the GET.
    let entry = repeats.entry(
      among: choices, for: request.headers, advances: advances && repeats.entries[0].method == request.method)
    guard let entry, let body = entry.body else {
      return failure(
        "The recording has \(name(of: key, at: repeats.target)), but not its whole body. Record it again with the "
          + "client's cache off, or answer it with respond.")
    }
    return .success(Reply(head: entry.currentHead, body: body))
  }

  private func failure(_ detail: String) -> StandInCall.Answer {
    .failure(UpstreamFailure(answering: HTTPError(504, detail), detail: "not in the recording"))
  }

  /// Another tool's file has its secrets as they were sent.
  private func name(of key: RequestKey, at target: ArraySlice<UInt8>) -> String {
    "\(key.method) \(service.topMasker.text(target.text).prefix(500))"
  }
}
