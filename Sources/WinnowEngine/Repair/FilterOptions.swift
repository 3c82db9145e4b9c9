/// How one body is filtered.
public struct FilterOptions: Sendable {
  public var mode = Mode.repair
  /// For strings whose schema names no profile.
  public var text = TextProfile.safe
  public var convert = true
  public var tolerate = Tolerance()
  /// At most `Filter.depthLimit`.
  public var maxDepth = 512
  /// The most bytes that the tape, the edits and the issues may take.
  public var maxMemory = Int.max
  /// For an error status or the answer to a write: the body gets every repair that is possible, and always leaves.
  public var neverRefuses = false
  /// Without this a report has only its counts and groups, which spares most of the work on each issue.
  public var listsIssues = true
  /// By route. Values whose lookup is missing stay, with a warning.
  public var lookups: [String: Lookup] = [:]
  /// After validation, strings that are a URL under `from` get `to` in its place.
  public var urlMapping: (from: String, to: String)?

  public init() {}
}

/// The failures that are only warnings, for a contract that lags behind its API.
public struct Tolerance: Sendable, Equatable {
  private var rules: UInt64 = 0
  private(set) var allowsNulls = false

  public static let names = ["nulls"] + Rule.keywords.map(\.rawValue)

  public init() {}

  public init?(name: String) {
    if name == "nulls" {
      allowsNulls = true
    } else if let rule = Rule.keywords.first(where: { $0.rawValue == name }) {
      rules = rule.bit
    } else {
      return nil
    }
  }

  public mutating func formUnion(_ other: Tolerance) {
    rules |= other.rules
    allowsNulls = allowsNulls || other.allowsNulls
  }

  func allows(_ rule: Rule) -> Bool { rules & rule.bit != 0 }
}
