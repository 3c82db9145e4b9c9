import WinnowHTTP

/// Carries one client's bytes over a socket, as they are or inside TLS. No call blocks.
protocol Transport: AnyObject {
  var descriptor: CInt { get }
  var isSecure: Bool { get }
  /// Whether it has taken bytes that the socket has not. The next `send` passes them on.
  var hasUnsentBytes: Bool { get }

  /// Reads from the socket once, about `limit` bytes at most, and delivers all that they hold. Nothing is kept back,
  /// so there is no more to receive until the socket is readable again.
  func receive(atMost limit: Int, deliver: (Span<UInt8>) -> Void) -> Reception

  /// Sends until the queue is empty or the socket is full. Returns how much left, or nil if the connection is broken.
  func send(_ output: inout OutputQueue) -> Int?
  func finishSending()
  /// A reset is a close that no client mistakes for the end of a body.
  func close(resetting: Bool)
}

final class PlainTransport: Transport {
  private let socket: Socket
  private let loop: EventLoop

  init(_ socket: Socket, on loop: EventLoop) {
    self.socket = socket
    self.loop = loop
  }

  var descriptor: CInt { socket.descriptor }
  var isSecure: Bool { false }
  var hasUnsentBytes: Bool { false }

  func receive(atMost limit: Int, deliver: (Span<UInt8>) -> Void) -> Reception {
    socket.receive(atMost: limit, into: loop.scratch, deliver: deliver)
  }

  func send(_ output: inout OutputQueue) -> Int? { socket.send(&output) }
  func finishSending() { socket.finishSending() }

  func close(resetting: Bool) {
    if resetting { socket.resetOnClose() }
    socket.release()
  }
}
