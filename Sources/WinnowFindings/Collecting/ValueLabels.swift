import WinnowEngine

extension Breach {
  /// Whether the schema lists its values, so that each new one can break an app anew.
  var isAboutValue: Bool {
    guard rule == .anyOf || rule == .oneOf, let node = declaring?.node else { return rule == .enum || rule == .const }
    return node["discriminator"] != nil
      || node[rule.rawValue]?.items?.contains { $0["const"] ?? $0["enum"] != nil } == true
  }
}

extension Survey.Sample {
  /// What a baseline knows it by: its JSON, or a container's type. A secret cannot be named, nor can a long value.
  var label: String {
    if let value { return value.serialized.text }
    return kind == .array || kind == .object ? "(\(kind.typeName))" : overflowName
  }
}

extension Report.Issue {
  /// The same from a report, which has only the start of a value, and not its type.
  var label: String {
    guard let value, value != Mask.stars, !value.hasSuffix("...") else { return overflowName }
    return (try? JSONNode(json: Array(value.utf8), file: "")) == nil ? JSONNode.string(value).serialized.text : value
  }
}

extension Report.Group {
  var isContractError: Bool { rule == Rule.contractError.rawValue }
}
