import WinnowCore
import WinnowEngine

/// What tells the items of a list apart, and other values for it.
enum Identity {
  /// The keys that lead from an item to each of its ids. A wrapper, such as a GraphQL edge, has those of what it wraps.
  static func paths(in item: JSONNode, of list: Outline) -> [[String]] {
    func keys(of object: JSONNode, where test: (String) -> Bool) -> [String] {
      (object.members ?? []).filter { $0.value.string ?? $0.value.number != nil && test($0.key) }.map(\.key)
    }
    let named = list.identityNames + list.item(at: .max).identityNames
    let own = keys(of: item) { named.contains($0) || MemberName($0).isOwnID }
    guard own.isEmpty else { return own.map { [$0] } }
    let wrapped = (item.members ?? []).flatMap { member in
      keys(of: member.value) { MemberName($0).isOwnID }.map { [member.key, $0] }
    }
    return keys(of: item) { MemberName($0).isID }.map { [$0] } + wrapped
  }

  /// Nil if the item need not differ from the others.
  static func of(_ item: JSONNode, in list: Outline) -> [UInt8]? {
    let ids = paths(in: item, of: list).compactMap { $0.reduce(Optional(item)) { $0?[$1] } }
    return !ids.isEmpty
      ? JSONNode.array(ids).serialized : list.parts.contains(where: \.hasUniqueItems) ? item.serialized : nil
  }

  /// One that looks like an example, for a later item.
  static func value(after example: JSONNode, by offset: Int) -> JSONNode? {
    if let number = example.number.flatMap(Int.init) { return .integer(number &+ offset) }
    guard let text = example.string else { return nil }
    let digits = text.utf8.reversed().prefix(while: \.isDigit).prefix(9).count
    guard let number = Int(text.suffix(digits)) else {
      return .string(text.count < 12 ? text + String(offset + 1) : text.ending(in: String(offset + 1)))
    }
    return .string(
      text.ending(
        in: String(String(1_000_000_000 + number + offset).suffix(max(digits, String(number + offset).count)))))
  }

  /// Ids of the same look as a real one that no record is likely to have, the least likely first.
  static func unlikely(like real: JSONNode, number: Int, under limits: Limits) -> [JSONNode] {
    let text = real.string ?? real.number ?? ""
    guard real.number != nil || Int(text) != nil else {
      let tails = [99_999_000, 9000, 900].map { String($0 + number) }
      // A link or a global id keeps its form.
      let grown = text.count < 16 || text.contains("/") ? [text + tails[0]] : []
      return (grown + tails.map(text.ending)).map(JSONNode.string)
    }
    // An app whose ids are small may keep them in 32 bits, and JavaScript keeps 53.
    let isLarge = Int(text).map { $0.magnitude >= 1_000_000_000 } ?? true
    let highest =
      limits.highest.flatMap(Int.init) ?? limits.maxLength.flatMap { Int(String(repeating: "9", count: min($0, 18))) }
    let tops =
      (isLarge ? [9_000_000_000_000_000] : []) + [2_147_000_000]
      + [highest, highest.map { $0 &- 1 }].compactMap(\.self)
    return tops.map { real.number == nil ? .string(String($0 &- number)) : .integer($0 &- number) }
  }
}

extension String {
  /// Of the same length, where it is long enough.
  fileprivate func ending(in tail: String) -> String { dropLast(tail.count) + tail }
}
