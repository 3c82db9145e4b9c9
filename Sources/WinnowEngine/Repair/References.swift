import WinnowCore

/// The values at a path of one response.
final class TargetSet {
  var values = ByteSet()
  /// For each value, how many of its occurrences survived repair.
  var survivors = Buffer<Int>()
  /// The surviving nodes, each with the index of its value.
  var nodes = Buffer<(node: Int, value: Int)>()
}

/// What one contract's `references` need from another route's response. It does not change once it is made.
package final class Lookup: @unchecked Sendable {
  let targets: [Reference.Target: TargetSet]

  init(_ targets: [Reference.Target: TargetSet]) { self.targets = targets }

  /// About how much memory it holds.
  var byteCount: Int { targets.values.reduce(0) { $0 + $1.values.byteCount + 32 * $1.values.count } }
}

struct ReferenceState {
  /// Whether the contract refers within the body, which takes several passes.
  var isTracking = false
  /// Whether a failure here might lead to another branch, so that its effect cannot be foreseen.
  var isUnderOpenChoice = false
  /// In the first pass, it is not known yet which targets survive.
  fileprivate var isFirstPass = false
  fileprivate var needsSecondPass = false
  var local: [Reference.Target: TargetSet] = [:]
  fileprivate var resolved: [ObjectIdentifier: TargetSet?] = [:]
  /// One of those, which spares a list of references the dictionary.
  fileprivate var lastResolved: (reference: ObjectIdentifier, targets: Unretained<TargetSet>?)?
  /// The values of this pass that refer within the body.
  var referrers: [Referrer] = []
  /// By array, how many items it can lose before it fails `minItems`.
  var slack: [Int: Int] = [:]

  struct Referrer {
    let node: Int
    let reference: Unretained<Reference>
    let place: FaultID
    let isForeseeable: Bool
  }

  /// Whether a check that depends on which items survive must wait for a later pass.
  @inline(always)
  mutating func postponesCheck() -> Bool {
    if isFirstPass { needsSecondPass = true }
    return isFirstPass
  }

  mutating func reset() {
    if isTracking || !resolved.isEmpty { self = ReferenceState() }
  }
}

/// `references`.
extension Repairer {
  /// Repairs until a pass changes nothing, each time against the targets that the last one left.
  mutating func repairFollowingReferences(_ root: ShapeID) throws(Halt) -> Bool {
    (references.isTracking, references.isFirstPass) = (true, true)
    log.mayRepeat = true
    let mark = log.mark
    while true {
      let edits = tape.editCount
      let isSound = try repairRoot(root)
      if tape.editCount == edits, !references.isFirstPass { return isSound }
      references.local = try collect(localTargets)
      (references.resolved, references.lastResolved) = ([:], nil)
      if references.isFirstPass {
        try noteReferencesInsideRemovedValues()
        if !references.needsSecondPass { return isSound }
      }
      log.withdrawPending(since: mark)
      if !options.tolerate.allows(.references) { try anticipateCascade() }
      (references.isFirstPass, references.referrers, references.slack) = (false, [], [:])
    }
  }

  private var localTargets: Set<Reference.Target> { contract?.referenceTargets.filter { $0.route == nil } ?? [] }

  /// - Parameter place: A fault whose message names where the targets are.
  mutating func follow(
    _ reference: Reference, from node: Int, _ place: FaultID, _ pass: Pass, _ verdict: inout Verdict
  ) throws(Halt) {
    if reference.isLocal {
      if pass == .repair {
        let isForeseeable = !references.isUnderOpenChoice
        references.referrers.append(
          .init(node: node, reference: Unretained(reference), place: place, isForeseeable: isForeseeable))
        if references.isFirstPass { return }
      } else if references.postponesCheck() {
        // A test needs an answer now, and gets it from the targets as they stand. Reshaping may yet make them.
        if references.local.isEmpty { references.local = try collect(localTargets) }
        if pass == .warn || targets(of: reference)?.object.values.count == 0 { return }
      }
    }
    guard let (message, isFatal) = try complaint(about: node, reference) else { return }
    if isFatal {
      try fail(node, fault(message, place), pass, &verdict)
    } else if pass == .repair || pass == .warn {
      try note(node, fault(message, place), .warned)
    }
  }

  private mutating func complaint(about node: Int, _ reference: Reference) throws(Halt) -> (String, isFatal: Bool)? {
    guard let targets = targets(of: reference) else { return ("was not checked, for lack of", false) }
    let value = try canonical(node)
    guard let survivors = targets.use({ set in set.values.index(of: value).map { set.survivors[$0] } }) else {
      let doubt = reference.isComplete ? "refers to an unknown item" : "may refer to an item on another page"
      return ("\(doubt): it is not among", reference.isComplete)
    }
    return survivors > 0 ? nil : ("refers to an item that was rejected, at", true)
  }

  /// No later pass comes to these, and a bad item's report lists all of its problems. Any other reference that does
  /// not hold needs such a pass.
  private mutating func noteReferencesInsideRemovedValues() throws(Halt) {
    // A value under a choice is met in each round.
    var noted = Set<SIMD2<Int>>()
    for referrer in references.referrers {
      let complaint = try referrer.reference.use { reference throws(Halt) in
        try self.complaint(about: referrer.node, reference)
      }
      guard let (message, isFatal) = complaint else { continue }
      guard isDetached(referrer.node) else {
        references.needsSecondPass = true
        continue
      }
      guard isFatal, !options.tolerate.allows(.references),
        noted.insert([referrer.node, Int(referrer.place.index)]).inserted
      else { continue }
      let (mark, absorber) = (log.mark, absorber(of: referrer.node))
      try note(referrer.node, fault(message, referrer.place), nil)
      let isItem = tape[Int(tape[absorber].parent)].kind == .array
      log.settle(since: mark, as: isItem ? .rejected : .dropped, at: absorber, counting: false)
    }
  }

  func isDetached(_ node: Int) -> Bool {
    var node = node
    while node != 0, !tape[node].isRemoved { node = Int(tape[node].parent) }
    return node != 0
  }

  private mutating func fault(_ message: String, _ place: FaultID) -> FaultID {
    shapes.identifier(of: Fault(rule: .references, message: "\(message) \(shapes[place].message)"))
  }

  mutating func targets(of reference: Reference) -> Unretained<TargetSet>? {
    if let last = references.lastResolved, last.reference == ObjectIdentifier(reference) { return last.targets }
    let targets = resolve(reference).map(Unretained.init)
    references.lastResolved = (ObjectIdentifier(reference), targets)
    return targets
  }

  private mutating func resolve(_ reference: Reference) -> TargetSet? {
    if let known = references.resolved[ObjectIdentifier(reference)] { return known }
    let all = reference.target.route.map { options.lookups[$0]?.targets } ?? references.local
    let targets = all?[reference.target]
    references.resolved.updateValue(targets, forKey: ObjectIdentifier(reference))
    return targets
  }

  mutating func collect(_ targets: Set<Reference.Target>) throws(Halt) -> [Reference.Target: TargetSet] {
    var sets: [Reference.Target: TargetSet] = [:]
    for target in targets {
      let set = TargetSet()
      var path = Buffer<Bytes>()
      for segment in target.path {
        let start = try segment.withBytes { bytes throws(Halt) in try tape.store(bytes) }
        path.append(tape.bytes(at: start, count: segment.utf8.count.narrow))
      }
      try collect(path.all, at: 0, isAlive: true, into: set)
      sets[target] = set
    }
    return sets
  }

  private mutating func collect(
    _ path: UnsafeBufferPointer<Bytes>, at node: Int, isAlive: Bool, into set: TargetSet
  ) throws(Halt) {
    guard let segment = path.first else {
      let (value, isNew) = set.values.insert(try canonical(node))
      if isNew { set.survivors.append(0) }
      guard isAlive else { return }
      set.survivors[value] += 1
      return set.nodes.append((node, value))
    }
    let isObject = tape[node].kind == .object
    let isWildcard = segment.equals("*")
    let wantedPosition = isObject || isWildcard ? nil : Int(segment.text)
    var position = 0
    for child in tape.children(of: node, includingRemoved: true) {
      try spend(8)
      let survives = !tape[child].isRemoved
      if isWildcard || (isObject ? tape.key(of: child).equals(segment) : position == wantedPosition) {
        try collect(.init(rebasing: path.dropFirst()), at: child, isAlive: isAlive && survives, into: set)
      }
      if survives { position += 1 }
    }
  }
}
