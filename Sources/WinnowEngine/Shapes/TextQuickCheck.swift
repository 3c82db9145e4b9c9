import WinnowCore

/// The texts that plainly pass a schema, read as a string, an integer or a boolean, as a URL's parameters are.
///
/// It decides nothing by itself: whatever it does not pass goes to the walk. Its contract must outlive it.
package struct TextQuickCheck: BitwiseCopyable, @unchecked Sendable {
  private var kinds = Kinds.all
  private var integers = (lowest: Int.min, highest: Int.max)
  /// In bytes, since only ASCII passes.
  private var lengths = (least: 0, most: Int.max)
  private var textCheck: TextCheck?

  /// - Parameter ofItems: Makes it the check of each item of a list, if the list itself has no rules.
  package init(_ contract: Contract, ofItems: Bool) {
    var parts = Self.parts(of: contract.root)
    if ofItems {
      let isBare = parts?.allSatisfy {
        $0.constraints.isEmpty && !$0.hasUniqueItems && !$0.subschemas.hasUnevaluated
          && $0.subschemas.prefixItems.isEmpty
      }
      let items = parts?.compactMap(\.subschemas.items) ?? []
      parts = isBare == true && items.count == 1 ? Self.parts(of: items[0]) : nil
    }
    if parts == nil { kinds = [] }
    for part in parts ?? [] {
      kinds.formIntersection(part.kinds ?? .all)
      for constraint in part.constraints { add(constraint.check) }
    }
  }

  /// Nil if it has a choice, other than that of a value or null.
  private static func parts(of schema: Schema) -> [Schema]? {
    var parts = Schema.closure(of: [schema])
    for choice in parts.flatMap(\.subschemas.choices) {
      guard case .union(let union) = choice,
        case let branches = union.branches.filter({ $0.possibleKinds != Kinds(.null) }),
        branches.count == 1, case let added = Schema.closure(of: branches),
        added.allSatisfy(\.subschemas.choices.isEmpty)
      else { return nil }
      parts += added
    }
    return parts
  }

  private mutating func add(_ check: Check) {
    switch check {
    case .minimum(let bound, let isExclusive):
      integers.lowest = max(integers.lowest, bound.integer.map { isExclusive ? $0 + 1 : $0 } ?? .max)
    case .maximum(let bound, let isExclusive):
      integers.highest = min(integers.highest, bound.integer.map { isExclusive ? $0 - 1 : $0 } ?? .min)
    case .multipleOf(let divisor) where divisor.integer == 1: break
    case .minLength(let least): lengths.least = max(lengths.least, least)
    case .maxLength(let most): lengths.most = min(lengths.most, most)
    case .text(let check) where textCheck == nil: textCheck = check
    case .among(let values) where textCheck == nil:
      textCheck = .among(values)
      kinds.formIntersection(Kinds(.string))
    default: kinds.subtract(check.subjects)
    }
  }

  package func passes(_ text: Bytes, _ matcher: inout PatternMatcher) -> Bool {
    if kinds.contains(Kinds(.integer)), (1...18).contains(text.count), text.allSatisfy(\.isDigit) {
      let value = text.reduce(0) { $0 &* 10 &+ Int($1 &- .digitZero) }
      if value >= integers.lowest, value <= integers.highest { return true }
    }
    if kinds.contains(Kinds(.boolean)), text.equals("true") || text.equals("false") { return true }
    guard kinds.contains(Kinds(.string)), text.count >= lengths.least, text.count <= lengths.most,
      text.reduce(0, |) < 0x80
    else { return false }
    var budget = 100_000
    return switch textCheck {
    case nil: true
    case .format(let format): format.accepts(text)
    case .among(let set): set.use { $0.values.index(of: text) != nil }
    case .pattern(let pattern): pattern.use { matcher.matches($0, text, budget: &budget) } == true
    case .url, .time: false
    }
  }
}
