import Foundation
import Synchronization

/// The bytes that all exchanges together hold for filtering (`limits.buffered`).
package final class MemoryBudget: Sendable {
  fileprivate let used = Atomic(0)
  /// What has been given back, and is still to be freed.
  fileprivate let leaving = Atomic(0)

  package init() {}
}

/// One exchange's share of the budget, which is given back when the claim is released. One thread uses it at a time.
package final class MemoryClaim: @unchecked Sendable {
  private let budget: MemoryBudget
  private let limit: Int
  package private(set) var size = 0
  private var leaving = 0

  package init(on budget: MemoryBudget, limit: Int) {
    self.budget = budget
    self.limit = limit
  }

  deinit { resize(to: 0) }

  /// Says whether the budget had room.
  /// - Parameter spare: What to give back if it had not. That is one step with failing, so that of several claims which
  ///   are too large together, the last has the room of the others. It waits a moment for them to call `didFree`.
  package func tryGrow(by count: Int, orGiveBack spare: Int = 0) -> Bool {
    var used = budget.used.load(ordering: .relaxed)
    while true {
      let fits = used + count <= limit
      let change = fits ? count : -min(spare, size)
      let (isDone, found) = budget.used.compareExchange(expected: used, desired: used + change, ordering: .relaxed)
      used = found
      guard isDone else { continue }
      size += change
      if fits {
        for _ in 0..<200 {
          let leaving = budget.leaving.load(ordering: .relaxed)
          guard leaving > 0, used + count + leaving > limit else { break }
          usleep(500)
        }
      } else {
        leaving -= change
        budget.leaving.subtract(change, ordering: .relaxed)
      }
      return fits
    }
  }

  /// The memory that `tryGrow` gave back is free now.
  package func didFree() {
    if leaving > 0 { budget.leaving.subtract(leaving, ordering: .relaxed) }
    leaving = 0
  }

  /// Accounts for memory that is in use already, so it cannot fail.
  package func resize(to count: Int) {
    didFree()
    budget.used.add(count - size, ordering: .relaxed)
    size = count
  }
}
