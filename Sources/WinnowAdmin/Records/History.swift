import WinnowEngine
import WinnowExchange

/// The newest exchanges. Those with issues are kept apart, so that clean traffic cannot push them out.
struct History {
  /// For each of the two kinds.
  static var byteLimit: Int { 32 << 20 }

  private var clean = Ring(length: 100)
  /// Thousands of small reports would fit in the byte limit, but they scatter the heap and slow every dirty request.
  private var withIssues = Ring(length: 500)
  private var count = 0

  mutating func add(_ exchange: KeptExchange) {
    count += 1
    exchange.sequence = count
    if exchange.record.report.hasAnyIssues { withIssues.add(exchange) } else { clean.add(exchange) }
  }

  /// Overwrites the exchange of the same number, if that is still kept.
  mutating func replace(with exchange: KeptExchange) {
    if exchange.record.report.hasAnyIssues { withIssues.replace(with: exchange) } else { clean.replace(with: exchange) }
  }

  mutating func removeAll() { (clean, withIssues) = (History().clean, History().withIssues) }

  func first(where isWanted: (KeptExchange) -> Bool) -> KeptExchange? {
    withIssues.newestFirst.first(where: isWanted) ?? clean.newestFirst.first(where: isWanted)
  }

  /// At most `limit` of each kind, oldest first.
  func exchanges(after sequence: Int = 0, limit: Int = .max) -> [KeptExchange] {
    [clean, withIssues].flatMap { $0.newestFirst.prefix(limit).prefix { $0.sequence > sequence } }
      .sorted { $0.sequence < $1.sequence }
  }
}

/// Slots that are overwritten in turn.
private struct Ring {
  private var slots: [KeptExchange?]
  private var sizes: [Int]
  private var oldest = 0
  private var end = 0
  private var bytes = 0

  init(length: Int) { (slots, sizes) = (Array(repeating: nil, count: length), Array(repeating: 0, count: length)) }

  var newestFirst: some Sequence<KeptExchange> { (oldest..<end).reversed().lazy.compactMap { slots[$0 % slots.count] } }

  mutating func add(_ exchange: KeptExchange) {
    if end - oldest == slots.count { forgetOldest() }
    end += 1
    store(exchange, at: (end - 1) % slots.count)
  }

  mutating func replace(with exchange: KeptExchange) {
    if let slot = slots.firstIndex(where: { $0?.sequence == exchange.sequence }) { store(exchange, at: slot) }
  }

  private mutating func store(_ exchange: KeptExchange, at slot: Int) {
    let size = exchange.byteCount
    bytes += size - sizes[slot]
    (slots[slot], sizes[slot]) = (exchange, size)
    while bytes > History.byteLimit { forgetOldest() }
  }

  private mutating func forgetOldest() {
    let slot = oldest % slots.count
    bytes -= sizes[slot]
    (slots[slot], sizes[slot]) = (nil, 0)
    oldest += 1
  }
}
