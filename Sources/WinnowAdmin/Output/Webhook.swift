import Foundation
import WinnowConfig
import WinnowCore
import WinnowEngine
import WinnowNet

/// Posts the totals of each period that had issues. It works on its own queue, so no request waits for it.
final class Webhook: Sendable {
  private struct State {
    var settings: Settings.Webhook?
    /// Rises when the settings change, which cancels the post that was scheduled.
    var generation = 0
    /// What has been delivered. A failed post leaves it alone, so the next one covers both periods.
    var delivered: (totals: Totals, time: Date)
    var isFailing = false
    var failures = 0
  }

  private let ledger: Ledger
  private let notice: @Sendable (String) -> Void
  private let queue = DispatchQueue(label: "winnow.webhook")
  private let state: Locked<State>

  init(ledger: Ledger, notice: @escaping @Sendable (String) -> Void) {
    self.ledger = ledger
    self.notice = notice
    state = Locked(State(delivered: (ledger.totals, Date())))
  }

  var failures: Int { state.withLock { $0.failures } }

  func use(_ settings: Settings.Webhook?) {
    state.withLock { state in
      guard state.settings != settings else { return }
      if state.settings == nil { state.delivered = (ledger.totals, Date()) }
      state.settings = settings
      state.generation += 1
      if let settings { schedule(every: settings.every, generation: state.generation) }
    }
  }

  func flush(in group: DispatchGroup) { queue.async(group: group) { self.post() } }

  private func schedule(every period: Duration, generation: Int) {
    queue.asyncAfter(deadline: .now() + period.seconds) { [weak self] in
      guard let self, state.withLock({ $0.generation == generation }) else { return }
      schedule(every: period, generation: generation)
      post()
    }
  }

  private func post() {
    let (settings, delivered) = state.withLock { ($0.settings, $0.delivered) }
    guard let settings else { return }
    let (totals, now) = (ledger.totals, Date())
    let period = totals.subtracting(delivered.totals, takenAt: delivered.time)
    let failure = period.issues.isEmpty ? nil : Self.send(period.summary(until: now).serialized, to: settings.url)
    let wasFailing = state.withLock { state in
      defer { state.isFailing = failure != nil }
      if failure == nil { state.delivered = (totals, now) } else { state.failures += 1 }
      return state.isFailing
    }
    // The rest of a webhook's URL is often its secret.
    if let failure, !wasFailing {
      notice("the webhook at \(settings.url.origin) failed (\(failure)); its totals will go with the next period's")
    }
  }

  /// Returns what went wrong, if anything did.
  private static func send(_ body: [UInt8], to url: WebURL) -> String? {
    do {
      let status = try Fetch.post(url.description, json: body, timeout: .seconds(10))
      return (200..<300).contains(status) ? nil : "status \(status)"
    } catch {
      return "\(error)".replacing(url.description, with: url.origin)
    }
  }
}
