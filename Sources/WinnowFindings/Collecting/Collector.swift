import WinnowConfig
import WinnowCore
import WinnowEngine
import WinnowExchange

/// Gathers exchanges into a `Drift`, in bounded memory. For one thread at a time, which has a stack for the engine.
package final class Collector {
  /// A reload that changes no rule replaces it, and what was collected stays.
  var snapshot: Snapshot {
    didSet {
      for (service, snapshot) in zip(services, snapshot.withServices.dropFirst()) { service.snapshot = snapshot }
    }
  }
  /// Each has a document of its own, whose names may be the same as another's.
  private let services: [Collector]
  private let filter = Filter()
  private var coverage = Coverage()
  private var findings = FindingTable()
  private var members = UndeclaredMembers()
  private var routes: Set<String> = []
  private var surveyed = 0

  package init(_ snapshot: Snapshot) {
    self.snapshot = snapshot
    services = snapshot.withServices.dropFirst().map(Collector.init)
  }

  /// A record needs its `match`, and without its `replay` it adds only what its report says.
  package func add(_ record: ExchangeRecord, seen: Sighting = Sighting(), memoryLimit: Int = .max) {
    guard let match = record.match, let status = record.upstreamStatus else { return }
    if let name = match.provenance?.service, snapshot.settings.mount == nil {
      let service = services.first { $0.snapshot.settings.mount?.name == name }
      var own = record
      own.path = service?.snapshot.settings.mount?.removed(from: record.path) ?? record.path
      service?.add(own, seen: seen, memoryLimit: memoryLimit)
      return
    }
    let operation = match.documentedOperation
    var path: String {
      (snapshot.options.masker.path(record.path, contract: record.report.contract) ?? record.path).text
    }
    var endpoint: String { Coverage.endpoint(record.method, path) }
    if let operation {
      coverage.add(operation, status: status)
    } else if !match.isDescribed, Coverage.isEndpoint(record.method, record.path, status: status) {
      coverage.add(endpoint: endpoint, status: status)
    }
    let (report, route) = (record.report, record.report.contract ?? operation?.name ?? endpoint)
    var seen = seen
    if seen.place == nil, report.outcome != .valid, let upstream = snapshot.settings.upstream?.url {
      let query = record.query.isEmpty ? "" : "?" + snapshot.options.masker.query(record.query).text
      seen.request = "\(record.method) \(upstream)\(path)\(query)".abridged(to: 1000)
    }
    let source = FindingTable.Source(
      route: route, id: report.id, seen: seen, isOfDocument: operation?.holds(match) == true)
    if record.hasUndescribedServerError {
      findings.add(
        rule: "status", "answered with a server error that no document describes", value: String(status), from: source)
    }
    if source.isOfDocument, [.contractError, .stream, .notJSON].contains(report.reason),
      let flaw = operation?.flaw(status: status, ofStream: report.reason != .contractError)
    {
      findings.add(rule: Rule.contractError.rawValue, "was not checked: \(flaw)", from: source)
    } else if report.contract != nil, report.outcome == .unchecked, let reason = report.reason,
      reason == .tooLarge || reason == .tooComplex
    {
      findings.add(rule: reason.rawValue, "was not checked, since it is past a limit", from: source)
    }
    guard record.wasChecked || report.outcome == .invalid || report.hasFaults else { return }

    if report.groups.contains(where: \.isContractError) {
      findings.addFlaws(of: record.body?.completing(report) ?? report, from: source)
    }
    if record.wasChecked {
      surveyed += 1
      routes.insert(route)
    }
    guard
      let survey = record.body?.survey(
        withBreaches: record.report.hasFaults, isRecorded: seen.place != nil, using: filter, memoryLimit: memoryLimit)
    else {
      return findings.add(record.report, failure: record.failure, from: source)
    }
    findings.add(survey, from: source)
    members.add(survey, isOfDocument: source.isOfDocument)
  }

  /// - Parameter tally: Of all the traffic, of which this collector may have had a sample.
  package func drift(of tally: Tally) -> Drift {
    let surveyed = services.reduce(surveyed) { $0 + $1.surveyed }
    var drift = ownDrift(of: tally, surveyed: surveyed)
    for service in services {
      drift.add(service.ownDrift(of: tally, surveyed: surveyed), ofService: service.snapshot.settings.mount?.name ?? "")
    }
    return drift
  }

  private func ownDrift(of tally: Tally, surveyed: Int) -> Drift {
    var drift = Drift(
      checked: tally.checked, surveyed: surveyed, upstreamFailures: tally.upstreamFailures,
      lastFailure: tally.lastFailure)
    (drift.findings, drift.enumValues, drift.routes) = (findings.all, findings.enumValues, routes.sorted())
    (drift.endpoints, drift.statuses) = (coverage.endpoints, coverage.statuses)
    drift.members = members.lacks(total: findings.objectCount)
    guard let document = snapshot.overview.openAPI else { return drift }
    drift.unreached = coverage.unreached(in: document)
    var amendments = Amendments(of: document, extending: snapshot.overview.amendments)
    findings.amend(&amendments)
    members.amend(&amendments, total: findings.objectCount)
    drift.amendments = amendments.text(basis: drift.basis)
    return drift
  }
}

extension ExchangeRecord {
  var wasChecked: Bool { report.contract != nil && (report.outcome != .unchecked || report.hasFaults) }

  var hasUndescribedServerError: Bool {
    guard let status = upstreamStatus, status >= 500 else { return false }
    return report.outcome != .valid && match?.documentedOperation?.declares(status: status) != true
  }
}
