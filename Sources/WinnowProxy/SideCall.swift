import WinnowExchange
import WinnowHTTP
import WinnowNet

/// Gets the answer to a `SideRequest`, as far as that wants it.
final class SideCall: UpstreamDelegate {
  private let request: SideRequest
  private var call: (any UpstreamCall)?
  private var completion: (() -> Void)?

  /// `completion` may be called from inside a libcurl callback.
  init(_ request: SideRequest, through upstreams: Upstreams, completion: @escaping () -> Void) {
    (self.request, self.completion) = (request, completion)
    call = upstreams.upstream(for: request).call(request.request, expectsJSON: true, delegate: self)
    if call == nil { upstreamFinished(failure: .outOfDescriptors) }
  }

  func cancel() {
    call.take()?.cancel()
    completion = nil
  }

  var isCongested: Bool { false }

  func upstreamSent(interim head: ResponseHead) {}
  func upstreamWantsBody() {}
  func upstreamSent(head: consuming ResponseHead, length: Int?) {
    if !request.receive(head: head, length: length) { stop() }
  }
  func upstreamSent(body bytes: Span<UInt8>) { if !request.receive(body: bytes) { stop() } }

  func upstreamFinished(failure: UpstreamFailure?) {
    (call, request.failure) = (nil, failure)
    stop()
  }

  private func stop() {
    call.take()?.cancel()
    completion.take()?()
  }
}
