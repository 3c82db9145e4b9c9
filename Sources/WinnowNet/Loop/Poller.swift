import CLinux
import Foundation

/// What a descriptor is watched for, or is ready for.
struct Events: OptionSet {
  let rawValue: UInt32

  // epoll and poll give these the same values.
  static let readable = Events(rawValue: UInt32(POLLIN))
  static let writable = Events(rawValue: UInt32(POLLOUT))
  /// Reported whether or not it was asked for.
  static let broken = Events(rawValue: UInt32(POLLERR | POLLHUP | POLLNVAL))
  #if os(Linux)
    /// The peer has finished sending, though its last bytes may be unread.
    static let peerFinished = Events(rawValue: EPOLLRDHUP.rawValue)
  #else
    static let peerFinished = Events([])
  #endif
}

/// Level-triggered readiness, from epoll on Linux and from poll(2) elsewhere.
protocol Poller: AnyObject {
  func add(_ descriptor: CInt, for events: Events)
  func change(_ descriptor: CInt, to events: Events)
  func remove(_ descriptor: CInt)
  /// Appends what is ready. A negative time-out waits for ever.
  func wait(milliseconds: CInt, ready: inout [(descriptor: CInt, events: Events)])
}

/// `WINNOW_POLLER=poll` runs the portable poller on Linux too.
func makePoller() throws(NetError) -> any Poller {
  #if os(Linux)
    if getenv("WINNOW_POLLER").map({ String(cString: $0) }) != "poll" { return try EpollPoller() }
  #endif
  return PortablePoller()
}

private final class PortablePoller: Poller {
  private var entries: [pollfd] = []
  private var positions: [CInt: Int] = [:]

  func add(_ descriptor: CInt, for events: Events) {
    remove(descriptor)
    positions[descriptor] = entries.count
    entries.append(pollfd(fd: descriptor, events: Int16(events.rawValue), revents: 0))
  }

  func change(_ descriptor: CInt, to events: Events) {
    if let position = positions[descriptor] { entries[position].events = Int16(events.rawValue) }
  }

  func remove(_ descriptor: CInt) {
    guard let position = positions.removeValue(forKey: descriptor), let last = entries.popLast(),
      position < entries.count
    else { return }
    entries[position] = last
    positions[last.fd] = position
  }

  func wait(milliseconds: CInt, ready: inout [(descriptor: CInt, events: Events)]) {
    guard poll(&entries, nfds_t(entries.count), milliseconds) > 0 else { return }
    for entry in entries where entry.revents != 0 {
      ready.append((entry.fd, Events(rawValue: UInt32(UInt16(bitPattern: entry.revents)))))
    }
  }
}

#if os(Linux)
  private final class EpollPoller: Poller {
    private let queue: CInt
    private var results = [epoll_event](repeating: epoll_event(), count: 64)

    init() throws(NetError) {
      queue = epoll_create1(CInt(EPOLL_CLOEXEC))
      guard queue >= 0 else { throw NetError(failedTo: "start an event loop") }
    }

    deinit { close(queue) }

    func add(_ descriptor: CInt, for events: Events) { control(EPOLL_CTL_ADD, descriptor, events) }
    func change(_ descriptor: CInt, to events: Events) { control(EPOLL_CTL_MOD, descriptor, events) }
    func remove(_ descriptor: CInt) { control(EPOLL_CTL_DEL, descriptor, []) }

    func wait(milliseconds: CInt, ready: inout [(descriptor: CInt, events: Events)]) {
      let count = epoll_wait(queue, &results, CInt(results.count), milliseconds)
      for result in results.prefix(max(0, Int(count))) {
        ready.append((result.data.fd, Events(rawValue: result.events)))
      }
    }

    private func control(_ operation: CInt, _ descriptor: CInt, _ events: Events) {
      var event = epoll_event(events: events.rawValue, data: epoll_data_t(fd: descriptor))
      epoll_ctl(queue, operation, descriptor, &event)
    }
  }
#endif
