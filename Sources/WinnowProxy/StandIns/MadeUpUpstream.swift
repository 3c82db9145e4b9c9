import WinnowConfig
import WinnowEngine
import WinnowExchange
import WinnowHTTP
import WinnowNet

/// Answers for a route's `respond` and for `mock`, and says so where there is no upstream at all.
final class MadeUpUpstream: Upstream {
  private let match: Match
  private let filter: Filter
  private let loop: EventLoop

  init(for match: Match, filter: Filter, on loop: EventLoop) {
    (self.match, self.filter, self.loop) = (match, filter, loop)
  }

  func call(_ request: RequestHead, expectsJSON: Bool, delegate: any UpstreamDelegate) -> (any UpstreamCall)? {
    StandInCall(request, on: loop, delegate: delegate) { [match, filter] _ in
      guard match.isMadeUp else {
        let error = HTTPError(
          404, "No upstream, operation or route serves this request. Check its method and path, or set upstream.")
        return .failure(UpstreamFailure(answering: error, detail: "no upstream serves this path"))
      }
      return Result { () throws(HTTPError) in try match.madeUpReply(to: request, filter: filter) }.map(Reply.init)
        .mapError { UpstreamFailure(answering: $0, detail: $0.detail) }
    }
  }
}
