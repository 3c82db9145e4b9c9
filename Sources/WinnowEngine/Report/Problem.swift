/// A place in a file that a person wrote.
package struct SourcePosition: Sendable, Hashable {
  /// The file's name as the person would type it.
  package let file: String
  /// Counted from 1; 0 where no line applies, as for a flag.
  package let line: Int

  package static let nowhere = SourcePosition(file: "", line: 0)

  package init(file: String, line: Int) {
    self.file = file
    self.line = line
  }
}

/// Something wrong with settings or a contract.
package struct Problem: Error, Sendable, Hashable, CustomStringConvertible {
  package let message: String
  package let position: SourcePosition

  package init(_ message: String, at position: SourcePosition = .nowhere) {
    self.message = message
    self.position = position
  }

  /// Gives a problem that has no place of its own, such as a missing file, that of what led to it.
  package func placed(at fallback: SourcePosition, prefix: String = "") -> Problem {
    position.file.isEmpty ? Problem(prefix + message, at: fallback) : self
  }

  /// `FILE:LINE: message`, less the parts that are unknown.
  package var description: String {
    if position.file.isEmpty { return message }
    return position.line > 0 ? "\(position.file):\(position.line): \(message)" : "\(position.file): \(message)"
  }
}

/// Every problem that one load found, so that a person can fix them in one go.
package struct Problems: Error, Sendable, CustomStringConvertible {
  package let all: [Problem]

  package init(_ all: [Problem]) { self.all = all }

  package var description: String { all.map(\.description).joined(separator: "\n") }
}

extension [Problem] {
  /// Each once, by file and line.
  package var inReadingOrder: [Problem] {
    Set(self).sorted {
      ($0.position.file, $0.position.line, $0.message) < ($1.position.file, $1.position.line, $1.message)
    }
  }
}
