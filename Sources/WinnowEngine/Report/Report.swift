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

  public internal(set) var rejected = 0
  public internal(set) var repaired = 0
  public internal(set) var sanitized = 0
  public internal(set) var warnings = 0
  /// Worst first, and at most `issueLimit`.
  public internal(set) var groups: [Group] = []
  /// The worst `issueLimit` issues, in the order they were found.
  public internal(set) var issues = IssueList()
  /// How many there are in all, listed or not.
  public internal(set) var groupCount = 0
  public internal(set) var issueCount = 0

  public static let issueLimit = 1000

  public init(outcome: Outcome, reason: Reason? = nil, mode: Mode = .repair, contract: String? = nil) {
    self.outcome = outcome
    self.reason = reason
    self.mode = mode
    self.contract = contract
  }

  public var hasIssues: Bool { !groups.isEmpty }

  /// Whether some issue is more than cleaned text or a warning.
  public var hasFaults: Bool { groups.contains { $0.action != .sanitized && $0.action != .warned } }
}
