import Foundation
import WinnowConfig
import WinnowCore
import WinnowEngine
import WinnowExchange

/// Collects a running proxy's drift on a thread of its own, so that no request waits for it.
package final class BackgroundCollector: Sendable {
  private struct State {
    var snapshot: Snapshot
    var tally = Tally()
    var sampler = Sampler()
    var waiting: [(record: ExchangeRecord, time: Date)] = []
    var waitingBytes = 0
    var isCleared = true
    var hasRound = false

    /// Past this, a sampled exchange adds only what its report says. Surveys are outside the proxy's memory budget.
    var waitingLimit: Int { min(8 << 20, snapshot.settings.limits.buffered / 32) }
  }

  /// Belongs to the queue's thread.
  private final class Collected: @unchecked Sendable {
    var collector: Collector?
  }

  private let queue: BatchQueue<State>
  private let collected = Collected()
  private let takesAll: Bool

  /// - Parameter takesAll: Takes no sample, and makes requests wait when surveys fall behind.
  package init(_ snapshot: Snapshot, takesAll: Bool) {
    queue = BatchQueue(State(snapshot: snapshot), delay: .milliseconds(50), yields: true) { [collected] in
      Self.catchUp(with: $0, collected, takesAll: takesAll)
    }
    self.takesAll = takesAll
  }

  package func add(_ record: borrowing ExchangeRecord) {
    // It says nothing about the API.
    if let provenance = record.report.provenance, provenance.source == .madeUp || !provenance.varied.isEmpty { return }
    let isFull = queue.pending.withLock { state in
      state.tally.add(record)
      if !state.hasRound { state.sampler.creditWaiting() }
      state.hasRound = true
      guard takesAll || state.sampler.wants(record) else { return false }
      var kept = copy record
      kept.transcript = nil
      if !takesAll, state.waitingBytes + (kept.body?.byteCount ?? 0) > state.waitingLimit { kept.body = nil }
      let size = 512 + (kept.body?.byteCount ?? 0)
      state.sampler.charge(Self.estimate(forBytes: size))
      state.waitingBytes += size
      state.waiting.append((kept, Date()))
      return takesAll && state.waitingBytes > state.waitingLimit
    }
    if isFull { queue.flush() } else { queue.schedule() }
  }

  /// Waits for the exchanges that have been added so far.
  package var drift: Drift? {
    queue.flush { [self] in collected.collector?.drift(of: queue.pending.withLock { $0.tally }) }
  }

  /// A run is judged on all its traffic, so clearing the page cannot make it pass.
  package func clear() { if !takesAll { startAgain() } }

  private func startAgain() { queue.pending.withLock { $0 = State(snapshot: $0.snapshot) } }

  /// What was found under other rules says nothing about these.
  package func update(_ snapshot: Snapshot) {
    let isSame = queue.pending.withLock { state in
      defer { state.snapshot = snapshot }
      return (state.snapshot.revision, state.snapshot.options.masker.rules) == (
        snapshot.revision, snapshot.options.masker.rules
      )
    }
    if !isSame { startAgain() }
    queue.schedule()
  }

  /// Charged at once, so that no more is queued than the credit allows, and corrected after the survey.
  private static func estimate(forBytes count: Int) -> Duration { .nanoseconds(count * 20) }

  /// Unlike the clock's, it does not grow while a busy machine runs something else.
  private static var threadTime: Duration {
    var time = timespec()
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time)
    return .seconds(time.tv_sec) + .nanoseconds(time.tv_nsec)
  }

  private static func catchUp(with state: Locked<State>, _ collected: Collected, takesAll: Bool) {
    let started = Self.threadTime
    let (records, bytes, snapshot, isCleared) = state.withLock { state in
      defer { (state.waiting, state.waitingBytes, state.isCleared, state.hasRound) = ([], 0, false, false) }
      return (state.waiting, state.waitingBytes, state.snapshot, state.isCleared)
    }
    if isCleared { collected.collector = Collector(snapshot) }
    collected.collector?.snapshot = snapshot
    let memory = takesAll ? .max : snapshot.settings.limits.buffered / 8
    for (record, time) in records {
      collected.collector?.add(record, seen: Sighting(time: time.ISO8601Format()), memoryLimit: memory)
    }
    let correction = Self.threadTime - started - Self.estimate(forBytes: bytes)
    state.withLock { $0.sampler.charge(correction) }
  }
}
