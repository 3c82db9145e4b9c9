import Foundation
import WinnowConfig
import WinnowCore
import WinnowEngine
import WinnowHTTP

/// Gets the responses that a contract's `references` point into, as the client itself would get them.
final class Lookups {
  private let handler: ProxyHandler
  private let upstreams: Upstreams
  /// The mount of the service that refers, which its routes are written without.
  private let prefix: [UInt8]
  private let peer: [UInt8]
  /// All of a lookup's request but its target, before any service has added its own headers.
  private let template: RequestHead
  private var subrequests: [Subrequest] = []
  /// For the values that have been collected, which stay in memory until the exchange ends.
  private var claims: [MemoryClaim] = []

  /// `request` is as the client sent it.
  init(like request: consuming RequestHead, from peer: [UInt8], handler: ProxyHandler, gateway: Gateway) {
    self.handler = handler
    self.peer = peer
    (upstreams, prefix) = (handler.upstreams, gateway.serviceMap.own.prefix)
    request.headers.removeHopByHop()
    template = request.asBodilessGET
  }

  /// Calls `found` once for each route, with nil if its lookup failed.
  func start(for referrer: Contract, found: @escaping (String, Lookup?) -> Void) {
    for route in referrer.lookupRoutes {
      var request = template
      request.target =
        prefix + route.utf8.flatMap { $0 > 0x20 && $0 < 0x7F ? [$0] : Array(String(format: "%%%02X", $0).utf8) }
      let way = upstreams.way(for: &request.target)
      let gateway = way.gateway
      guard gateway.outage == nil, let match = gateway.snapshot.match(request) else {
        found(route, nil)
        continue
      }
      gateway.prepare(&request, from: peer, at: PublicAddress(request, publicURL: gateway.publicURL))
      let policy = ResponsePolicy(match: match, mode: match.mode, limits: gateway.limits, purpose: .lookup)
      let machine = ExchangeMachine(
        request, policy: policy, budget: handler.proxy.budget, entityTags: gateway.entityTags)
      let subrequest = Subrequest(machine, on: handler.loop) { [self] job in
        guard let job else { return found(route, nil) }
        collect(from: job, route: route, for: referrer) { found(route, $0) }
      }
      subrequests.append(subrequest)
      subrequest.start(request, to: handler.staging(way.upstream, for: match, at: gateway, isLookup: true))
    }
  }

  func cancel() {
    for subrequest in subrequests { subrequest.cancel() }
    (subrequests, claims) = ([], [])
  }

  private func collect(from job: FilterJob, route: String, for referrer: Contract, then: @escaping (Lookup?) -> Void) {
    claims.append(job.body.claim)
    let work: @Sendable (BodyFilter) -> Lookup? = { $0.lookup(job, route: route, for: referrer) }
    if let lookup = handler.filterAtOnce(job, work) { return then(lookup) }
    handler.filterElsewhere(work, completion: then)
  }
}
