import WinnowExchange
import WinnowNet

/// Tells an exchange that its upstream or its client has gone quiet. It is reused, so that a prompt response allocates nothing for it.
final class QuietTimer {
  private var exchange: Exchange?
  private let loop: EventLoop
  private lazy var timer = LoopTimer(on: loop) { [unowned self] in exchange?.wentQuiet() }

  init(on loop: EventLoop) { self.loop = loop }

  /// Replaces the deadline, if there is one.
  func start(for exchange: Exchange) {
    self.exchange = exchange
    timer.start(after: StreamDetector.quietTime)
  }

  /// The timer runs on. The next exchange then only moves its deadline, which costs far less than taking it off the loop.
  func cancel() { exchange = nil }
}
