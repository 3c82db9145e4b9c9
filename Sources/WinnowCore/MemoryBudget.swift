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

  /// Says whether the budget had room.
  /// - Parameter spare: What to give back if it had not. That is one step with failing, so that of several claims which
  ///   are too large together, the last has the room of the others.
  package func tryGrow(by count: Int, orGiveBack spare: Int = 0) -> Bool {
    var used = budget.used.load(ordering: .relaxed)
    while true {
      let fits = used + count <= limit
      let change = fits ? count : -min(spare, size)
      let (isDone, found) = budget.used.compareExchange(expected: used, desired: used + change, ordering: .relaxed)
      used = found
      guard isDone else { continue }
      size += change
      return fits
    }
  }

  /// Accounts for memory that is in use already, so it cannot fail.
  package func resize(to count: Int) {
    budget.used.add(count - size, ordering: .relaxed)
    size = count
  }
}
