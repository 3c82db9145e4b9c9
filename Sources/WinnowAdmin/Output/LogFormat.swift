import Foundation
import WinnowCore
import WinnowEngine
import WinnowExchange
import WinnowHTTP

/// Spells log lines. They are printable ASCII, and hold no query or header, and of a body only a GraphQL operation's name.
struct LogFormat {
  private enum Colour: UInt8 {
    case dim = 2
    case red = 31
    case green = 32
    case yellow = 33
  }

  private let isJSON: Bool
  private let isColoured: Bool
  /// That of a terminal, where a long entry goes on over further lines.
  private let width: Int?
  /// Formatting a date takes longer than all the rest of a line, so it is done once a second.
  private var clock: (second: Int, text: [UInt8]) = (0, [])

  private static var longestPath: Int { 512 }

  init(isJSON: Bool, isColoured: Bool, width: Int? = nil) {
    (self.isJSON, self.width) = (isJSON, width)
    self.isColoured = isColoured && !isJSON
  }

  mutating func append(_ record: ExchangeRecord, at time: Date, to line: inout [UInt8]) {
    let start = line.count
    begin(at: time, &line)
    if isJSON { appendJSON(record, to: &line) } else { appendText(record, to: &line) }
    if !isJSON, let width, line.count - start > width { line.wrap(from: start, at: width) }
    line.append(.newline)
  }

  mutating func append(droppedLines count: Int, at time: Date, to line: inout [UInt8]) {
    begin(at: time, &line)
    line += (isJSON ? #","droppedLines":\#(count)}"# : "\(count) lines were dropped: the output was blocked").utf8
    line.append(.newline)
  }

  private mutating func begin(at time: Date, _ line: inout [UInt8]) {
    let (second, milliseconds) = Int(time.timeIntervalSince1970 * 1000).quotientAndRemainder(dividingBy: 1000)
    if clock.second != second {
      clock = (second, Array(Date(timeIntervalSince1970: Double(second)).ISO8601Format().utf8.dropLast()))
    }
    if isJSON { line.append(#"{"time":""#) }
    paint(.dim, &line) { line in
      // Whoever watches a terminal knows the date.
      line += clock.text.dropFirst(width == nil || isJSON ? 0 : 11)
      line.append(thousandths: milliseconds)
      line.append("Z")
    }
    line.append(isJSON ? "\"" : " ")
  }

  private func appendJSON(_ record: ExchangeRecord, to line: inout [UInt8]) {
    let report = record.report
    line.appendMember("method", record.method)
    line.appendMember("path", record.path.prefix(Self.longestPath).text)
    line.appendMember("status", record.status)
    if let operation = record.operation, !operation.isEmpty { line.appendMember("operation", operation) }
    if record.errors > 0 { line.appendMember("errors", record.errors) }
    line.appendMember("outcome", report.outcome.rawValue)
    if let reason = report.reason { line.appendMember("reason", reason.rawValue) }
    if report.mode != .repair { line.appendMember("mode", report.mode.rawValue) }
    line.appendMembers(of: report.provenance)
    if let contract = report.contract { line.appendMember("contract", contract) }
    if let restored = report.request?.restored, restored > 0 { line.appendMember("restored", restored) }
    if let duration = record.upstreamTime {
      line.append(#","upstreamMs":"#)
      line.append(milliseconds: duration)
    }
    if let duration = record.filterTime {
      line.append(#","filterMs":"#)
      line.append(milliseconds: duration)
    }
    if let failure = record.failure { line.appendMember("failure", failure) }
    if report.hasAnyIssues, let id = report.id { line.appendMember("id", id) }
    if let issues = report.request?.issues, !issues.isEmpty {
      line.appendMember("requestIssues", issues.count)
      line.append(#","request":"#)
      Self.append(issues.groups.prefix(50), to: &line)
    }
    if report.hasIssues {
      for (name, count) in Self.counts(in: report) { line.appendMember(name, count) }
      let listed = report.groups.prefix(50)
      line.append(#","issues":"#)
      Self.append(listed, to: &line)
      if listed.count < report.groupCount { line.appendMember("more", report.groupCount - listed.count) }
    }
    line.append("}")
  }

  private static func append(_ groups: ArraySlice<Report.Group>, to line: inout [UInt8]) {
    line.append("[")
    for (index, group) in groups.enumerated() {
      if index > 0 { line.append(",") }
      group.write(to: &line, withFirst: false)
    }
    line.append("]")
  }

  private func appendText(_ record: ExchangeRecord, to line: inout [UInt8]) {
    let report = record.report
    paint(record.status >= 500 ? .red : record.status >= 400 ? .yellow : nil, &line) {
      $0.append(decimal: record.status)
    }
    line.append(" ")
    line.append(printable: record.method.utf8)
    line.append(" ")
    line.append(printable: record.path.prefix(Self.longestPath))
    line.append(" ")
    if let operation = record.operation, !operation.isEmpty { line += "\(operation) ".utf8 }
    if record.errors > 0 { paint(.red, &line) { $0 += "errors=\(record.errors) ".utf8 } }
    paint(Self.colour(of: report.outcome), &line) { $0 += report.outcome.rawValue.utf8 }
    paint(.dim, &line) { line in
      if let reason = report.reason { line += " (\(reason.rawValue))".utf8 }
      if let restored = report.request?.restored, restored > 0 { line += " restored=\(restored)".utf8 }
      if let source = report.provenance?.source { line += " [\(source.rawValue)]".utf8 }
      if let varied = report.provenance?.varied, !varied.isEmpty {
        line += " [varied: \(varied.joined(separator: " "))]".utf8
      }
      guard let upstreamTime = record.upstreamTime else { return }
      line.append(" ")
      line.append(milliseconds: upstreamTime + (record.filterTime ?? .zero))
      line.append("ms")
    }
    if let failure = record.failure {
      line.append(" ")
      paint(.red, &line) { $0.append(printable: failure.utf8) }
    }
    if report.hasAnyIssues { appendIssues(of: report, to: &line) }
  }

  private func appendIssues(of report: Report, to line: inout [UInt8]) {
    paint(.dim, &line) { line in
      line.append(" id=")
      line += (report.id ?? "").utf8
    }
    if let groups = report.request?.issues.groups { append(groups, of: groups.count, to: &line) { _ in "request" } }
    append(report.groups, of: report.groupCount, to: &line) { $0.phrase(in: report.mode) }
  }

  private func append(_ groups: [Report.Group], of total: Int, to line: inout [UInt8], label: (Report.Action) -> String)
  {
    let listed = groups.prefix(8)
    var action: Report.Action?
    for group in listed {
      if group.action == action {
        line.append(",")
      } else {
        line.append(" | ")
        paint(Self.colour(of: group.action), &line) { $0 += label(group.action).utf8 }
        action = group.action
      }
      line.append(" ")
      if let error = group.decodingError {
        line.append(printable: error.utf8.prefix(Self.longestPath))
      } else {
        line.append(printable: (group.path.isEmpty ? "(root)" : group.path).utf8.prefix(Self.longestPath))
        line.append(" ")
        line.append(printable: group.rule.utf8)
      }
      guard group.count > 1 else { continue }
      line.append(" x")
      line.append(decimal: group.count)
    }
    if listed.count < total { line += " | \(total - listed.count) more".utf8 }
  }

  private func paint(_ colour: Colour?, _ line: inout [UInt8], text: (inout [UInt8]) -> Void) {
    guard isColoured, let colour else { return text(&line) }
    line += "\u{1B}[\(colour.rawValue)m".utf8
    text(&line)
    line.append("\u{1B}[0m")
  }

  private static func counts(in report: Report) -> [(StaticString, Int)] {
    [
      ("rejected", report.rejected), ("repaired", report.repaired), ("kept", report.kept),
      ("sanitized", report.sanitized), ("warnings", report.warnings),
    ]
  }

  private static func colour(of outcome: Report.Outcome) -> Colour {
    switch outcome {
    case .valid: .green
    case .repaired: .yellow
    case .invalid: .red
    case .unchecked: .dim
    }
  }

  private static func colour(of action: Report.Action) -> Colour {
    switch action {
    case .rejected, .kept: .red
    case .dropped, .replaced, .converted, .warned: .yellow
    case .sanitized: .dim
    }
  }
}

extension [UInt8] {
  /// Breaks an entry before its issues, and wherever else a line would be too long. Colours take no room.
  fileprivate mutating func wrap(from start: Int, at width: Int) {
    let words = self[start...].split(separator: .space)
    var column = 0
    removeLast(count - start)
    for word in words {
      let length = word.split(separator: 0x1B, omittingEmptySubsequences: false).enumerated().reduce(0) {
        $0 + ($1.offset == 0 ? $1.element.count : $1.element.drop { $0 != UInt8(ascii: "m") }.count - 1)
      }
      let beginsIssues = word.elementsEqual("|".utf8)
      if column > 0 {
        let breaks = beginsIssues || column + 1 + length > width
        append(breaks ? (beginsIssues ? "\n  " : "\n    ") : " ")
        column = breaks ? (beginsIssues ? 2 : 4) : column + 1
      }
      self += word
      column += length
    }
  }

  /// Percent-encodes whatever a terminal might act on.
  fileprivate mutating func append(printable bytes: some Sequence<UInt8>) {
    for byte in bytes {
      if (0x20..<0x7F).contains(byte) {
        append(byte)
      } else {
        self += ((byte < 0x10 ? "%0" : "%") + String(byte, radix: 16, uppercase: true)).utf8
      }
    }
  }

  fileprivate mutating func append(milliseconds duration: Duration) {
    let microseconds = Swift.max(duration.microseconds, 0)
    append(decimal: microseconds / 1000)
    append(thousandths: microseconds % 1000)
  }

  fileprivate mutating func append(thousandths: Int) {
    append(thousandths < 10 ? ".00" : thousandths < 100 ? ".0" : ".")
    append(decimal: thousandths)
  }
}
