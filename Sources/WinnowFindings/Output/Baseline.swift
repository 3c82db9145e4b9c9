import Foundation
import WinnowCore
import WinnowEngine

/// The findings that are known, and so do not fail a run. Each is one line, with nothing that varies between runs.
package struct Baseline {
  private(set) var entries: Set<String> = []

  /// People's comments, by the line that they stand above. Those at the end are under the empty string.
  private var comments: [String: [String]] = [:]

  private static let heading = "# Known findings, which winnow excuses. Delete a line once its fault is mended."

  package init() {}

  package init(text: [UInt8], file: String) throws(Problem) {
    let lines = text.text.trimmingPrefix("\u{FEFF}").split(
      omittingEmptySubsequences: false, whereSeparator: \.isNewline)
    for (index, written) in lines.enumerated() {
      let line = written.trimmingCharacters(in: .whitespaces)
      guard !line.isEmpty, line != Self.heading else { continue }
      // A schema's name can begin with `#/`.
      guard !line.hasPrefix("#") || line.hasPrefix("#/") else {
        comments["", default: []].append(line)
        continue
      }
      guard line.hasSuffix("]"), line.contains(" [") else {
        throw Problem(
          "not a line of a baseline, such as Task.created_at [format]", at: SourcePosition(file: file, line: index + 1))
      }
      entries.insert(line)
      if let above = comments.removeValue(forKey: "") { comments[line, default: []] += above }
    }
  }

  func excuses(_ finding: Finding) -> Bool { entries.contains(finding.title.harmless) }

  package mutating func add(_ findings: [Finding]) { entries.formUnion(findings.map(\.title.harmless)) }

  /// A line that is added again gets its comments back.
  package mutating func removeEntries() { entries = [] }

  package var text: String {
    let lines = entries.sorted().flatMap { (comments[$0] ?? []) + [$0] } + (comments[""] ?? [])
    return ([Self.heading] + lines).map { $0 + "\n" }.joined()
  }
}
