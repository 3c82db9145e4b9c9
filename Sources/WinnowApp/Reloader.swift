import Foundation
import WinnowConfig
import WinnowCore
import WinnowEngine
import WinnowProxy

/// Loads the settings again when a file of theirs changes, when a fetched document does, and on request.
final class Reloader: Sendable {
  private struct State {
    /// Those of the top level and of each service. Empty until the first load.
    var settings: [Settings] = []
    var versions: [URL: FileVersion] = [:]
    /// The fetched files of the last good load. With these, a local edit applies even while their server is down.
    var copies: [DocumentFetch: [UInt8]] = [:]
    /// Newer copies, which no load has tried yet.
    var untried: [DocumentFetch: [UInt8]]?
    /// What keeps services from serving.
    var missing: Set<DocumentFetch> = []
  }

  /// Polling sees what file events miss: network folders, mounted volumes and swapped links.
  private static let pollInterval = 0.25
  private static let fetchInterval = 60.0
  private static let retryInterval = 1.0
  /// How long start-up waits for a document's server that does not answer.
  private static let firstFetchTime = Duration.seconds(5)

  let recordings = RecordingStore()
  private let invocation: Invocation
  private let state = Locked(State())
  private let reloadRequests = DispatchSemaphore(value: 0)
  private let fetchRequests = DispatchSemaphore(value: 0)

  init(_ invocation: Invocation) { self.invocation = invocation }

  var currentSettings: Settings { state.withLock { $0.settings.first ?? Settings() } }
  var files: [URL] { state.withLock { Array($0.versions.keys) } }

  func load() throws(Problems) -> Snapshot {
    let (untried, copies, isFirst, wasWaiting) = state.withLock {
      ($0.untried.take(), $0.copies, $0.settings.isEmpty, !$0.missing.isEmpty)
    }
    let round = FetchRound(copies: untried ?? copies, timeout: isFirst ? Self.firstFetchTime : .seconds(30))
    let loader = Loader(invocation, fetch: round.document, outage: round.outage)
    loader.recordedUpstreams = { [recordings] file throws(Problem) in try recordings.recording(at: file).upstreams }
    do throws(Problems) {
      let snapshot = try loader.load()
      // Rules that work are not given up for ones that cannot be had.
      guard round.failures.isEmpty || isFirst || wasWaiting else { throw Problems(round.failures.map(\.problem)) }
      state.withLock {
        ($0.settings, $0.versions, $0.copies) = (snapshot.withServices.map(\.settings), loader.versions, round.used)
        $0.missing = Set(round.failures.map(\.fetch))
      }
      return snapshot
    } catch {
      // If new copies may be to blame, an edit made meanwhile stays unseen, to be tried with the old ones.
      if untried == nil { state.withLock { $0.versions = loader.versions } }
      throw error
    }
  }

  /// Reads the files again now, and fetches again.
  func request() {
    reloadRequests.signal()
    fetchRequests.signal()
  }

  /// Hands each new snapshot to `apply`, for as long as the process runs.
  func run(apply: (Snapshot) throws -> Void) -> Never {
    // A slow server must not hold up the reload of a local edit.
    Thread.detachNewThread(fetchPeriodically)
    Thread.detachNewThread(retryMissing)
    var previous: [URL: FileVersion] = [:]
    var complaint: [String] = []
    while true {
      let isRequested = reloadRequests.wait(timeout: .now() + Self.pollInterval) == .success
      withAutoreleasePool {
        let loaded = state.withLock { $0.versions }
        let current = Dictionary(uniqueKeysWithValues: loaded.keys.map { ($0, FileVersion(of: $0)) })
        // A file must look the same twice: one that an editor has only just emptied is valid, and has no rules.
        let hasSettled = current != loaded && current == previous
        previous = current
        guard isRequested || hasSettled else { return }
        do {
          try apply(load())
          complaint = []
        } catch {
          // A server that is coming up may give the same wrong page each second.
          guard complaint != Terminal.lines(of: error) || state.withLock({ $0.missing.isEmpty }) else { return }
          complaint = Terminal.lines(of: error)
          Terminal.write(["winnow: not reloaded; the old settings stay"] + complaint)
        }
      }
    }
  }

  @Sendable private func fetchPeriodically() {
    while true {
      _ = fetchRequests.wait(timeout: .now() + Self.fetchInterval)
      withAutoreleasePool(fetchAgain)
    }
  }

  private func fetchAgain() {
    let (old, services) = state.withLock { ($0.copies, $0.settings) }
    var new = old
    for settings in services {
      let fetches = old.keys.filter { $0.mount == settings.mount }.map { DocumentFetch($0.url, for: settings) }
      // All of a document's files or none, as they belong together.
      do throws(DocumentFetch.Failure) {
        let bodies = try fetches.map { fetch throws(DocumentFetch.Failure) in try fetch.perform() }
        new.merge(zip(fetches, bodies)) { $1 }
      } catch {
        Terminal.say("\(error.problem); the last good copy stays")
      }
    }
    if new != old { offer(new) }
  }

  @Sendable private func retryMissing() {
    var pause = Self.retryInterval
    while true {
      Thread.sleep(forTimeInterval: pause)
      let started = Date()
      withAutoreleasePool {
        for fetch in state.withLock({ $0.missing }) {
          if let body = try? fetch.perform() { offer([fetch: body]) }
        }
      }
      pause = min(max(Self.retryInterval + started.timeIntervalSinceNow, 0), Self.retryInterval)
    }
  }

  private func offer(_ bodies: [DocumentFetch: [UInt8]]) {
    state.withLock { $0.untried = ($0.untried ?? $0.copies).merging(bodies) { $1 } }
    reloadRequests.signal()
  }
}
