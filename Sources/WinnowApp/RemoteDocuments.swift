import Synchronization
import WinnowConfig
import WinnowEngine
import WinnowNet

/// The copies of an OpenAPI document that lives at a URL, and of the files beside it.
///
/// A load reads the copies, so an edit of the settings takes effect even while the document's server is down.
public final class RemoteDocuments: Sendable {
  private struct Copies {
    var latest: [WebURL: [UInt8]] = [:]
    var lastGood: [WebURL: [UInt8]] = [:]
    var used: Set<WebURL> = []
  }

  private let copies = Mutex(Copies())

  public init() {}

  /// A loader that reads through these copies.
  public func loader(for invocation: Invocation) -> Loader {
    copies.withLock { $0.used = [] }
    return Loader(invocation) { url, settings throws(Problem) in
      let body = if let copy = self.copies.withLock({ $0.latest[url] }) { copy } else { try Self.fetch(url, settings) }
      self.copies.withLock {
        $0.latest[url] = body
        $0.used.insert(url)
      }
      return body
    }
  }

  /// Keeps the copies that the last load read, or goes back to the last good ones.
  func settle(accepted: Bool) {
    copies.withLock { copies in
      if accepted { copies.lastGood = copies.latest.filter { [used = copies.used] in used.contains($0.key) } }
      copies.latest = copies.lastGood
    }
  }

  /// Fetches every file again, and says whether one changed. It takes all of them or none, as they belong together.
  func refresh(settings: Settings) throws(Problem) -> Bool {
    let old = copies.withLock { $0.lastGood }
    var new = old
    for url in old.keys { new[url] = try Self.fetch(url, settings) }
    guard new != old else { return false }
    copies.withLock { $0.latest = new }
    return true
  }

  private static func fetch(_ url: WebURL, _ settings: Settings) throws(Problem) -> [UInt8] {
    // Only the upstream itself is shown the upstream's credentials.
    let upstream = settings.upstream.flatMap { $0.url.origin == url.origin ? $0 : nil }
    let tls = TLSOptions(
      caFile: settings.upstream?.caFile, clientCert: upstream?.clientCert, clientKey: upstream?.clientKey)
    let headers = upstream?.headers.map { ($0.name, $0.value) } ?? []
    let failure = "cannot fetch \(url.origin)\(url.path): "
    let answer: (status: Int, body: [UInt8])
    do { answer = try Fetch.get(url.description, headers: headers, tls: tls, timeout: .seconds(30)) } catch {
      throw Problem(failure + error.description)
    }
    guard answer.status == 200 else { throw Problem(failure + "it answered \(answer.status)") }
    return answer.body
  }
}
