import Foundation

/// A reading of the monotonic clock. Arithmetic on it costs less than on `ContinuousClock`'s 128-bit instants.
@usableFromInline package struct Instant: Comparable, Sendable {
  @usableFromInline package let nanoseconds: Int

  @inlinable package init(nanoseconds: Int) { self.nanoseconds = nanoseconds }

  package static var now: Instant {
    var time = timespec()
    clock_gettime(CLOCK_MONOTONIC, &time)
    return Instant(nanoseconds: time.tv_sec * 1_000_000_000 + time.tv_nsec)
  }

  @inlinable package static func < (left: Instant, right: Instant) -> Bool { left.nanoseconds < right.nanoseconds }

  @inlinable package static func - (end: Instant, start: Instant) -> Duration {
    .nanoseconds(end.nanoseconds - start.nanoseconds)
  }
}

extension Duration {
  /// Capped at about thirty years, so that adding it to a clock reading cannot overflow.
  package var nanoseconds: Int { Int(min(attoseconds / 1_000_000_000, 1_000_000_000_000_000_000)) }

  package var milliseconds: Int { nanoseconds / 1_000_000 }
}
