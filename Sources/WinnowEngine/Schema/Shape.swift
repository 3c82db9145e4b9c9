/// A shape's index in its table.
struct ShapeID: BitwiseCopyable, Hashable {
  let index: Int32

  /// The shape that asks nothing of a value.
  static var open: ShapeID { ShapeID(index: 0) }
  /// Stands for a shape that has not been worked out yet.
  static var unknown: ShapeID { ShapeID(index: -1) }
}

/// All the schemas that apply to one value, merged, in the form that the walk reads for every value.
///
/// What only an issue, a union or a reshaping needs is in its `Blend`.
struct Shape: BitwiseCopyable {
  struct Member: BitwiseCopyable {
    var shape = ShapeID.unknown
    /// A copy of its shape's, which saves a look-up for most values.
    var screen = Screen()
    var isRequired = false
    /// Named by `properties`, and not only by `required`.
    var isProperty = false
    var missing = FaultID(index: 0)
    var name = ShortName()
    /// The member that came next last time, by its index in the table. The objects of a list mostly agree.
    var follower: Int32 = 0
  }

  /// A name of up to sixteen bytes, in a form that compares in a few instructions. A longer one matches nothing.
  struct ShortName: BitwiseCopyable {
    private var count = -1
    private var ends: (UInt64, UInt64) = (0, 0)

    init() {}

    init(_ name: Bytes) { if name.count <= 16 { (count, ends) = (name.count, name.ends) } }

    @inline(always)
    func matches(_ key: Bytes) -> Bool { key.count == count && key.ends == ends }
  }

  /// A constraint, ready to run.
  struct Step: BitwiseCopyable {
    let check: Check
    let fault: FaultID
    /// The shape of the check's subschema.
    let shape: ShapeID
  }

  /// A run of elements in one of the table's buffers.
  struct Slice: BitwiseCopyable {
    var start: Int32 = 0
    var end: Int32 = 0

    var count: Int { Int(end &- start) }
    var isEmpty: Bool { start == end }
    var indices: Range<Int> { Range(uncheckedBounds: (Int(start), Int(end))) }
  }

  /// Built, not dynamic and not write-only: the walk can go straight in.
  var isPlain = false
  var isBuilt = false
  var hasChoice = false
  var isNullable = false
  var isWriteOnly = false
  var reshapes = false
  var picks = false
  var hasUnevaluated = false
  var hasUniqueItems = false
  var hasUniqueKeys = false
  var kinds = Kinds.all
  var screen = Screen()
  /// Nil leaves it to the `text` setting.
  var text: TextProfile?
  var lengthUnit = LengthUnit.scalars
  var onInvalid: RepairRules.OnInvalid?
  var maxRejected: RepairRules.RejectionLimit?
  var wrongType = FaultID(index: 0)

  var stringSteps = Slice()
  var numberSteps = Slice()
  var arraySteps = Slice()
  var objectSteps = Slice()
  var booleanSteps = Slice()
  var nullSteps = Slice()

  var names: ByteSet.View?
  var members = Slice()
  var requiredCount: Int32 = 0
  /// Unknown where patterns make it depend on the key.
  var otherMembers = ShapeID.open
  var prefixItems = Slice()
  var otherItems = ShapeID.open

  /// Whether what applies depends on the value, so that a repair can change it.
  var isDynamic: Bool { hasChoice || hasUnevaluated }
}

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
  /// Which of the parts' choices comes next; nil once all are made.
  let nextChoice: Int?

  var names = ByteSet()
  /// Each with the index of its member in `names`.
  var renames: [(source: Bytes, member: Int)] = []
  var gatherings: [(rule: Gathering, member: Int)] = []
  var repeatedKey = FaultID(index: 0)
  var tooManyRejected = FaultID(.allRejected)
  var decision: Decision?
  var widest: ShapeID?
  /// Kept where they are the same for every value.
  var unevaluated: (members: [UnevaluatedRule]?, items: [UnevaluatedRule]?)

  init(parts: [Schema], nextChoice: Int?) {
    self.parts = parts
    self.nextChoice = nextChoice
  }

  lazy var repair = RepairRules(merging: parts)
  lazy var isSecret = parts.contains(where: \.isSecret)
  lazy var defaultJSON = parts.lazy.compactMap(\.defaultValue).first?.serialized
  /// What `type` allows, here and through unions.
  lazy var typedKinds = Self.kinds(of: parts, readingValues: false)
  /// The same, narrowed by `enum` and `const`.
  lazy var possibleKinds = Self.kinds(of: parts, readingValues: true)
  lazy var namesNull = Self.namesNull(parts)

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
  static func onlyValue(of parts: [Schema]) -> [UInt8]? {
    for constraint in parts.lazy.flatMap(\.constraints) {
      if case .among(let values) = constraint.check, let only = values.object.only { return only }
    }
    return nil
  }
}
