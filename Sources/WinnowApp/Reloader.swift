import Foundation
import Synchronization
import WinnowConfig
import WinnowEngine

/// Loads the settings again when a file of theirs changes, when a fetched document does, and on request.
final class Reloader: Sendable {
  /// Polling sees what file events miss: network folders, mounted volumes and swapped links.
  private static let pollInterval = 0.25
  private static let fetchInterval = 60.0

  private let invocation: Invocation
  private let remote = RemoteDocuments()
  private let versions = Mutex<[URL: FileVersion]>([:])
  private let settings = Mutex(Settings())
  private let reloadRequests = DispatchSemaphore(value: 0)
  private let fetchRequests = DispatchSemaphore(value: 0)

  init(_ invocation: Invocation) { self.invocation = invocation }

  var currentSettings: Settings { settings.withLock { $0 } }

  func load() throws(Problems) -> Snapshot {
    let loader = remote.loader(for: invocation)
    let result = Result { () throws(Problems) in try loader.load() }
    versions.withLock { $0 = loader.versions }
    remote.settle(accepted: (try? result.get()) != nil)
    let snapshot = try result.get()
    settings.withLock { $0 = snapshot.settings }
    return snapshot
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
      let loaded = versions.withLock { $0 }
      let current = Dictionary(uniqueKeysWithValues: loaded.keys.map { ($0, FileVersion(of: $0)) })
      // A file must look the same twice: one that an editor has only just emptied is valid, and has no rules.
      let hasSettled = current != loaded && current == previous
      previous = current
      guard isRequested || hasSettled else { continue }
      do { try apply(load()) } catch {
        Terminal.write(["winnow: not reloaded; the old settings stay"] + Terminal.lines(of: error))
      }
    }
  }

  @Sendable private func fetchPeriodically() {
    while true {
      _ = fetchRequests.wait(timeout: .now() + Self.fetchInterval)
      do {
        if try remote.refresh(settings: currentSettings) { reloadRequests.signal() }
      } catch {
        Terminal.say("\(error); the last good copy stays")
      }
    }
  }
}

extension Terminal {
  /// One line for each problem.
  public static func lines(of error: any Error) -> [String] {
    (error as? Problems)?.all.map(\.description) ?? ["\(error)"]
  }
}
