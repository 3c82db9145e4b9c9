import Synchronization

/// Stands for the connection that a request came on. Requests on one connection share one of these.
package final class ClientConnection: Sendable {
  /// Whether the client speaks TLS to this server.
  package let isSecure: Bool
  private let closed = Atomic(false)

  package init(isSecure: Bool) { self.isSecure = isSecure }

  package var isClosed: Bool { closed.load(ordering: .relaxed) }
  package func markClosed() { closed.store(true, ordering: .relaxed) }
}
