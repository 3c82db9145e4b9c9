/// Adds up the reports on a stream's items. Paths are those that the items would have in a list.
package struct StreamTally: Sendable {
  /// What has been found so far, and how much of it is new.
  package struct Progress: Sendable {
    package let report: Report
    /// How many of the new items had each outcome.
    package let outcomes: [(outcome: Report.Outcome, items: Int)]
    /// Their issues, and how many of them had each group.
    package let groups: [(group: Report.Group, items: Int)]
  }

  private struct Key: Hashable {
    let path: String
    let rule: String
    let action: Report.Action
  }

  /// A report lives as long as its stream, so the text of its issues is bounded too.
  private static let listedBytes = 512 << 10
  private static let outcomesFromBest: [Report.Outcome] = [.valid, .unchecked, .repaired, .invalid]

  private var report: Report
  /// Its groups are in the order found.
  private var findings = Report.Findings()
  private var places: [Key: Int] = [:]
  private var groupBytes = 0
  /// Since the last progress: the items by outcome, and for each place in the groups its issues and its items.
  private var newOutcomes = SIMD4<Int>.zero
  private var newIssues: [Int: (count: Int, items: Int)] = [:]
  private var hasNewFindings = false

  /// `report` is that of the stream's head.
  package init(_ report: Report) { self.report = report }

  /// Whether there is room to list more issues.
  package var listsIssues: Bool {
    findings.issues.count < Report.issueLimit && findings.issues.byteCount < Self.listedBytes
  }

  /// Counts the next item.
  package mutating func add(_ item: borrowing Report, isLeftOut: Bool) {
    if item.hasIssues { addFindings(of: item, isLeftOut: isLeftOut) }
    let rank =
      switch item.outcome {
      case .valid: 0
      case .unchecked: 1
      case .repaired: 2
      case .invalid: 3
      }
    newOutcomes[rank] += 1
    report.itemCount += 1
  }

  /// The progress of a stream that has had no item yet.
  package static func opening(_ report: Report) -> Progress { Progress(report: report, outcomes: [], groups: []) }

  /// Nil if no item has been added since the last call.
  package mutating func takeProgress() -> Progress? {
    guard newOutcomes != .zero else { return nil }
    let outcomes = Self.outcomesFromBest.enumerated().map { (outcome: $1, items: newOutcomes[$0]) }.filter {
      $0.items > 0
    }
    let earlier = report.itemCount > newOutcomes.wrappedSum() ? report.outcome : nil
    report.outcome =
      Self.outcomesFromBest.last { rank in rank == earlier || outcomes.contains { $0.outcome == rank } } ?? .unchecked
    if hasNewFindings {
      var ordered = findings
      ordered.groups = Report.Action.allCases.flatMap { action in findings.groups.filter { $0.action == action } }
      report.record(ordered)
    }
    let groups = newIssues.map { place, new in
      var group = findings.groups[place]
      group.count = new.count
      return (group, new.items)
    }
    (newOutcomes, newIssues, hasNewFindings) = (.zero, [:], false)
    return Progress(report: report, outcomes: outcomes, groups: groups)
  }

  /// Adds issues to those of the next item.
  package mutating func addFindings(of item: borrowing Report, isLeftOut: Bool) {
    hasNewFindings = true
    findings.rejected += max(item.rejected, isLeftOut ? 1 : 0)
    findings.repaired += item.repaired
    findings.kept += item.kept
    findings.sanitized += item.sanitized
    findings.warnings += item.warnings
    findings.issueCount += item.issueCount
    if listsIssues {
      findings.issues.append(item.issues, under: "/\(report.itemCount)", upTo: Report.issueLimit)
    }
    for group in item.groups {
      guard let place = place(of: group) else { continue }
      findings.groups[place].count += group.count
      let known = newIssues[place] ?? (0, 0)
      newIssues[place] = (known.count + group.count, known.items + 1)
    }
  }

  /// Nil for a new group that there is no room for.
  private mutating func place(of group: Report.Group) -> Int? {
    let key = Key(path: group.path, rule: group.rule, action: group.action)
    if let place = places[key] { return place }
    guard places.count < Report.issueLimit, groupBytes < Self.listedBytes else { return nil }
    groupBytes += 2 * group.path.utf8.count + group.first.utf8.count
    places[key] = findings.groups.count
    findings.groups.append(
      Report.Group(
        path: "/*" + group.path, rule: group.rule, action: group.action, count: 0,
        first: "/\(report.itemCount)" + group.first, origin: group.origin))
    findings.groupCount += 1
    return findings.groups.count - 1
  }
}
