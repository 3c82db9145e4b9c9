import Foundation
import WinnowCore
import WinnowEngine
import WinnowExchange

/// What the workers have recorded. They hold its lock only to count and to store references: all copying, masking and
/// formatting is left to whoever reads it.
final class Ledger: Sendable {
  private struct State {
    var totals = Totals(since: Date())
    var history = History()
    /// The reports of the streams that have not ended, by id.
    var openStreams: [String: Report] = [:]
    var whenCleared: (totals: Totals, time: Date)?
  }

  private let state = Locked(State())

  func count(_ record: borrowing ExchangeRecord) { state.withLock { $0.totals.add(record, at: TimeStep(Date())) } }

  func countAndKeep(_ exchange: KeptExchange) {
    state.withLock { state in
      state.totals.add(exchange.record, at: TimeStep(exchange.time))
      state.history.add(exchange)
      if !state.openStreams.isEmpty, let id = exchange.record.report.id { state.openStreams[id] = nil }
    }
  }

  /// A report that is kept stays until `countAndKeep` gets its exchange.
  func count(_ progress: StreamTally.Progress, keepingReport: Bool) {
    state.withLock { state in
      state.totals.add(progress, at: TimeStep(Date()))
      if keepingReport, let id = progress.report.id { state.openStreams[id] = progress.report }
    }
  }

  func reportOfOpenStream(id: String) -> Report? { state.withLock { $0.openStreams[id] } }

  var totals: Totals { state.withLock { $0.totals } }

  /// What the page shows. Metrics and the webhook go on counting when it is cleared.
  var totalsSinceCleared: Totals {
    let (totals, cleared) = state.withLock { ($0.totals, $0.whenCleared) }
    return cleared.map { totals.subtracting($0.totals, takenAt: $0.time) } ?? totals
  }

  func clear() {
    state.withLock { state in
      state.history.removeAll()
      state.whenCleared = (state.totals, Date())
    }
  }

  func exchange(where isWanted: (KeptExchange) -> Bool) -> KeptExchange? {
    state.withLock { $0.history.first(where: isWanted) }
  }

  func exchanges(after sequence: Int = 0, limit: Int = .max) -> [KeptExchange] {
    state.withLock { $0.history.exchanges(after: sequence, limit: limit) }
  }

  /// After a reload, lets go of the old contracts. One exchange is in hand at a time, so that memory stays level.
  func releaseContracts(masker: Masker) {
    for sequence in exchanges().map(\.sequence) {
      guard let kept = exchange(where: { $0.sequence == sequence }), kept.holdsContract else { continue }
      let released = KeptExchange(releasingContractOf: kept, masker: masker)
      state.withLock { $0.history.replace(with: released) }
    }
  }
}
