import WinnowHTTP

/// How far an exchange has come, with all that it holds at that point.
///
///     (holdingRequest) → awaitingHead → buffering → (lookingUp) → filtering → finished
///                             └────────────┴─→ streaming or filteringItems ───┘
///
/// A body that pauses goes from `buffering` to `relaying`, and on from there in the same ways.
enum ExchangePhase {
  case holdingRequest(HeldRequest)
  case awaitingHead
  /// The client is resuming a body by its date, or a stream. `whole` asks for all of it, in case the filter changed it.
  indirect case awaitingRange(whole: RequestHead)
  case buffering(HeldResponse)
  case relaying(HeldResponse)
  case lookingUp(HeldResponse)
  case filtering(HeldResponse)
  case filteringItems(ItemBacklog)
  case streaming
  case finished

  var response: HeldResponse? {
    switch self {
    case .buffering(let held), .relaying(let held), .lookingUp(let held), .filtering(let held): held
    case .holdingRequest, .awaitingHead, .awaitingRange, .filteringItems, .streaming, .finished: nil
    }
  }

  var hasWholeBody: Bool { if case .buffering = self { false } else { response != nil } }

  /// Whether the client has had a head, so that no error can be sent in its place.
  var hasResponseBegun: Bool {
    switch self {
    case .holdingRequest, .awaitingHead, .awaitingRange: false
    case .buffering, .relaying, .lookingUp, .filtering: response?.hasHeadLeft == true
    case .filteringItems, .streaming, .finished: true
    }
  }
}
