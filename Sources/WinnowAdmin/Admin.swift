import Foundation
import WinnowConfig
import WinnowCore
import WinnowEngine
import WinnowHTTP
import WinnowNet
import WinnowProxy

/// Takes the record of each finished exchange, and shows them in the log, on the admin port and to the webhook.
package final class Admin: ExchangeSink {
  /// What a reload replaces.
  final class Rules: Sendable {
    let settings: Settings
    let masking: Masking

    init(_ snapshot: Snapshot) { (settings, masking) = (snapshot.settings, Masking(snapshot)) }
  }

  let rules: Locked<Rules>
  /// Where the port was bound. A reload cannot move it, so it must not change who may use it either.
  let address: ListenAddress?
  let ledger = Ledger()
  let log: RequestLog
  let webhook: Webhook

  /// `notice` is told when the webhook starts to fail.
  package init(_ snapshot: Snapshot, notice: @escaping @Sendable (String) -> Void) {
    rules = Locked(Rules(snapshot))
    address = snapshot.settings.admin?.listen
    log = RequestLog(output: .standardOutput)
    webhook = Webhook(ledger: ledger, notice: notice)
    update(snapshot)
  }

  package func update(_ snapshot: Snapshot) {
    let new = Rules(snapshot)
    rules.withLock { $0 = new }
    log.use(new.settings.log)
    webhook.use(new.settings.webhook)
    ledger.releaseContracts()
  }

  /// Answers requests to the admin port, on one thread.
  package func handler(on loop: EventLoop) -> any RequestHandler { AdminHandler(self, on: loop) }

  package var wantsDetails: Bool { address != nil }

  package func record(_ exchange: ExchangeRecord) {
    let rules = rules.withLock { $0 }
    var record = exchange
    record.path = rules.masking.path(record.path, contract: record.report.contract)
    if address != nil {
      ledger.countAndKeep(KeptExchange(record, at: Date(), keepingBody: record.report.hasIssues))
    } else if rules.settings.webhook != nil {
      ledger.count(record)
    }
    log.write(record)
  }

  /// Gives the last log lines and the last period's totals a moment to get out.
  package func shutDown() {
    let pending = DispatchGroup()
    log.flush(in: pending)
    webhook.flush(in: pending)
    _ = pending.wait(timeout: .now() + 3)
  }
}
