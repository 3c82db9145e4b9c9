import Foundation
import Synchronization
import WinnowConfig
import WinnowCore
import WinnowEngine
import WinnowHTTP
import WinnowNet
import WinnowProxy

/// Takes the record of each finished exchange, and shows them in the log, on the admin port and to the webhook.
package final class Admin: ExchangeSink {
  let settings: Locked<Settings>
  /// Where the port was bound. A reload cannot move it, so it must not change who may use it either.
  let address: ListenAddress?
  let ledger = Ledger()
  let log: RequestLog
  let webhook: Webhook
  private let keepsTotals = Atomic(false)

  /// `notice` is told when the webhook starts to fail.
  package init(_ settings: Settings, output: FileHandle = .standardOutput, notice: @escaping @Sendable (String) -> Void)
  {
    self.settings = Locked(settings)
    address = settings.admin?.listen
    log = RequestLog(output: output)
    webhook = Webhook(ledger: ledger, notice: notice)
    update(settings)
  }

  package func update(_ settings: Settings) {
    self.settings.withLock { $0 = settings }
    keepsTotals.store(address != nil || settings.webhook != nil, ordering: .relaxed)
    log.use(settings.log)
    webhook.use(settings.webhook)
  }

  /// Answers requests to the admin port, on one thread.
  package func handler(on loop: EventLoop) -> any RequestHandler { AdminHandler(self, on: loop) }

  package func record(_ exchange: ExchangeRecord) {
    if keepsTotals.load(ordering: .relaxed) { ledger.add(exchange, keepingDetails: address != nil) }
    log.write(exchange)
  }

  /// Gives the last log lines and the last period's totals a moment to get out.
  package func shutDown() {
    let pending = DispatchGroup()
    log.flush(in: pending)
    webhook.flush(in: pending)
    _ = pending.wait(timeout: .now() + 3)
  }
}
