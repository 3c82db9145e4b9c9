import COpenSSL
import WinnowCore
import WinnowHTTP

/// The server's side of one TLS connection, with no socket: it is given what arrived, and queues what must leave.
///
/// So OpenSSL never has to wait in the middle of a write, and many records can leave in one system call.
final class TLSSession {
  /// How much more than its input one `decrypt` can yield: the rest of a record that began in earlier input.
  static let slack = 32 << 10

  var records = OutputQueue()
  private let handle: OpaquePointer
  /// SAFETY: empty except during `decrypt`, whose input this is the unread part of.
  private var unread = Bytes()

  init?(_ context: TLSContext) {
    guard let handle = SSL_new(context.handle) else { return nil }
    self.handle = handle
    guard let bio = BIO_new(Self.callbacks) else { return nil }
    // SAFETY: the handle owns the BIO, and this object frees the handle.
    BIO_set_data(bio, WinnowNet.context(of: self))
    SSL_set_bio(handle, bio, bio)
    SSL_set_accept_state(handle)
  }

  deinit { SSL_free(handle) }

  /// Takes all of the input, which must be smaller than the buffer by `slack`. Returns how many bytes that gave.
  func decrypt(_ input: Span<UInt8>, into buffer: ReadBuffer) -> (count: Int, Reception) {
    input.withBytes { input in
      unread = input
      defer { unread = Bytes() }
      var total = 0
      // OpenSSL asks for no more than one record at a time, so with the input gone it holds no whole one.
      while !unread.isEmpty {
        var count = 0
        guard SSL_read_ex(handle, buffer.start + total, buffer.size - total, &count) == 1 else {
          return (total, reasonForStop())
        }
        total += count
      }
      return (total, .open)
    }
  }

  /// Returns false if the session is broken.
  func encrypt(_ bytes: Span<UInt8>) -> Bool {
    var count = 0
    // SAFETY: the write cannot be left half done, so OpenSSL keeps no pointer.
    if bytes.withUnsafeBytes({ SSL_write_ex(handle, $0.baseAddress, $0.count, &count) }) == 1 { return true }
    ERR_clear_error()
    return false
  }

  /// Queues `close_notify`, which tells the peer that nothing was cut off.
  func finish() {
    if SSL_is_init_finished(handle) == 1, SSL_shutdown(handle) < 0 { ERR_clear_error() }
  }

  /// `SSL_get_error` would need this thread's errors, which libcurl shares, to be cleared before every read.
  private func reasonForStop() -> Reception {
    let isHealthy = SSL_is_init_finished(handle) == 1
    if SSL_want(handle) == SSL_READING { return .open }
    ERR_clear_error()
    return isHealthy && SSL_get_shutdown(handle) & SSL_RECEIVED_SHUTDOWN != 0 ? .finished : .broken
  }

  /// SAFETY: made once and never changed. Each callback stays within the size that it is given.
  private nonisolated(unsafe) static let callbacks: OpaquePointer? = {
    let method = BIO_meth_new(BIO_get_new_index(), "winnow")
    BIO_meth_set_read(method) { bio, start, room in
      let taken = withOwner(TLSSession.self, of: BIO_get_data(bio)) { $0.unread.take(Int(room)) }
      guard let taken, !taken.isEmpty else {
        openssl_await_input(bio)
        return -1
      }
      UnsafeMutableRawBufferPointer(start: start, count: taken.count).copyMemory(
        from: UnsafeRawBufferPointer(taken.buffer))
      return CInt(taken.count)
    }
    BIO_meth_set_write(method) { bio, start, count in
      let record = withSpan(start, Int(count)) { Array(copying: $0) }
      withOwner(TLSSession.self, of: BIO_get_data(bio)) { $0.records.append(record) }
      return count
    }
    BIO_meth_set_ctrl(method) { _, command, _, _ in command == BIO_CTRL_FLUSH ? 1 : 0 }
    return method
  }()
}
