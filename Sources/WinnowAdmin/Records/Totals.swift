import Foundation
import WinnowEngine
import WinnowExchange

/// Counts of requests and issues. They hold nothing from a body or a URL, and their number is bounded.
struct Totals {
  /// What a request is counted under.
  struct Label: Hashable, Comparable {
    /// Nil for the top-level upstream.
    let service: String?
    /// Empty where no contract applied.
    let contract: String

    init(_ contract: String?, of report: borrowing Report) {
      (service, self.contract) = (report.provenance?.service, contract ?? "")
    }

    /// Each request is hashed, and few services share a contract's name.
    func hash(into hasher: inout Hasher) { hasher.combine(contract) }

    static func < (left: Self, right: Self) -> Bool {
      (left.service ?? "", left.contract) < (right.service ?? "", right.contract)
    }
  }

  struct IssueKey: Hashable {
    let label: Label
    var path: String
    let rule: String
    let action: Report.Action
    var isOfRequest = false

    /// Each issue of each request is hashed, and few at one path differ only in the rest.
    func hash(into hasher: inout Hasher) {
      hasher.combine(label)
      hasher.combine(path)
    }
  }

  struct IssueTotal {
    var count = 0
    /// How many responses had it at least once.
    var responses = 0
  }

  private(set) var since: Date
  private(set) var requests: [Label: OutcomeCounts] = [:]
  private(set) var issues: [IssueKey: IssueTotal] = [:]
  private(set) var timeline = Timeline(zero: OutcomeCounts())
  private(set) var upstreamTime = Histogram()
  private(set) var filterTime = Histogram()

  /// Past this many contracts or kinds of issue, new ones are counted together as `overflowLabel`.
  static var labelLimit: Int { 2000 }
  static var overflowLabel: String { "(other)" }
  private static var longestPath: Int { 256 }

  init(since: Date) { self.since = since }

  mutating func add(_ record: borrowing ExchangeRecord, at step: TimeStep) {
    if let duration = record.upstreamTime { upstreamTime.add(duration) }
    if let duration = record.filterTime { filterTime.add(duration) }
    if let request = record.report.request, !request.issues.isEmpty {
      add(request.issues.groups, under: Label(request.operation, of: record.report), isOfRequest: true)
    }
    // A stream's items have been counted in its place.
    guard record.report.itemCount == 0 else { return }
    let label = label(for: record.report)
    add(1, record.report.outcome, under: label, at: step)
    if record.report.hasIssues { add(record.report.groups, under: label) }
  }

  /// Counts each new item of a stream as a response.
  mutating func add(_ progress: StreamTally.Progress, at step: TimeStep) {
    let label = label(for: progress.report)
    for (outcome, items) in progress.outcomes { add(items, outcome, under: label, at: step) }
    add(progress.groups.map(\.group), under: label, responses: progress.groups.map(\.items))
  }

  private func label(for report: borrowing Report) -> Label {
    let label = Label(report.contract, of: report)
    return requests.count >= Self.labelLimit && requests[label] == nil ? Label(Self.overflowLabel, of: report) : label
  }

  private mutating func add(_ count: Int, _ outcome: Report.Outcome, under label: Label, at step: TimeStep) {
    requests[label, default: OutcomeCounts()][outcome] += count
    timeline.update(at: step) { $0[outcome] += count }
  }

  /// - Parameter responses: For each group, how many had it, if that is not one.
  private mutating func add(
    _ groups: [Report.Group], under label: Label, responses: [Int]? = nil, isOfRequest: Bool = false
  ) {
    // Several groups can overflow into one key, and are still one response.
    var overflow: [IssueKey: IssueTotal] = [:]
    for index in groups.indices {
      let total = IssueTotal(count: groups[index].count, responses: responses?[index] ?? 1)
      var key = IssueKey(
        label: label, path: groups[index].path, rule: groups[index].rule, action: groups[index].action,
        isOfRequest: isOfRequest)
      if key.path.utf8.count > Self.longestPath || issues.count >= Self.labelLimit && issues[key] == nil {
        key.path = Self.overflowLabel
        let known = overflow[key] ?? IssueTotal()
        overflow[key] = IssueTotal(count: known.count + total.count, responses: max(known.responses, total.responses))
      } else {
        issues[key, default: IssueTotal()].add(total)
      }
    }
    for (key, total) in overflow { issues[key, default: IssueTotal()].add(total) }
  }

  /// The requests and issues that were counted after `earlier`, which was taken at `time`.
  func subtracting(_ earlier: Totals, takenAt time: Date) -> Totals {
    var period = Totals(since: time)
    period.timeline = timeline
    for (label, var counts) in requests {
      counts.lanes &-= earlier.requests[label]?.lanes ?? .zero
      if counts.sum > 0 { period.requests[label] = counts }
    }
    for (key, var total) in issues {
      total.count -= earlier.issues[key]?.count ?? 0
      total.responses -= earlier.issues[key]?.responses ?? 0
      if total.count > 0 { period.issues[key] = total }
    }
    return period
  }

  /// Worst action first, then the most frequent.
  func rankedIssues(ofRequests: Bool) -> [(key: IssueKey, value: IssueTotal)] {
    Report.Action.allCases.flatMap { action in
      issues.filter { $0.key.action == action && $0.key.isOfRequest == ofRequests }.sorted {
        ($1.value.count, $0.key.label, $0.key.path, $0.key.rule)
          < ($0.value.count, $1.key.label, $1.key.path, $1.key.rule)
      }
    }
  }
}

extension Totals.IssueTotal {
  fileprivate mutating func add(_ other: Self) {
    count += other.count
    responses += other.responses
  }
}
