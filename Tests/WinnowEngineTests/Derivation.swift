import Foundation
import WinnowCore

@testable import WinnowEngine

/// Tells whether an output follows from a generated input by changes that the report lists and the manual allows.
struct Derivation {
  let issues: [Report.Issue]

  /// What the generator's values may be converted to, beyond a number's gaining or losing its quotes.
  private static let conversions = [
    "1": ["true"], "0": ["false"], "1.0": ["1"], "1e1": ["10"], "null": ["[]"], "{}": ["[]"], "[]": ["{}"],
    #""""#: ["null"], #"" ""#: ["null"], #""1""#: ["true"], #""true""#: ["true"], #""FALSE""#: ["false"],
    #"" 2 ""#: ["2"], #""1e1""#: ["10"], #"" X""#: [#""x""#], #""X""#: [#""x""#],
    #""2030-02-03 04:05+0530""#: [#""2030-02-03T04:05:00+05:30""#],
    #""2030-02-03T00:00:00""#: [#""2030-02-03T00:00:00Z""#, #""2030-02-03""#],
    #""http://a.example/b c""#: [#""http://a.example/b%20c""#],
  ]

  private func lists(_ actions: Set<Report.Action>, within path: String) -> Bool {
    issues.contains { actions.contains($0.action) && ($0.path == path || $0.path.hasPrefix(path + "/")) }
  }

  func explains(_ after: JSONNode, from before: JSONNode?, at path: String) -> Bool {
    if after.text == before?.text { return true }
    let isReplaced = lists([.replaced], within: path)
    if isReplaced, ContractGenerator.offered.contains(after.text) { return true }
    guard let before else { return false }
    let forms = [before] + cleaned(before, at: path)
    if issues.contains(where: { $0.path == path && $0.action == .converted }),
      forms.contains(where: { explains(after, asConversionOf: $0, at: path) })
    {
      return true
    }
    switch (before.value, after.value) {
    case (.object(let old), .object(let new)):
      let (oldKeys, newKeys) = (old.map(\.key), new.map(\.key))
      let refilled = newKeys.filter { lists([.replaced], within: "\(path)/\($0)") }
      let kept = newKeys.filter { !refilled.contains($0) }
      return oldKeys.filter(kept.contains) == kept
        && oldKeys.allSatisfy { newKeys.contains($0) || lists([.dropped, .sanitized], within: "\(path)/\($0)") }
        && new.allSatisfy { explains($0.value, from: before[$0.key], at: "\(path)/\($0.key)") }
    case (.array(let old), .array(let new)):
      return explains(new[...], from: old.enumerated().map { JSONNode.Member("\($0)", $1) }[...], at: path)
    case (.string, .string(let new)):
      return forms.compactMap(\.string).contains { $0 == new || isReplaced && $0.hasPrefix(new) }
    default: return false
    }
  }

  private func cleaned(_ value: JSONNode, at path: String) -> [JSONNode] {
    guard let text = value.string, lists([.sanitized], within: path) else { return [] }
    var cleaner = TextCleaner()
    return [TextProfile.safe, .strict, .line].compactMap { profile in
      text.withBytes { cleaner.clean($0, as: profile).map { .string($0.text) } }
    }
  }

  private func explains(_ after: JSONNode, asConversionOf before: JSONNode, at path: String) -> Bool {
    if after.text == before.string || before.number != nil && after.string == before.number { return true }
    if let seconds = before.number.flatMap(Double.init), let time = after.string {
      return (try? Date(time.contains("T") ? time : time + "T00:00:00Z", strategy: .iso8601))?.timeIntervalSince1970
        == seconds
    }
    let held = before.string.flatMap { "{[".contains($0.prefix(1).first ?? " ") ? $0 : nil }
    for text in Self.conversions[before.text, default: []] + [held].compactMap(\.self) {
      // A container may need repairs of its own.
      let others = issues.filter { $0.path != path || $0.action != .converted }
      if Derivation(issues: held == nil ? others : issues).explains(after, from: try? JSONNode(text: text), at: path) {
        return true
      }
    }
    guard let items = after.items, before.items == nil, !before.isNull else { return false }
    if let members = before.members, members.allSatisfy({ Int($0.key) != nil }),
      explains(items[...], from: members[...], at: path)
    {
      return true
    }
    return !path.isEmpty && items.count == 1 && explains(items[0], from: before, at: path)
  }

  /// - Parameter old: The items as they came, under their indexes.
  private func explains(_ new: ArraySlice<JSONNode>, from old: ArraySlice<JSONNode.Member>, at path: String) -> Bool {
    guard let first = old.first else { return new.isEmpty }
    if new.isEmpty, issues.contains(where: { $0.path == path && $0.action == .replaced }) { return true }
    let itemPath = "\(path)/\(first.key)"
    if let item = new.first, explains(item, from: first.value, at: itemPath),
      explains(new.dropFirst(), from: old.dropFirst(), at: path)
    {
      return true
    }
    return lists([.rejected], within: itemPath) && explains(new, from: old.dropFirst(), at: path)
  }
}
