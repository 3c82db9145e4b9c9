import Foundation
import Synchronization

/// Turns signals into calls on ordinary threads, for as long as it lives.
final class Signals: Sendable {
  private let sources = Mutex<[any DispatchSourceSignal]>([])
  private let isStopping = Atomic(false)

  func on(_ number: CInt, _ handler: @escaping @Sendable () -> Void) {
    signal(number, SIG_IGN)
    sources.withLock { sources in
      let source = DispatchSource.makeSignalSource(signal: number, queue: .global())
      source.setEventHandler(handler: handler)
      source.activate()
      sources.append(source)
    }
  }

  /// Calls `stop` once, for SIGTERM or Ctrl-C. A second Ctrl-C does not wait for it.
  func onTermination(_ stop: @escaping @Sendable () -> Void) {
    for number in [SIGTERM, SIGINT] {
      on(number) { [self] in
        if !isStopping.exchange(true, ordering: .relaxed) {
          Terminal.say("stopping once the requests in flight are done")
          Thread.detachNewThread(stop)
        } else if number == SIGINT {
          _exit(128 + SIGINT)
        }
      }
    }
  }
}
