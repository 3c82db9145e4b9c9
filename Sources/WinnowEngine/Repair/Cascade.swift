/// Following a cascade of references ahead of the pass that carries it out.
extension Repairer {
  /// Notes what `absorb` would do if the value failed, so that a cascade of references can be followed ahead of time.
  func markFate(of node: Int, _ shape: ShapeID, chosen: ShapeID, at place: Place) {
    let rises: Bool =
      switch (shapes[chosen].onInvalid, place) {
      case (.reject, _): true
      case (.keep, _), (.truncate, _), (.default, _), (.drop, .positionalItem): false
      case (_, .requiredMember): !allowsNull(shape)
      default: place == .positionalItem
      }
    tape[node].state.subtract([.vital, .kept])
    if rises { tape[node].state.insert(.vital) }
    if shapes[chosen].onInvalid == .keep || shapes[chosen].onInvalid == .truncate { tape[node].state.insert(.kept) }
  }

  func absorber(of node: Int) -> Int {
    var node = node
    while tape[node].state.contains(.vital) { node = Int(tape[node].parent) }
    return node
  }

  mutating func noteSlack(of array: Int, _ shape: ShapeID, count: Int) {
    guard !references.isUnderOpenChoice, !options.tolerate.allows(.minItems) else { return }
    for step in shapes[shape].arraySteps.indices {
      if case .minCount(let least, _) = shapes.steps[step].check { references.slack[array] = count - least }
    }
  }

  /// Takes the targets that are about to go out of the sets, so that a chain of any length needs one more pass only.
  mutating func anticipateCascade() throws(Halt) {
    struct Value: Hashable {
      let set: ObjectIdentifier
      let index: Int
    }
    var dangling: [Int] = []
    var waiting: [(value: Value, node: Int)] = []
    for referrer in references.referrers where referrer.isForeseeable && !isDetached(referrer.node) {
      let (node, reference) = (referrer.node, referrer.reference)
      guard let set = targets(of: reference.object)?.object else { continue }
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
      for (node, index) in set.nodes.all { provided[node, default: []].append((set, index)) }
    }
    var doomed = Set<Int>()
    while let failing = dangling.popLast() {
      let absorber = absorber(of: failing)
      guard absorber != 0, !tape[absorber].state.contains(.kept), !doomed.contains(absorber) else { continue }
      let parent = Int(tape[absorber].parent)
      references.slack[parent]? -= 1
      if references.slack[parent] == -1 { dangling.append(parent) }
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
