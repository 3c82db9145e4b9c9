import Synchronization

/// The bytes that all exchanges together hold for filtering (`limits.buffered`).
final class MemoryBudget: Sendable {
  fileprivate let used = Atomic(0)
}

/// One exchange's share of the budget, which is given back when the claim is released. One thread uses it at a time.
final class MemoryClaim: @unchecked Sendable {
  private let budget: MemoryBudget
  private let limit: Int
  private var size = 0

  init(on budget: MemoryBudget, limit: Int) {
    self.budget = budget
    self.limit = limit
  }

  deinit { budget.used.subtract(size, ordering: .relaxed) }

  /// What no one has claimed.
  var available: Int { max(0, limit - budget.used.load(ordering: .relaxed)) }

  func grow(by count: Int) throws(BodyFault) {
    size += count
    guard budget.used.add(count, ordering: .relaxed).newValue > limit else { return }
    resize(to: size - count)
    throw .overBudget
  }

  /// Accounts for memory that is in use already, so it cannot fail.
  func resize(to count: Int) {
    budget.used.add(count - size, ordering: .relaxed)
    size = count
  }
}
