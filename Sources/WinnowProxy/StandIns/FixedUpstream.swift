import WinnowConfig
import WinnowExchange
import WinnowHTTP
import WinnowNet

/// Gives every call the same answer.
final class FixedUpstream: Upstream {
  private let answer: StandInCall.Answer
  private let loop: EventLoop

  /// For a route's `respond`.
  init(_ madeUp: MadeUpAnswer, example: MadeUpAnswer.Content?, on loop: EventLoop) {
    var head = madeUp.head
    let content = head.forbidsBody ? nil : madeUp.content ?? example
    if let content, !head.headers.contains(.contentType) { head.headers.add(.contentType, content.mediaType) }
    // An app must see the real answer again as soon as the route is gone.
    if !head.headers.contains(.cacheControl) { head.headers.add(.cacheControl, "no-store") }
    answer = .success(Reply(head: head, body: content?.bytes ?? []))
    self.loop = loop
  }

  /// For the paths that no service has an upstream for.
  init(lackingUpstreamOn loop: EventLoop) {
    let error = HTTPError(404, "No upstream serves this path. Call one under a service's mount, or set upstream.")
    answer = .failure(UpstreamFailure(answering: error, detail: "no upstream serves this path"))
    self.loop = loop
  }

  func call(_ request: RequestHead, expectsJSON: Bool, delegate: any UpstreamDelegate) -> (any UpstreamCall)? {
    StandInCall(request, on: loop, delegate: delegate) { [answer] _ in answer }
  }
}
