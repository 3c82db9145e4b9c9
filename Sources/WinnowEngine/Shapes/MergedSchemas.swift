import WinnowCore

/// An `unevaluatedProperties` or `unevaluatedItems`, and what the schemas beside it evaluate in a value.
struct UnevaluatedRule {
  let shape: ShapeID
  /// The schemas that apply, merged: their members and their tuple are evaluated.
  let evaluated: ShapeID
  let containing: [ShapeID]
}

/// The schemas behind a shape, and what follows from them for the rarer paths.
final class MergedSchemas {
  /// Outer ones first.
  let parts: [Schema]

  var names = ByteSet()
  var members = Buffer<Shape.Member>()
  var memberSlots = Buffer<Shape.Entry>()
  /// Each with the index of its member in `names`.
  var renames: [(source: Bytes, member: Int)] = []
  var gatherings: [(rule: Gathering, member: Int)] = []
  var uniqueKeys = Buffer<KeyName>()
  var repeatedKey = FaultID(index: 0)
  var repeatedItem: FaultID?
  var tooManyRejected: FaultID?
  /// Keeps alive those that the shape lists.
  var decisions: [Decision] = []
  var resolutionsByTag: ResolutionsByTag?
  var widest: ShapeID?
  /// Kept where they are the same for every value.
  var unevaluated: (members: [UnevaluatedRule]?, items: [UnevaluatedRule]?)

  init(parts: [Schema]) { self.parts = parts }

  lazy var repair = RepairRules(merging: parts)
  lazy var hasSameBy = repair.sameBy != nil
  lazy var isSecret = parts.contains(where: \.isSecret)
  lazy var reachesSecret = parts.contains(where: \.reachesSecret)
  lazy var defaultJSON = parts.lazy.compactMap(\.defaultValue).first?.serialized
  lazy var listedValues = ListedValues(partsAndBranches)

  /// The members that `if` and the dependencies read, here and in any branch.
  lazy var conditionOperands: Box<ByteSet> = {
    var names = ByteSet()
    for choice in Schema.closure(of: parts, through: \.inPlace).flatMap(\.subschemas.choices) {
      if case .dependency(let name, _) = choice { names.insert(name) }
      guard case .condition(let test, _, _) = choice else { continue }
      for name in Schema.closure(of: [test], through: \.inPlace).flatMap({ $0.subschemas.propertyNames + $0.required })
      {
        name.withBytes { _ = names.insert($0) }
      }
    }
    return Box(names)
  }()
}

extension Schema {
  /// The one value that `const` or `enum` leaves to these schemas, in canonical form.
  static func onlyValue(of parts: [Schema]) -> (value: [UInt8], rule: Rule)? {
    for constraint in parts.lazy.flatMap(\.constraints) {
      if case .among(let values) = constraint.check, let only = values.object.only {
        return (only, constraint.fault.rule)
      }
    }
    return nil
  }
}
