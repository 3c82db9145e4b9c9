import Foundation

/// Turns signals into calls on an ordinary thread.
///
/// A Dispatch signal source would not do: it starts to listen some time after it is made, and a SIGTERM that comes
/// right after start-up is then lost.
enum Signals {
  /// A signal handler may do little more than write to a pipe.
  private static let pipe = Pipe()
  private static let writingEnd = pipe.fileHandleForWriting.fileDescriptor

  /// Calls `reload` for each SIGHUP, and `stop` once, for SIGTERM or Ctrl-C. A second Ctrl-C does not wait for it. Then it
  /// calls `cleanUp`, and ends the process.
  static func handle(
    reload: @escaping @Sendable () -> Void, stop: @escaping @Sendable () -> Void,
    cleanUp: @escaping @Sendable () -> Void
  ) {
    @Sendable func leave(with status: CInt) {
      cleanUp()
      // Worker threads still run, so libraries must not be torn down under them by exit handlers.
      _exit(status)
    }
    self.catch([SIGHUP, SIGTERM, SIGINT])
    var isStopping = false
    receive { number in
      if number == SIGHUP {
        reload()
      } else if !isStopping {
        isStopping = true
        Thread.detachNewThread {
          stop()
          leave(with: 0)
        }
      } else if number == SIGINT {
        leave(with: 128 + SIGINT)
      }
    }
  }

  /// Keeps these signals for `receive`.
  static func `catch`(_ numbers: [CInt]) {
    // This also initializes `writingEnd`, which a handler could not safely do.
    _ = fcntl(writingEnd, F_SETFL, O_NONBLOCK)
    for end in [writingEnd, pipe.fileHandleForReading.fileDescriptor] { _ = fcntl(end, F_SETFD, FD_CLOEXEC) }
    let handler: @convention(c) (CInt) -> Void = {
      let interrupted = errno
      var byte = UInt8(truncatingIfNeeded: $0)
      write(Signals.writingEnd, &byte, 1)
      errno = interrupted
    }
    for number in numbers { signal(number, handler) }
  }

  static func receive(_ handle: @escaping (_ number: CInt) -> Void) {
    nonisolated(unsafe) let handle = handle
    Thread.detachNewThread {
      // A process inherits the blocked signals of the thread that started it.
      var none = sigset_t()
      sigemptyset(&none)
      pthread_sigmask(SIG_SETMASK, &none, nil)
      while let byte = next() { handle(CInt(byte)) }
    }
  }

  private static func next() -> UInt8? {
    // ThreadSanitizer holds a signal back from a thread that waits in `read`, but not from one that waits here.
    var wanted = pollfd(fd: pipe.fileHandleForReading.fileDescriptor, events: Int16(POLLIN), revents: 0)
    while poll(&wanted, 1, -1) < 0, errno == EINTR {}
    return try? pipe.fileHandleForReading.read(upToCount: 1)?.first
  }
}
