import Foundation
import Synchronization

/// What requests leave for a thread in the background. That waits a moment, so that a busy one makes a single round.
package final class BatchQueue<Pending>: @unchecked Sendable {
  package let pending: Locked<Pending>
  private let delay: Duration
  /// Only the pool's one thread calls it, so what it captures needs no lock.
  private let drain: (Locked<Pending>) -> Void
  private let pool: WorkerPool<Void>
  private let isScheduled = Atomic(false)

  package init(_ pending: Pending, delay: Duration, yields: Bool = false, drain: @escaping (Locked<Pending>) -> Void) {
    (self.pending, self.delay, self.drain) = (Locked(pending), delay, drain)
    pool = WorkerPool(threads: 1, yields: yields) {}
  }

  /// Has a round follow soon, for what has been added to `pending`.
  package func schedule() {
    guard !isScheduled.load(ordering: .sequentiallyConsistent),
      !isScheduled.exchange(true, ordering: .sequentiallyConsistent)
    else { return }
    DispatchQueue.global().asyncAfter(deadline: .now() + .milliseconds(delay.milliseconds)) { [self] in
      pool.submit { [self] in
        isScheduled.store(false, ordering: .sequentiallyConsistent)
        drain(pending)
      }
    }
  }

  /// Waits for a round, and for `work` on the same thread. Nil if that takes too long.
  @discardableResult
  package func flush<Result>(within seconds: Double = .infinity, then work: @escaping () -> Result? = { () }) -> Result?
  {
    let (result, done) = (Locked<Result?>(nil), DispatchSemaphore(value: 0))
    nonisolated(unsafe) let work = work
    pool.submit { [self] in
      drain(pending)
      let value = work()
      result.withLock { $0 = value }
      done.signal()
    }
    _ = done.wait(timeout: seconds.isFinite ? .now() + seconds : .distantFuture)
    return result.withLock { $0 }
  }
}
