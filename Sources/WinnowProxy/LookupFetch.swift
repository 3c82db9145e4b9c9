import Foundation
import WinnowConfig
import WinnowCore
import WinnowEngine
import WinnowHTTP
import WinnowNet

/// Gets the response that a `references` rule points into, as the client itself would get it.
final class LookupFetch: UpstreamDelegate {
  private let route: String
  private let referrer: Contract
  private let handler: ProxyHandler
  private let gateway: Gateway
  /// Called once, with nil if the lookup failed.
  private var completion: ((Lookup?) -> Void)?
  private var call: (any UpstreamCall)?
  private var response: (head: ResponseHead, body: BodyBuffer)?

  init(
    route: String, referrer: Contract, handler: ProxyHandler, gateway: Gateway, completion: @escaping (Lookup?) -> Void
  ) {
    self.route = route
    self.referrer = referrer
    self.handler = handler
    self.gateway = gateway
    self.completion = completion
  }

  /// `headers` are those of the client's request as it went upstream.
  func start(headers: Headers, client: UpstreamClient) {
    let target = route.utf8.flatMap { $0 > 0x20 && $0 < 0x7F ? [$0] : Array(String(format: "%%%02X", $0).utf8) }
    var request = RequestHead(method: "GET", target: gateway.basePath + target, headers: headers)
    request.headers.remove(.particularToRequest)
    request.headers.remove(
      spelled: Set(headers.fields.map(\.name.lowercased).filter { $0.starts(with: "content-".utf8) }))
    call = client.start(request, expectsJSON: true, delegate: self)
    if call == nil { finish(nil) }
  }

  func cancel() {
    call.take()?.cancel()
    (completion, response) = (nil, nil)
  }

  var isCongested: Bool { false }
  func upstreamSent(interim head: ResponseHead) {}
  func upstreamWantsBody() {}

  func upstreamSent(head: consuming ResponseHead, length: Int?) {
    guard head.status / 100 == 2, !head.isByteRange else { return finish(nil) }
    response = (head, BodyBuffer(declaredLength: length, budget: handler.proxy.budget, limits: gateway.limits))
    if response?.body.reserve() != nil { finish(nil) }
  }

  func upstreamSent(body bytes: Span<UInt8>) {
    if response?.body.append(bytes) != nil { finish(nil) }
  }

  func upstreamFinished(failure: UpstreamFailure?) {
    call = nil
    guard failure == nil, let (head, body) = response,
      let match = gateway.snapshot.match(method: "GET".utf8, path: route.utf8)
    else { return finish(nil) }
    let contract = match.expectation(status: head.status, mediaType: head.headers[.contentType] ?? []).contract
    let job = FilterJob(body, headers: head.headers, contract: contract, options: match.options(forStatus: head.status))
    let work: @Sendable (BodyFilter) -> Lookup? = { [route, referrer] in $0.lookup(job, route: route, for: referrer) }
    if let lookup = handler.filterAtOnce(job, work) { return finish(lookup) }
    handler.filterElsewhere(work, completion: finish)
  }

  /// Reports later, since this may be inside a libcurl callback.
  private func finish(_ lookup: Lookup?) {
    call.take()?.cancel()
    response = nil
    handler.loop.later { [self] in completion.take()?(lookup) }
  }
}
