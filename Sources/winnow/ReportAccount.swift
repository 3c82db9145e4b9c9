import WinnowApp
import WinnowEngine

extension Report {
  private static let listedPerAction = 25

  /// The report as lines to paste into a bug report for the API's owners.
  func account(of source: String, isRefused: Bool) -> [String] {
    var lines = ["\(source)\(contract.map { ", against \($0)" } ?? ""): \(verdict(isRefused: isRefused))"]
    for action in Action.allCases {
      let groups = groups.filter { $0.action == action }
      let total = groups.reduce(0) { $0 + $1.count }
      guard total > 0 else { continue }
      let listed = issues.filter { $0.action == action }.prefix(Self.listedPerAction)
      lines +=
        [
          "",
          "\(mode == .report ? action.heading.replacing("that got", with: "that would get") : action.heading) (\(total)):",
        ] + listed.map(\.line)
      guard total > listed.count else { continue }
      if !listed.isEmpty { lines.append("  ... and \(total - listed.count) more. In all:") }
      lines += groups.prefix(Self.listedPerAction).map {
        "  \($0.count) at \($0.path.orRoot) [\($0.rule)], first at \($0.first.orRoot)"
      }
    }
    return lines
  }

  private func verdict(isRefused: Bool) -> String {
    let counts = [
      (rejected, "item", " rejected"), (repaired, "value", " repaired"), (sanitized, "string", " cleaned"),
      (kept, "issue", " kept"), (warnings, "warning", ""),
    ]
    var notes = counts.filter { $0.0 > 0 }.map { $0.counting($1) + $2 }.joined(separator: ", ")
    if mode == .report, hasIssues { notes = "unchanged in report mode; repair would give " + notes }
    let cause: String? =
      switch reason {
      case .noContract: "no contract applies, so only syntax and text were checked"
      case .tooLarge: "it is past limits.jsonBody or limits.buffered"
      case .tooComplex: "it is past limits.jsonDepth, or needs more work than its size allows"
      case .stream where itemCount > 0: "a stream of \(itemCount.counting("item"))"
      case .stream, .notJSON: "it is a stream, and no each or itemSchema applies to its items"
      default: reason?.rawValue
      }
    return [outcome.rawValue + (isRefused ? ", and refused" : ""), isRefused ? nil : notes, cause]
      .compactMap(\.self).filter { !$0.isEmpty }.joined(separator: "; ")
  }
}

extension Report.Action {
  fileprivate var heading: String {
    switch self {
    case .rejected: "Issues that got their item or the whole body rejected"
    case .dropped: "Issues that got their value dropped"
    case .replaced: "Issues that got their value replaced"
    case .converted: "Values of the wrong type or spelling, converted"
    case .kept: "Issues that were left as they came"
    case .warned: "Warnings"
    case .sanitized: "Text that was sanitized"
    }
  }
}

extension Report.Issue {
  fileprivate var line: String {
    message.hasPrefix("`")
      ? "  \(message) [\(rule)]" : "  \(path.orRoot): \(message) [\(rule)]\(quotedValue.map { "; got `\($0)`" } ?? "")"
  }
}

extension String {
  fileprivate var orRoot: String { isEmpty ? "(root)" : self }
}
