import WinnowConfig
import WinnowEngine
import WinnowNet
import WinnowProxy

/// Gets an OpenAPI document that lives at a URL, or a file beside it.
package func fetchDocument(at url: WebURL, settings: Settings) throws(Problem) -> [UInt8] {
  do { return try DocumentFetch(url, for: settings).perform() } catch { throw error.problem }
}

/// What `curl -i` would print for a URL, with the upstream's credentials if it is the upstream's.
/// - Parameter headers: As curl's `-H` takes them.
package func fetchResponse(at url: WebURL, headers: [String], caFile: String?, settings: Settings) throws(Problem)
  -> [UInt8]
{
  var (options, own) = settings.upstream.access(to: url)
  options.caFile = caFile ?? options.caFile
  own.removeAll { name, _ in headers.contains { $0.lowercased().hasPrefix(name.lowercased() + ":") } }
  do {
    return try Fetch.response(
      from: url.description, headers: own.map { "\($0): \($1)" } + headers, options: options,
      timeout: settings.timeouts.response)
  } catch {
    throw Problem("cannot fetch \(url.origin): \(error)")
  }
}

extension Settings.Upstream? {
  /// Only the upstream itself is shown its credentials.
  fileprivate func access(to url: WebURL) -> (ConnectionOptions, headers: [(String, String)]) {
    guard let self, self.url.origin == url.origin else {
      return (ConnectionOptions(caFile: self?.caFile, proxy: self?.proxy), [])
    }
    return (ConnectionOptions(self), self.headers.map { ($0.name, $0.value) })
  }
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
    let (options, headers) = upstream.access(to: url)
    let answer: (status: Int, body: [UInt8])
    do { answer = try Fetch.get(url.description, headers: headers, options: options, timeout: timeout) } catch {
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
