import Foundation
import Synchronization
import WinnowConfig
import WinnowCore
import WinnowEngine
import WinnowHTTP
import WinnowNet

/// What the workers share: the current settings, the memory budget and the threads that filter large bodies.
package final class Proxy: Sendable {
  let sink: (any ExchangeSink)?
  let keepsDetails: Bool
  let budget = MemoryBudget()
  let pool: WorkerPool<BodyFilter>
  /// Changes with each reload, so that a worker can notice one without taking the lock.
  let generation = Atomic(0)
  let current: Locked<Gateway>

  private let recorder: Recorder?
  private let recordings: RecordingStore
  private let notice: @Sendable (String) -> Void
  private let hasMentionedSecureCookie = Atomic(false)
  /// How many more unmatched requests are searched for a prefix. A wrong one shows at once, and searching takes time.
  private let prefixSearchesLeft = Atomic(1000)

  /// `notice` takes the rare warnings that belong to no one exchange. Throws if the upstream's TLS files are unusable.
  package init(
    _ snapshot: Snapshot, sink: (any ExchangeSink)?, recorder: Recorder? = nil,
    recordings: RecordingStore = RecordingStore(), notice: @escaping @Sendable (String) -> Void
  )
    throws(Problem)
  {
    self.sink = sink
    keepsDetails = sink?.wantsDetails ?? false
    self.notice = notice
    (self.recorder, self.recordings) = (recorder, recordings)
    current = Locked(try Gateway(snapshot, recorder: recorder, replay: Self.replay(under: snapshot, from: recordings)))
    // At least two, so that one huge body does not hold up every other large one.
    pool = WorkerPool(threads: max(2, snapshot.settings.workers ?? Machine.processors)) { BodyFilter() }
  }

  /// Exchanges in flight finish under the settings that they began with.
  package func update(_ snapshot: Snapshot) throws(Problem) {
    let replay = try Self.replay(under: snapshot, from: recordings, after: current.withLock { $0.replay })
    let gateway = try Gateway(snapshot, recorder: recorder, replay: replay)
    current.withLock { $0 = gateway }
    generation.add(1, ordering: .releasing)
  }

  /// An edit to the rules leaves each run of repeats where it was.
  private static func replay(under snapshot: Snapshot, from store: RecordingStore, after old: ReplayIndex? = nil)
    throws(Problem) -> ReplayIndex?
  {
    guard let file = snapshot.settings.replay else { return nil }
    let (recording, sites) = (try store.recording(at: URL(filePath: file)), snapshot.sites)
    let ignored = snapshot.settings.replayIgnores
    let isSame = old?.recording === recording && old?.sites == sites && old?.ignored == ignored
    return isSame ? old : ReplayIndex(recording, sites: sites, ignoring: ignored)
  }

  package func handler(on loop: EventLoop) -> any RequestHandler { ProxyHandler(self, on: loop) }

  func noOperationMatched(_ request: RequestHead, in snapshot: Snapshot) {
    guard prefixSearchesLeft.load(ordering: .relaxed) > 0 else { return }
    prefixSearchesLeft.subtract(1, ordering: .relaxed)
    guard let hint = snapshot.prefixHint(method: request.method, target: request.target),
      prefixSearchesLeft.exchange(Int(Int32.min), ordering: .relaxed) >= 0
    else { return }
    notice(hint)
  }

  func secureCookieWentOverHTTP() {
    guard !hasMentionedSecureCookie.exchange(true, ordering: .relaxed) else { return }
    notice(
      "a Secure cookie went to a plain-HTTP client, which may not send it back; "
        + "use --insecure-cookies in development, or set publicURL if TLS ends in front of the proxy")
  }
}

extension ServerLimits {
  package init(_ settings: Settings) {
    self.init()
    requestHeadBytes = settings.limits.requestHead
    connections = settings.limits.connections
    requestHeadTimeout = settings.timeouts.requestHead
    idleTimeout = settings.timeouts.idle
  }
}

extension TLSOptions {
  package init(_ upstream: Settings.Upstream) {
    self.init(caFile: upstream.caFile, clientCert: upstream.clientCert, clientKey: upstream.clientKey)
  }
}
