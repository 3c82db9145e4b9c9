import Foundation
import WinnowEngine

/// Runs a command in this process's terminal and group, and passes signals on to it.
package enum ChildProcess {
  /// Waits for the command, and returns its exit status as a shell gives it.
  package static func run(_ words: [String], environment: [String: String]) -> Int32 {
    // Caught first, so that one which comes while the command starts is not lost.
    Signals.catch([SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2])
    let (child, error) = spawn(words, environment: environment.map { "\($0)=\($1)" })
    guard error == 0 else {
      Terminal.say("cannot run \(words[0]): \(String(cString: strerror(error)))")
      return error == ENOENT ? 127 : 126
    }
    Signals.receive { number in
      // The terminal has told the whole group, and to many programs a second Ctrl-C means to skip cleaning up.
      if ![SIGINT, SIGQUIT].contains(number) || !sharesForeground(with: child) { kill(child, number) }
    }
    var status: CInt = 0
    while waitpid(child, &status, 0) < 0, errno == EINTR {}
    return status & 0x7F == 0 ? status >> 8 & 0xFF : 128 + status & 0x7F
  }

  /// A signal's sender would not tell: on macOS, one from the terminal has a sender too.
  private static func sharesForeground(with child: pid_t) -> Bool {
    let terminal = open("/dev/tty", O_RDONLY | O_CLOEXEC | O_NONBLOCK)
    guard terminal >= 0 else { return false }
    defer { close(terminal) }
    return tcgetpgrp(terminal) == getpgrp() && getpgid(child) == getpgrp()
  }

  private static func spawn(_ words: [String], environment: [String]) -> (child: pid_t, error: CInt) {
    #if canImport(Darwin)
      var attributes: posix_spawnattr_t?
    #else
      var attributes = posix_spawnattr_t()
    #endif
    posix_spawnattr_init(&attributes)
    defer { posix_spawnattr_destroy(&attributes) }
    // The server ignores SIGPIPE, which a command would inherit.
    var signals = sigset_t()
    sigemptyset(&signals)
    posix_spawnattr_setsigmask(&attributes, &signals)
    sigaddset(&signals, SIGPIPE)
    posix_spawnattr_setsigdefault(&attributes, &signals)
    posix_spawnattr_setflags(&attributes, Int16(POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF))
    // SAFETY: both lists end in nil, and their strings live until the call has returned.
    let (arguments, variables) = (words.map { strdup($0) } + [nil], environment.map { strdup($0) } + [nil])
    defer { for string in arguments + variables { free(string) } }
    var child: pid_t = 0
    let error = posix_spawnp(&child, words[0], nil, &attributes, arguments, variables)
    return (child, error)
  }
}
