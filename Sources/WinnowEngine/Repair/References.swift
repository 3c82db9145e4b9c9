/// The values at a path of one response.
final class TargetSet {
  var values = ByteSet()
  /// For each value, how many of its occurrences survived repair.
  var survivors: [Int] = []
  /// The surviving nodes, each with the index of its value.
  var nodes: [(node: Int, value: Int)] = []
}

/// What one contract's `references` need from another route's response. It does not change once it is made.
public final class Lookup: @unchecked Sendable {
  let targets: [Reference.Target: TargetSet]

  init(_ targets: [Reference.Target: TargetSet]) { self.targets = targets }
}

struct ReferenceState {
  /// Whether the contract refers within the body, which takes several passes.
  var isTracking = false
  /// In the first of them, the targets are not known yet.
  var isFirstPass = false
  /// Whether that pass left `uniqueBy` for a later one.
  var hasDeferredUniqueness = false
  fileprivate var local: [Reference.Target: TargetSet] = [:]
  fileprivate var resolved: [ObjectIdentifier: TargetSet?] = [:]
  /// The values of this pass that refer within the body.
  fileprivate var referrers: [(node: Int, reference: Unretained<Reference>)] = []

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
      references.local = try collect(contract?.referenceTargets.filter { $0.route == nil } ?? [])
      references.resolved = [:]
      if references.isFirstPass, !references.hasDeferredUniqueness, try allReferencesHold() { return isSound }
      log.withdrawPending(since: mark)
      if !options.tolerate.allows(.references) { try anticipateCascade() }
      (references.isFirstPass, references.referrers) = (false, [])
    }
  }

  /// - Parameter place: A fault whose message names where the targets are.
  mutating func follow(
    _ unretained: Unretained<Reference>, from node: Int, _ place: FaultID, _ verdict: inout Verdict
  ) throws(Halt) {
    let reference = unretained.object
    if reference.target.route == nil {
      references.referrers.append((node, unretained))
      if references.isFirstPass { return }
    }
    guard let targets = targets(of: reference) else {
      return try note(node, fault("was not checked, for lack of", place), .warned)
    }
    if let index = targets.values.index(of: try canonical(node)) {
      if targets.survivors[index] > 0 { return }
      try fail(node, fault("refers to an item that was rejected, at", place), .repair, &verdict)
    } else if reference.isComplete {
      try fail(node, fault("refers to an unknown item: it is not among", place), .repair, &verdict)
    } else {
      try note(node, fault("may refer to an item on another page: it is not among", place), .warned)
    }
  }

  private mutating func fault(_ message: String, _ place: FaultID) -> FaultID {
    shapes.identifier(of: Fault(rule: .references, message: "\(message) \(shapes[place].message)"))
  }

  private mutating func targets(of reference: Reference) -> TargetSet? {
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
      try collect(target.path.map { Array($0.utf8) }[...], at: 0, isAlive: true, into: set)
      sets[target] = set
    }
    return sets
  }

  private mutating func collect(
    _ path: ArraySlice<[UInt8]>, at node: Int, isAlive: Bool, into set: TargetSet
  ) throws(Halt) {
    guard let segment = path.first else {
      let (value, isNew) = set.values.insert(try canonical(node))
      if isNew { set.survivors.append(0) }
      guard isAlive else { return }
      set.survivors[value] += 1
      return set.nodes.append((node, value))
    }
    let isObject = tape[node].kind == .object
    let isWildcard = segment == [UInt8(ascii: "*")]
    let wantedPosition = isObject || isWildcard ? nil : Int(String(decoding: segment, as: UTF8.self))
    var position = 0
    for child in tape.children(of: node, includingRemoved: true) {
      try spend(8)
      let survives = !tape[child].isRemoved
      if isWildcard || (isObject ? tape.key(of: child).elementsEqual(segment) : position == wantedPosition) {
        try collect(path.dropFirst(), at: child, isAlive: isAlive && survives, into: set)
      }
      if survives { position += 1 }
    }
  }

  private mutating func allReferencesHold() throws(Halt) -> Bool {
    for (node, reference) in references.referrers {
      guard let set = targets(of: reference.object), let index = set.values.index(of: try canonical(node)),
        set.survivors[index] > 0
      else { return false }
    }
    return true
  }

  /// Takes the targets that are about to go out of the sets, so that a chain of any length needs one more pass only.
  private mutating func anticipateCascade() throws(Halt) {
    struct Value: Hashable {
      let set: ObjectIdentifier
      let index: Int
    }
    var dangling: [Int] = []
    var waiting: [(value: Value, node: Int)] = []
    for (node, reference) in references.referrers {
      guard let set = targets(of: reference.object) else { continue }
      if let index = set.values.index(of: try canonical(node)) {
        if set.survivors[index] > 0 {
          waiting.append((Value(set: ObjectIdentifier(set), index: index), node))
        } else {
          dangling.append(node)
        }
      } else if reference.object.isComplete {
        dangling.append(node)
      }
    }
    guard !dangling.isEmpty else { return }

    let referrers = Dictionary(grouping: waiting, by: \.value)
    var provided: [Int: [(set: TargetSet, index: Int)]] = [:]
    for set in references.local.values {
      for (node, index) in set.nodes { provided[node, default: []].append((set, index)) }
    }
    var doomed = Set<Int>()
    while var absorber = dangling.popLast() {
      while tape[absorber].state.contains(.vital) { absorber = Int(tape[absorber].parent) }
      guard absorber != 0, !tape[absorber].state.contains(.kept) else { continue }
      var inside = [absorber]
      while let node = inside.popLast() {
        guard doomed.insert(node).inserted else { continue }
        try spend(100)
        inside += tape.children(of: node)
        for (set, index) in provided[node] ?? [] {
          set.survivors[index] -= 1
          guard set.survivors[index] == 0 else { continue }
          dangling += referrers[Value(set: ObjectIdentifier(set), index: index)]?.map(\.node) ?? []
        }
      }
    }
  }
}
