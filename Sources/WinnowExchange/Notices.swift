import Synchronization
import WinnowConfig
import WinnowHTTP

/// The rare warnings that belong to no one exchange. Each is given once.
package final class Notices: Sendable {
  private let notice: @Sendable (String) -> Void
  private let hasMentionedSecureCookie = Atomic(false)
  /// How many more unmatched requests are searched for a prefix. A wrong one shows at once, and searching takes time.
  private let prefixSearchesLeft = Atomic(1000)

  package init(_ notice: @escaping @Sendable (String) -> Void) { self.notice = notice }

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
