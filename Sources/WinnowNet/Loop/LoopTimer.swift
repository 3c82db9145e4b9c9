import WinnowCore

/// A one-shot timer that can be started again. Its loop keeps it alive while it runs.
package final class LoopTimer {
  private let loop: EventLoop
  var action: () -> Void
  fileprivate var deadline = Instant(nanoseconds: 0)
  fileprivate var position: Int?
  /// How often it may still be put off.
  private var reprieves = 0

  package init(on loop: EventLoop, action: @escaping () -> Void = {}) {
    self.loop = loop
    self.action = action
  }

  /// Replaces the deadline, if there is one.
  package func start(after delay: Duration) { start(nanoseconds: delay.nanoseconds) }

  func start(nanoseconds: Int) {
    deadline = Instant(nanoseconds: loop.now.nanoseconds + nanoseconds)
    reprieves = nanoseconds >= 100_000_000 ? 3 : 0
    loop.timers.schedule(self)
  }

  /// A time-out that comes late shows that the process was stopped or starved. What it waits for may have arrived in
  /// time and lie unread, so it is put off until the sockets have had their turn.
  func fire() {
    let lateness = loop.now.nanoseconds - deadline.nanoseconds
    guard reprieves > 0, lateness > 10_000_000 else { return action() }
    reprieves -= 1
    deadline = Instant(nanoseconds: loop.now.nanoseconds + min(lateness + 50_000_000, 1_000_000_000))
    loop.timers.schedule(self)
  }

  package func cancel() {
    if let position { loop.timers.remove(at: position) }
  }
}

/// A binary heap. A deadline that moves later, as an idle time-out's does on every request, leaves its entry in place
/// until that comes due.
struct TimerHeap {
  private var entries: [(due: Instant, timer: LoopTimer)] = []

  var next: Instant? { entries.first?.due }

  mutating func popDue(at now: Instant) -> LoopTimer? {
    while let (due, timer) = entries.first, due <= now {
      remove(at: 0)
      if timer.deadline == due { return timer }
      schedule(timer)
    }
    return nil
  }

  fileprivate mutating func schedule(_ timer: LoopTimer) {
    if let position = timer.position {
      guard timer.deadline < entries[position].due else { return }
      entries[position].due = timer.deadline
      return settle(position)
    }
    timer.position = entries.count
    entries.append((timer.deadline, timer))
    settle(entries.count - 1)
  }

  fileprivate mutating func remove(at position: Int) {
    exchange(position, entries.count - 1)
    entries.removeLast().timer.position = nil
    if position < entries.count { settle(position) }
  }

  private mutating func settle(_ start: Int) {
    var index = start
    while index > 0, entries[index].due < entries[(index - 1) / 2].due {
      exchange(index, (index - 1) / 2)
      index = (index - 1) / 2
    }
    while 2 * index + 1 < entries.count {
      var child = 2 * index + 1
      if child + 1 < entries.count, entries[child + 1].due < entries[child].due { child += 1 }
      guard entries[child].due < entries[index].due else { return }
      exchange(index, child)
      index = child
    }
  }

  private mutating func exchange(_ first: Int, _ second: Int) {
    entries.swapAt(first, second)
    entries[first].timer.position = first
    entries[second].timer.position = second
  }
}
