import WinnowCore

/// The account of one response.
package struct Report: Sendable {
  package enum Outcome: String, Sendable, CaseIterable {
    case valid, repaired, invalid, unchecked
  }

  /// Why no contract was applied. Whoever finds a reason declares it.
  package struct Reason: Sendable, Hashable {
    private let name: StaticString

    package init(_ name: StaticString) { self.name = name }

    package var rawValue: String { name.description }

    package static func == (left: Reason, right: Reason) -> Bool { left.name.bytes.equals(right.name) }
    package func hash(into hasher: inout Hasher) { hasher.combine(bytes: UnsafeRawBufferPointer(name.bytes.buffer)) }

    package static var noContract: Reason { Reason("no-contract") }
    package static var tooLarge: Reason { Reason("too-large") }
    package static var tooComplex: Reason { Reason("too-complex") }
  }

  /// What was done where a failure was absorbed, worst first.
  package enum Action: String, Sendable, CaseIterable, BitwiseCopyable {
    case rejected, dropped, kept, replaced, converted, warned, sanitized

    /// For people. In `report`, nothing was done.
    package func phrase(in mode: Mode) -> String {
      guard mode == .report else { return rawValue }
      return switch self {
      case .rejected: "would reject"
      case .dropped: "would drop"
      case .replaced: "would replace"
      case .converted: "would convert"
      case .sanitized: "would sanitize"
      case .kept, .warned: rawValue
      }
    }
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
    package var isString = false

    /// The value with its quotes, so that `"3"` cannot be taken for `3`.
    package var quotedValue: String? { value.map { isString && $0 != Mask.stars ? "\"\($0)\"" : $0 } }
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
    /// For a model: what its decoder would say of the first issue.
    package var decodingError: String?
  }

  package var outcome: Outcome
  package var reason: Reason?
  package var mode: Mode
  /// The name of the route or operation, such as `GET /books`.
  package var contract: String?
  /// Every exchange copies its report several times, and most reports have none of these.
  private var details = RareParts<Details>()

  private struct Details {
    var id: String?
    var provenance: Provenance?
    var itemCount = 0
    var findings: Findings?
    var request: RequestFindings?
  }

  /// Finds the full report on the admin port. Only a filtered stream, or a response with issues, has one.
  package var id: String? {
    get { details.storage?.parts.id }
    set { set(\.id, to: newValue) }
  }

  package var provenance: Provenance? {
    get { details.storage?.parts.provenance }
    set { set(\.provenance, to: newValue) }
  }

  /// How many items of a stream it covers.
  package internal(set) var itemCount: Int {
    get { details.storage?.parts.itemCount ?? 0 }
    set { details.change(from: Details()) { $0.itemCount = newValue } }
  }

  /// Nil if there is nothing to say of the request.
  package var request: RequestFindings? {
    get { details.storage?.parts.request }
    set { set(\.request, to: newValue) }
  }

  @inline(always)
  private mutating func set<Value>(_ part: WritableKeyPath<Details, Value?>, to value: Value?) {
    if value != nil || details.storage != nil { details.change(from: Details()) { $0[keyPath: part] = value } }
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

  package var rejected: Int { details.storage?.parts.findings?.rejected ?? 0 }
  package var repaired: Int { details.storage?.parts.findings?.repaired ?? 0 }
  package var kept: Int { details.storage?.parts.findings?.kept ?? 0 }
  package var sanitized: Int { details.storage?.parts.findings?.sanitized ?? 0 }
  package var warnings: Int { details.storage?.parts.findings?.warnings ?? 0 }
  /// Worst first, and at most `issueLimit`.
  package var groups: [Group] { details.storage?.parts.findings?.groups ?? [] }
  /// The worst `issueLimit` issues, in the order they were found. See `FilterOptions.listsIssues`.
  package var issues: IssueList { details.storage?.parts.findings?.issues ?? IssueList() }
  /// How many there are in all, listed or not.
  package var groupCount: Int { details.storage?.parts.findings?.groupCount ?? 0 }
  package var issueCount: Int { details.storage?.parts.findings?.issueCount ?? 0 }

  package static let issueLimit = 1000

  package init(outcome: Outcome, reason: Reason? = nil, mode: Mode = .repair, contract: String? = nil) {
    self.outcome = outcome
    self.reason = reason
    self.mode = mode
    self.contract = contract
  }

  /// Takes the place of an earlier account of the response, and keeps its provenance and what it said of the request.
  package mutating func replace(with report: consuming Report) {
    if details.storage != nil || report.details.storage != nil {
      (report.request, report.provenance) = (request, provenance)
    }
    self = report
  }

  mutating func record(_ findings: Findings) { set(\.findings, to: findings.groups.isEmpty ? nil : findings) }

  mutating func listIssues(of other: Report) {
    guard var findings = details.storage?.parts.findings else { return }
    findings.issues = other.issues
    record(findings)
  }

  package var hasIssues: Bool { groupCount > 0 }
  /// Whether it says no more than its outcome, reason, mode, contract and provenance.
  package var isPlain: Bool { details.storage == nil || !hasIssues && id == nil && request == nil }
  /// Whether the response or the request has issues, and so the report an id.
  package var hasAnyIssues: Bool { hasIssues || requestIssueCount > 0 }
  /// How many faults the request has. They are not among the other counts, groups and issues.
  package var requestIssueCount: Int { details.storage?.parts.request?.issues.count ?? 0 }

  /// Whether some issue is more than cleaned text or a warning.
  package var hasFaults: Bool { groups.contains { $0.action != .sanitized && $0.action != .warned } }
}
