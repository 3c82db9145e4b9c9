import WinnowCore
import WinnowExchange
import WinnowHTTP
import WinnowNet

/// Holds each call back for a route's `delay`.
final class DelayedUpstream: Upstream {
  private let upstream: any Upstream
  private let delay: Duration
  private let loop: EventLoop

  init(_ upstream: any Upstream, by delay: Duration, on loop: EventLoop) {
    self.upstream = upstream
    self.delay = delay
    self.loop = loop
  }

  func call(_ request: RequestHead, expectsJSON: Bool, delegate: any UpstreamDelegate) -> (any UpstreamCall)? {
    DelayedCall(after: delay, on: loop, delegate: delegate) { [upstream] in
      upstream.call(request, expectsJSON: expectsJSON, delegate: delegate)
    }
  }
}

private final class DelayedCall: UpstreamCall {
  private var timer: LoopTimer?
  private var call: (any UpstreamCall)?
  /// What the client has sent meanwhile. A small body is taken whole, so that a client that gives up is noticed.
  private var body: [UInt8] = []
  private var hasBodyEnded = false

  private static let bodyLimit = 64 << 10

  init(
    after delay: Duration, on loop: EventLoop, delegate: any UpstreamDelegate,
    start: @escaping () -> (any UpstreamCall)?
  ) {
    timer = LoopTimer(on: loop) { [self] in begin(start(), for: delegate) }
    timer?.start(after: delay)
  }

  private func begin(_ started: (any UpstreamCall)?, for delegate: any UpstreamDelegate) {
    timer = nil
    guard let started else { return delegate.upstreamFinished(failure: .outOfDescriptors) }
    call = started
    let wantsMore = body.isEmpty || body.withSpan(started.send)
    let wasFull = body.count > Self.bodyLimit
    body = []
    if hasBodyEnded { call?.finishSending() } else if wasFull, wantsMore, call != nil { delegate.upstreamWantsBody() }
  }

  func send(_ bytes: Span<UInt8>) -> Bool {
    if let call { return call.send(bytes) }
    body.append(copying: bytes)
    return body.count <= Self.bodyLimit
  }

  func finishSending() { if let call { call.finishSending() } else { hasBodyEnded = true } }
  func resume() { call?.resume() }
  func stopClock() { call?.stopClock() }

  func cancel() {
    timer.take()?.cancel()
    call.take()?.cancel()
  }
}
