import Foundation

/// A value behind a lock. ThreadSanitizer cannot see the standard library's `Mutex` on Linux, and reports each use of
/// one as a race.
public final class Locked<Value>: @unchecked Sendable {
  @usableFromInline let lock = NSLock()
  @usableFromInline var value: Value

  public init(_ value: Value) { self.value = value }

  @inlinable public func withLock<Result>(_ body: (inout Value) -> Result) -> Result {
    lock.lock()
    defer { lock.unlock() }
    return body(&value)
  }
}
