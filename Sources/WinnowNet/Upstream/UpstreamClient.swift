import CCurl
import WinnowCore
import WinnowHTTP

/// One loop's connections to an origin.
package final class UpstreamClient {
  package let origin: Origin
  let loop: EventLoop

  /// libcurl walks all of a multi handle's connections to start or finish a transfer. Spreading them over small
  /// handles keeps the cost of a request flat, however many are in flight.
  private var multis: [Multi] = []
  private var privateConnections = PrivateConnections()
  private var idleTransfers: [Transfer] = []
  private(set) var activeCount = 0
  private var isSweepScheduled = false
  private var isRetired = false

  package init(origin: Origin, on loop: EventLoop) {
    self.origin = origin
    self.loop = loop
  }

  /// Sends the request's method, target and headers as they are; its `framing` says what body will follow. `Host` and
  /// the framing headers are added here.
  package func start(_ request: RequestHead, expectsJSON: Bool, delegate: any UpstreamDelegate) -> (any UpstreamCall)? {
    guard let transfer = idleTransfers.popLast() ?? Transfer(origin: origin, loop: loop) else { return nil }
    transfer.start(request, expectsJSON: expectsJSON, client: self, delegate: delegate)
    return transfer
  }

  /// Sends a request to upgrade. After a 101, the call's bytes pass both ways untouched.
  package func startTunnel(_ request: RequestHead, delegate: any UpstreamDelegate) -> (any UpstreamCall)? {
    Tunnel(request, client: self, delegate: delegate)
  }

  /// Says that no more requests will come, so that connections close soon after those in flight have finished.
  package func retire() { isRetired = true }

  /// Finds room for one more job.
  func admit(_ request: borrowing RequestHead) -> Multi? {
    if !isSweepScheduled { scheduleSweep() }
    activeCount += 1
    if let multi = privateConnections.multi(for: request) { return multi }
    if request.logsInConnection { return privateConnections.add(for: request, on: loop) }
    if let multi = multis.first(where: \.hasRoom) { return multi }
    guard let multi = Multi(on: loop) else { return nil }
    multis.append(multi)
    return multi
  }

  func release(reusing transfer: Transfer?) {
    activeCount -= 1
    if let transfer { idleTransfers.append(transfer) }
  }

  /// libcurl closes idle connections only when it next needs one, so a burst would hold its descriptors for good.
  /// The timer also keeps a client that a reload has replaced alive until its last connection is closed.
  private func scheduleSweep() {
    isSweepScheduled = true
    LoopTimer(on: loop) { [self] in
      let count = multis.count
      multis = multis.enumerated().compactMap { $1.closeIfIdle(isWanted: $0 == 0 && !isRetired) ? nil : $1 }
      if multis.count < count {
        idleTransfers = []
        ProcessResources.releaseFreeMemory()
      }
      privateConnections.closeIdle()
      isSweepScheduled = false
      if !multis.isEmpty || !privateConnections.isEmpty { scheduleSweep() }
    }.start(after: .seconds(1))
  }
}
