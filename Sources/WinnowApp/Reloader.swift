import Foundation
import WinnowConfig
import WinnowCore
import WinnowEngine

/// Loads the settings again when a file of theirs changes, when a fetched document does, and on request.
final class Reloader: Sendable {
  private struct State {
    var settings = Settings()
    var versions: [URL: FileVersion] = [:]
    /// The fetched files of the last good load. With these, a local edit applies even while their server is down.
    var copies: [WebURL: [UInt8]] = [:]
    /// Newer copies, which no load has tried yet.
    var untried: [WebURL: [UInt8]]?
  }

  /// Polling sees what file events miss: network folders, mounted volumes and swapped links.
  private static let pollInterval = 0.25
  private static let fetchInterval = 60.0

  private let invocation: Invocation
  private let state = Locked(State())
  private let reloadRequests = DispatchSemaphore(value: 0)
  private let fetchRequests = DispatchSemaphore(value: 0)

  init(_ invocation: Invocation) { self.invocation = invocation }

  var currentSettings: Settings { state.withLock { $0.settings } }
  var files: [URL] { state.withLock { Array($0.versions.keys) } }

  func load() throws(Problems) -> Snapshot {
    let (untried, copies) = state.withLock { ($0.untried.take(), $0.copies) }
    var used: [WebURL: [UInt8]] = [:]
    let loader = Loader(invocation) { url, settings throws(Problem) in
      let body = if let copy = (untried ?? copies)[url] { copy } else { try fetchDocument(at: url, settings: settings) }
      used[url] = body
      return body
    }
    do {
      let snapshot = try loader.load()
      state.withLock { ($0.settings, $0.versions, $0.copies) = (snapshot.settings, loader.versions, used) }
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
    var previous: [URL: FileVersion] = [:]
    while true {
      let isRequested = reloadRequests.wait(timeout: .now() + Self.pollInterval) == .success
      withAutoreleasePool {
        let loaded = state.withLock { $0.versions }
        let current = Dictionary(uniqueKeysWithValues: loaded.keys.map { ($0, FileVersion(of: $0)) })
        // A file must look the same twice: one that an editor has only just emptied is valid, and has no rules.
        let hasSettled = current != loaded && current == previous
        previous = current
        guard isRequested || hasSettled else { return }
        do { try apply(load()) } catch {
          Terminal.write(["winnow: not reloaded; the old settings stay"] + Terminal.lines(of: error))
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
    let (old, settings) = state.withLock { ($0.copies, $0.settings) }
    // All of a document's files or none, as they belong together.
    var new = old
    do { for url in old.keys { new[url] = try fetchDocument(at: url, settings: settings) } } catch {
      return Terminal.say("\(error); the last good copy stays")
    }
    guard new != old else { return }
    state.withLock { $0.untried = new }
    reloadRequests.signal()
  }
}
