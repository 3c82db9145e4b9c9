import Foundation
import WinnowEngine

extension Totals {
  /// The body of `/summary` and of the webhook. The page also wants timelines, and only so many issues.
  func summary(until time: Date, withTimelines: Bool = false, issueLimit: Int = .max) -> JSONNode {
    func timeline(_ timeline: Timeline) -> JSONNode { .array(timeline.counts(until: time).map(JSONNode.integer)) }
    func name(_ contract: String) -> JSONNode { contract.isEmpty ? .null : .string(contract) }

    var outcomes = ByOutcome(0)
    for outcome in Report.Outcome.allCases { outcomes[outcome] = requests.values.reduce(0) { $0 + $1[outcome] } }
    let contracts = requests.sorted { $0.key < $1.key }.map { contract, counts in
      JSONNode.object([
        "contract": name(contract), "requests": .integer(counts.sum), "outcomes": counts.node(JSONNode.integer),
      ])
    }
    let listed = rankedIssues.prefix(issueLimit).map { key, total in
      JSONNode.object([
        "contract": name(key.contract), "path": .string(key.path), "rule": .string(key.rule),
        "action": .string(key.action.rawValue), "count": .integer(total.count), "responses": .integer(total.responses),
        "timeline": withTimelines ? timeline(total.timeline) : nil,
      ])
    }
    return .object([
      "since": .string(since.ISO8601Format()), "until": .string(time.ISO8601Format()),
      "requests": .integer(outcomes.sum), "outcomes": outcomes.node(JSONNode.integer),
      "contracts": .array(contracts), "issues": .array(listed),
      "more": listed.count < issues.count ? .integer(issues.count - listed.count) : nil,
      "timelines": withTimelines ? timelines.node(timeline) : nil,
    ])
  }
}
