/// The shapes of one contract, made as bodies first need them.
///
/// Merging every combination of branches ahead of time could take exponential time, and most of a large document is
/// never used. A table serves one body at a time.
struct ShapeTable: ~Copyable {
  private struct Key: Hashable {
    let parts: [ObjectIdentifier]
    let nextChoice: Int?
  }

  private var shapes = Buffer<Shape>()
  private var blends: [Blend] = []
  private var identifiers: [Key: ShapeID] = [:]
  private var joined: [SIMD2<Int32>: ShapeID] = [:]
  private var alone: [ObjectIdentifier: ShapeID] = [:]
  private var unions: [ObjectIdentifier: Decision] = [:]
  var steps = Buffer<Shape.Step>()
  var members = Buffer<Shape.Member>()
  var prefixItems = Buffer<ShapeID>()
  private(set) var faults = CommonFault.allCases.map(\.fault)
  private var faultIdentifiers: [Fault: FaultID] = [:]
  /// How much has been built, in schemas, members and steps.
  var size = 0

  init() { _ = shape(of: []) }

  /// Bodies that keep finding new combinations must not fill memory.
  var isOvergrown: Bool { size > 200_000 }

  subscript(shape: ShapeID) -> Shape {
    @inline(always) unsafeAddress { UnsafePointer(shapes.base + Int(shape.index)) }
    @inline(always) nonmutating unsafeMutableAddress { shapes.base + Int(shape.index) }
  }

  subscript(fault: FaultID) -> Fault { faults[Int(fault.index)] }

  func rule(of fault: FaultID) -> Rule { faults[Int(fault.index)].rule }

  func missingMember(of fault: FaultID) -> (name: String, upstreamName: String)? {
    faults[Int(fault.index)].member.map { ($0, faults[Int(fault.index)].upstreamMember ?? $0) }
  }

  /// A declared member's index in `members`, or -1.
  @inline(never)
  mutating func entry(for key: Bytes, in shape: ShapeID) -> Int {
    self[shape].names?.index(of: key).map { Int(self[shape].members.start) &+ $0 } ?? -1
  }

  func blend(_ shape: ShapeID) -> Blend { blends[Int(shape.index)] }

  mutating func shape(of schema: Schema) -> ShapeID {
    if let known = alone[ObjectIdentifier(schema)] { return known }
    let shape = shape(of: [schema])
    alone[ObjectIdentifier(schema)] = shape
    return shape
  }

  mutating func identifier(of fault: Fault) -> FaultID {
    if let known = faultIdentifiers[fault] { return known }
    faultIdentifiers[fault] = FaultID(index: faults.count)
    faults.append(fault)
    return FaultID(index: faults.count - 1)
  }

  /// The shape in which all of `schemas` apply, before any choice.
  mutating func shape(of schemas: [Schema]) -> ShapeID { shape(parts: Schema.closure(of: schemas), nextChoice: 0) }

  /// The shape in which exactly `parts` apply, with nothing left to choose.
  mutating func settledShape(of parts: [Schema]) -> ShapeID { shape(parts: parts, nextChoice: .max) }

  mutating func join(_ first: ShapeID, _ second: ShapeID) -> ShapeID {
    if first == .open || first == second { return second }
    if second == .open { return first }
    if let known = joined[[first.index, second.index]] { return known }
    let shape = shape(of: blend(first).parts + blend(second).parts)
    joined[[first.index, second.index]] = shape
    return shape
  }

  /// The shape in which every branch and condition of `shape` applies at once.
  mutating func widest(_ shape: ShapeID) -> ShapeID {
    let blend = blend(shape)
    if let known = blend.widest { return known }
    let widest = settledShape(of: Schema.closure(of: blend.parts, through: \.inPlace))
    blend.widest = widest
    return widest
  }

  /// The choice that a value must make next under `shape`, if any.
  mutating func decision(in shape: ShapeID) -> Decision? {
    let blend = blend(shape)
    if let known = blend.decision { return known }
    guard let next = blend.nextChoice else { return nil }
    let decision = Decision(blend.parts.flatMap(\.subschemas.choices)[next], among: blend.parts, table: &self)
    blend.decision = decision
    return decision
  }

  /// A union's branches, apart from any position.
  mutating func decision(for union: Union) -> Decision {
    if let known = unions[ObjectIdentifier(union)] { return known }
    let decision = Decision(.union(union), among: [], table: &self)
    unions[ObjectIdentifier(union)] = decision
    return decision
  }

  mutating func successor(of shape: ShapeID, _ decision: Decision, outcome: Int) -> ShapeID {
    if decision.successors[outcome] == .unknown {
      let blend = blend(shape)
      let added = outcome == decision.nothing ? nil : decision.choice.outcomes[outcome]
      // The parts keep their places, so that their choices keep their numbers.
      let parts = Schema.closure(of: added.map { [$0] } ?? []).filter { new in !blend.parts.contains { $0 === new } }
      decision.successors[outcome] = self.shape(parts: blend.parts + parts, nextChoice: (blend.nextChoice ?? 0) + 1)
    }
    return decision.successors[outcome]
  }

  /// Parts that only point elsewhere are left out, so that a branch and the union that chose it share one shape.
  private mutating func shape(parts all: [Schema], nextChoice: Int) -> ShapeID {
    let hasChoice = nextChoice < all.reduce(0) { $0 + $1.subschemas.choices.count }
    let parts = all.filter { $0.speaksForItself || hasChoice && !$0.subschemas.choices.isEmpty }
    let key = Key(parts: parts.map(ObjectIdentifier.init), nextChoice: hasChoice ? nextChoice : nil)
    if let known = identifiers[key] { return known }
    let shape = ShapeID(index: Int32(truncatingIfNeeded: shapes.count))
    identifiers[key] = shape
    shapes.append(Shape())
    blends.append(Blend(parts: parts, nextChoice: key.nextChoice))
    size += 4 + parts.count
    return shape
  }
}
