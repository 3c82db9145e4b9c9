import WinnowConfig
import WinnowHTTP
import WinnowNet

/// One worker's ways to the services of one snapshot. Each has a client to itself, so no connection that shows one
/// service's certificate carries another's requests.
final class Upstreams {
  /// A service, and what answers for it.
  struct Way {
    let gateway: Gateway
    let upstream: any Upstream
  }

  let top: Way
  private let services: Mounted<Way>
  private let hasServices: Bool
  private let clients: [UpstreamClient]

  init(_ gateway: Gateway, on loop: EventLoop) {
    func way(to gateway: Gateway) -> Way {
      if let replay = gateway.replay {
        return Way(gateway: gateway, upstream: ReplayUpstream(replay, for: gateway, on: loop, advances: true))
      }
      let client = gateway.origin.map { UpstreamClient(origin: $0, on: loop) }
      return Way(gateway: gateway, upstream: client ?? FixedUpstream(lackingUpstreamOn: loop))
    }
    top = way(to: gateway)
    services = gateway.services.map(way)
    hasServices = !services.all.isEmpty
    clients = ([top] + services.values).compactMap { $0.upstream as? UpstreamClient }
  }

  /// Finds the service of a client's target, and takes its mount off.
  func way(for target: inout [UInt8]) -> Way {
    guard hasServices, let (way, rest) = services.find(target[...]) else { return top }
    target = Array(rest)
    return way
  }

  func retire() { for client in clients { client.retire() } }
}

extension ProxyHandler {
  /// What answers a request that a service's upstream would get, under its route's `respond` and `delay`, and with the
  /// recorder listening. A lookup is recorded as one, and neither waits nor uses up a replayed answer.
  func staging(_ upstream: any Upstream, for match: Match, at gateway: Gateway, isLookup: Bool = false) -> any Upstream
  {
    var source = upstream
    if let madeUp = match.madeUp {
      source = FixedUpstream(madeUp, example: match.example(forStatus: madeUp.head.status), on: loop)
    } else if let replay = gateway.replay, isLookup {
      source = ReplayUpstream(replay, for: gateway, on: loop, advances: false)
    } else if let recorder = gateway.recorder, gateway.origin != nil {
      source = RecordingUpstream(upstream, to: recorder, match: match, gateway: gateway, isLookup: isLookup)
    }
    guard let delay = match.delay, !isLookup else { return source }
    return DelayedUpstream(source, by: delay, on: loop)
  }
}
