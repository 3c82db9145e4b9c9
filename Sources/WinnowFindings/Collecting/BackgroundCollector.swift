import Foundation
import WinnowConfig
import WinnowCore
import WinnowEngine
import WinnowNet
import WinnowProxy

/// Collects a running proxy's drift on a thread of its own, so that no request waits for it.
package final class BackgroundCollector: Sendable {
  private struct State {
    var snapshot: Snapshot
    var tally = Tally()
    var sampler = Sampler()
    var waiting: [ExchangeRecord] = []
    var waitingBytes = 0
    var isCleared = true
    var isScheduled = false

    /// Past this, a sampled exchange adds only what its report says. Surveys are outside the proxy's memory budget.
    var waitingLimit: Int { min(8 << 20, snapshot.settings.limits.buffered / 32) }
  }

  /// Belongs to the pool's one thread.
  private final class Collected: @unchecked Sendable {
    var collector: Collector?
  }

  private let state: Locked<State>
  private let collected = Collected()
  private let pool = WorkerPool(threads: 1) {}
  private let takesAll: Bool

  /// - Parameter takesAll: Takes no sample, and makes requests wait when surveys fall behind.
  package init(_ snapshot: Snapshot, takesAll: Bool) {
    state = Locked(State(snapshot: snapshot))
    self.takesAll = takesAll
  }

  package func add(_ record: borrowing ExchangeRecord) {
    // It says nothing about the API.
    guard record.report.provenance?.source != .madeUp else { return }
    let (isFirst, isFull) = state.withLock { state in
      state.tally.add(record)
      if !state.isScheduled { state.sampler.creditWaiting() }
      guard takesAll || state.sampler.wants(record) else { return (state.isScheduled.turnOn(), false) }
      var kept = copy record
      kept.transcript = nil
      if !takesAll, state.waitingBytes + (kept.replay?.byteCount ?? 0) > state.waitingLimit { kept.replay = nil }
      let size = 512 + (kept.replay?.byteCount ?? 0)
      state.sampler.charge(Self.estimate(forBytes: size))
      state.waitingBytes += size
      state.waiting.append(kept)
      return (state.isScheduled.turnOn(), takesAll && state.waitingBytes > state.waitingLimit)
    }
    if isFull {
      onThread { _ in }
    } else if isFirst {
      // The wait gathers a busy moment's exchanges into one round.
      DispatchQueue.global().asyncAfter(deadline: .now() + .milliseconds(50)) { self.pool.submit { self.catchUp() } }
    }
  }

  /// Waits for the exchanges that have been added so far.
  package var drift: Drift? { onThread { [self] in $0?.drift(of: state.withLock { $0.tally }) } }

  /// A run is judged on all its traffic, so clearing the page cannot make it pass.
  package func clear() { if !takesAll { startAgain() } }

  private func startAgain() { state.withLock { $0 = State(snapshot: $0.snapshot, isScheduled: $0.isScheduled) } }

  /// What was found under other rules says nothing about these.
  package func update(_ snapshot: Snapshot) {
    let isSame = state.withLock { state in
      defer { state.snapshot = snapshot }
      return (state.snapshot.revision, state.snapshot.options.masker.rules) == (
        snapshot.revision, snapshot.options.masker.rules
      )
    }
    if !isSame { startAgain() }
    pool.submit { self.catchUp() }
  }

  /// Charged at once, so that no more is queued than the credit allows, and corrected after the survey.
  private static func estimate(forBytes count: Int) -> Duration { .nanoseconds(count * 20) }

  /// Unlike the clock's, it does not grow while a busy machine runs something else.
  private static var threadTime: Duration {
    var time = timespec()
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time)
    return .seconds(time.tv_sec) + .nanoseconds(time.tv_nsec)
  }

  private func onThread<Result: Sendable>(_ work: @escaping @Sendable (Collector?) -> Result?) -> Result? {
    let (result, done) = (Locked<Result?>(nil), DispatchSemaphore(value: 0))
    pool.submit { [self] in
      catchUp()
      let value = work(collected.collector)
      result.withLock { $0 = value }
      done.signal()
    }
    done.wait()
    return result.withLock { $0 }
  }

  private func catchUp() {
    let started = Self.threadTime
    let (records, bytes, snapshot, isCleared) = state.withLock { state in
      defer { (state.waiting, state.waitingBytes, state.isCleared, state.isScheduled) = ([], 0, false, false) }
      return (state.waiting, state.waitingBytes, state.snapshot, state.isCleared)
    }
    if isCleared { collected.collector = Collector(snapshot) }
    collected.collector?.snapshot = snapshot
    let memory = takesAll ? .max : snapshot.settings.limits.buffered / 8
    for record in records { collected.collector?.add(record, memoryLimit: memory) }
    let correction = Self.threadTime - started - Self.estimate(forBytes: bytes)
    state.withLock { $0.sampler.charge(correction) }
  }
}

extension Bool {
  /// Returns whether it was off.
  fileprivate mutating func turnOn() -> Bool {
    defer { self = true }
    return !self
  }
}
