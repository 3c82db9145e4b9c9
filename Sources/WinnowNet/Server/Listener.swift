import Foundation

/// A port that is bound and listening. Connections wait in its backlog until a `Server` takes it over.
package final class Listener: Sendable {
  /// The port, also when the system chose it.
  package let port: Int
  let sockets: [Socket]

  /// The loopback and the wildcard address are bound in both IP versions, since a client may pick either for a name.
  package init(host: String, port: Int) throws(NetError) {
    let hosts =
      switch host {
      case "localhost", "127.0.0.1": ["127.0.0.1", "::1"]
      case "0.0.0.0": ["0.0.0.0", "::"]
      case "::": ["::", "0.0.0.0"]
      default: [host]
      }
    var attempts = port == 0 ? 10 : 1
    while true {
      do {
        (sockets, self.port) = try Self.open(hosts, port: port)
        return
      } catch {
        // The port that the system chose for one version may be taken in the other.
        attempts -= 1
        if attempts == 0 || error.code != EADDRINUSE { throw error }
      }
    }
  }

  private static func open(_ hosts: [String], port: Int) throws(NetError) -> ([Socket], Int) {
    let first = try open(hosts[0], port: port)
    let port = SocketAddress { getsockname(first.descriptor, $0, $1) }?.port ?? port
    do {
      return try ([first] + hosts.dropFirst().map { host throws(NetError) in try open(host, port: port) }, port)
    } catch {
      // A machine without the other version is fine; another program on that half of the port is not.
      guard error.code == EADDRINUSE else { return ([first], port) }
      first.release()
      throw error
    }
  }

  private static func open(_ host: String, port: Int) throws(NetError) -> Socket {
    let action = "listen on \(host.contains(":") ? "[\(host)]" : host):\(port)"
    // SAFETY: `address` points into the list that getaddrinfo(3) made, which is freed only on return.
    var hints = addrinfo()
    hints.ai_socktype = Socket.streamType
    var found: UnsafeMutablePointer<addrinfo>?
    let status = getaddrinfo(host, String(port), &hints, &found)
    guard status == 0, let address = found?.pointee else {
      throw NetError("cannot \(action): \(String(cString: gai_strerror(status)).lowercased())")
    }
    defer { freeaddrinfo(found) }
    let descriptor = socket(address.ai_family, address.ai_socktype, 0)
    guard descriptor >= 0 else { throw NetError(failedTo: action) }
    let listening = Socket(adopting: descriptor)
    listening.enable(SO_REUSEADDR)
    if address.ai_family == AF_INET6 { listening.enable(IPV6_V6ONLY, level: IPPROTO_IPV6) }
    // Accepted sockets inherit these. Probes find the phone that left the network during a quiet stream.
    listening.enable(TCP_NODELAY, level: IPPROTO_TCP)
    listening.enable(SO_KEEPALIVE)
    #if os(Linux)
      listening.enable(TCP_KEEPIDLE, level: IPPROTO_TCP, value: 60)
    #else
      listening.enable(TCP_KEEPALIVE, level: IPPROTO_TCP, value: 60)
    #endif
    listening.enable(TCP_KEEPINTVL, level: IPPROTO_TCP, value: 10)
    guard bind(descriptor, address.ai_addr, address.ai_addrlen) == 0, listen(descriptor, 65535) == 0 else {
      defer { listening.release() }
      throw NetError(failedTo: action)
    }
    return listening
  }
}

extension Socket {
  /// Nil leaves the reason in `errno`.
  func acceptConnection() -> (socket: Socket, peer: [UInt8])? {
    var accepted: CInt = -1
    let peer = SocketAddress {
      accepted = accept(descriptor, $0, $1)
      return accepted
    }
    return peer.map { (Socket(adopting: accepted), $0.host) }
  }
}

/// An IP address and port.
struct SocketAddress {
  let host: [UInt8]
  let port: Int

  /// SAFETY: the address must be `size` bytes long. getnameinfo(3) is told the size of each buffer.
  init(_ address: UnsafePointer<sockaddr>, size: socklen_t) {
    var host = [CChar](repeating: 0, count: 64)
    var service = [CChar](repeating: 0, count: 8)
    getnameinfo(address, size, &host, 64, &service, 8, NI_NUMERICHOST | NI_NUMERICSERV)
    self.host = host.prefix { $0 != 0 }.map { UInt8(truncatingIfNeeded: $0) }
    port = Int(atoi(service))
  }

  /// Takes the address that a system call fills in. Nil if the call returns a negative number.
  init?(from call: (UnsafeMutablePointer<sockaddr>, UnsafeMutablePointer<socklen_t>) -> CInt) {
    var storage = sockaddr_storage()
    var size = socklen_t(MemoryLayout<sockaddr_storage>.size)
    // SAFETY: `sockaddr_storage` has room for any address.
    let filled = withUnsafeMutablePointer(to: &storage) {
      $0.withMemoryRebound(to: sockaddr.self, capacity: 1) {
        call($0, &size) >= 0 ? SocketAddress($0, size: size) : nil
      }
    }
    guard let filled else { return nil }
    self = filled
  }
}
