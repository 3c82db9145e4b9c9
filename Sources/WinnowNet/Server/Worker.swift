import Foundation
import Synchronization
import WinnowHTTP

/// One thread's share of a server. Other threads touch only `load` and `loop.post`.
final class Worker: @unchecked Sendable {
  let loop: EventLoop
  let handler: any RequestHandler
  /// The connections that count toward the limit.
  let load = Atomic(0)
  var limits: ServerLimits
  /// For new connections. Nil on a plain port.
  var tls: TLSContext?

  private var isDraining = false
  private var connections: [ObjectIdentifier: Connection] = [:]
  /// Those over a limit, which do not count toward it.
  private var turnedAway: Set<ObjectIdentifier> = []
  private var date = (second: 0, line: [UInt8]())

  init(loop: EventLoop, limits: ServerLimits, tls: TLSContext?, handler: any RequestHandler) {
    self.loop = loop
    self.limits = limits
    self.tls = tls
    self.handler = handler
  }

  func serve(_ socket: Socket, peer: [UInt8]) {
    open(socket, peer: peer).start()
  }

  func turnAway(_ socket: Socket, _ error: HTTPError, lingers: Bool = true) {
    let connection = open(socket, peer: [])
    turnedAway.insert(ObjectIdentifier(connection))
    // Nothing can be said before the handshake.
    guard tls == nil else { return connection.start(refusing: error) }
    connection.refuse(error)
    guard !lingers else { return }
    _ = socket.receive(into: loop.scratch) { _ in }
    connection.flush()
    connection.close()
  }

  private func open(_ socket: Socket, peer: [UInt8]) -> Connection {
    let transport: any Transport =
      if let tls { TLSTransport(socket, context: tls, on: loop) } else { PlainTransport(socket, on: loop) }
    let connection = Connection(transport, peer: peer, worker: self)
    connections[ObjectIdentifier(connection)] = connection
    return connection
  }

  func closed(_ connection: Connection) {
    connections[ObjectIdentifier(connection)] = nil
    if turnedAway.remove(ObjectIdentifier(connection)) == nil { load.subtract(1, ordering: .relaxed) }
    if isDraining, connections.isEmpty { loop.stop() }
  }

  func drain(within limit: Duration) {
    isDraining = true
    if connections.isEmpty { loop.stop() }
    for connection in connections.values { connection.drain() }
    LoopTimer(on: loop) { [self] in
      for connection in connections.values { connection.close() }
    }.start(after: limit)
  }

  /// The `Date` header for this second.
  var dateLine: [UInt8] {
    var second = time(nil)
    if second != date.second {
      var parts = tm()
      gmtime_r(&second, &parts)
      // SAFETY: strftime(3) writes no more than the size that it is given, and returns how much that was.
      let line = [UInt8](unsafeUninitializedCapacity: 64) { buffer, count in
        count = buffer.withMemoryRebound(to: CChar.self) { text in
          text.baseAddress.map { strftime($0, text.count, "Date: %a, %d %b %Y %H:%M:%S GMT\r\n", &parts) } ?? 0
        }
      }
      date = (second, line)
    }
    return date.line
  }
}
