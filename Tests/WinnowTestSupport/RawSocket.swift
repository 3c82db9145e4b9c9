internal import COpenSSL
import Foundation

public struct TestFailure: Error, CustomStringConvertible {
  public let description: String

  public init(_ description: String) { self.description = description }
}

/// Long enough for a loaded machine. No passing test waits this long.
public let patience: TimeInterval = 30

/// Returns once the condition holds, and throws if it never does.
public func eventually(_ what: String, _ condition: () throws -> Bool) throws {
  let deadline = Date() + patience
  while try !condition() {
    guard Date() < deadline else { throw TestFailure("gave up waiting until \(what)") }
    Thread.sleep(forTimeInterval: 0.005)
  }
}

#if os(Linux)
  let streamType = CInt(SOCK_STREAM.rawValue)
#else
  let streamType = SOCK_STREAM
#endif

/// A blocking loopback connection that sends exactly the bytes it is given. It shares no code with the product.
public final class RawSocket: @unchecked Sendable {
  private var descriptor: CInt
  private var buffer: ArraySlice<UInt8> = []
  private var tls: OpaquePointer?

  init(adopting descriptor: CInt) {
    signal(SIGPIPE, SIG_IGN)
    self.descriptor = descriptor
    _ = fcntl(descriptor, F_SETFD, FD_CLOEXEC)
    set(SO_RCVTIMEO, to: timeval(tv_sec: Int(patience), tv_usec: 0))
    set(SO_SNDTIMEO, to: timeval(tv_sec: Int(patience), tv_usec: 0))
    set(TCP_NODELAY, to: CInt(1), level: CInt(IPPROTO_TCP))
  }

  public convenience init(port: Int, ipv6: Bool = false) throws {
    self.init(adopting: socket(ipv6 ? AF_INET6 : AF_INET, streamType, 0))
    guard withLoopbackAddress(port: port, ipv6: ipv6, { connect(descriptor, $0, $1) }) == 0 else {
      throw TestFailure("cannot connect to port \(port)")
    }
  }

  deinit { hangUp() }

  /// Goes on in TLS, and throws unless the server's certificate is for `host` and comes from the authority in that file.
  public func startTLS(trusting file: String, host: String = "localhost") throws {
    let context = SSL_CTX_new(TLS_client_method())
    defer { SSL_CTX_free(context) }
    SSL_CTX_set_verify(context, SSL_VERIFY_PEER, nil)
    SSL_CTX_load_verify_file(context, file)
    X509_VERIFY_PARAM_set_flags(SSL_CTX_get0_param(context), UInt(X509_V_FLAG_X509_STRICT))
    tls = SSL_new(context)
    guard SSL_set_fd(tls, descriptor) == 1, SSL_set1_host(tls, host) == 1, SSL_connect(tls) == 1 else {
      throw TestFailure("no handshake: \(String(cString: X509_verify_cert_error_string(SSL_get_verify_result(tls))))")
    }
  }

  private func transmit(_ bytes: UnsafeRawBufferPointer) -> Int {
    guard let tls else { return write(descriptor, bytes.baseAddress, bytes.count) }
    return Int(SSL_write(tls, bytes.baseAddress, CInt(bytes.count)))
  }

  /// In TLS, an end without `close_notify` counts as a reset.
  private func receive(into piece: inout [UInt8]) -> Int {
    guard let tls else { return recv(descriptor, &piece, piece.count, 0) }
    errno = 0
    let count = SSL_read(tls, &piece, CInt(piece.count))
    return count > 0 ? Int(count) : SSL_get_shutdown(tls) & SSL_RECEIVED_SHUTDOWN != 0 ? 0 : -1
  }

  public func send(_ text: String) throws { try send(Array(text.utf8)) }

  public func send(_ bytes: [UInt8]) throws {
    var rest = bytes[...]
    while !rest.isEmpty {
      let count = rest.withUnsafeBytes(transmit)
      guard count > 0 || errno == EINTR else { throw TestFailure("cannot send: \(String(cString: strerror(errno)))") }
      rest = rest.dropFirst(max(0, count))
    }
  }

  /// Sends the bytes again and again until the peer has taken nothing for a while. Returns how many it took.
  public func sendUntilBlocked(_ bytes: [UInt8], atMost limit: Int) -> Int {
    var total = 0
    set(SO_SNDTIMEO, to: timeval(tv_sec: 0, tv_usec: 300_000))
    while total < limit, case let count = bytes.withUnsafeBytes(transmit), count > 0 { total += count }
    return total
  }

  public func finishSending() {
    if let tls { SSL_shutdown(tls) } else { shutdown(descriptor, CInt(SHUT_WR)) }
  }

  public func hangUp() {
    SSL_free(tls.take())
    if descriptor >= 0 { close(descriptor) }
    descriptor = -1
  }

  public func reset() {
    set(SO_LINGER, to: linger(l_onoff: 1, l_linger: 0))
    hangUp()
  }

  /// Fewer bytes only if the peer closes first.
  public func read(_ count: Int) throws -> [UInt8] {
    while buffer.count < count, try fill() {}
    defer { buffer = buffer.dropFirst(count) }
    return Array(buffer.prefix(count))
  }

  /// Throws if the connection is reset.
  public func readToEnd() throws -> [UInt8] { try read(.max) }

  /// Without its line end. Nil if the peer closes first.
  public func readLine() throws -> String? {
    while true {
      if let end = buffer.firstIndex(of: 10) { return try read(end - buffer.startIndex + 1).dropLast(2).string }
      guard try fill() else { return nil }
    }
  }

  /// Waits for the peer to close or reset, and throws if it does neither.
  public func awaitClose() throws {
    do { _ = try readToEnd() } catch is ConnectionReset {}
  }

  public struct ConnectionReset: Error {}

  private func fill() throws -> Bool {
    var piece = [UInt8](repeating: 0, count: 64 << 10)
    var count = 0
    repeat { count = receive(into: &piece) } while count < 0 && errno == EINTR
    guard count >= 0 else { throw errno == EAGAIN ? TestFailure("nothing arrived in time") : ConnectionReset() }
    buffer += piece[..<count]
    return count > 0
  }

  private func set<Value: BitwiseCopyable>(_ option: CInt, to value: Value, level: CInt = SOL_SOCKET) {
    _ = withUnsafeBytes(of: value) { setsockopt(descriptor, level, option, $0.baseAddress, socklen_t($0.count)) }
  }
}

func withLoopbackAddress(port: Int, ipv6: Bool = false, _ body: (UnsafePointer<sockaddr>, socklen_t) -> CInt) -> CInt {
  var found: UnsafeMutablePointer<addrinfo>?
  guard getaddrinfo(ipv6 ? "::1" : "127.0.0.1", String(port), nil, &found) == 0, let address = found?.pointee else {
    return -1
  }
  defer { freeaddrinfo(found) }
  return body(address.ai_addr, address.ai_addrlen)
}

extension Collection<UInt8> {
  public var string: String { String(decoding: self, as: UTF8.self) }
}
