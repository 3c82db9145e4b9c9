import WinnowCore

/// Whether some traffic passes, once a baseline has excused what it knows.
package struct Assessment {
  let drift: Drift
  let baseline: Baseline
  /// What fails the run, apart from findings.
  let errors: [String]

  package init(_ drift: Drift, baseline: Baseline, errors: [String]) {
    self.drift = drift
    self.baseline = baseline
    self.errors = errors
  }

  var newFindings: [Finding] { drift.findings.compactMap(baseline.unexcused) }

  package var passes: Bool { errors.isEmpty && newFindings.isEmpty }

  package var listing: [String] {
    let new = newFindings
    return (new.isEmpty ? [] : ["Findings:"] + new.flatMap(\.listing) + [""]) + verdict(in: drift.basis)
  }

  func verdict(in basis: String) -> [String] {
    let (new, unseen) = (newFindings.count, baseline.countUnused(by: drift.findings))
    let excused = drift.findings.count - new
    let notes = [
      "\(new.counting(baseline.entries.isEmpty ? "finding" : "new finding")) in \(basis).",
      excused > 0 ? "The baseline excuses \(excused) more." : nil,
      unseen > 0 ? "\(unseen.counting("line")) of the baseline did not occur." : nil,
    ]
    return [notes.compactMap(\.self).joined(separator: " ")] + (drift.notes ?? []) + errors
  }
}
