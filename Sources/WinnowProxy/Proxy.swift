import Foundation
import Synchronization
import WinnowConfig
import WinnowCore
import WinnowEngine
import WinnowExchange
import WinnowHTTP
import WinnowNet

/// What the workers share: the current settings, the memory budget and the threads that filter large bodies.
package final class Proxy: Sendable {
  /// What a reload replaces.
  final class Setup: Sendable {
    let rules: ServiceRules
    /// By the index of a service. Nil where no server is called.
    let origins: [Origin?]
    let recorder: Recorder?
    /// Set if a recording answers in the place of every upstream.
    let replay: ReplayIndex?

    init(_ snapshot: Snapshot, recorder: Recorder?, replay: ReplayIndex?) throws(Problem) {
      (rules, self.recorder, self.replay) = (ServiceRules(snapshot), recorder, replay)
      origins = try snapshot.withServices.map(\.settings).map { settings throws(Problem) in
        guard replay == nil, let upstream = settings.upstream else { return nil }
        do throws(NetError) {
          return try Origin(
            isSecure: upstream.url.isSecure, authority: upstream.url.authority, options: ConnectionOptions(upstream),
            connectTimeout: settings.timeouts.connect, responseTimeout: settings.timeouts.response)
        } catch {
          throw Problem((settings.mount.map { "the service \($0.name): " } ?? "") + error.description)
        }
      }
    }
  }

  let sink: (any ExchangeSink)?
  let notices: Notices
  let overrides: Overrides
  let budget = MemoryBudget()
  let pool: WorkerPool<BodyFilter>
  /// Changes with each reload, so that a worker can notice one without taking the lock.
  let generation = Atomic(0)
  let current: Locked<Setup>

  private let recorder: Recorder?
  private let recordings: RecordingStore

  /// Throws if the upstream's TLS files are unusable.
  package init(
    _ snapshot: Snapshot, sink: (any ExchangeSink)?, recorder: Recorder? = nil,
    recordings: RecordingStore = RecordingStore(), overrides: Overrides = Overrides(),
    notices: Notices
  )
    throws(Problem)
  {
    (self.sink, self.overrides) = (sink, overrides)
    self.notices = notices
    (self.recorder, self.recordings) = (recorder, recordings)
    current = Locked(try Setup(snapshot, recorder: recorder, replay: Self.replay(under: snapshot, from: recordings)))
    // At least two, so that one huge body does not hold up every other large one.
    pool = WorkerPool(threads: max(2, snapshot.settings.workers ?? ProcessResources.processors)) { BodyFilter() }
  }

  /// Exchanges in flight finish under the settings that they began with.
  package func update(_ snapshot: Snapshot) throws(Problem) {
    let replay = try Self.replay(under: snapshot, from: recordings, after: current.withLock { $0.replay })
    let setup = try Setup(snapshot, recorder: recorder, replay: replay)
    current.withLock { $0 = setup }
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

extension ConnectionOptions {
  package init(_ upstream: Settings.Upstream) {
    self.init(
      caFile: upstream.caFile, clientCert: upstream.clientCert, clientKey: upstream.clientKey, proxy: upstream.proxy,
      serverName: upstream.serverName)
  }
}
