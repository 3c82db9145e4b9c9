import WinnowCore
import WinnowEngine
import WinnowHTTP

/// How far an exchange has come, with all that it holds at that point.
///
///     unsent → awaitingHead → buffering → (lookingUp) → filtering → finished
///                    └────────────┴─→ streaming or filteringItems ───┘
///
/// A body that pauses goes from `buffering` to `relaying`, and on from there in the same ways.
enum ExchangePhase {
  case unsent
  case awaitingHead
  /// The client is resuming a body by its date, or a stream. `whole` asks for all of it, in case the filter changed it.
  indirect case awaitingRange(whole: RequestHead)
  case buffering(HeldResponse)
  case relaying(HeldResponse)
  indirect case lookingUp(HeldResponse, found: [String: Lookup], awaited: Int)
  case filtering(HeldResponse)
  case filteringItems
  case streaming
  case finished

  var held: HeldResponse? {
    switch self {
    case .buffering(let held), .relaying(let held), .lookingUp(let held, _, _), .filtering(let held): held
    case .unsent, .awaitingHead, .awaitingRange, .filteringItems, .streaming, .finished: nil
    }
  }

  var hasWholeBody: Bool { if case .buffering = self { false } else { held != nil } }

  /// Whether the client has had a head, so that no error can be sent in its place.
  var hasResponseBegun: Bool {
    switch self {
    case .unsent, .awaitingHead, .awaitingRange: false
    case .buffering, .relaying, .lookingUp, .filtering: held?.hasHeadLeft == true
    case .filteringItems, .streaming, .finished: true
    }
  }
}

/// What an exchange does after an event.
enum ExchangeAction: ~Copyable {
  case wait
  case forward(RequestHead)
  /// Drop the call in progress, and make this one.
  case forwardInstead(RequestHead)
  /// Start the time after which `upstreamWentQuiet` happens, or start it again.
  case watchForQuiet
  case lookUp(for: Contract)
  case filter(FilterJob)
  /// Send a whole response, and finish. The claim is held until it has left.
  case send(ResponseHead, body: [UInt8], MemoryClaim?)
  /// Start a response with what there is of its body.
  case begin(ResponseHead, length: Int?, pieces: [[UInt8]], MemoryClaim?)
  /// Start a response whose report is still to come, with what there is of its body.
  case beginLate(ResponseHead, [UInt8])
  case filterItems(StreamStart)
  /// Give the item filter the upstream's next bytes, and the ending if there are no more.
  case relayItems([UInt8], ItemFilter.Ending?)
  case write([UInt8])
  /// End a response that has begun, and finish.
  case end(last: [UInt8], MemoryClaim?)
  /// Cut a response that has begun short, and finish.
  case abort
  case finish
}
