import Foundation
import WinnowCore
import WinnowEngine

/// Messages for people. They go to standard error, since standard output carries bodies and the request log.
package enum Terminal {
  /// Writes `winnow: message`.
  package static func say(_ message: String) { write(["winnow: " + message]) }

  package static func write(_ lines: [String]) {
    // A message that nobody is there to read is no reason to stop.
    try? FileHandle.standardError.write(contentsOf: Data(lines.map { $0.harmless + "\n" }.joined().utf8))
  }

  /// One line for each problem.
  package static func lines(of error: any Error) -> [String] {
    (error as? Problems)?.all.map(\.description) ?? ["\(error)"]
  }
}
