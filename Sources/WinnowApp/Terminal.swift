import Foundation
import WinnowEngine

/// Messages for people. They go to standard error, since standard output carries bodies and the request log.
package enum Terminal {
  /// Writes `winnow: message`.
  package static func say(_ message: String) { write(["winnow: " + message]) }

  package static func write(_ lines: [String], to file: FileHandle = .standardError) {
    // A message that nobody is there to read is no reason to stop.
    try? file.write(contentsOf: Data(lines.map { harmless($0) + "\n" }.joined().utf8))
  }

  /// One line for each problem.
  package static func lines(of error: any Error) -> [String] {
    (error as? Problems)?.all.map(\.description) ?? ["\(error)"]
  }

  /// Spells out whatever could move the cursor, reorder the line or hide in it: messages quote documents and bodies.
  private static func harmless(_ line: String) -> String {
    var text = ""
    for scalar in line.unicodeScalars {
      let isHidden = [.control, .format, .lineSeparator, .paragraphSeparator].contains(
        scalar.properties.generalCategory)
      if isHidden || scalar.properties.isDefaultIgnorableCodePoint {
        text += String(format: "<U+%04X>", scalar.value)
      } else {
        text.unicodeScalars.append(scalar)
      }
    }
    return text
  }
}
