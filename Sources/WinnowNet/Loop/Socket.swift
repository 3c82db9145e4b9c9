import Foundation
import WinnowCore
import WinnowHTTP

/// A non-blocking descriptor. Its owner closes it, once.
struct Socket {
  private enum Progress {
    case moved(Int)
    case wouldBlock
    case failed
  }

  #if os(Linux)
    static let streamType = CInt(SOCK_STREAM.rawValue)
  #else
    static let streamType = SOCK_STREAM
  #endif

  let descriptor: CInt

  init(adopting descriptor: CInt) {
    self.descriptor = descriptor
    _ = fcntl(descriptor, F_SETFL, O_NONBLOCK)
    _ = fcntl(descriptor, F_SETFD, FD_CLOEXEC)
  }

  /// For a descriptor that is libcurl's.
  init(borrowing descriptor: CInt) { self.descriptor = descriptor }

  /// Two ends that are connected to each other.
  static func pair() throws(NetError) -> (Socket, Socket) {
    var ends: [CInt] = [-1, -1]
    guard socketpair(AF_UNIX, streamType, 0, &ends) == 0 else { throw NetError(failedTo: "open a socket") }
    return (Socket(adopting: ends[0]), Socket(adopting: ends[1]))
  }

  func enable(_ option: CInt, level: some BinaryInteger = SOL_SOCKET, value: CInt = 1) {
    var value = value
    setsockopt(descriptor, CInt(level), option, &value, socklen_t(MemoryLayout<CInt>.size))
  }

  /// Reads once, and delivers what came.
  @inline(always)
  func receive(atMost limit: Int = .max, into buffer: ReadBuffer, deliver: (Span<UInt8>) -> Void) -> Reception {
    // SAFETY: recv(2) writes no more than the buffer's size, and keeps no pointer.
    switch Self.progress(of: { recv(descriptor, buffer.start, min(limit, buffer.size), CInt(MSG_DONTWAIT)) }) {
    case .moved(0): return .finished
    case .moved(let count): buffer.withFirst(count, deliver)
    case .wouldBlock: break
    case .failed: return .broken
    }
    return .open
  }

  /// Sends until the queue is empty or the socket is full. Returns how much left, or nil if the connection is broken.
  func send(_ output: inout OutputQueue) -> Int? {
    var total = 0
    while !output.isEmpty {
      let (progress, offered) = send(output.pieces, from: output.offset)
      switch progress {
      case .moved(let count):
        total += count
        output.drop(count)
        if count < offered { return total }
      case .wouldBlock: return total
      case .failed: return nil
      }
    }
    return total
  }

  func sendByte() { _ = send([[0]], from: 0) }

  private func send(_ pieces: [[UInt8]], from offset: Int) -> (Progress, offered: Int) {
    if pieces.count == 1 {
      // SAFETY: sendto(2) reads no more than the count, and keeps no pointer.
      return pieces[0][offset...].withUnsafeBytes { bytes in
        (Self.progress { sendto(descriptor, bytes.baseAddress, bytes.count, 0, nil, 0) }, bytes.count)
      }
    }
    return withUnsafeTemporaryAllocation(of: iovec.self, capacity: min(pieces.count, 64)) { vectors in
      for index in vectors.indices {
        // SAFETY: the pointers outlive their closures, but `pieces` owns the storage and is kept until the call ends.
        vectors[index] = pieces[index][(index == 0 ? offset : 0)...].withUnsafeBytes {
          iovec(iov_base: UnsafeMutableRawPointer(mutating: $0.baseAddress), iov_len: $0.count)
        }
      }
      var message = msghdr()
      message.msg_iov = vectors.baseAddress
      message.msg_iovlen = numericCast(vectors.count)
      defer { withExtendedLifetime(pieces) {} }
      return (Self.progress { sendmsg(descriptor, &message, 0) }, vectors.reduce(0) { $0 + $1.iov_len })
    }
  }

  /// Blocks for up to five seconds, so it is not for an event loop.
  func awaitInput() -> Bool {
    var entry = pollfd(fd: descriptor, events: Int16(POLLIN), revents: 0)
    return poll(&entry, 1, 5000) > 0
  }

  func finishSending() { shutdown(descriptor, CInt(SHUT_WR)) }

  func resetOnClose() {
    var option = linger(l_onoff: 1, l_linger: 0)
    setsockopt(descriptor, SOL_SOCKET, SO_LINGER, &option, socklen_t(MemoryLayout<linger>.size))
  }

  /// Ends both directions, and drops what has arrived.
  func shutDown(draining buffer: ReadBuffer) {
    shutdown(descriptor, CInt(SHUT_RDWR))
    var hasMore = true
    while hasMore {
      hasMore = false
      _ = receive(into: buffer) { _ in hasMore = true }
    }
  }

  func release() { close(descriptor) }

  private static func progress(of call: () -> Int) -> Progress {
    while true {
      let count = call()
      if count >= 0 { return .moved(count) }
      if errno != EINTR { return errno == EAGAIN ? .wouldBlock : .failed }
    }
  }
}

/// What is known of a connection after reading from it.
enum Reception {
  case open
  /// The peer has sent its last byte.
  case finished
  case broken
  /// The peer speaks another protocol, and should get this answer.
  case refused(HTTPError)
}
