/// What is done with a body that has faults.
public enum Mode: String, Sendable, CaseIterable {
  case repair, report, block, off
}

/// The account of one response.
public struct Report: Sendable {
  public enum Outcome: String, Sendable, CaseIterable {
    case valid, repaired, invalid, unchecked
  }

  /// Why no contract was applied.
  public enum Reason: String, Sendable {
    case noContract = "no-contract"
    case contractError = "contract-error"
    case notJSON = "not-json"
    case noBody = "no-body"
    case partial
    case encoding
    case tooLarge = "too-large"
    case tooComplex = "too-complex"
    case off
    case upstreamError = "upstream-error"
    case refused
  }

  /// What was done where a failure was absorbed, worst first.
  public enum Action: String, Sendable, CaseIterable, BitwiseCopyable {
    case rejected, dropped, replaced, converted, warned, sanitized
  }

  /// One issue. All of its text can hold upstream data, so it is escaped wherever it is shown.
  public struct Issue: Sendable {
    /// A JSON Pointer into the upstream body.
    public let path: String
    public let rule: String
    public let action: Action
    public let message: String
    /// A short excerpt of a scalar, masked if it is a secret.
    public let value: String?
  }

  /// The issues that share a path, rule and action. It holds no values from the body.
  public struct Group: Sendable {
    /// With `*` for indexes and for keys that the contract does not declare.
    public let path: String
    public let rule: String
    public let action: Action
    public internal(set) var count: Int
    /// One real location.
    public let first: String
  }

  public var outcome: Outcome
  public var reason: Reason?
  public var mode: Mode
  /// The name of the route or operation, such as `GET /books`.
  public var contract: String?
  /// Finds the full report on the admin port. It is written only when there are issues.
  public var id: String?

  /// Behind one reference, since most reports have none and every exchange copies its report.
  private var stored: Box<Findings>?

  struct Findings {
    var rejected = 0
    var repaired = 0
    var sanitized = 0
    var warnings = 0
    var groups: [Group] = []
    var issues = IssueList()
    var groupCount = 0
    var issueCount = 0
  }

  public var rejected: Int { stored?.value.rejected ?? 0 }
  public var repaired: Int { stored?.value.repaired ?? 0 }
  public var sanitized: Int { stored?.value.sanitized ?? 0 }
  public var warnings: Int { stored?.value.warnings ?? 0 }
  /// Worst first, and at most `issueLimit`.
  public var groups: [Group] { stored?.value.groups ?? [] }
  /// The worst `issueLimit` issues, in the order they were found. See `FilterOptions.listsIssues`.
  public var issues: IssueList { stored?.value.issues ?? IssueList() }
  /// How many there are in all, listed or not.
  public var groupCount: Int { stored?.value.groupCount ?? 0 }
  public var issueCount: Int { stored?.value.issueCount ?? 0 }

  public static let issueLimit = 1000

  public init(outcome: Outcome, reason: Reason? = nil, mode: Mode = .repair, contract: String? = nil) {
    self.outcome = outcome
    self.reason = reason
    self.mode = mode
    self.contract = contract
  }

  mutating func record(_ findings: Findings) { stored = findings.groups.isEmpty ? nil : Box(findings) }

  mutating func listIssues(of other: Report) {
    guard var findings = stored?.value else { return }
    findings.issues = other.issues
    record(findings)
  }

  public var hasIssues: Bool { stored != nil }

  /// Whether some issue is more than cleaned text or a warning.
  public var hasFaults: Bool { groups.contains { $0.action != .sanitized && $0.action != .warned } }
}
