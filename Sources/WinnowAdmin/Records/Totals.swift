import Foundation
import WinnowEngine
import WinnowProxy

/// Counts of requests and issues. They hold nothing from a body or a URL, and their number is bounded.
struct Totals {
  struct IssueKey: Hashable {
    /// Empty where no contract applied.
    let contract: String
    var path: String
    let rule: String
    let action: Report.Action
  }

  struct IssueTotal {
    var count = 0
    /// How many responses had it at least once.
    var responses = 0
  }

  private(set) var since: Date
  private(set) var requests: [String: OutcomeCounts] = [:]
  private(set) var issues: [IssueKey: IssueTotal] = [:]
  private(set) var timeline = Timeline(zero: OutcomeCounts())
  private(set) var upstreamTime = Histogram()
  private(set) var filterTime = Histogram()

  /// Past this many contracts or kinds of issue, new ones are counted together as `overflowLabel`.
  static var labelLimit: Int { 2000 }
  static var overflowLabel: String { "(other)" }
  private static var longestPath: Int { 256 }

  init(since: Date) { self.since = since }

  mutating func add(_ record: ExchangeRecord, at step: TimeStep) {
    var contract = record.report.contract ?? ""
    if requests.count >= Self.labelLimit && requests[contract] == nil { contract = Self.overflowLabel }
    requests[contract, default: OutcomeCounts()][record.report.outcome] += 1
    timeline.update(at: step) { $0[record.report.outcome] += 1 }
    if let duration = record.upstreamTime { upstreamTime.add(duration) }
    if let duration = record.filterTime { filterTime.add(duration) }

    // Several groups can overflow into one key, and are still one response.
    var overflow: [IssueKey: Int] = [:]
    for group in record.report.groups {
      var key = IssueKey(contract: contract, path: group.path, rule: group.rule, action: group.action)
      if group.path.utf8.count > Self.longestPath || issues.count >= Self.labelLimit && issues[key] == nil {
        key.path = Self.overflowLabel
        overflow[key, default: 0] += group.count
      } else {
        issues[key, default: IssueTotal()].add(group.count)
      }
    }
    for (key, count) in overflow { issues[key, default: IssueTotal()].add(count) }
  }

  /// The requests and issues that were counted after `earlier`, which was taken at `time`.
  func subtracting(_ earlier: Totals, takenAt time: Date) -> Totals {
    var period = Totals(since: time)
    period.timeline = timeline
    for (contract, var counts) in requests {
      counts.lanes &-= earlier.requests[contract]?.lanes ?? .zero
      if counts.sum > 0 { period.requests[contract] = counts }
    }
    for (key, var total) in issues {
      total.count -= earlier.issues[key]?.count ?? 0
      total.responses -= earlier.issues[key]?.responses ?? 0
      if total.count > 0 { period.issues[key] = total }
    }
    return period
  }

  /// Worst action first, then the most frequent.
  var rankedIssues: [(key: IssueKey, value: IssueTotal)] {
    Report.Action.allCases.flatMap { action in
      issues.filter { $0.key.action == action }.sorted {
        ($1.value.count, $0.key.contract, $0.key.path, $0.key.rule)
          < ($0.value.count, $1.key.contract, $1.key.path, $1.key.rule)
      }
    }
  }
}

extension Totals.IssueTotal {
  fileprivate mutating func add(_ amount: Int) {
    count += amount
    responses += 1
  }
}
