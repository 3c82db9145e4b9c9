import CCurl
import Foundation
import WinnowCore

/// A libcurl multi handle, driven by the loop through the socket API.
final class Multi: Watcher, BatchedWork {
  private static let capacity = 16

  let loop: EventLoop
  /// Whether libcurl is on the stack. It refuses most calls from inside its own callbacks.
  private(set) var isBusy = false
  /// How much body the jobs have received for the present event.
  var bodyBytes = 0

  /// SAFETY: it lives as long as this object, and only the loop's thread uses it or the messages that it hands out.
  private let handle: UnsafeMutableRawPointer
  private let timer: LoopTimer
  /// Watches connections between requests, which saves two system calls on each over removing and adding them.
  private lazy var idleWatcher = ActionWatcher { [unowned self] in dropIdleConnection($0) }
  /// Watches connections whose upload goes on while their response is paused.
  private lazy var uploadWatcher = ActionWatcher { [unowned self] in act(on: $0, events: CURL_CSELECT_OUT) }
  private var isBatched = false
  private var jobs: [CurlJob] = []
  private var deadConnections = 0
  private var lastUsed: Instant

  /// Transfers past a `connectionLimit` wait for their turn.
  init?(on loop: EventLoop, connectionLimit: Int? = nil) {
    guard let handle = curl_multi_init() else { return nil }
    self.handle = handle
    self.loop = loop
    lastUsed = loop.now
    timer = LoopTimer(on: loop)
    timer.action = { [unowned self] in act(on: CURL_SOCKET_TIMEOUT, events: 0) }
    // The default follows the number of transfers down, closing connections that are wanted a moment later.
    curl_multi_set_long(handle, CURLMOPT_MAXCONNECTS, Self.capacity * 2)
    if let connectionLimit { curl_multi_set_long(handle, CURLMOPT_MAX_TOTAL_CONNECTIONS, connectionLimit) }
    curl_multi_set_callbacks(
      handle, context(of: self),
      { easy, descriptor, what, context, _ in
        owner(Multi.self, of: context)?.libcurlWants(what, of: descriptor, for: easy)
        return 0
      },
      { _, milliseconds, context in
        guard let timer = owner(Multi.self, of: context)?.timer else { return 0 }
        if milliseconds < 0 { timer.cancel() } else { timer.start(nanoseconds: milliseconds * 1_000_000) }
        return 0
      })
  }

  var hasRoom: Bool { jobs.count < Self.capacity }

  func add(_ job: CurlJob) -> Bool {
    guard curl_multi_add_handle(handle, job.easy.handle) == CURLM_OK else { return false }
    jobs.append(job)
    // libcurl clears dead connections away when it looks for one to use.
    deadConnections = 0
    return true
  }

  func remove(_ job: CurlJob) {
    whileBusy { curl_multi_remove_handle(handle, job.easy.handle) }
    lastUsed = loop.now
    if let index = jobs.firstIndex(where: { $0 === job }) { jobs.remove(at: index) }
  }

  /// Lifting a pause can deliver held-back data at once, through the callbacks.
  func pause(_ job: CurlJob, directions: CInt) -> CURLcode {
    let code = whileBusy { curl_easy_pause(job.easy.handle, directions) }
    updateWatch(of: job)
    return code
  }

  /// libcurl 8.5 goes on asking for a paused transfer's input, and reads whatever it is told of. It would hold all
  /// of that in memory, and drop it when the upstream closes.
  func updateWatch(of job: CurlJob) {
    guard let (descriptor, events) = job.watched, !events.isEmpty else { return }
    if !job.isReceivingPaused {
      loop.watch(descriptor, for: events, by: self)
    } else if events.contains(.writable) {
      loop.watch(descriptor, for: .writable, by: uploadWatcher)
    } else {
      loop.unwatch(descriptor)
    }
  }

  /// Closes a handle that has been unused for a while. Returns true if it did, after which it must not be used.
  ///
  /// One that `isWanted` stays as long as its connections are of use. It also holds the parsed CA bundle, so a couple
  /// of dead ones are no reason to let it go.
  func closeIfIdle(isWanted: Bool) -> Bool {
    let idleLimit = isWanted && deadConnections <= 2 ? Transfer.idleSeconds : 2
    guard jobs.isEmpty, !isBatched, loop.now - lastUsed >= .seconds(idleLimit) else { return false }
    curl_multi_cleanup(handle)
    timer.cancel()
    return true
  }

  func ready(_ descriptor: CInt, for events: Events) {
    // An upstream may refuse an upload and close at any moment. Told of the error, or only to write, libcurl would
    // fail without reading that answer.
    let writable = events.isDisjoint(with: [.writable, .broken]) ? 0 : CURL_CSELECT_OUT
    bodyBytes = 0
    act(on: descriptor, events: CURL_CSELECT_IN | writable)
    // A large body goes on while it is still in the cache, before the next is read.
    if bodyBytes > 128 << 10 { loop.later(tellFinished) }
  }

  private func act(on descriptor: CInt, events: CInt) {
    var count: CInt = 0
    whileBusy { curl_multi_socket_action(handle, descriptor, events, &count) }
    if !isBatched { loop.batch(self) }
    isBatched = true
  }

  func runBatched() {
    isBatched = false
    tellFinished()
  }

  private func tellFinished() {
    var count: CInt = 0
    while let message = curl_multi_info_read(handle, &count)?.pointee {
      owner(CurlJob.self, of: curl_get_private(message.easy_handle))?.libcurlFinished(message.data.result)
    }
  }

  @discardableResult
  private func whileBusy<Result>(_ call: () -> Result) -> Result {
    isBusy = true
    defer { isBusy = false }
    return call()
  }

  private func libcurlWants(_ what: CInt, of descriptor: CInt, for easy: UnsafeMutableRawPointer?) {
    let job = owner(CurlJob.self, of: curl_get_private(easy))
    let events: Events =
      switch what {
      case CURL_POLL_IN: .readable
      case CURL_POLL_OUT: .writable
      case CURL_POLL_INOUT: [.readable, .writable]
      default: []
      }
    guard events.isEmpty else {
      // libcurl has transfers of its own, as for closing a TLS connection.
      guard let job else { return loop.watch(descriptor, for: events, by: self) }
      job.watched = (descriptor, events)
      return updateWatch(of: job)
    }
    if job?.watched?.descriptor == descriptor { job?.watched?.events = [] }
    if what == CURL_POLL_REMOVE, job?.leavesIdleConnection == true {
      loop.watch(descriptor, for: .readable, by: idleWatcher)
    } else {
      loop.unwatch(descriptor)
    }
  }

  /// The upstream has closed, or sent more than it declared. Such bytes must not become the next client's response.
  private func dropIdleConnection(_ descriptor: CInt) {
    loop.unwatch(descriptor)
    // A job whose answer came at once, and which then paused, has taken a connection without saying which.
    guard !jobs.contains(where: { $0.status != nil && $0.watched == nil }) else { return }
    deadConnections += 1
    Socket(borrowing: descriptor).shutDown(draining: loop.scratch)
    // Recent versions of libcurl do not check a connection that was alive a moment ago.
    whileBusy { curl_multi_retire_connections(handle) }
  }
}

private final class ActionWatcher: Watcher {
  private let action: (_ descriptor: CInt) -> Void

  init(action: @escaping (CInt) -> Void) { self.action = action }

  func ready(_ descriptor: CInt, for events: Events) { action(descriptor) }
}
