import WinnowCore

/// What a stream's `ItemFilter` has still to do. It has one round at a time, and none while the client is behind.
final class ItemBacklog {
  private let filter: ItemFilter
  private var input: [UInt8] = []
  private var ending: ItemFilter.Ending?
  /// Whether there is input or an ending that the filter has not had.
  private var hasNews = false
  /// Whether the last round left work that is too much for an event loop.
  private var isBehind = false
  private var isBusy = false
  /// For the start of the stream, if that was buffered, and for large items that are on their way to the client.
  private(set) var claims: [MemoryClaim]

  init(_ filter: ItemFilter, claim: MemoryClaim?) { (self.filter, claims) = (filter, claim.map { [$0] } ?? []) }

  var isEmpty: Bool { !isBusy && !isBehind && !hasNews }

  func add(_ bytes: consuming [UInt8], ending: ItemFilter.Ending?) {
    if input.isEmpty { input = bytes } else { input += bytes }
    (self.ending, hasNews) = (ending, true)
  }

  /// For when the client has taken all that it was given. Nil if there is nothing to start.
  func nextRound() -> Work? {
    if isEmpty { claims = [] }
    guard !isBusy, !isEmpty else { return nil }
    defer { (input, hasNews, isBusy) = ([], false, true) }
    return Work(isSmall: !isBehind) { [filter, input, ending, isBehind] in
      .items(filter.run(input, ending: ending, with: $0.filter, isOnLoop: !isBehind))
    }
  }

  func finishRound(_ batch: ItemBatch) {
    (isBusy, isBehind) = (false, batch.status == .hasBacklog)
    claims += batch.claims
  }
}
