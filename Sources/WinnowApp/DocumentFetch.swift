import WinnowConfig
import WinnowEngine
import WinnowNet

/// Gets an OpenAPI document that lives at a URL, or a file beside it.
package func fetchDocument(at url: WebURL, settings: Settings) throws(Problem) -> [UInt8] {
  do { return try DocumentFetch(url, for: settings).perform() } catch { throw error.problem }
}

/// A URL and the service that wants it. Two services may get different documents there, with their own credentials.
struct DocumentFetch: Hashable {
  struct Failure: Error {
    let fetch: DocumentFetch
    let reason: String
    /// Whether the server is up, and says that it has no such file.
    var isAbsent = false

    /// A query can hold a token.
    var problem: Problem { Problem("cannot fetch \(fetch.url.origin)\(fetch.url.path): \(reason)") }
    var outage: Outage {
      Outage(problem, cause: "cannot fetch \(fetch.url.path): \(reason.replacing(fetch.url.host, with: "its server"))")
    }
  }

  let url: WebURL
  let mount: Mount?
  private let upstream: Settings.Upstream?

  init(_ url: WebURL, for settings: Settings) { (self.url, mount, upstream) = (url, settings.mount, settings.upstream) }

  /// A copy stays good when credentials change.
  static func == (left: Self, right: Self) -> Bool { left.url == right.url && left.mount == right.mount }
  func hash(into hasher: inout Hasher) { hasher.combine(url) }

  func perform(within timeout: Duration = .seconds(30)) throws(Failure) -> [UInt8] {
    // Only the service's own upstream is shown its credentials.
    let own = upstream?.url.origin == url.origin ? upstream : nil
    let tls = TLSOptions(caFile: upstream?.caFile, clientCert: own?.clientCert, clientKey: own?.clientKey)
    let headers = own?.headers.map { ($0.name, $0.value) } ?? []
    let answer: (status: Int, body: [UInt8])
    do { answer = try Fetch.get(url.description, headers: headers, tls: tls, timeout: timeout) } catch {
      throw Failure(fetch: self, reason: error.description)
    }
    guard answer.status == 200 else {
      throw Failure(fetch: self, reason: "it answered \(answer.status)", isAbsent: [404, 410].contains(answer.status))
    }
    return answer.body
  }
}

/// The fetching that one load does.
final class FetchRound {
  private(set) var used: [DocumentFetch: [UInt8]] = [:]
  /// The first of each service that is left without a part of its document.
  private(set) var failures: [DocumentFetch.Failure] = []
  private let copies: [DocumentFetch: [UInt8]]
  private let timeout: Duration

  init(copies: [DocumentFetch: [UInt8]], timeout: Duration) { (self.copies, self.timeout) = (copies, timeout) }

  func outage(for settings: Settings) -> Outage? { failures.first { $0.fetch.mount == settings.mount }?.outage }

  func document(at url: WebURL, settings: Settings) throws(Problem) -> [UInt8] {
    // A server that is down would make each of a document's files wait out the time.
    if let outage = outage(for: settings) { throw outage.problem }
    let fetch = DocumentFetch(url, for: settings)
    do {
      let body = if let copy = copies[fetch] { copy } else { try fetch.perform(within: timeout) }
      used[fetch] = body
      return body
    } catch {
      // A reference to a file that does not exist is a flaw in the document, which waiting will not mend.
      if !error.isAbsent || !used.keys.contains(where: { $0.mount == fetch.mount }) { failures.append(error) }
      throw error.problem
    }
  }
}
