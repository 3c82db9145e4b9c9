import WinnowCore
import WinnowEngine
import WinnowHTTP

/// Runs the rounds of an `ItemFilter` for an exchange: one at a time, as fast as the client reads, and off the loop when
/// they are long.
final class ItemRelay {
  private let filter: ItemFilter
  private let handler: ProxyHandler
  private let responder: any Responder
  private var exchange: Exchange?

  private var input: [UInt8] = []
  private var ending: ItemFilter.Ending?
  /// Whether there is input or an ending that the filter has not had.
  private var hasNews = false
  private var hasBacklog = false
  private var isBusy = false
  /// For the start of the stream, if that was buffered, and for large items that are on their way to the client.
  private var claims: [MemoryClaim]

  init(
    _ filter: ItemFilter, for exchange: Exchange, handler: ProxyHandler, responder: any Responder, claim: MemoryClaim?
  ) {
    self.filter = filter
    self.exchange = exchange
    self.handler = handler
    self.responder = responder
    claims = claim.map { [$0] } ?? []
  }

  /// Whether the upstream is to be held back.
  var isCongested: Bool { isBusy || hasBacklog || hasNews || responder.isCongested }

  func take(_ bytes: consuming [UInt8], ending: ItemFilter.Ending?) {
    if input.isEmpty { input = bytes } else { input += bytes }
    (self.ending, hasNews) = (ending, true)
    proceed()
  }

  /// For when the client can take more.
  func resume() {
    proceed()
    if !isCongested { exchange?.itemsCaughtUp() }
  }

  func cancel() {
    exchange = nil
    if !claims.isEmpty { responder.hold(Box(claims)) }
  }

  /// Starts the next round, if there is work for one and the client can take more.
  private func proceed() {
    guard !isBusy, exchange != nil, !responder.isCongested else { return }
    guard hasNews || hasBacklog else { return claims = [] }
    (isBusy, hasNews) = (true, false)
    var bytes: [UInt8] = []
    swap(&bytes, &input)
    guard hasBacklog else {
      deliver(filter.run(bytes, ending: ending, with: handler.engine, isOnLoop: true))
      return proceed()
    }
    handler.filterElsewhere { [filter, ending, bytes] in
      filter.run(bytes, ending: ending, with: $0.filter, isOnLoop: false)
    } completion: { [self] batch in
      deliver(batch)
      resume()
    }
  }

  private func deliver(_ batch: ItemBatch) {
    hasBacklog = batch.status == .hasBacklog
    claims += batch.claims
    exchange?.itemsFiltered(batch)
    isBusy = false
  }
}
