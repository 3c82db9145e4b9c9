import WinnowExchange
import WinnowHTTP
import WinnowNet

/// Where answers come from. libcurl is one source; anything that reports to the delegate as it does can stand in for it.
protocol Upstream: AnyObject {
  /// Nil if no call can be made for lack of descriptors.
  func call(_ request: RequestHead, expectsJSON: Bool, delegate: any UpstreamDelegate) -> (any UpstreamCall)?
}

extension UpstreamClient: Upstream {
  func call(_ request: RequestHead, expectsJSON: Bool, delegate: any UpstreamDelegate) -> (any UpstreamCall)? {
    request.headers.contains(.upgrade)
      ? startTunnel(request, delegate: delegate) : start(request, expectsJSON: expectsJSON, delegate: delegate)
  }
}
