/// A place in a file that a person wrote.
public struct SourcePosition: Sendable, Hashable {
  /// The file's name as the person would type it.
  public let file: String
  /// Counted from 1; 0 where no line applies, as for a flag.
  public let line: Int

  public static let nowhere = SourcePosition(file: "", line: 0)

  public init(file: String, line: Int) {
    self.file = file
    self.line = line
  }
}

/// Something wrong with settings or a contract.
public struct Problem: Error, Sendable, Hashable, CustomStringConvertible {
  public let message: String
  public let position: SourcePosition

  public init(_ message: String, at position: SourcePosition = .nowhere) {
    self.message = message
    self.position = position
  }

  /// Gives a problem that has no place of its own, such as a missing file, that of what led to it.
  public func placed(at fallback: SourcePosition, prefix: String = "") -> Problem {
    position.file.isEmpty ? Problem(prefix + message, at: fallback) : self
  }

  /// `FILE:LINE: message`, less the parts that are unknown.
  public var description: String {
    if position.file.isEmpty { return message }
    return position.line > 0 ? "\(position.file):\(position.line): \(message)" : "\(position.file): \(message)"
  }
}

/// Every problem that one load found, so that a person can fix them in one go.
public struct Problems: Error, Sendable, CustomStringConvertible {
  public let all: [Problem]

  public init(_ all: [Problem]) { self.all = all }

  public var description: String { all.map(\.description).joined(separator: "\n") }
}

extension [Problem] {
  /// Each once, by file and line.
  public var inReadingOrder: [Problem] {
    Set(self).sorted {
      ($0.position.file, $0.position.line, $0.message) < ($1.position.file, $1.position.line, $1.message)
    }
  }
}
