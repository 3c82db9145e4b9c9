import Foundation
import WinnowHTTP

/// Accepts on the first worker's thread, and gives each connection to the worker that has the fewest.
final class Acceptor: Watcher, @unchecked Sendable {
  private let workers: [Worker]
  private var sockets: [Socket]
  private var lastChosen = 0
  /// Held so that, with no descriptor left, there is still one to turn a client away with.
  private var spare: CInt = -1
  private lazy var retry = LoopTimer(on: home.loop) { [weak self] in self?.start() }

  private static let retryDelay = Duration.milliseconds(20)

  private var home: Worker { workers[0] }

  init(_ listener: Listener, workers: [Worker]) {
    sockets = listener.sockets
    self.workers = workers
  }

  func start() {
    reserveSpare()
    // A client that took the last descriptor would leave none to turn the others away with.
    guard spare >= 0 || errno != EMFILE else { return retry.start(after: Self.retryDelay) }
    for socket in sockets { home.loop.watch(socket.descriptor, for: .readable, by: self) }
  }

  /// Clients in the backlog believe that they are connected, so they are served.
  func stop() {
    for socket in sockets {
      while acceptOne(from: socket) {}
      home.loop.unwatch(socket.descriptor)
      socket.release()
    }
    sockets = []
    retry.cancel()
    if spare >= 0 { close(spare) }
  }

  func ready(_ descriptor: CInt, for events: Events) {
    guard let listening = sockets.first(where: { $0.descriptor == descriptor }) else { return }
    for _ in 0..<64 where !acceptOne(from: listening) { return }
  }

  private func acceptOne(from listening: Socket) -> Bool {
    guard let (socket, peer) = listening.acceptConnection() else {
      if [EMFILE, ENFILE, ENOBUFS, ENOMEM].contains(errno) { turnAwayWithSpare(from: listening) }
      return false
    }
    let loads = workers.map { $0.load.load(ordering: .relaxed) }
    guard loads.reduce(0, +) < home.limits.connections else {
      let advice = "Try again, or raise limits.connections."
      home.turnAway(socket, HTTPError(503, "All \(home.limits.connections) connections are in use. \(advice)"))
      return true
    }
    // Ties go round, so that clients who come one at a time use every worker too.
    lastChosen = (1...loads.count).map { (lastChosen + $0) % loads.count }.min { loads[$0] < loads[$1] } ?? 0
    let worker = workers[lastChosen]
    worker.load.add(1, ordering: .relaxed)
    if worker === home {
      worker.serve(socket, peer: peer)
    } else {
      worker.loop.post { worker.serve(socket, peer: peer) }
    }
    return true
  }

  private func turnAwayWithSpare(from listening: Socket) {
    if spare >= 0 { close(spare) }
    spare = -1
    if let (socket, _) = listening.acceptConnection() { home.turnAway(socket, .outOfDescriptors, lingers: false) }
    reserveSpare()
    guard spare < 0 else { return }
    // The listener stays readable, so watching it now would spin.
    for socket in sockets { home.loop.unwatch(socket.descriptor) }
    retry.start(after: Self.retryDelay)
  }

  private func reserveSpare() {
    if spare < 0 { spare = open("/dev/null", O_RDONLY | O_CLOEXEC) }
  }
}
