import Foundation
import WinnowCore
import WinnowEngine

/// The findings that are known, and so do not fail a run. Each is one line, with nothing that varies between runs.
package struct Baseline {
  private(set) var entries: Set<String> = []

  package init() {}

  package init(text: [UInt8], file: String) throws(Problem) {
    let lines = text.text.trimmingPrefix("\u{FEFF}").split(
      omittingEmptySubsequences: false, whereSeparator: \.isNewline)
    for (index, written) in lines.enumerated() {
      let line = written.trimmingCharacters(in: .whitespaces)
      // A schema's name can begin with `#/`.
      guard !line.isEmpty, !line.hasPrefix("#") || line.hasPrefix("#/") else { continue }
      guard line.hasSuffix("]"), line.contains(" [") else {
        throw Problem(
          "not a line of a baseline, such as Task.created_at [format]", at: SourcePosition(file: file, line: index + 1))
      }
      entries.insert(line)
    }
  }

  func excuses(_ finding: Finding) -> Bool { entries.contains(finding.title.harmless) }

  package mutating func add(_ findings: [Finding]) { entries.formUnion(findings.map(\.title.harmless)) }

  package var text: String {
    let heading = "# Known findings, which winnow excuses. Delete a line once its fault is mended."
    return ([heading] + entries.sorted()).map { $0 + "\n" }.joined()
  }
}
