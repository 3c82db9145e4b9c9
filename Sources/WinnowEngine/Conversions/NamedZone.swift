import Foundation
import Synchronization

/// A zone of the IANA database. Foundation is slow and takes a lock, so the days far from any change of the clocks are
/// remembered, for all threads.
final class NamedZone: @unchecked Sendable {
  private let zone: TimeZone
  /// A day in the upper half of each, and its offset in the lower. A newcomer evicts the day in its slot.
  ///
  /// SAFETY: it lives as long as the zone, has `slotCount` entries, and is indexed under a mask.
  private let steadyDays = UnsafeMutablePointer<Atomic<Int64>>.allocate(capacity: slotCount)

  /// Ninety years.
  private static var slotCount: Int { 1 << 15 }

  init(_ zone: TimeZone) {
    self.zone = zone
    for slot in 0..<Self.slotCount { (steadyDays + slot).initialize(to: Atomic(.min)) }
  }

  deinit { steadyDays.deallocate() }

  /// A time that a change of the clocks skips or repeats has the offset from before it, as in RFC 5545, 3.3.5.
  func secondsAhead(at time: CalendarTime) -> Int {
    let day = time.date.daysFrom1970
    let slot = steadyDays + (day & (Self.slotCount - 1))
    let known = slot.pointee.load(ordering: .relaxed)
    if known >> 32 == day { return Int(Int32(truncatingIfNeeded: known)) }
    let early = secondsAhead(atInstant: (day - 1) * 86400)
    if early == secondsAhead(atInstant: (day + 2) * 86400) {
      slot.pointee.store(Int64(day) << 32 | Int64(UInt32(truncatingIfNeeded: early)), ordering: .relaxed)
      return early
    }
    let local = time.secondsFrom1970
    let (before, after) = (secondsAhead(atInstant: local - 86400), secondsAhead(atInstant: local + 86400))
    let hasChanged =
      secondsAhead(atInstant: local - before) != before && secondsAhead(atInstant: local - after) == after
    return hasChanged ? after : before
  }

  private func secondsAhead(atInstant seconds: Int) -> Int {
    zone.secondsFromGMT(for: Date(timeIntervalSince1970: Double(seconds)))
  }
}
