import WinnowConfig
import WinnowCore
import WinnowEngine
import WinnowHTTP

/// Work on a request's body that comes before the request goes upstream. Each request has steps of its own.
protocol RequestStep: AnyObject {
  /// Ends by calling `proceed` or `refuse` on the request, now or later.
  func run(on request: HeldRequest)
  /// The client has left while the step was running.
  func cancel()
  /// Without this, a large body, or one of unknown length, is sent on as a stream once the client goes quiet.
  var needsWholeBody: Bool { get }
}

extension RequestStep {
  func cancel() {}
  var needsWholeBody: Bool { true }
}

extension ProxyHandler {
  /// The steps that a request with a body needs, in order. With none, its body streams.
  func steps(for request: borrowing RequestHead, match: Match, debugMode: DebugMode?, at gateway: Gateway)
    -> [any RequestStep]
  {
    let mayBeJSON = RequestBody.mayBeJSON(request.headers)
    let steps: [(any RequestStep)?] = [
      mayBeJSON && match.dependsOnBody ? OperationMatch() : nil,
      RequestCheck(of: request, match: match, mode: match.requestMode(under: debugMode)),
      mayBeJSON ? WriteBackStep(of: request, match: match, debugMode: debugMode, gateway: gateway) : nil,
    ]
    return steps.compactMap(\.self)
  }
}
