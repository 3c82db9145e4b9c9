import Synchronization
import WinnowConfig
import WinnowCore
import WinnowHTTP

/// The rare warnings that belong to no one exchange. Each is given once.
package final class Notices: Sendable {
  private let notice: @Sendable (String) -> Void
  private let hasMentionedSecureCookie = Atomic(false)
  /// How many more unmatched requests are searched for a prefix. A wrong one shows at once, and searching takes time.
  private let prefixSearchesLeft = Atomic(1000)

  private let link = Locked<String?>(nil)

  package init(_ notice: @escaping @Sendable (String) -> Void) { self.notice = notice }

  func noOperationMatched(_ request: RequestHead, in snapshot: Snapshot) {
    guard prefixSearchesLeft.load(ordering: .relaxed) > 0 else { return }
    prefixSearchesLeft.subtract(1, ordering: .relaxed)
    guard let hint = snapshot.prefixHint(method: request.method, target: request.target),
      prefixSearchesLeft.exchange(Int(Int32.min), ordering: .relaxed) >= 0
    else { return }
    notice(hint)
  }

  /// What was said of a link that leads past the proxy.
  package var aboutLink: String? { link.withLock { $0 } }

  func bodyLinks(to upstream: BaseURL) {
    let text =
      "a response links to \(upstream.origin), so a client that follows the link goes past the proxy; set mapURLs: true"
      + (upstream.path.isEmpty ? "" : ", which maps the links under \(upstream)")
    if link.withLock({ exchange(&$0, with: $0 ?? text) == nil }) { notice(text) }
  }

  func secureCookieWentOverHTTP() {
    guard !hasMentionedSecureCookie.exchange(true, ordering: .relaxed) else { return }
    notice(
      "a Secure cookie went to a plain-HTTP client, which may not send it back; "
        + "use --insecure-cookies in development, or set publicURL if TLS ends in front of the proxy")
  }
}
