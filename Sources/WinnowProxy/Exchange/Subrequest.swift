import WinnowHTTP
import WinnowNet

/// A request that the proxy makes for its own use. It runs the same machine as a client's, as far as the filter.
final class Subrequest: UpstreamDelegate {
  private var machine: ExchangeMachine
  private let loop: EventLoop
  /// Called once, with the body ready for the filter, or with nil if there is none that can be read.
  private var completion: ((FilterJob?) -> Void)?
  private var call: (any UpstreamCall)?
  /// For a body that is to be filtered in full, under a contract that refers to other routes.
  var lookups: Lookups?

  private(set) var status: Int?
  private(set) var failure: UpstreamFailure?
  /// Whether the body was given up for want of memory that may be free later.
  private(set) var lackedMemory = false
  private var size = (declared: 0, received: 0)

  init(_ machine: consuming ExchangeMachine, on loop: EventLoop, completion: @escaping (FilterJob?) -> Void) {
    self.machine = machine
    self.loop = loop
    self.completion = completion
  }

  func start(_ request: RequestHead, to upstream: any Upstream) {
    if case .forward(let request) = machine.start(request) {
      call = upstream.call(request, expectsJSON: true, delegate: self)
    }
    if call == nil { upstreamFinished(failure: .outOfDescriptors) }
  }

  func cancel() {
    call.take()?.cancel()
    lookups.take()?.cancel()
    completion = nil
  }

  var isCongested: Bool { false }
  func upstreamSent(interim head: ResponseHead) {}
  func upstreamWantsBody() {}

  func upstreamSent(head: consuming ResponseHead, length: Int?) {
    (status, size.declared) = (head.status, length ?? 0)
    perform(machine.upstreamSent(head: head, length: length))
  }

  func upstreamSent(body bytes: Span<UInt8>) {
    size.received += bytes.count
    perform(machine.upstreamSent(body: bytes))
  }

  func upstreamFinished(failure: UpstreamFailure?) {
    (call, self.failure) = (nil, failure)
    if let failure { perform(machine.upstreamFailed(failure)) } else { perform(machine.upstreamEnded()) }
  }

  private func perform(_ action: consuming ExchangeAction) {
    switch consume action {
    case .filter(let job): finish(job)
    case .lookUp(let contract):
      lookups?.start(for: contract) { [self] route, lookup in perform(machine.lookedUp(route, lookup)) }
    default:
      // The machine has streamed the body, or answered in its place.
      guard machine.phase.hasResponseBegun else { return }
      let limits = machine.policy.limits
      let fits = max(size.declared, size.received) <= min(limits.jsonBody, limits.buffered / 2)
      if machine.record.report.reason == .tooLarge, fits { lackedMemory = true }
      finish(nil)
    }
  }

  /// Reports later, since this may be inside a libcurl callback.
  private func finish(_ job: FilterJob?) {
    call.take()?.cancel()
    // No client waits here, and this lets go of the response.
    _ = machine.clientLeft()
    loop.later { [self] in
      completion.take()?(job)
      cancel()
    }
  }
}
