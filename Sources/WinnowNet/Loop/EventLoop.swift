import Foundation
import WinnowCore

protocol Watcher: AnyObject {
  func ready(_ descriptor: CInt, for events: Events)
}

/// Work that waits until every ready socket has had its event. Doing one kind of work for many requests in a row keeps
/// its code in the processor's cache.
protocol BatchedWork: AnyObject {
  func runBatched()
}

/// One thread's sockets and timers. Only `post` may be called from another thread.
package final class EventLoop: @unchecked Sendable {
  private struct Watch {
    var watcher: (any Watcher)?
    var events: Events = []
    /// The turn in which the watch began. Events from that turn were meant for an earlier holder of the number.
    var turn = 0
  }

  /// The time at the start of this turn.
  private(set) var now = Instant.now
  let scratch = ReadBuffer()
  /// For input that is decrypted into `scratch`.
  private(set) lazy var encryptedScratch = ReadBuffer()
  var timers = TimerHeap()

  private let poller: any Poller
  /// A byte sent through these ends the wait for events.
  private let wakeUp: (sender: Socket, receiver: Socket)
  private let inbox = Locked<[@Sendable () -> Void]>([])
  private var watches: [Watch] = []
  private var deferred: [() -> Void] = []
  private var batched: [any BatchedWork] = []
  private(set) var turn = 0
  private var isRunning = true

  init() throws(NetError) {
    poller = try makePoller()
    wakeUp = try Socket.pair()
  }

  deinit {
    wakeUp.sender.release()
    wakeUp.receiver.release()
  }

  /// Runs a task on the loop's thread.
  package func post(_ task: @escaping @Sendable () -> Void) {
    let isFirst = inbox.withLock {
      $0.append(task)
      return $0.count == 1
    }
    if isFirst { wakeUp.sender.sendByte() }
  }

  /// Runs a task once the present event has been handled, and so outside of any libcurl callback.
  package func later(_ task: @escaping () -> Void) { deferred.append(task) }

  func batch(_ work: any BatchedWork) { batched.append(work) }

  func watch(_ descriptor: CInt, for events: Events, by watcher: any Watcher) {
    let index = Int(descriptor)
    if index >= watches.count { watches += repeatElement(Watch(), count: index + 1 - watches.count) }
    if watches[index].watcher == nil {
      watches[index].turn = turn
      poller.add(descriptor, for: events)
    } else if watches[index].events != events {
      poller.change(descriptor, to: events)
    }
    watches[index].watcher = watcher
    watches[index].events = events
  }

  /// Must come before the descriptor is closed.
  func unwatch(_ descriptor: CInt) {
    guard watches.indices.contains(Int(descriptor)), watches[Int(descriptor)].watcher.take() != nil else { return }
    poller.remove(descriptor)
  }

  /// Carries a watch over to a new socket that has taken its descriptor's number.
  func renewWatch(_ descriptor: CInt) {
    guard watches.indices.contains(Int(descriptor)), let watcher = watches[Int(descriptor)].watcher else { return }
    unwatch(descriptor)
    watch(descriptor, for: watches[Int(descriptor)].events, by: watcher)
  }

  func stop() { isRunning = false }

  func run() {
    watch(wakeUp.receiver.descriptor, for: .readable, by: self)
    var ready: [(descriptor: CInt, events: Events)] = []
    while isRunning {
      ready.removeAll(keepingCapacity: true)
      poller.wait(milliseconds: timeout, ready: &ready)
      withAutoreleasePool { runTurn(ready) }
    }
    watches = []
    timers = TimerHeap()
  }

  private func runTurn(_ ready: [(descriptor: CInt, events: Events)]) {
    turn += 1
    now = .now
    for (descriptor, events) in ready {
      let watch = watches[Int(descriptor)]
      if watch.turn != turn { watch.watcher?.ready(descriptor, for: events) }
      runDeferred()
    }
    runBatched()
    // Timers started from here on belong to the next turn, so one that keeps restarting cannot starve the sockets.
    let cutoff = now
    now = Instant(nanoseconds: cutoff.nanoseconds + 1)
    while let timer = timers.popDue(at: cutoff) {
      timer.fire()
      runDeferred()
    }
    runBatched()
  }

  private var timeout: CInt {
    guard let next = timers.next else { return -1 }
    return next <= now ? 0 : CInt(clamping: max(0, next.nanoseconds - Instant.now.nanoseconds + 999_999) / 1_000_000)
  }

  private func runBatched() {
    var index = 0
    while index < batched.count {
      let work = batched[index]
      work.runBatched()
      runDeferred()
      index += 1
    }
    batched.removeAll(keepingCapacity: true)
  }

  private func runDeferred() {
    while !deferred.isEmpty {
      let tasks = deferred
      deferred = []
      for task in tasks { task() }
    }
  }
}

extension EventLoop: Watcher {
  func ready(_ descriptor: CInt, for events: Events) {
    _ = wakeUp.receiver.receive(into: scratch) { _ in }
    let tasks = inbox.withLock { tasks in
      defer { tasks = [] }
      return tasks
    }
    for task in tasks { task() }
  }
}

extension WorkerPool {
  /// Runs `work` on one of the threads, and then `completion` on the loop.
  package func run<Result: Sendable>(
    _ work: @escaping @Sendable (State) -> Result, thenOn loop: EventLoop, completion: @escaping (Result) -> Void
  ) {
    // The closure crosses to the pool and back without being called there.
    nonisolated(unsafe) let completion = completion
    submit { state in
      let result = work(state)
      loop.post { completion(result) }
    }
  }
}
