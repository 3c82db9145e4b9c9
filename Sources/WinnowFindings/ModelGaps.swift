import WinnowConfig
import WinnowCore
import WinnowEngine
import WinnowMocks

/// What `winnow compare` finds: where the documents allow an answer that the models cannot decode.
package struct ModelGaps {
  /// Each gap is a finding, so that baselines and JUnit take it.
  package private(set) var drift = Drift()
  /// The models' routes that no operation with a JSON schema answers.
  package private(set) var unpaired: [String] = []
  private var examples: [JSONNode] = []

  package init(in snapshot: Snapshot) {
    for service in snapshot.withServices {
      let (comparison, prefix) = (Comparison(), service.settings.mount.map { "\($0.name): " } ?? "")
      var gaps: [(route: String, gap: Comparison.Gap)] = []
      for route in service.overview.models?.routes ?? [] {
        let words = route.split(separator: " ", maxSplits: 1)
        // No literal segment of a document looks like this.
        let match = service.match(method: words[0].utf8, path: words[1].replacing(/\{[^}]*\}/, with: "0~0").utf8)
        guard let model = match?.expectation(status: 200, mediaType: "application/json".utf8).contract, model.isModel,
          let contracts = match?.documentedOperation?.contracts,
          case let found = contracts.compactMap({ comparison.gaps(between: $0, and: model) }), !found.isEmpty
        else {
          unpaired.append(prefix + route)
          continue
        }
        drift.routes.append(prefix + route)
        gaps += found.joined().map { (prefix + route, $0) }
      }
      let groups = Dictionary(grouping: gaps) { "\($0.gap.name) \($0.gap.rule)" }
      for (_, group) in groups.sorted(by: { $0.key < $1.key }) { add(group, under: prefix) }
    }
  }

  private mutating func add(_ group: [(route: String, gap: Comparison.Gap)], under prefix: String) {
    guard let first = group.min(by: { $0.gap.path.count < $1.gap.path.count })?.gap else { return }
    let deeds = group.map(\.gap.deed).distinct
    let verbs =
      deeds.allSatisfy { $0.hasPrefix("send ") }
      ? deeds.prefix(1) + deeds.dropFirst().map { String($0.dropFirst(5)) } : Array(deeds.prefix(1))
    let said = (verbs.count > 6 ? verbs.prefix(5) + ["\(verbs.count - 5) more"] : verbs).alternatives
    var finding = Finding(
      name: prefix + first.name, rule: first.rule.rawValue,
      message: "the API may \(said), and `\(first.owner)` would throw")
    (finding.routes, finding.path) = (group.map(\.route).distinct, JSONPointer.string(first.path))
    if group.allSatisfy({ $0.gap.unlisted != nil }) { finding.values = group.compactMap(\.gap.unlisted).distinct }
    drift.findings.append(finding)
    examples += group.map { route, gap in
      .object([
        "name": .string(finding.name), "rule": .string(finding.rule),
        "message": .string("the API may \(gap.deed), and `\(gap.owner)` would throw"),
        "route": .string(route), "path": .string(JSONPointer.string(gap.path)), "example": gap.example,
      ])
    }
  }

  /// Each gap on each route, with a whole body that shows it.
  package var json: [UInt8] {
    JSONNode.object(["findings": .array(examples), "unpaired": .array(unpaired.map(JSONNode.string))]).serialized + [
      .newline
    ]
  }

  package func listing(of assessment: Assessment) -> [String] {
    let lines = assessment.newFindings.flatMap { finding in
      ["`\(finding.name)`: \(finding.message)"] + finding.details.map { "    " + $0 }
    }
    return (lines.isEmpty ? [] : lines + [""])
      + (unpaired.isEmpty
        ? []
        : ["Not compared, since no operation has a JSON schema for them that a body can be made from:"]
          + unpaired.map { "  " + $0 } + [""])
      + assessment.verdict(in: drift.routes.count.counting("route"))
  }
}
