import Foundation
import WinnowEngine

extension Totals {
  /// The body of `/summary` and of the webhook. The page also wants timelines, and only so many issues.
  func summary(until time: Date, withTimelines: Bool = false, issueLimit: Int = .max) -> JSONNode {
    func series(_ counts: [Int]) -> JSONNode { .array(counts.map(JSONNode.integer)) }
    func byOutcome(_ value: (Report.Outcome) -> JSONNode) -> JSONNode {
      JSONNode(.object(Report.Outcome.allCases.map { JSONNode.Member($0.rawValue, value($0)) }))
    }
    func name(_ contract: String) -> JSONNode { contract.isEmpty ? .null : .string(contract) }

    let outcomes = OutcomeCounts(lanes: requests.values.reduce(.zero) { $0 &+ $1.lanes })
    let steps = timeline.counts(until: TimeStep(time))
    let contracts = requests.sorted { $0.key < $1.key }.map { label, counts in
      JSONNode.object([
        "service": label.service.map(JSONNode.string), "contract": name(label.contract),
        "requests": .integer(counts.sum), "outcomes": byOutcome { .integer(counts[$0]) },
      ])
    }
    func rows(_ issues: [(key: IssueKey, value: IssueTotal)], counting unit: String) -> JSONNode {
      .array(
        issues.prefix(issueLimit).map { key, total in
          let row = JSONNode.object([
            "service": key.label.service.map(JSONNode.string), "contract": name(key.label.contract),
            "path": .string(key.path), "rule": .string(key.rule),
            "action": .string(key.action.rawValue), "count": .integer(total.count),
          ])
          return JSONNode(.object((row.members ?? []) + [.init(unit, .integer(total.responses))]))
        })
    }
    let ofResponses = rankedIssues(ofRequests: false)
    return .object([
      "since": .string(since.ISO8601Format()), "until": .string(time.ISO8601Format()),
      "requests": .integer(outcomes.sum), "outcomes": byOutcome { .integer(outcomes[$0]) },
      "contracts": .array(contracts), "issues": rows(ofResponses, counting: "responses"),
      "more": ofResponses.count > issueLimit ? .integer(ofResponses.count - issueLimit) : nil,
      "requestIssues": rows(rankedIssues(ofRequests: true), counting: "requests"),
      "timelines": withTimelines ? byOutcome { outcome in series(steps.map { $0[outcome] }) } : nil,
    ])
  }
}
