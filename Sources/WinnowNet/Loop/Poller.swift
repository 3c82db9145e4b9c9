import CLinux
import Foundation

/// What a descriptor is watched for, or is ready for. The values are epoll's.
struct Events: OptionSet {
  let rawValue: UInt32

  static let readable = Events(rawValue: 0x1)
  static let writable = Events(rawValue: 0x4)
  /// Reported whether or not it was asked for.
  static let broken = Events(rawValue: 0x8 | 0x10)
  /// The peer has finished sending, though its last bytes may be unread.
  static let peerFinished = Events(rawValue: 0x2000)
}

/// Tells which descriptors are ready: epoll on Linux, and kqueue on macOS. A descriptor that is readable or writable
/// is reported for as long as it stays so. The other events may be reported only once.
protocol Poller: AnyObject {
  func add(_ descriptor: CInt, for events: Events)
  func change(_ descriptor: CInt, to events: Events)
  func remove(_ descriptor: CInt)
  /// Appends what is ready. A negative time-out waits for ever.
  func wait(milliseconds: CInt, ready: inout [(descriptor: CInt, events: Events)])
}

func makePoller() throws(NetError) -> any Poller {
  #if os(Linux)
    #if DEBUG
      if ProcessInfo.processInfo.environment["WINNOW_POLLER"] == "kqueue" { return try KqueuePoller() }
    #endif
    return try EpollPoller()
  #else
    return try KqueuePoller()
  #endif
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
