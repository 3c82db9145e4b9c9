import WinnowCore
import WinnowHTTP

/// Carries a client's bytes inside TLS. The handshake takes place within the first calls to `receive`.
final class TLSTransport: Transport {
  private enum State {
    case awaitingFirstByte(TLSContext)
    case open(TLSSession)
    /// `close_notify` is queued, and the socket's sending side closes once that has left.
    case finishing(TLSSession)
    /// The client does not speak TLS, and is told so in the clear.
    case plain
  }

  private let socket: Socket
  private unowned let loop: EventLoop
  private var state: State
  private(set) var hasUnsentBytes = false

  private static let handshakeRecord: UInt8 = 0x16
  private static let recordSize = 16 << 10
  /// How much is encrypted ahead of the socket, and so what a slow client holds.
  private static let batchSize = 128 << 10

  init(_ socket: Socket, context: TLSContext, on loop: EventLoop) {
    self.socket = socket
    self.loop = loop
    state = .awaitingFirstByte(context)
  }

  var descriptor: CInt { socket.descriptor }
  var isSecure: Bool { true }

  func receive(atMost limit: Int, deliver: (Span<UInt8>) -> Void) -> Reception {
    var inner = Reception.open
    let buffer = loop.encryptedScratch
    let outer = socket.receive(atMost: min(limit, buffer.size - TLSSession.slack), into: buffer) { bytes in
      inner = decrypt(bytes, deliver: deliver)
    }
    // Many clients close without `close_notify`. HTTP's own framing shows whether a request was cut.
    guard case .open = outer else { return outer }
    return inner
  }

  private func decrypt(_ bytes: Span<UInt8>, deliver: (Span<UInt8>) -> Void) -> Reception {
    switch state {
    case .awaitingFirstByte where bytes[0] != Self.handshakeRecord:
      state = .plain
      return .refused(HTTPError(400, "This port speaks HTTPS. Use https:// in the base URL."))
    case .awaitingFirstByte(let context):
      guard let session = TLSSession(context) else { return .broken }
      state = .open(session)
      return decrypt(bytes, deliver: deliver)
    case .open(let session):
      let (count, reception) = session.decrypt(bytes, into: loop.scratch)
      // The handshake's next step, or the alert that says why it failed.
      if !session.records.isEmpty, flush(session) == nil { return .broken }
      if count > 0 { loop.scratch.withFirst(count, deliver) }
      return reception
    case .finishing, .plain:
      // Past the last response, input is only counted and dropped.
      deliver(bytes)
      return .open
    }
  }

  func send(_ output: inout OutputQueue) -> Int? {
    switch state {
    case .awaitingFirstByte: return 0
    case .plain: return socket.send(&output)
    case .finishing(let session):
      let sent = flush(session)
      if !hasUnsentBytes { socket.finishSending() }
      return sent
    case .open(let session):
      var total = 0
      repeat {
        while !output.isEmpty, session.records.size < Self.batchSize {
          guard encryptNext(of: &output, in: session) else { return nil }
        }
        guard let sent = flush(session) else { return nil }
        total += sent
      } while !output.isEmpty && !hasUnsentBytes
      return total
    }
  }

  /// Small pieces are joined first, since each record has a cost of its own.
  private func encryptNext(of output: inout OutputQueue, in session: TLSSession) -> Bool {
    var bytes = output.pieces[0][output.offset...].prefix(Self.batchSize)
    for piece in output.pieces.dropFirst() {
      guard bytes.count < Self.recordSize else { break }
      bytes += piece.prefix(Self.recordSize - bytes.count)
    }
    output.drop(bytes.count)
    return bytes.withSpan(session.encrypt)
  }

  @discardableResult
  private func flush(_ session: TLSSession) -> Int? {
    defer { hasUnsentBytes = !session.records.isEmpty }
    return socket.send(&session.records)
  }

  func finishSending() {
    guard case .open(let session) = state else { return socket.finishSending() }
    session.finish()
    state = .finishing(session)
    var nothing = OutputQueue()
    _ = send(&nothing)
  }

  func close(resetting: Bool) {
    if resetting {
      socket.resetOnClose()
    } else if case .open(let session) = state, !hasUnsentBytes {
      session.finish()
      flush(session)
    }
    socket.release()
  }
}
