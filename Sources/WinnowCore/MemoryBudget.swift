import Synchronization

/// The bytes that all exchanges together hold for filtering (`limits.buffered`).
package final class MemoryBudget: Sendable {
  fileprivate let used = Atomic(0)

  package init() {}
}

/// One exchange's share of the budget, which is given back when the claim is released. One thread uses it at a time.
package final class MemoryClaim: @unchecked Sendable {
  private let budget: MemoryBudget
  private let limit: Int
  package private(set) var size = 0

  package init(on budget: MemoryBudget, limit: Int) {
    self.budget = budget
    self.limit = limit
  }

  deinit { budget.used.subtract(size, ordering: .relaxed) }

  /// Says whether the budget had room. If not, the claim stays as it was.
  package func tryGrow(by count: Int) -> Bool {
    size += count
    guard budget.used.add(count, ordering: .relaxed).newValue > limit else { return true }
    resize(to: size - count)
    return false
  }

  /// Accounts for memory that is in use already, so it cannot fail.
  package func resize(to count: Int) {
    budget.used.add(count - size, ordering: .relaxed)
    size = count
  }
}
