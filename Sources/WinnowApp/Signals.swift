import Foundation

/// Turns signals into calls on an ordinary thread.
///
/// A Dispatch signal source would not do: it starts to listen some time after it is made, and a SIGTERM that comes
/// right after start-up is then lost.
enum Signals {
  /// A signal handler may do little more than write to a pipe.
  private static let pipe = Pipe()
  private static let writingEnd = pipe.fileHandleForWriting.fileDescriptor
  /// Added to a signal's number if no process sent it.
  private static var terminalBit: UInt8 { 0x80 }

  /// Calls `reload` for each SIGHUP, and `stop` once, for SIGTERM or Ctrl-C. A second Ctrl-C does not wait for it.
  static func handle(reload: @escaping @Sendable () -> Void, stop: @escaping @Sendable () -> Void) {
    self.catch([SIGHUP, SIGTERM, SIGINT])
    var isStopping = false
    receive { number, _ in
      if number == SIGHUP {
        reload()
      } else if !isStopping {
        isStopping = true
        Thread.detachNewThread(stop)
      } else if number == SIGINT {
        _exit(128 + SIGINT)
      }
    }
  }

  /// Keeps these signals for `receive`.
  static func `catch`(_ numbers: [CInt]) {
    // This also initializes `writingEnd`, which a handler could not safely do.
    _ = fcntl(writingEnd, F_SETFL, O_NONBLOCK)
    for end in [writingEnd, pipe.fileHandleForReading.fileDescriptor] { _ = fcntl(end, F_SETFD, FD_CLOEXEC) }
    // SAFETY: the kernel's information is valid while the handler runs.
    let handler: @convention(c) (CInt, UnsafeMutablePointer<siginfo_t>?, UnsafeMutableRawPointer?) -> Void = {
      let interrupted = errno
      _ = $2
      var byte = UInt8(truncatingIfNeeded: $0) | ($1?.pointee.isFromKernel == true ? Signals.terminalBit : 0)
      write(Signals.writingEnd, &byte, 1)
      errno = interrupted
    }
    var action = sigaction()
    action.sa_flags = SA_SIGINFO | SA_RESTART
    #if canImport(Darwin)
      action.__sigaction_u.__sa_sigaction = handler
    #else
      action.__sigaction_handler.sa_sigaction = handler
    #endif
    for number in numbers { sigaction(number, &action, nil) }
  }

  static func receive(_ handle: @escaping (_ number: CInt, _ isFromTerminal: Bool) -> Void) {
    nonisolated(unsafe) let handle = handle
    Thread.detachNewThread {
      // A process inherits the blocked signals of the thread that started it.
      var none = sigset_t()
      sigemptyset(&none)
      pthread_sigmask(SIG_SETMASK, &none, nil)
      while let byte = next() { handle(CInt(byte & ~terminalBit), byte & terminalBit != 0) }
    }
  }

  private static func next() -> UInt8? {
    // ThreadSanitizer holds a signal back from a thread that waits in `read`, but not from one that waits here.
    var wanted = pollfd(fd: pipe.fileHandleForReading.fileDescriptor, events: Int16(POLLIN), revents: 0)
    while poll(&wanted, 1, -1) < 0, errno == EINTR {}
    return try? pipe.fileHandleForReading.read(upToCount: 1)?.first
  }
}

extension siginfo_t {
  fileprivate var isFromKernel: Bool {
    #if canImport(Darwin)
      si_pid == 0
    #else
      si_code > 0
    #endif
  }
}
