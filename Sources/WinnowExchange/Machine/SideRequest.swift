import WinnowConfig
import WinnowCore
import WinnowEngine
import WinnowHTTP

/// A GET that the proxy makes as the client would: to read before a write, or to look up what `references` points into.
package final class SideRequest {
  /// As the upstream gets it.
  package let request: RequestHead
  package let service: ServiceRules
  /// As the contract writes it. Nil unless this is a lookup.
  package let route: String?
  private let policy: ResponsePolicy
  private let budget: MemoryBudget
  private var isWanted = false
  private(set) var response: HeldResponse?
  /// Why the body is not whole, if the upstream is not to blame.
  private(set) var fault: BodyFault?
  package var failure: UpstreamFailure?

  /// An unwanted body up to this size is read anyway, which keeps its connection open.
  private static let smallBody = 64 << 10

  init(
    like client: RequestHead, to service: ServiceRules, match: Match, route: String?, from peer: [UInt8],
    budget: MemoryBudget
  ) {
    var request = client.asBodilessGET
    let address = PublicAddress(request, publicURL: service.publicURL)
    service.prepare(&request, from: peer, at: address)
    if route == nil { request.headers.set(.cacheControl, "no-cache") }
    (self.request, self.service, self.route, self.budget) = (request, service, route, budget)
    policy = ResponsePolicy(
      match: match, mode: match.mode, limits: service.limits, purpose: route == nil ? .answer : .lookup,
      urls: service.mapsURLs && route == nil ? URLMapping(from: service.serviceMap, to: address) : nil)
  }

  /// Those that a body under this contract needs.
  static func lookups(for contract: Contract?, like client: RequestHead, _ admission: Admission, budget: MemoryBudget)
    -> [SideRequest]
  {
    (contract?.lookupRoutes ?? []).compactMap { route in
      var request = RequestHead(
        method: "GET", target: admission.service.serviceMap.own.prefix + route.utf8, headers: client.headers)
      request.connection = client.connection
      let service = admission.top.service(for: &request.target)
      guard service.outage == nil, let match = service.snapshot.match(request) else { return nil }
      return SideRequest(like: request, to: service, match: match, route: route, from: admission.peer, budget: budget)
    }
  }

  package var match: Match { policy.match }

  /// Says whether its body is wanted.
  package func receive(head: ResponseHead, length: Int?) -> Bool {
    var rules = BodyRules(contract: nil, coding: ContentCoding(head.headers))
    if head.status / 100 == 2, case .read(let own) = policy.plan(for: head, length: length) {
      (rules, isWanted) = (own, true)
    }
    response = HeldResponse(
      head, rules: rules, body: BodyBuffer(declaredLength: length, budget: budget, limits: policy.limits))
    fault = isWanted || head.status == 401 || length ?? .max <= Self.smallBody ? response?.body.reserve() : .wrongType
    return fault == nil
  }

  /// Says whether more is wanted.
  package func receive(body bytes: Span<UInt8>) -> Bool {
    guard let response else { return false }
    if case .unreadable(let fault) = response.append(bytes) { self.fault = fault }
    return fault == nil
  }

  /// Whether the body was given up for want of memory that may be free later.
  var lackedMemory: Bool {
    guard isWanted, fault == .overBudget, let body = response?.body else { return false }
    return max(body.declaredLength ?? 0, body.bytes.count) <= policy.limits.buffered / 2
  }

  /// Nil if there is no body that can be read.
  var job: FilterJob? { isWanted && fault == nil && failure == nil ? response.map(policy.job) : nil }
}
