import Foundation
import Synchronization
import WinnowCore
import WinnowEngine

/// A loopback server that answers as its script says, with a thread for each connection.
public final class ScriptedUpstream: Sendable {
  /// Called for each request. The connection stays open for another unless the script throws or hangs up.
  public typealias Script = @Sendable (_ request: Message, _ connection: RawSocket) throws -> Void

  private final class Journal: Sendable {
    let requests = Locked<[Message]>([])
    let connections = Atomic(0)
    let isStopped = Atomic(false)
  }

  public let port: Int
  private let journal = Journal()

  /// With `readsBodies` off, the script gets each request as soon as its head has arrived.
  public init(readsBodies: Bool = true, script: @escaping Script) throws {
    let listening = socket(AF_INET, streamType, 0)
    _ = fcntl(listening, F_SETFD, FD_CLOEXEC)
    var address = sockaddr_in()
    var length = socklen_t(MemoryLayout<sockaddr_in>.size)
    guard withLoopbackAddress(port: 0, { bind(listening, $0, $1) }) == 0, listen(listening, 1024) == 0,
      withUnsafeMutablePointer(
        to: &address,
        {
          $0.withMemoryRebound(to: sockaddr.self, capacity: 1) { getsockname(listening, $0, &length) }
        }) == 0
    else { throw TestFailure("cannot listen on loopback") }
    port = Int(UInt16(bigEndian: address.sin_port))
    Thread.detachNewThread { [journal] in
      defer { close(listening) }
      while !journal.isStopped.load(ordering: .relaxed) {
        let descriptor = accept(listening, nil, nil)
        guard descriptor >= 0 else { continue }
        let connection = RawSocket(adopting: descriptor)
        journal.connections.add(1, ordering: .relaxed)
        Thread.detachNewThread {
          while let request = try? readsBodies ? connection.readMessage() : connection.readHead() {
            journal.requests.withLock { $0.append(request) }
            guard (try? script(request, connection)) != nil else { return }
          }
        }
      }
    }
  }

  /// Answers everything with one JSON body.
  public convenience init(json: String, headers: [String] = []) throws {
    try self.init { _, connection in try connection.reply(200, headers, json: json) }
  }

  deinit {
    journal.isStopped.store(true, ordering: .relaxed)
    // A last connection wakes the thread that accepts.
    _ = try? RawSocket(port: port)
  }

  public var url: String { "http://127.0.0.1:\(port)" }
  public var requests: [Message] { journal.requests.withLock { $0 } }
  public var connectionCount: Int { journal.connections.load(ordering: .relaxed) }
}
