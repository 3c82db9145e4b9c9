import Foundation
import WinnowConfig
import WinnowCore
import WinnowEngine
import WinnowHTTP

/// Gets the responses that a contract's `references` point into, as the client itself would get them.
final class Lookups {
  private let handler: ProxyHandler
  private let gateway: Gateway
  private let upstream: any Upstream
  /// All of a lookup's request but its target.
  private var template: RequestHead
  private var subrequests: [Subrequest] = []
  /// For the values that have been collected, which stay in memory until the exchange ends.
  private var claims: [MemoryClaim] = []

  /// `request` is the client's, as it goes upstream.
  init(like request: RequestHead, handler: ProxyHandler, gateway: Gateway, upstream: any Upstream) {
    self.handler = handler
    self.gateway = gateway
    self.upstream = upstream
    template = request.asBodilessGET
  }

  /// Calls `found` once for each route, with nil if its lookup failed.
  func start(for referrer: Contract, found: @escaping (String, Lookup?) -> Void) {
    for route in referrer.lookupRoutes {
      guard let match = gateway.snapshot.match(method: "GET".utf8, path: route.utf8) else {
        found(route, nil)
        continue
      }
      let target = route.utf8.flatMap { $0 > 0x20 && $0 < 0x7F ? [$0] : Array(String(format: "%%%02X", $0).utf8) }
      var request = template
      request.target = gateway.basePath + target
      let policy = ResponsePolicy(match: match, mode: match.mode, limits: gateway.limits, purpose: .lookup)
      let machine = ExchangeMachine(
        request, policy: policy, budget: handler.proxy.budget, entityTags: gateway.entityTags)
      let subrequest = Subrequest(machine, on: handler.loop) { [self] job in
        guard let job else { return found(route, nil) }
        collect(from: job, route: route, for: referrer) { found(route, $0) }
      }
      subrequests.append(subrequest)
      subrequest.start(request, to: upstream)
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
