import WinnowCore
import WinnowEngine
import WinnowHTTP

/// Tells JSON lines from one JSON text, by the first two lines that are not blank. Each call takes all of the body so
/// far, and looks only at what is new.
package struct JSONLines {
  /// A longer line is judged by its first and last bytes alone, since reading it would hold up the loop.
  private static let longestRead = 256 << 10

  private var first: Range<Int>?
  /// Where the line in progress begins, past any blanks, and how far it is known to run.
  private var start = 0
  private var searched = 0
  private(set) var isRuledOut = false

  /// Whether a complete body is JSON lines.
  package static func areFound(in bytes: [UInt8]) -> Bool {
    var lines = JSONLines()
    return lines.hasTwo(in: bytes, isComplete: true)
  }

  /// Whether two lines have ended, and each is a JSON value. The end of a complete body also ends a line.
  mutating func hasTwo(in bytes: [UInt8], isComplete: Bool = false) -> Bool {
    while !isRuledOut, let line = nextLine(in: bytes, isComplete: isComplete) {
      guard Self.hasMatchingEnds(bytes[line]) else { return ruleOut() }
      if let first { return Self.isValue(bytes[first]) && Self.isValue(bytes[line]) || ruleOut() }
      first = line
    }
    return false
  }

  /// Whether `hasTwo` has found one line so far, which is a JSON value.
  mutating func hasOne(in bytes: [UInt8]) -> Bool {
    guard !isRuledOut, let first else { return false }
    return Self.isValue(bytes[first]) || ruleOut()
  }

  /// Whether what `hasTwo` has seen begins as no JSON text does, in any encoding.
  func beginsAsOtherText(_ bytes: [UInt8]) -> Bool {
    let text = bytes[(first?.lowerBound ?? start)...].prefix(4)
    guard let byte = text.first, byte != 0, byte < 0xEF, !byte.isDigit, !#"{["-"#.utf8.contains(byte) else {
      return false
    }
    return !["true", "false", "null"].contains { $0.utf8.starts(with: text) }
  }

  private mutating func ruleOut() -> Bool {
    isRuledOut = true
    return false
  }

  /// Without the blanks at its ends.
  private mutating func nextLine(in bytes: [UInt8], isComplete: Bool) -> Range<Int>? {
    if let first, start < first.upperBound { start = first.upperBound }
    while start < bytes.count, bytes[start].isJSONSpace { start += 1 }
    guard start < bytes.count else { return nil }
    searched = max(searched, start)
    let length = bytes[searched...].withBytes { rest in
      var rest = rest
      return rest.takeLine()?.count
    }
    searched = length.map { searched + $0 } ?? bytes.count
    guard length != nil || isComplete else { return nil }
    var end = searched
    while bytes[end - 1].isJSONSpace { end -= 1 }
    return start..<end
  }

  private static func hasMatchingEnds(_ line: ArraySlice<UInt8>) -> Bool {
    switch line.dropFirst(line.starts(with: [0xEF, 0xBB, 0xBF]) ? 3 : 0).first {
    case .openBrace: line.last == .closeBrace
    case .openBracket: line.last == .closeBracket
    case .quote: line.last == .quote
    default: line.count <= longestRead
    }
  }

  private static func isValue(_ line: ArraySlice<UInt8>) -> Bool {
    line.count > longestRead || Filter().isWellFormed(Array(line))
  }
}

extension Filter {
  func isWellFormed(_ json: [UInt8]) -> Bool {
    var options = FilterOptions()
    (options.scope, options.mode, options.text, options.listsIssues) = (.item, .report, .raw, false)
    return !run(json, contract: nil, options: options).report.isOfMalformedBody
  }
}

extension UInt8 {
  var isJSONSpace: Bool { isBlank || self == .newline || self == .carriageReturn }
}

extension Report {
  var isOfMalformedBody: Bool {
    groups.first.map { $0.rule == "syntax" && ($0.action == .rejected || $0.action == .kept) } == true
  }
}
