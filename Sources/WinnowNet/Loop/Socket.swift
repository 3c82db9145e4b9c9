import Foundation
import WinnowCore
import WinnowHTTP

/// A non-blocking descriptor. Its owner closes it, once.
struct Socket {
  enum Progress {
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

  /// Moving no bytes means that the peer has finished sending.
  func receive(into buffer: UnsafeMutableBufferPointer<UInt8>) -> Progress {
    Self.progress { recv(descriptor, buffer.baseAddress, buffer.count, 0) }
  }

  func send(_ bytes: Bytes) -> Progress {
    Self.progress { sendto(descriptor, bytes.baseAddress, bytes.count, 0, nil, 0) }
  }

  func send(_ pieces: UnsafeMutableBufferPointer<iovec>) -> Progress {
    var message = msghdr()
    message.msg_iov = pieces.baseAddress
    message.msg_iovlen = numericCast(pieces.count)
    return Self.progress { sendmsg(descriptor, &message, 0) }
  }

  /// Blocks for up to five seconds, so it is not for an event loop.
  func awaitInput() -> Bool {
    var entry = pollfd(fd: descriptor, events: Int16(POLLIN), revents: 0)
    return poll(&entry, 1, 5000) > 0
  }

  func finishSending() { shutdown(descriptor, CInt(SHUT_WR)) }

  /// Makes the close a reset, which no client mistakes for the end of a body.
  func resetOnClose() {
    var option = linger(l_onoff: 1, l_linger: 0)
    setsockopt(descriptor, SOL_SOCKET, SO_LINGER, &option, socklen_t(MemoryLayout<linger>.size))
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
