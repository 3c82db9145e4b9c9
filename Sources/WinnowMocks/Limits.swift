import WinnowEngine

/// What some schemas say of a value itself, as far as that helps to propose one. The engine has the last word.
struct Limits {
  private(set) var listed: [JSONNode]?
  private(set) var (lowest, highest, step): (String?, String?, String?)
  private(set) var (minLength, maxLength) = (0, Int?.none)
  private(set) var (minItems, maxItems, minMembers) = (0, Int.max, 0)
  private(set) var patterns: [Pattern] = []
  /// Texts that pass a rule which nothing else here describes.
  private(set) var samples: [JSONNode] = []
  /// A schema for each item that `contains` asks for.
  private(set) var contained: [Schema] = []
  private(set) var keys: [Schema] = []
  /// Known to winnow or not.
  let format: String?
  let examples: [JSONNode]
  private(set) var checksText = false

  /// No value is made larger than this, whatever its schema asks.
  static var mostItems: Int { 4096 }

  init(_ parts: [Schema]) {
    format = parts.lazy.compactMap { $0.node["format"]?.string }.first
    examples =
      parts.flatMap { [$0.node["example"]].compactMap(\.self) + ($0.node["examples"]?.items ?? []) }
      + parts.compactMap(\.defaultValue)
    samples = parts.flatMap { $0.times?.samples ?? [] }
    for constraint in parts.flatMap(\.constraints) { add(constraint.check) }
  }

  private mutating func add(_ check: Check) {
    func number(_ spelling: String?) -> Double? { spelling.flatMap(Double.init) }
    switch check {
    case .among(let values): if values.object.written.count < listed?.count ?? .max { listed = values.object.written }
    case .minimum(let bound, _):
      if number(bound.spelling.text) ?? 0 > number(lowest) ?? -.infinity { lowest = bound.spelling.text }
    case .maximum(let bound, _):
      if number(bound.spelling.text) ?? 0 < number(highest) ?? .infinity { highest = bound.spelling.text }
    case .multipleOf(let bound): if step == nil || step == "1" { step = bound.spelling.text }
    case .minLength(let length): minLength = max(minLength, length)
    case .maxLength(let length): maxLength = min(maxLength ?? .max, length)
    case .minCount(let count, .array): minItems = max(minItems, count)
    case .minCount(let count, _): minMembers = max(minMembers, count)
    case .maxCount(let count, .array): maxItems = min(maxItems, count)
    case .minContains(let count, let schema):
      contained += repeatElement(schema.object, count: min(count, Self.mostItems))
    case .propertyNames(let schema): keys.append(schema.object)
    case .text(.pattern(let pattern)): patterns.append(pattern.object)
    case .text(.url(let rule)): samples.append(.string(rule.object.value.sample))
    case .text: checksText = true
    case .never, .maxCount, .maxContains, .not, .assert, .references, .warn: break
    }
  }
}
