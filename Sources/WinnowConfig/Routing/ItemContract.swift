import WinnowEngine

/// What each item of a stream is held to.
package final class ItemContract: Sendable {
  /// For a line, or for the data of an event whose name is not in `byEvent`.
  package let contract: Contract?
  /// By the name of an event, the contract of its data. Nil where that is plain text.
  package let byEvent: [[UInt8]: Contract?]
  /// For an object of an event's `event`, `id` and `retry`.
  package let fields: Contract?
  /// Set for a route's `each`, whose default mode is not that of the document.
  package let mode: Mode?
  /// Each that an item can be held to.
  package let all: [Contract]
  package let hasWriteOnly: Bool
  /// For the first items, by `prefixItems`. Nil where one has no contract.
  private let first: [ItemContract?]

  package init(
    _ contract: Contract?, byEvent: [[UInt8]: Contract?] = [:], fields: Contract? = nil, mode: Mode? = nil,
    after first: [ItemContract?] = []
  ) {
    self.contract = contract
    self.byEvent = byEvent
    self.fields = fields
    self.mode = mode
    self.first = first
    all = ([contract] + byEvent.values).compactMap(\.self) + first.flatMap { $0?.all ?? [] }
    hasWriteOnly = all.contains(where: \.hasWriteOnly)
  }

  /// That of the item at a position in the stream.
  package subscript(position: Int) -> ItemContract? { position < first.count ? first[position] : self }
}
