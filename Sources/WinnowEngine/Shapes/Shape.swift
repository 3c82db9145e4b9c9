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
/// What only an issue, a union or a reshaping needs is in its `MergedSchemas`.
struct Shape: BitwiseCopyable {
  struct Member: BitwiseCopyable {
    var shape = ShapeID.unknown
    /// A copy of its shape's, which saves a look-up for most values.
    var quickCheck = QuickCheck()
    var tally = MemberTally.optional
    /// Named by `properties`, and not only by `required`.
    var isProperty = false
    var missing = FaultID(index: 0)
    var name = KeyName()
    /// What the key of such a member is marked with.
    var keyTraits: Node.Traits = []

    var isDeclared: Bool { keyTraits.contains(.declared) }
  }

  /// A handle on a member.
  struct Entry: BitwiseCopyable, Equatable {
    /// SAFETY: it lies in its shape's `MergedSchemas`, which makes room for all its members at once and lives as long
    /// as the table.
    private let address: UnsafeMutablePointer<Member>

    /// The first of `members`, which may be still to come.
    init(firstOf members: borrowing Buffer<Member>) { address = members.base }

    private init(address: UnsafeMutablePointer<Member>) { self.address = address }

    func advanced(by count: Int) -> Entry { Entry(address: address + count) }

    func distance(to other: Entry) -> Int { other.address - address }

    var member: Member {
      @inline(always) unsafeAddress { UnsafePointer(address) }
      @inline(always) nonmutating unsafeMutableAddress { address }
    }
  }

  /// What one of the merged schemas says of members by their keys.
  struct KeyRules: BitwiseCopyable {
    let schema: Unretained<Schema>
    let patterns: Slice
    let additional: ShapeID
    /// Whether `additional` spares the members that any of the merged schemas declares.
    let allowsOtherParts: Bool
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
    let start: Int32
    let end: Int32

    init(_ indices: Range<Int> = 0..<0) { (start, end) = (Int32(indices.lowerBound), Int32(indices.upperBound)) }

    var count: Int { Int(end &- start) }
    var isEmpty: Bool { start == end }
    var indices: Range<Int> { Range(uncheckedBounds: (Int(start), Int(end))) }
  }

  /// Built, not dynamic and without tests: the walk can go straight in.
  var isPlain = false
  /// Whether `contains` or `not` walks the value a second time.
  var hasTests = false
  var isBuilt = false
  var hasChoice = false
  var isNullable = false
  var isWriteOnly = false
  /// Whether it is write-only, or anything that can apply to the value or inside it is.
  var reachesWriteOnly = false
  var reshapes = false
  var picks = false
  var isGathered = false
  var hasUnevaluated = false
  var hasUniqueItems = false
  var hasUniqueKeys = false
  var kinds = Kinds.all
  /// These two are nil until they are asked for.
  var allowedKinds: AllowedKinds?
  var conversionTargets: ConversionTargets?
  var quickCheck = QuickCheck()
  /// Nil leaves it to the `text` setting.
  var text: TextProfile?
  var lengthUnit = LengthUnit.scalars
  var onInvalid: RepairRules.OnInvalid?
  var maxRejected: RepairRules.RejectionLimit?
  var wrongType = FaultID(index: 0)
  var writeOnlyFault = FaultID(index: 0)
  var decisions = Slice()
  /// Where a value's choices start from.
  var path: Int32 = -1
  /// By a value's kind, the shape that its choices led to, where the kind alone made them. Otherwise unknown.
  var settledByKind = SIMD8<Int32>(repeating: ShapeID.unknown.index)
  /// The kinds for which that has been worked out.
  var triedKinds: Kinds = []
  /// Nil until one member has made all of an object's choices. Its `MergedSchemas` keeps it alive.
  var resolutionsByTag: Unretained<ResolutionsByTag>?

  var stringSteps = Slice()
  var numberSteps = Slice()
  var arraySteps = Slice()
  var objectSteps = Slice()
  var booleanSteps = Slice()
  var nullSteps = Slice()

  var members: MemberIndex
  /// A bit for each length, modulo 64, of a key under which something is write-only.
  var writeOnlyKeyLengths: UInt64 = 0
  var memberCount = 0
  var requiredCount = 0
  var requiredKeys = KeySummary()
  var keyRules = Slice()
  /// Unknown where patterns make it depend on the key.
  var otherMembers = ShapeID.open
  var prefixItems = Slice()
  var otherItems = ShapeID.open

  func mayHideWriteOnly(underKeyOfLength length: UInt32) -> Bool { writeOnlyKeyLengths &>> UInt64(length) & 1 == 1 }

  /// By its index in the `names` of its `MergedSchemas`.
  func entry(_ index: Int) -> Entry {
    assert((0..<memberCount).contains(index))
    return members.others.advanced(by: 1 &+ index)
  }

  /// Whether what applies depends on the value, so that a repair can change it.
  var isDynamic: Bool { hasChoice || hasUnevaluated }
}
