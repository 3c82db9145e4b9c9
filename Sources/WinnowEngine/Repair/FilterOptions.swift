import WinnowCore

/// How one body is filtered.
package struct FilterOptions: Sendable {
  /// What the bytes are, and how much of the contract applies to them.
  package enum Scope: Sendable {
    case body
    /// An item of a stream. It may hold part of a character, which stays as it is.
    case item
    /// The same, with nothing checked and only its `writeOnly` values removed.
    case secretsOfItem
  }

  package var scope = Scope.body
  package var mode = Mode.repair
  /// For strings whose schema names no profile.
  package var text = TextProfile.safe
  package var convert = true
  package var tolerate = Tolerance()
  package var dates = DateRules()
  /// At most `Filter.depthLimit`.
  package var maxDepth = 512
  /// The most bytes that filtering may take, beside the body itself.
  package var maxMemory = Int.max
  /// For an error status or the answer to a write: the body gets every repair that is possible, and always leaves.
  package var neverRefuses = false
  /// For `clean`: not even text changes, as in a file or a signed message.
  package var keepsBytes = false
  /// Without this a report has only its counts and groups, which spares most of the work on each issue.
  package var listsIssues = true
  /// The filter sets it from the contract. What the app can decode then stays, even where it is not good JSON.
  var isForModel = false
  private var lists = RareParts<Lists>()

  private struct Lists {
    var masker = Masker.standard
    var lookups: [String: Lookup] = [:]
    var urlMappings: [(from: String, to: String)] = []
  }

  package var masker: Masker {
    get { lists.storage?.parts.masker ?? .standard }
    set { if newValue.rules != masker.rules { lists.change(from: Lists()) { $0.masker = newValue } } }
  }

  var secrets: SecretNames { masker.rules.names }

  /// By route. Values whose lookup is missing stay, with a warning.
  package var lookups: [String: Lookup] {
    get { lists.storage?.parts.lookups ?? [:] }
    set { if !newValue.isEmpty || !lookups.isEmpty { lists.change(from: Lists()) { $0.lookups = newValue } } }
  }

  /// After validation, strings that are a URL under a `from` get its `to` in its place. The first that fits wins.
  package var urlMappings: [(from: String, to: String)] {
    get { lists.storage?.parts.urlMappings ?? [] }
    set { lists.change(from: Lists()) { $0.urlMappings = newValue } }
  }

  package init() {}

  /// For a body in which nothing is to change but its URLs.
  package var mappingOnly: FilterOptions {
    var options = self
    (options.mode, options.text, options.listsIssues) = (.clean, .raw, false)
    if scope != .body { options.scope = .item }
    return options
  }

  /// The profile that changes text for which a contract or the setting asks for `wanted`.
  @inline(always)
  func profile(applying wanted: TextProfile) -> TextProfile {
    mode != .clean ? wanted : keepsBytes ? .raw : min(wanted, text)
  }
}

/// The failures that are only warnings, for a contract that lags behind its API.
package struct Tolerance: Sendable, Equatable {
  private var rules: UInt64 = 0
  private var formats: UInt32 = 0
  private(set) var allowsNulls = false
  /// For a recording, whose masks cannot meet the rules that the secrets met.
  package var allowsMasks = false
  /// For a merge patch (RFC 7396), in which a null deletes a member, unless that is inside a list.
  package var allowsDeletions = false

  package static let names = ["nulls"] + Rule.keywords.map(\.rawValue) + FormatName.all.map { "format:\($0)" }

  package init() {}

  package init?(name: String) {
    if name == "nulls" {
      allowsNulls = true
    } else if let rule = Rule.keywords.first(where: { $0.rawValue == name }) {
      rules = rule.bit
    } else if name.hasPrefix("format:"), let format = FormatName(String(name.trimmingPrefix("format:"))) {
      formats = format.bit
    } else {
      return nil
    }
  }

  package mutating func formUnion(_ other: Tolerance) {
    rules |= other.rules
    formats |= other.formats
    allowsNulls = allowsNulls || other.allowsNulls
  }

  package func allows(_ rule: Rule) -> Bool { rules & rule.bit != 0 }

  var allowsNoUnlistedValue: Bool { !allows(.enum) && !allows(.const) && !allows(.type) && !allowsNulls }

  func allows(_ format: FormatName?) -> Bool { formats & (format?.bit ?? 0) != 0 }
}
