import Foundation

/// Threads for work that would hold up an event loop. Each starts when it is first needed, and has a `State` of its own.
package final class WorkerPool<State>: @unchecked Sendable {
  private let yields: Bool
  private let makeState: @Sendable () -> State
  /// Guards all that follows.
  private let condition = NSCondition()
  private var jobs: [@Sendable (State) -> Void] = []
  private var unstartedThreads: Int
  private var idleThreads = 0

  /// - Parameter yields: Whether the threads give way to the event loops.
  package init(threads: Int, yields: Bool = true, state: @escaping @Sendable () -> State) {
    self.yields = yields
    unstartedThreads = threads
    makeState = state
  }

  /// Runs a job on one of the threads.
  package func submit(_ job: @escaping @Sendable (State) -> Void) {
    condition.withLock {
      jobs.append(job)
      guard jobs.count > idleThreads, unstartedThreads > 0 else { return }
      unstartedThreads -= 1
      ProcessResources.startThread(named: "winnow-pool") { self.work() }
    }
    condition.signal()
  }

  private func work() {
    if yields { ProcessResources.yieldToLoops() }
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
