import Foundation
import WinnowCore
import WinnowEngine
import WinnowProxy

/// What the workers have recorded. They hold its lock only to count and to store references: all copying, masking and
/// formatting is left to whoever reads it.
final class Ledger: Sendable {
  private struct State {
    var totals = Totals(since: Date())
    var history = History()
  }

  private let state = Locked(State())

  func add(_ record: ExchangeRecord, keepingDetails: Bool) {
    let time = Date()
    state.withLock { state in
      state.totals.add(record, at: TimeStep(time))
      if keepingDetails { state.history.add(record, at: time) }
    }
  }

  var totals: Totals { state.withLock { $0.totals } }

  func exchange(reportID: String) -> Exchange? { state.withLock { $0.history.exchange(reportID: reportID) } }

  func exchanges(after sequence: Int, limit: Int) -> [Exchange] {
    state.withLock { $0.history.exchanges(after: sequence, limit: limit) }
  }
}
