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
  /// What answers a request in the place of its service's upstream, if its route says so.
  func standIn(for match: Match) -> (any Upstream)? {
    match.madeUp.map { FixedUpstream($0, example: match.example(forStatus: $0.head.status), on: loop) }
  }

  /// The way that a client's own request takes. The proxy's reads are neither delayed nor recorded as the client's.
  func staging(_ upstream: any Upstream, for match: Match, at gateway: Gateway) -> any Upstream {
    let source = standIn(for: match) ?? upstream
    return match.delay.map { DelayedUpstream(source, by: $0, on: loop) } ?? source
  }
}
