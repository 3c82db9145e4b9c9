/// The account of one response.
package struct Report: Sendable {
  package enum Outcome: String, Sendable, CaseIterable {
    case valid, repaired, invalid, unchecked
  }

  /// Why no contract was applied. Whoever finds a reason declares it.
  package struct Reason: Sendable, Hashable {
    package let rawValue: String

    package init(_ rawValue: String) { self.rawValue = rawValue }

    package static var noContract: Reason { Reason("no-contract") }
    package static var tooLarge: Reason { Reason("too-large") }
    package static var tooComplex: Reason { Reason("too-complex") }
  }

  /// What was done where a failure was absorbed, worst first.
  package enum Action: String, Sendable, CaseIterable, BitwiseCopyable {
    case rejected, dropped, kept, replaced, converted, warned, sanitized
  }

  /// One issue. All of its text can hold upstream data, so it is escaped wherever it is shown.
  package struct Issue: Sendable {
    /// A JSON Pointer into the upstream body.
    package let path: String
    package let rule: String
    package let action: Action
    /// It may quote the value, unless that is a secret.
    package let message: String
    package let messageWithoutValue: String
    /// A short excerpt of a scalar, masked if it is a secret.
    package let value: String?
    /// The schema and member that the rule comes from. Nil if it needs no contract.
    package let origin: SchemaName?
  }

  /// The issues that share a path, rule and action. It holds no values from the body.
  package struct Group: Sendable {
    /// With `*` for indexes and for keys that the contract does not declare.
    package let path: String
    package let rule: String
    package let action: Action
    package internal(set) var count: Int
    /// One real location.
    package let first: String
    /// That of the first issue.
    package var origin: SchemaName?
  }

  package var outcome: Outcome
  package var reason: Reason?
  package var mode: Mode
  /// The name of the route or operation, such as `GET /books`.
  package var contract: String?
  /// Finds the full report on the admin port. Only a filtered stream, or a response with issues, has one.
  package var id: String?
  package var provenance: Provenance?
  /// How many items of a stream it covers.
  package internal(set) var itemCount = 0

  /// Behind one reference, since most reports have none and every exchange copies its report.
  private var stored: Box<Findings>?
  private var storedRequest: Box<RequestFindings>?

  /// Nil if there is nothing to say of the request.
  package var request: RequestFindings? {
    get { storedRequest?.value }
    set { storedRequest = newValue.map { Box($0) } }
  }

  struct Findings {
    var rejected = 0
    var repaired = 0
    var kept = 0
    var sanitized = 0
    var warnings = 0
    var groups: [Group] = []
    var issues = IssueList()
    var groupCount = 0
    var issueCount = 0
  }

  package var rejected: Int { stored?.value.rejected ?? 0 }
  package var repaired: Int { stored?.value.repaired ?? 0 }
  package var kept: Int { stored?.value.kept ?? 0 }
  package var sanitized: Int { stored?.value.sanitized ?? 0 }
  package var warnings: Int { stored?.value.warnings ?? 0 }
  /// Worst first, and at most `issueLimit`.
  package var groups: [Group] { stored?.value.groups ?? [] }
  /// The worst `issueLimit` issues, in the order they were found. See `FilterOptions.listsIssues`.
  package var issues: IssueList { stored?.value.issues ?? IssueList() }
  /// How many there are in all, listed or not.
  package var groupCount: Int { stored?.value.groupCount ?? 0 }
  package var issueCount: Int { stored?.value.issueCount ?? 0 }

  package static let issueLimit = 1000

  package init(outcome: Outcome, reason: Reason? = nil, mode: Mode = .repair, contract: String? = nil) {
    self.outcome = outcome
    self.reason = reason
    self.mode = mode
    self.contract = contract
  }

  /// Takes the place of an earlier account of the response, and keeps its provenance and what it said of the request.
  package mutating func replace(with report: consuming Report) {
    report.storedRequest = storedRequest.take()
    report.provenance = provenance.take()
    self = report
  }

  mutating func record(_ findings: Findings) { stored = findings.groups.isEmpty ? nil : Box(findings) }

  mutating func listIssues(of other: Report) {
    guard var findings = stored?.value else { return }
    findings.issues = other.issues
    record(findings)
  }

  package var hasIssues: Bool { stored != nil }
  /// Whether the response or the request has issues, and so the report an id.
  package var hasAnyIssues: Bool { hasIssues || requestIssueCount > 0 }
  /// How many faults the request has. They are not among the other counts, groups and issues.
  package var requestIssueCount: Int { request?.issues.count ?? 0 }

  /// Whether an issue made the client get something else than the upstream sent.
  package var tellsOfChange: Bool { mode >= .mend && rejected + repaired + sanitized > 0 }

  /// Whether some issue is more than cleaned text or a warning.
  package var hasFaults: Bool { groups.contains { $0.action != .sanitized && $0.action != .warned } }
}
