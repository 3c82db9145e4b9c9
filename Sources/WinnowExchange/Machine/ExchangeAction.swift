import WinnowCore
import WinnowHTTP

/// What the driver of an exchange does after an event. A claim is held until the response has left the process.
package enum ExchangeAction: ~Copyable {
  case wait
  /// Start the time after which `wentQuiet` happens, or start it again.
  case watchForQuiet
  /// Take no more of the request's body until it is forwarded.
  case pauseRequestBody
  case forward(RequestHead, HeldBody?)
  /// Drop the call in progress, and make this one.
  case forwardInstead(RequestHead)
  /// Make these requests, give each its answer, and then tell of `fetched`.
  case fetch([SideRequest])
  /// Run this, and tell of `worked`.
  case work(Work)
  case sendInterim(ResponseHead)
  /// Send a whole response, and finish.
  case send(ResponseHead, body: [UInt8], MemoryClaim?)
  /// Start a response with what there is of its body. As after `write`, tell of `clientIsReady` once it is.
  case begin(ResponseHead, length: Int?, pieces: [[UInt8]], MemoryClaim?)
  case write([UInt8])
  /// End a response that has begun, and finish.
  case end(last: [UInt8], [MemoryClaim])
  /// Cut a response that has begun short, and finish.
  case abort(last: [UInt8])
  case finish
}

/// What had come of a request's body while it was held.
package final class HeldBody {
  package let pieces: [[UInt8]]
  package let isComplete: Bool
  /// It stands for the copy that the call makes.
  package let claim: MemoryClaim

  init(_ pieces: [[UInt8]], isComplete: Bool, claim: MemoryClaim) {
    (self.pieces, self.isComplete, self.claim) = (pieces, isComplete, claim)
    claim.resize(to: pieces.reduce(0) { $0 + $1.count })
  }
}
