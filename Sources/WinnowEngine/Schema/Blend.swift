/// An `unevaluatedProperties` or `unevaluatedItems`, and what the schemas beside it evaluate in a value.
struct UnevaluatedRule {
  let shape: ShapeID
  /// The schemas that apply, merged: their members and their tuple are evaluated.
  let evaluated: ShapeID
  let containing: [ShapeID]
}

/// The schemas behind a shape, and what follows from them for the rarer paths.
final class Blend {
  /// Outer ones first.
  let parts: [Schema]

  var names = ByteSet()
  var members = Buffer<Shape.Member>()
  /// Each with the index of its member in `names`.
  var renames: [(source: Bytes, member: Int)] = []
  var gatherings: [(rule: Gathering, member: Int)] = []
  var uniqueKeys = Buffer<KeyPattern>()
  var repeatedKey = FaultID(index: 0)
  var tooManyRejected = FaultID(.allRejected)
  var decisions: [Decision] = []
  var widest: ShapeID?
  /// Kept where they are the same for every value.
  var unevaluated: (members: [UnevaluatedRule]?, items: [UnevaluatedRule]?)

  init(parts: [Schema]) { self.parts = parts }

  lazy var repair = RepairRules(merging: parts)
  lazy var isSecret = parts.contains(where: \.isSecret)
  lazy var defaultJSON = parts.lazy.compactMap(\.defaultValue).first?.serialized
  /// What `type` allows, here and through unions.
  lazy var typedKinds = Self.kinds(of: parts, readingValues: false)
  /// The same, narrowed by `enum` and `const`.
  lazy var possibleKinds = Self.kinds(of: parts, readingValues: true)
  lazy var namesNull = Self.namesNull(parts)

  /// The members that `if` and the dependencies read, here and in any branch.
  lazy var conditionOperands: Box<ByteSet> = {
    var names = ByteSet()
    var members = Buffer<Shape.Member>()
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

  /// Unions nested deeper than this are taken to allow anything; it also ends the circle from a variant to its base.
  private static let unionDepth = 4

  private static func unions(in parts: [Schema]) -> [Union] {
    parts.flatMap(\.subschemas.choices).compactMap { if case .union(let union) = $0 { union } else { nil } }
  }

  private static func valueKinds(in parts: [Schema]) -> [Kinds] {
    parts.flatMap(\.constraints).compactMap { constraint in
      switch constraint.check {
      case .among(let values): values.object.kinds
      case .never: Kinds()
      default: nil
      }
    }
  }

  private static func kinds(of parts: [Schema], readingValues: Bool, depth: Int = 0) -> Kinds {
    var limits = parts.compactMap(\.kinds) + (readingValues ? valueKinds(in: parts) : [])
    for union in unions(in: parts) where depth < unionDepth && union.variants.isEmpty {
      let branches = union.branches.map {
        Self.kinds(of: Schema.closure(of: [$0]), readingValues: readingValues, depth: depth + 1)
      }
      limits.append(branches.reduce([]) { $0.union($1) })
    }
    let kinds = limits.reduce(Kinds.all) { $0.intersection($1) }
    return parts.contains(where: \.isNullable) ? kinds.union(Kinds(.null)) : kinds
  }

  private static func namesNull(_ parts: [Schema], depth: Int = 0) -> Bool {
    parts.contains(where: \.isNullable)
      || (parts.compactMap(\.kinds) + valueKinds(in: parts)).contains { $0.contains(Kinds(.null)) }
      || depth < unionDepth
        && unions(in: parts).contains {
          $0.variants.isEmpty && $0.branches.contains { namesNull(Schema.closure(of: [$0]), depth: depth + 1) }
        }
  }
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
