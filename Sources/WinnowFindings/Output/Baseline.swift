import Foundation
import WinnowCore
import WinnowEngine

/// The findings that are known, and so do not fail a run. Each is one line, with nothing that varies between runs. One
/// about values, as an enum's is, has a line for each. A line without a value excuses them all.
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
      guard line.contains(/.\s\[[^\s\]]+\](\s|$)/) else {
        throw Problem(
          "not a line of a baseline, such as Task.created_at [format]", at: SourcePosition(file: file, line: index + 1))
      }
      entries.insert(line)
      if let above = comments.removeValue(forKey: "") { comments[line, default: []] += above }
    }
  }

  /// The finding with only the values that are not excused. Nil if all of it is.
  func unexcused(_ finding: Finding) -> Finding? {
    // What cannot be named cannot be excused.
    guard !finding.name.hasSuffix(overflowName) else { return finding }
    guard !entries.contains(finding.title.harmless) else { return nil }
    var new = finding
    new.values = finding.values?.filter { $0 == overflowName || entries.isDisjoint(with: finding.lines(for: $0)) }
    if new.values != finding.values, let own = new.values?.lazy.compactMap({ finding.examples[$0] }).first {
      (new.path, new.value, new.item, new.seen, new.id) = (own.path, own.value, own.item, own.seen, own.id)
    }
    return new.values == [] ? nil : new
  }

  /// How many lines are about none of the findings.
  func countUnused(by findings: [Finding]) -> Int {
    entries.subtracting(findings.flatMap { [$0.title.harmless] + ($0.values ?? []).flatMap($0.lines) }).count
  }

  /// A line that is added again keeps its comments.
  package mutating func add(_ findings: [Finding], removingOthers: Bool) {
    let lines = findings.filter { !$0.name.hasSuffix(overflowName) }.flatMap { finding in
      guard let values = finding.values, !entries.contains(finding.title.harmless) else {
        return [finding.title.harmless]
      }
      return values.filter { $0 != overflowName }.map(finding.lines).map { $0.first(where: entries.contains) ?? $0[0] }
    }
    entries = Set(lines).union(removingOthers ? [] : entries)
  }

  package var text: String {
    let lines = entries.sorted().flatMap { (comments[$0] ?? []) + [$0] } + (comments[""] ?? [])
    return ([Self.heading] + lines).map { $0 + "\n" }.joined()
  }
}

extension Finding {
  /// The ways to write the line for a value, the usual one first. A plain word needs no quotes.
  fileprivate func lines(for json: String) -> [String] {
    let word = json.wholeMatch(of: /"(?!(?:null|true|false)")([A-Za-z_][A-Za-z0-9_.-]*)"/)?.1
    return [word, json[...]].compactMap(\.self).map { "\(title) \($0)".harmless }
  }
}
