import WinnowCore

/// Chooses the exchanges of one thread that get a closer look than every exchange needs: all of them, until that would
/// slow a busy proxy.
struct Allowance {
  private var bytes = Self.most
  private var lastFilled = Instant(nanoseconds: 0)

  /// As much as the live page can hold.
  private static var most: Int { 32 << 20 }
  private static var bytesPerMillisecond: Int { 4 << 10 }
  /// What an exchange costs beside its body.
  private static var overhead: Int { 32 << 10 }

  mutating func admits(at now: Instant) -> Bool {
    let milliseconds = (now.nanoseconds - lastFilled.nanoseconds) / 1_000_000
    if milliseconds > 0 { (bytes, lastFilled) = (min(bytes + milliseconds * Self.bytesPerMillisecond, Self.most), now) }
    guard bytes > 0 else { return false }
    bytes -= Self.overhead
    return true
  }

  mutating func charge(forBodyOf size: Int) { bytes -= min(size, Self.most / 8) }
}
