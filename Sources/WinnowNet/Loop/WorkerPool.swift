import Foundation
import WinnowCore

/// Threads for work that would hold up an event loop. Each starts when it is first needed, and has a `State` of its own.
package final class WorkerPool<State>: @unchecked Sendable {
  private let makeState: @Sendable () -> State
  /// Guards all that follows.
  private let condition = NSCondition()
  private var jobs: [@Sendable (State) -> Void] = []
  private var unstartedThreads: Int
  private var idleThreads = 0

  package init(threads: Int, state: @escaping @Sendable () -> State) {
    unstartedThreads = threads
    makeState = state
  }

  /// Runs `work` on one of the threads, and then `completion` on the loop.
  package func run<Result: Sendable>(
    _ work: @escaping @Sendable (State) -> Result, thenOn loop: EventLoop, completion: @escaping (Result) -> Void
  ) {
    // The closure crosses to the pool and back without being called there.
    nonisolated(unsafe) let completion = completion
    submit { state in
      let result = work(state)
      loop.post { completion(result) }
    }
  }

  /// Runs a job on one of the threads.
  package func submit(_ job: @escaping @Sendable (State) -> Void) {
    condition.withLock {
      jobs.append(job)
      guard jobs.count > idleThreads, unstartedThreads > 0 else { return }
      unstartedThreads -= 1
      Machine.startThread(named: "winnow-filter") { self.work() }
    }
    condition.signal()
  }

  private func work() {
    Machine.yieldToLoops()
    var state: State?
    while true {
      withAutoreleasePool {
        // The state holds buffers that suit the last jobs, which an idle thread gives back.
        guard let job = nextJob(before: .now + (state == nil ? 3600 : 2)) else { return state = nil }
        let current = state ?? makeState()
        state = current
        job(current)
      }
    }
  }

  private func nextJob(before deadline: Date) -> (@Sendable (State) -> Void)? {
    condition.withLock {
      idleThreads += 1
      while jobs.isEmpty, condition.wait(until: deadline) {}
      idleThreads -= 1
      return jobs.isEmpty ? nil : jobs.removeFirst()
    }
  }
}
