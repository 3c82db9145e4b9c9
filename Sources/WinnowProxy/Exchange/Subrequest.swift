import WinnowHTTP
import WinnowNet

/// A request that the proxy makes for its own use. It runs the same machine as a client's, as far as the filter.
final class Subrequest: UpstreamDelegate {
  private var machine: ExchangeMachine
  private let loop: EventLoop
  /// Called once, with the body ready for the filter, or with nil if there is none that can be read.
  private var completion: ((FilterJob?) -> Void)?
  private var call: (any UpstreamCall)?

  init(_ machine: consuming ExchangeMachine, on loop: EventLoop, completion: @escaping (FilterJob?) -> Void) {
    self.machine = machine
    self.loop = loop
    self.completion = completion
  }

  func start(_ request: RequestHead, to upstream: any Upstream) {
    if case .forward(let request) = machine.start(request) {
      call = upstream.call(request, expectsJSON: true, delegate: self)
    }
    if call == nil { finish(nil) }
  }

  func cancel() {
    call.take()?.cancel()
    completion = nil
  }

  var isCongested: Bool { false }
  func upstreamSent(interim head: ResponseHead) {}
  func upstreamWantsBody() {}

  func upstreamSent(head: consuming ResponseHead, length: Int?) {
    perform(machine.upstreamSent(head: head, length: length))
  }

  func upstreamSent(body bytes: Span<UInt8>) { perform(machine.upstreamSent(body: bytes)) }

  func upstreamFinished(failure: UpstreamFailure?) {
    call = nil
    if let failure { perform(machine.upstreamFailed(failure)) } else { perform(machine.upstreamEnded()) }
  }

  private func perform(_ action: consuming ExchangeAction) {
    if case .filter(let job) = action { return finish(job) }
    // The machine has streamed the body, or answered in its place.
    if machine.phase.hasResponseBegun { finish(nil) }
  }

  /// Reports later, since this may be inside a libcurl callback.
  private func finish(_ job: FilterJob?) {
    call.take()?.cancel()
    // No client waits here, and this lets go of the response.
    _ = machine.clientLeft()
    loop.later { [self] in completion.take()?(job) }
  }
}
