import WinnowCore
import WinnowHTTP

/// Upstream connections that belong to one client each.
///
/// NTLM and Negotiate log in a connection, and not a request (RFC 4559 §6): whatever follows on it runs as that user.
/// So from its first such `Authorization`, a client's connection has a multi handle, and so a cache, to itself.
struct PrivateConnections {
  private struct Entry {
    let owner: ClientConnection
    /// A proxy in front may send many clients down one connection, and only this tells them apart.
    let forwardedFor: [UInt8]
    let multi: Multi
  }

  private var entries: [ObjectIdentifier: Entry] = [:]
  /// Those that no further request may use.
  private var abandoned: [Multi] = []

  var isEmpty: Bool { entries.isEmpty && abandoned.isEmpty }

  /// The handle that the request's client already has.
  func multi(for request: borrowing RequestHead) -> Multi? {
    guard !entries.isEmpty, let client = request.connection, let entry = entries[ObjectIdentifier(client)],
      entry.forwardedFor == Self.forwardedFor(request)
    else { return nil }
    return entry.multi
  }

  mutating func add(for request: borrowing RequestHead, on loop: EventLoop) -> Multi? {
    // Lookups that run side by side then wait for the connection that is logged in.
    guard let multi = Multi(on: loop, connectionLimit: 1) else { return nil }
    if let client = request.connection {
      let entry = Entry(owner: client, forwardedFor: Self.forwardedFor(request), multi: multi)
      if let old = entries.updateValue(entry, forKey: ObjectIdentifier(client)) { abandoned.append(old.multi) }
    } else {
      abandoned.append(multi)
    }
    return multi
  }

  /// Closes the connections whose clients have left, or have long been idle.
  mutating func closeIdle() {
    entries = entries.filter { !$1.multi.closeIfIdle(isWanted: !$1.owner.isClosed) }
    abandoned.removeAll { $0.closeIfIdle(isWanted: false) }
  }

  private static func forwardedFor(_ request: borrowing RequestHead) -> [UInt8] {
    Array(request.headers.values(.xForwardedFor).joined(separator: [.comma]))
  }
}
