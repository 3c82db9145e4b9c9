import WinnowCore

/// The shapes of one contract, made as bodies first need them.
///
/// Merging every combination of branches ahead of time could take exponential time, and most of a large document is
/// never used. A table serves one body at a time.
struct ShapeTable: ~Copyable {
  private struct Key: Hashable {
    let parts: [ObjectIdentifier]
    let hasChoice: Bool
  }

  /// A shape, and then each shape that a value's choices added to it. Only where a path ends are they merged.
  struct ChoicePath: BitwiseCopyable {
    let previous: Int32
    let added: ShapeID
    var merged = ShapeID.unknown
  }

  typealias MissingMember = (name: Bytes, upstreamName: Bytes)

  private var shapes = Buffer<Shape>()
  private var sources: [MergedSchemas] = []
  private var identifiers: [Key: ShapeID] = [:]
  private var joined: [SIMD2<Int32>: ShapeID] = [:]
  private var paths = Buffer<ChoicePath>()
  private var pathSteps: [SIMD2<Int32>: Int32] = [:]
  private var alone: [ObjectIdentifier: ShapeID] = [:]
  private var unions: [ObjectIdentifier: Decision] = [:]
  var steps = Buffer<Shape.Step>()
  var decisions = Buffer<Unretained<Decision>>()
  var keyRules = Buffer<Shape.KeyRules>()
  var keyPatterns = Buffer<(pattern: Unretained<Pattern>, shape: ShapeID)>()
  var prefixItems = Buffer<ShapeID>()
  private(set) var faults: [Fault] = []
  /// What every issue needs of its fault, without the strings.
  private var faultOutlines = Buffer<(rule: Rule, missing: MissingMember?)>()
  private var faultIdentifiers: [Fault: FaultID] = [:]
  /// How much has been built, in schemas, members and steps.
  var size = 0
  private var paidSize = 0
  /// How many shapes have been merged for a combination of choices.
  private var combinations = 0
  var hasLengthUnits = false
  let shortcuts: Shortcuts

  init(_ shortcuts: Shortcuts = .usual) {
    self.shortcuts = shortcuts
    for common in CommonFault.allCases { _ = identifier(of: common.fault) }
    _ = shape(of: [])
  }

  /// Twenty independent conditions combine in a million ways. Past this, values are tested under one at a time.
  var hasManyCombinations: Bool { shortcuts == .usual ? combinations > 256 : shortcuts == .eager }

  var takesShortcuts: Bool { shortcuts != .none }

  /// Bodies that keep finding new combinations must not fill memory.
  var isOvergrown: Bool { size > 200_000 || combinations > 1024 }

  /// The table's dictionaries and objects are not buffers, so their memory is estimated.
  mutating func payForGrowth(_ budget: Budget) throws(Halt) {
    let growth = size - paidSize
    paidSize = size
    MemoryMeter.record(growth * 200)
    try budget.spend(growth * 100)
  }

  /// SAFETY: a `ShapeID` comes from this table, and the address is used before any shape is added.
  subscript(shape: ShapeID) -> Shape {
    @inline(always) unsafeAddress {
      assert((0..<shapes.count).contains(Int(shape.index)))
      return UnsafePointer(shapes.base + Int(shape.index))
    }
    @inline(always) nonmutating unsafeMutableAddress {
      assert((0..<shapes.count).contains(Int(shape.index)))
      return shapes.base + Int(shape.index)
    }
  }

  subscript(fault: FaultID) -> Fault { faults[Int(fault.index)] }

  func rule(of fault: FaultID) -> Rule { faultOutlines[Int(fault.index)].rule }

  func missingMember(of fault: FaultID) -> MissingMember? { faultOutlines[Int(fault.index)].missing }

  @inline(never)
  mutating func entry(for key: Bytes, in shape: ShapeID) -> Shape.Entry? {
    guard self[shape].memberCount > 0, case let entry = self[shape].members.entry(for: KeyName(key).hash) else {
      return nil
    }
    return entry.member.isDeclared ? entry : nil
  }

  func schemas(of shape: ShapeID) -> MergedSchemas { sources[Int(shape.index)] }

  @inline(always)
  func allowedKinds(_ shape: ShapeID) -> AllowedKinds {
    if let known = self[shape].allowedKinds { return known }
    let kinds = AllowedKinds(schemas(of: shape).parts)
    self[shape].allowedKinds = kinds
    return kinds
  }

  mutating func shape(of schema: Schema) -> ShapeID {
    if let known = alone[ObjectIdentifier(schema)] { return known }
    let shape = shape(of: [schema])
    alone[ObjectIdentifier(schema)] = shape
    return shape
  }

  /// - Parameter missing: For a member that is required. The names must live as long as the table.
  mutating func identifier(of fault: Fault, missing: MissingMember? = nil) -> FaultID {
    if let known = faultIdentifiers[fault],
      missingMember(of: known)?.upstreamName.text == missing?.upstreamName.text
    {
      return known
    }
    let identifier = FaultID(index: faults.count)
    faults.append(fault)
    faultOutlines.append((fault.rule, missing))
    faultIdentifiers[fault] = identifier
    return identifier
  }

  /// The same fault, with more words before its message.
  mutating func fault(_ fault: FaultID, after words: String) -> FaultID {
    var longer = self[fault]
    longer.message = "\(words) \(longer.message)"
    return identifier(of: longer)
  }

  /// The shape in which all of `schemas` apply, before any choice.
  mutating func shape(of schemas: [Schema]) -> ShapeID { shape(parts: Schema.closure(of: schemas), isSettled: false) }

  /// The shape in which exactly `parts` apply, with nothing left to choose.
  mutating func settledShape(of parts: [Schema]) -> ShapeID { shape(parts: parts, isSettled: true) }

  mutating func join(_ first: ShapeID, _ second: ShapeID) -> ShapeID {
    if first == .open || first == second { return second }
    if second == .open { return first }
    if let known = joined[[first.index, second.index]] { return known }
    let shape = shape(of: schemas(of: first).parts + schemas(of: second).parts)
    joined[[first.index, second.index]] = shape
    return shape
  }

  /// The shape in which every branch and condition of `shape` applies at once.
  mutating func widest(_ shape: ShapeID) -> ShapeID {
    let merged = schemas(of: shape)
    if let known = merged.widest { return known }
    let widest = settledShape(of: Schema.closure(of: merged.parts, through: \.inPlace))
    merged.widest = widest
    return widest
  }

  /// A union's branches, apart from any position.
  mutating func decision(for union: Union) -> Decision {
    if let known = unions[ObjectIdentifier(union)] { return known }
    let decision = Decision(.union(union), among: [], table: &self)
    unions[ObjectIdentifier(union)] = decision
    return decision
  }

  /// A path of choices that is one step longer. A negative one is empty.
  mutating func path(_ path: Int32, adding shape: ShapeID) -> Int32 {
    if let known = pathSteps[[path, shape.index]] { return known }
    pathSteps[[path, shape.index]] = Int32(truncatingIfNeeded: paths.count)
    paths.append(ChoicePath(previous: path, added: shape))
    size += 1
    return Int32(truncatingIfNeeded: paths.count - 1)
  }

  mutating func shape(atEndOf path: Int32) -> ShapeID {
    if paths[Int(path)].merged == .unknown {
      let steps = sequence(first: paths[Int(path)]) { [all = paths.all] in
        $0.previous < 0 ? nil : all[Int($0.previous)]
      }
      let added = steps.reversed().map { schemas(of: $0.added).parts }
      let merged = settledShape(of: Schema.closure(of: added.flatMap { $0 }) { _ in [] })
      paths[Int(path)].merged = merged
      size += added.joined().count
      if added.count > 2 { combinations += 1 }
    }
    return paths[Int(path)].merged
  }

  /// Parts that only point elsewhere are left out, so that a branch and the union that chose it share one shape.
  private mutating func shape(parts all: [Schema], isSettled: Bool) -> ShapeID {
    let hasChoice = !isSettled && all.contains { !$0.subschemas.choices.isEmpty }
    // `pick` must know what the conditions read.
    let keepsChoices = hasChoice || all.contains { $0.repair.picks == true }
    let parts = all.filter { $0.speaksForItself || keepsChoices && !$0.subschemas.choices.isEmpty }
    let key = Key(parts: parts.map(ObjectIdentifier.init), hasChoice: hasChoice)
    if let known = identifiers[key] { return known }
    let shape = ShapeID(index: Int32(truncatingIfNeeded: shapes.count))
    identifiers[key] = shape
    let merged = MergedSchemas(parts: parts)
    shapes.append(Shape(hasChoice: hasChoice, members: MemberIndex(of: merged)))
    sources.append(merged)
    size += 4 + parts.count
    return shape
  }
}
