import Foundation
import WinnowConfig
import WinnowCore
import WinnowEngine
import WinnowExchange
import WinnowFindings
import WinnowHTTP
import WinnowNet

/// Takes the record of each finished exchange, and shows them in the log, on the admin port and to the webhook.
package final class Admin: ExchangeSink {
  /// What a reload replaces.
  final class Rules: Sendable {
    let settings: Settings
    let masker: Masker
    let snapshot: Snapshot

    init(_ snapshot: Snapshot) {
      (settings, masker, self.snapshot) = (snapshot.settings, snapshot.options.masker, snapshot)
    }
  }

  let rules: Locked<Rules>
  /// Where the port was bound. A reload cannot move it, so it must not change who may use it either.
  let address: ListenAddress?
  let proxyURL: String
  /// The certificate that clients must trust, in PEM, if the proxy has a local authority.
  let authority: [UInt8]?
  let ledger = Ledger()
  package let overrides = Overrides()
  package let notices: Notices
  let log = RequestLog(output: .standardOutput)
  let webhook: Webhook
  private let notice: @Sendable (String) -> Void
  /// The endpoints that were said to have no model.
  private let unmodelled = Locked<Set<String>>([])
  let collector: BackgroundCollector?

  /// - Parameters:
  ///   - surveysAll: Looks for drift in every exchange, whatever that costs and even with the admin port off.
  ///   - notice: Is told when the webhook starts to fail.
  package init(
    _ snapshot: Snapshot, proxyURL: String, authority: [UInt8]? = nil, surveysAll: Bool,
    notice: @escaping @Sendable (String) -> Void
  ) {
    rules = Locked(Rules(snapshot))
    address = snapshot.settings.admin?.listen
    (self.proxyURL, self.notice) = (proxyURL, notice)
    (self.authority, notices) = (authority, Notices(notice))
    webhook = Webhook(ledger: ledger, notice: notice)
    collector = address != nil || surveysAll ? BackgroundCollector(snapshot, takesAll: surveysAll) : nil
    log.use(snapshot.settings.log)
    webhook.use(snapshot.settings.webhook)
  }

  package func update(_ snapshot: Snapshot) {
    let new = Rules(snapshot)
    rules.withLock { $0 = new }
    log.use(new.settings.log)
    webhook.use(new.settings.webhook)
    collector?.update(snapshot)
    ledger.releaseContracts(masker: new.masker)
  }

  /// Answers requests to the admin port, on one thread.
  package func handler(on loop: EventLoop) -> any RequestHandler { AdminHandler(self, on: loop) }

  /// Waits for the exchanges that have ended so far.
  package var drift: Drift? {
    var drift = collector?.drift
    drift?.notes = notices.aboutLink.map { ["Note: \($0)."] }
    return drift
  }

  package var wantsDetails: Bool { collector != nil }

  package func record(_ record: consuming ExchangeRecord) {
    let rules = rules.withLock { $0 }
    collector?.add(record)
    if let masked = rules.masker.path(record.path, contract: record.report.contract) { record.path = masked }
    if let failure = record.failure { record.failure = rules.masker.text(failure) }
    if record.lacksModel { nameOnce(record) }
    log.write(record)
    // A busy proxy keeps a sample of the exchanges in which nothing went wrong.
    let isNotable = record.isSampled || record.status >= 400 || record.errors > 0 || record.failure != nil
    if address != nil, isNotable || !record.report.isPlain {
      let keepsBody = record.report.hasIssues || rules.settings.capture == .all && isNotable
      if rules.settings.capture != .all { record.transcript?.forgetErrorBody() }
      ledger.countAndKeep(KeptExchange(consume record, keepingBody: keepsBody))
    } else if address != nil || rules.settings.webhook != nil {
      ledger.count(record)
    }
  }

  private func nameOnce(_ record: borrowing ExchangeRecord) {
    let name = record.report.contract ?? Coverage.endpoint(record.method, record.path.text)
    guard unmodelled.withLock({ $0.count < 200 && $0.insert(name).inserted }) else { return }
    notice("\(name) has no model; add it to the routes of Winnow.write")
  }

  package func record(stream progress: StreamTally.Progress) {
    guard address != nil || rules.withLock({ $0 }).settings.webhook != nil else { return }
    ledger.count(progress, keepingReport: address != nil)
  }

  /// Gives the last log lines and the last period's totals a moment to get out.
  package func shutDown() {
    let (pending, deadline) = (DispatchGroup(), DispatchTime.now() + 3)
    webhook.flush(in: pending)
    log.flush(within: 3)
    _ = pending.wait(timeout: deadline)
  }
}
