import CLinux
import Foundation

/// The poller for macOS, whose `poll` says nothing about a socket that is neither read nor written.
///
/// kqueue reports a peer's close or reset only through a filter, so every descriptor has a read filter. While the
/// descriptor is not being read, that filter has `EV_CLEAR`: it fires once for each change, and unread bytes do not
/// keep waking the loop.
final class KqueuePoller: Poller {
  private let queue: CInt
  private var watched: [CInt: Events] = [:]
  private var results: [kevent] = Array(repeating: kevent(), count: 64)

  init() throws(NetError) {
    queue = kqueue()
    guard queue >= 0 else { throw NetError(failedTo: "start an event loop") }
  }

  deinit { close(queue) }

  func add(_ descriptor: CInt, for events: Events) {
    watched[descriptor] = events
    addReadFilter(to: descriptor, for: events)
    if events.contains(.writable) { control(descriptor, EVFILT_WRITE, EV_ADD) }
  }

  func change(_ descriptor: CInt, to events: Events) {
    let changed = events.symmetricDifference(watched.updateValue(events, forKey: descriptor) ?? [])
    if changed.contains(.readable) {
      // Adding a filter again would leave its `EV_CLEAR` as it was.
      control(descriptor, EVFILT_READ, EV_DELETE)
      addReadFilter(to: descriptor, for: events)
    }
    if changed.contains(.writable) {
      control(descriptor, EVFILT_WRITE, events.contains(.writable) ? EV_ADD : EV_DELETE)
    }
  }

  func remove(_ descriptor: CInt) {
    control(descriptor, EVFILT_READ, EV_DELETE)
    if watched.removeValue(forKey: descriptor)?.contains(.writable) == true {
      control(descriptor, EVFILT_WRITE, EV_DELETE)
    }
  }

  func wait(milliseconds: CInt, ready: inout [(descriptor: CInt, events: Events)]) {
    var timeout = timespec(tv_sec: Int(milliseconds / 1000), tv_nsec: Int(milliseconds % 1000) * 1_000_000)
    let room = CInt(results.count)
    let count =
      milliseconds < 0 ? kevent(queue, nil, 0, &results, room, nil) : kevent(queue, nil, 0, &results, room, &timeout)
    for result in results.prefix(max(0, Int(count))) {
      let descriptor = CInt(result.ident)
      let events = Self.events(of: result).intersection((watched[descriptor] ?? []).union(.broken))
      if !events.isEmpty { ready.append((descriptor, events)) }
    }
  }

  private static func events(of result: kevent) -> Events {
    let isRead = CInt(result.filter) == EVFILT_READ
    var events: Events = isRead ? .readable : .writable
    guard CInt(result.flags) & EV_EOF != 0 else { return events }
    if isRead { events.insert(.peerFinished) }
    // With `EV_EOF`, these flags hold the socket's error.
    if result.fflags != 0 { events.insert(.broken) }
    return events
  }

  private func addReadFilter(to descriptor: CInt, for events: Events) {
    control(descriptor, EVFILT_READ, events.contains(.readable) ? EV_ADD : EV_ADD | EV_CLEAR)
  }

  /// One change for each call, since kqueue drops those that follow a failed one. libcurl may have closed the socket.
  private func control(_ descriptor: CInt, _ filter: CInt, _ flags: CInt) {
    var change = kevent(
      ident: UInt(descriptor), filter: Int16(filter), flags: UInt16(flags), fflags: 0, data: 0, udata: nil)
    _ = kevent(queue, &change, 1, nil, 0, nil)
  }
}
