/// What the passes over a body know about its `references`.
struct ReferenceTracker: ~Copyable {
  enum Stage {
    /// The contract has no references within the body.
    case none
    /// It is not known yet which targets survive.
    case first
    /// Values are going for their references, so it is not known yet which items survive.
    case removing
    case last
  }

  /// A value that refers within the body.
  struct Referrer: BitwiseCopyable {
    let reference: Unretained<Reference>
    let node: NodeID
    /// A fault whose message names where the targets are.
    let fault: FaultID
  }

  /// How the walk came to a value that holds a referrer, so that it can be walked again by itself.
  struct Visit: BitwiseCopyable {
    var shape = ShapeID.unknown
    var place = Place.root
    var onInvalid: RepairRules.OnInvalid?
    /// Whether a failure inside it might lead to another branch.
    var hasOpenChoice = false
    var isQueued = false
  }

  var stage = Stage.none
  /// Whether this pass has left a check to a later one.
  var hasPostponedCheck = false
  /// Whether a list has got its items back in this pass.
  var hasRestoredItems = false
  var referrers = Buffer<Referrer>()
  /// By node.
  private(set) var visits = Buffer<Visit>()
  var localTargets: [Reference.Target] = []
  private(set) var local: [Reference.Target: TargetSet] = [:]
  private var resolved: [ObjectIdentifier: TargetSet?] = [:]
  /// One of those, which spares a list of references the dictionary.
  private var lastResolved: (reference: ObjectIdentifier, targets: Unretained<TargetSet>?)?

  var isTracking: Bool { stage != .none }

  mutating func reset() {
    guard isTracking || !resolved.isEmpty else { return }
    (stage, localTargets, local, resolved, lastResolved) = (.none, [], [:], [:], nil)
    referrers.reset()
    visits.reset()
  }

  mutating func beginPass(_ stage: Stage) {
    (self.stage, hasPostponedCheck, hasRestoredItems) = (stage, false, false)
    referrers.truncate(to: 0)
  }

  /// Whether a check that depends on which items survive must wait for a later pass.
  @inline(always)
  mutating func postponesCount() -> Bool {
    guard stage == .first || stage == .removing else { return false }
    hasPostponedCheck = true
    return true
  }

  mutating func noteVisit(to node: NodeID, _ shape: ShapeID, at place: Place, _ onInvalid: RepairRules.OnInvalid?) {
    makeRoom(for: node)
    (visits[node.index].shape, visits[node.index].place, visits[node.index].onInvalid) = (shape, place, onInvalid)
  }

  @inline(always)
  mutating func noteOpenChoice(at node: NodeID) {
    guard isTracking else { return }
    makeRoom(for: node)
    visits[node.index].hasOpenChoice = true
  }

  func visit(to node: NodeID) -> Visit? {
    node.index < visits.count && visits[node.index].shape != .unknown ? visits[node.index] : nil
  }

  private mutating func makeRoom(for node: NodeID) {
    if node.index >= visits.count { visits.append(Visit(), times: node.index + 256 - visits.count) }
  }

  mutating func collectTargets(_ tape: inout Tape, _ budget: Budget) throws(Halt) {
    (local, resolved, lastResolved) = ([:], [:], nil)
    local = try TargetSet.collect(localTargets, &tape, budget)
  }

  mutating func targets(of reference: Reference, lookups: [String: Lookup]) -> Unretained<TargetSet>? {
    let identifier = ObjectIdentifier(reference)
    if let lastResolved, lastResolved.reference == identifier { return lastResolved.targets }
    if resolved[identifier] == nil {
      let all = reference.target.route.map { lookups[$0]?.targets } ?? local
      resolved.updateValue(all?[reference.target], forKey: identifier)
    }
    lastResolved = (identifier, resolved[identifier]?.map(Unretained.init))
    return lastResolved?.targets
  }
}
