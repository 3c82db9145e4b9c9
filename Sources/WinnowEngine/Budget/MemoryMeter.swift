import Foundation
import WinnowCore

/// The part of the proxy's memory budget that filtering one body may use.
package struct MemoryShare {
  let claim: MemoryClaim
  let prepaid: Int

  /// - Parameter prepaid: How much of the claim is set aside for the filter already. Past that, the claim grows.
  package init(_ claim: MemoryClaim, prepaid: Int) { (self.claim, self.prepaid) = (claim, prepaid) }
}

/// Counts the memory that a thread takes while it filters a body.
///
/// Every `Buffer` reports its growth to its thread's meter, so code that keeps its data in buffers is counted without
/// doing anything. Once too much is taken, the work budget runs out, which stops the body.
final class MemoryMeter {
  let budget = Budget.allocate()
  /// What has been taken and not freed, over all bodies.
  var held = 0
  private var used = 0
  private var limit = 0
  private var paid = 0
  private var claim: MemoryClaim?

  /// What a thread may take without being counted, for the tables that any body needs.
  private static var allowance: Int { 512 << 10 }

  private static let key: pthread_key_t = {
    var key = pthread_key_t()
    pthread_key_create(&key, nil)
    return key
  }()

  /// SAFETY: `measure` sets the slot, and keeps the meter alive until it has put back what was there.
  private static var current: MemoryMeter? {
    pthread_getspecific(key).map { Unmanaged<MemoryMeter>.fromOpaque($0).takeUnretainedValue() }
  }

  deinit { budget.deallocate() }

  @inline(always)
  func measure<Result>(limit: Int, share: MemoryShare?, _ work: () -> Result) -> Result {
    (used, self.limit, paid, claim) = (-Self.allowance, limit, share?.prepaid ?? .max, share?.claim)
    let outer = pthread_getspecific(Self.key)
    pthread_setspecific(Self.key, Unmanaged.passUnretained(self).toOpaque())
    defer {
      pthread_setspecific(Self.key, outer)
      claim = nil
    }
    return work()
  }

  /// For memory that has not been taken yet.
  static func request(_ count: Int) throws(Halt) {
    guard let meter = current, !meter.add(count) else { return }
    meter.subtract(count)
    throw .tooLarge
  }

  /// For memory that is taken in any case, or by code that cannot throw. Says whether there is room for it.
  @discardableResult
  static func record(_ count: Int) -> Bool {
    guard let meter = current, !meter.add(count) else { return true }
    meter.budget.runOutOfMemory()
    return false
  }

  static func release(_ count: Int) { current?.subtract(count) }

  /// Says whether there is room for all that is used.
  private func add(_ count: Int) -> Bool {
    (used, held) = (used + count, held + count)
    // Growing leaves blocks behind in the allocator, and the last step may overrun the budget.
    let cost = used + min(used / 4, 16 << 20)
    guard cost <= limit else { return false }
    guard cost > paid else { return true }
    guard claim?.tryGrow(by: cost - paid, orGiveBack: paid) == true else {
      // The body is given up, and its buffers are about to be freed.
      limit = .min
      return false
    }
    paid = cost
    return true
  }

  private func subtract(_ count: Int) { (used, held) = (used - count, held - count) }
}
