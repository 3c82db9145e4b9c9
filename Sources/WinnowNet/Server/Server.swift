import Foundation
import WinnowCore
import WinnowHTTP

package struct ServerLimits: Sendable {
  package var requestHeadBytes = 64 << 10
  package var connections = 10_000
  package var requestHeadTimeout = Duration.seconds(10)
  /// How long a client may wait between requests, or make no progress in sending or reading a body.
  package var idleTimeout = Duration.seconds(75)

  package init() {}
}

/// An HTTP/1.1 server: one event loop and one handler for each worker thread.
package final class Server: Sendable {
  private let workers: [Worker]
  private let acceptor: Acceptor
  private let running = DispatchGroup()

  /// Starts accepting at once.
  package init(
    _ listener: Listener, workers count: Int = 1, limits: ServerLimits = ServerLimits(), tls: TLSContext? = nil,
    handler: @escaping @Sendable (EventLoop) -> any RequestHandler
  ) throws(NetError) {
    ProcessResources.prepared
    Easy.libraryIsReady
    workers = try (0..<max(1, count)).map { _ throws(NetError) in
      let loop = try EventLoop()
      return Worker(loop: loop, limits: limits, tls: tls, handler: handler(loop))
    }
    acceptor = Acceptor(listener, workers: workers)
    workers[0].loop.post { [acceptor] in acceptor.start() }
    for worker in workers {
      running.enter()
      ProcessResources.startThread(named: "winnow-loop") { [running] in
        worker.loop.run()
        running.leave()
      }
    }
  }

  package func update(_ limits: ServerLimits) {
    for worker in workers { worker.loop.post { worker.limits = limits } }
  }

  /// Connections that are open keep the certificate that they began with.
  package func update(tls: TLSContext) {
    for worker in workers { worker.loop.post { worker.tls = tls } }
  }

  /// Stops accepting, and returns when the requests in flight have been answered or their time is up.
  package func shutDown(within limit: Duration) {
    workers[0].loop.post { [acceptor, workers] in
      acceptor.stop()
      for worker in workers { worker.loop.post { worker.drain(within: limit) } }
    }
    running.wait()
  }
}
