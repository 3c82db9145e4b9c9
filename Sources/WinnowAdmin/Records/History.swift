import Foundation
import WinnowEngine
import WinnowProxy

/// A record as it is kept. Its bodies are not masked yet.
struct Exchange {
  /// Counts all exchanges, from 1.
  let sequence: Int
  let time: Date
  var record: ExchangeRecord

  /// About how much memory it holds on to.
  fileprivate var size: Int {
    let report = record.report
    let issues = report.issues.reduce(0) { $0 + 256 + $1.path.utf8.count + $1.message.utf8.count }
    let groups = report.groups.reduce(0) { $0 + 192 + $1.path.utf8.count + $1.first.utf8.count }
    return 1024 + issues + groups + (record.bodies.map { $0.before.capacity + ($0.after?.capacity ?? 0) } ?? 0)
  }
}

/// The newest exchanges. Those with issues are kept apart, so that clean traffic cannot push them out.
struct History {
  private var clean = BoundedQueue<Exchange>(capacity: listLength)
  private var withIssues = BoundedQueue<Exchange>(capacity: byteLimit)
  private var count = 0

  static var byteLimit: Int { 32 << 20 }
  /// How many of each kind the page lists.
  static var listLength: Int { 250 }
  private static var longestPath: Int { 256 }

  mutating func add(_ record: ExchangeRecord, at time: Date) {
    count += 1
    var exchange = Exchange(sequence: count, time: time, record: record)
    // A slice would keep the whole target alive, with its query.
    exchange.record.path = record.path.withUnsafeBufferPointer { Array($0.prefix(Self.longestPath))[...] }
    guard record.report.hasIssues else { return clean.append(exchange, size: 1) }
    var size = exchange.size
    if size > Self.byteLimit / 2 {
      exchange.record.bodies = nil
      size = exchange.size
    }
    withIssues.append(exchange, size: size)
  }

  func exchange(reportID: String) -> Exchange? { withIssues.newestFirst.first { $0.record.report.id == reportID } }

  /// Oldest first.
  func exchanges(after sequence: Int) -> [Exchange] {
    [clean, withIssues].flatMap { $0.newestFirst.prefix(Self.listLength).prefix { $0.sequence > sequence } }
      .sorted { $0.sequence < $1.sequence }
  }
}

/// Forgets its oldest elements once their sizes add up to more than its capacity.
private struct BoundedQueue<Element> {
  let capacity: Int
  private var slots: [(element: Element, size: Int)?] = []
  private var oldest = 0
  private var used = 0

  init(capacity: Int) { self.capacity = capacity }

  var newestFirst: some Sequence<Element> { slots[oldest...].reversed().lazy.compactMap { $0?.element } }

  mutating func append(_ element: Element, size: Int) {
    slots.append((element, size))
    used += size
    while used > capacity {
      used -= slots[oldest]?.size ?? 0
      slots[oldest] = nil
      oldest += 1
    }
    if oldest * 2 > slots.count {
      slots.removeFirst(oldest)
      oldest = 0
    }
  }
}
