/// Removing `writeOnly` values. It is a walk of its own, which takes every branch that could apply, so that no choice,
/// conversion or failure lets one out.
extension Walker {
  mutating func removeWriteOnlyValues(in container: NodeID, _ shape: ShapeID) throws(Halt) {
    let widened = try widen(shape, for: container)
    if tape[container].kind.isContainer { try removeWriteOnlyChildren(of: container, widened) }
    if tape[container].kind == .string { try removeWriteOnlyValues(inString: container, shape) }
  }

  /// For JSON that is held in a string where an object or a list should be. It stays a string.
  private mutating func removeWriteOnlyValues(inString string: NodeID, _ shape: ShapeID) throws(Halt) {
    guard shapes[shape].reachesWriteOnly, case let allowed = shapes.allowedKinds(shape).typed,
      allowed == .all || !allowed.contains(Kinds(.string)), tape.transientText(of: string).apparentContainer != nil
    else { return }
    let json = try tape.text(of: string)
    let (depth, firstIrregular) = (tape.depth(of: string), tape.irregular.count)
    try budget.spend(json.count + depth)
    var rest = Splices()
    var isChanged = false
    _ = try transact { walker throws(Halt) in
      do throws(Halt) {
        try walker.tape.replace(string, with: json, maxDepth: min(walker.options.maxDepth, Filter.depthLimit) - depth)
      } catch {
        if case .tooLarge = error { throw error }
        // Nothing tells which part of malformed JSON is safe to send.
        isChanged = json.contains(.colon)
        return false
      }
      let known = walker.log.entries.count
      try walker.removeWriteOnlyValues(in: string, shape)
      isChanged = walker.log.entries.count != known
      if isChanged { try rest.append(string, of: &walker.tape, at: nil, walker.budget) }
      return false
    }
    tape.irregular.truncate(to: firstIrregular)
    guard isChanged else { return }
    let message = "holds JSON with write-only values, which must not be in a response"
    let fault = shapes.fault(.writeOnly, message, from: shapes.schemas(of: shape).parts.first)
    guard options.mode != .clean else {
      tape[string].state.insert(.secret)
      return try note(string, fault, .kept)
    }
    try note(string, fault, .replaced)
    try tape.replace(string, withText: rest.text.bytes)
    trace?.withoutWriteOnlyValues[string] = tape.spelling(of: string)
  }

  /// Such a list is sent empty, whatever its `minItems` says.
  mutating func hasOnlyWriteOnlyItems(_ node: NodeID, _ shape: ShapeID) throws(Halt) -> Bool {
    guard tape[node].kind == .array, shapes[shape].reachesWriteOnly else { return false }
    return try isWriteOnly(shapes[shape].otherItems)
  }

  private mutating func isWriteOnly(_ shape: ShapeID) throws(Halt) -> Bool {
    try shapes.prepare(shape, budget)
    return shapes[shape].isWriteOnly
  }

  private mutating func removeWriteOnlyChildren(of container: NodeID, _ shape: ShapeID) throws(Halt) {
    try budget.checkStack()
    guard shapes[shape].reachesWriteOnly else { return }
    let isObject = tape[container].kind == .object
    let isMisplaced = isMisplaced(container, under: shape)
    // An object in place of a list is one item, or holds the items by their numbers, as PHP writes a list with gaps.
    if isObject, isMisplaced, case let items = try widen(shapes[shape].otherItems, for: container),
      shapes.allowedKinds(items).typed.contains(Kinds(.object)), !self.isMisplaced(container, under: items)
    {
      try removeWriteOnlyChildren(of: container, items)
    }
    let unevaluated = shapes[shape].hasUnevaluated ? try unevaluatedRules(for: container, shape) : nil
    var previous: NodeID?
    var position = 0
    for child in tape.children(of: container, includingRemoved: true) {
      defer {
        if !tape[child].isRemoved || previous.map({ tape[$0].next }) ?? tape[container].firstChild == child {
          previous = child
        }
      }
      guard !tape[child].isRemoved else { continue }
      defer { position += 1 }
      var own: ShapeID
      if isObject {
        own = try shapeHiding(member: child, in: shape, unevaluated)
        if isMisplaced { own = shapes.join(own, shapes[shape].otherItems) }
        guard own != .open else { continue }
      } else {
        own = isMisplaced ? shape : try shapeHiding(item: child, at: position, in: shape, unevaluated)
      }
      let declared = own
      own = try widen(own, for: child)
      // What stands in place of a list of write-only items is one too.
      let judge = !shapes[own].isWriteOnly && self.isMisplaced(child, under: own) ? shapes[own].otherItems : own
      if try isWriteOnly(judge) {
        let isInTuple = !isObject && position < shapes[shape].prefixItems.count
        try remove(child, after: previous, under: judge, isInTuple: isInTuple)
      } else if tape[child].kind.isContainer {
        try removeWriteOnlyChildren(of: child, own)
      } else if tape[child].kind == .string {
        try removeWriteOnlyValues(inString: child, declared)
      }
    }
  }

  /// Whether a value is of another kind than its shape describes. `mend` keeps such a value, and a shape without a
  /// `type` does not even mind it.
  private mutating func isMisplaced(_ node: NodeID, under shape: ShapeID) -> Bool {
    guard shapes[shape].reachesWriteOnly, tape[node].kind != .null else { return false }
    let allowed = shapes.allowedKinds(shape).typed
    guard allowed == .all else { return !tape.value(node, isOf: allowed) }
    let describesList = shapes[shape].otherItems != .open || !shapes[shape].prefixItems.isEmpty
    let describesObject = shapes[shape].memberCount > 0 || shapes[shape].otherMembers != .open
    guard describesList != describesObject, !shapes[shape].hasChoice, !shapes[shape].hasUnevaluated else {
      return false
    }
    return tape[node].kind != (describesList ? .array : .object)
  }

  /// Open for a member under which nothing is write-only.
  private mutating func shapeHiding(
    member: NodeID, in shape: ShapeID, _ unevaluated: [UnevaluatedRule]?
  ) throws(Halt) -> ShapeID {
    var key = tape.key(of: member)
    // A key may have been left unclean.
    if tape[member].keyTraits.contains(.suspect), options.text != .raw { key = cleaner.clean(key, as: .strict) ?? key }
    guard shapes[shape].mayHideWriteOnly(underKeyOfLength: key.count.narrow) else { return .open }
    let own = try shapes.memberShape(for: key, in: shape, budget)
    if shapes.entry(for: tape.key(of: member), in: shape) != nil { tape[member].keyTraits.insert(.declared) }
    guard let unevaluated else { return own }
    return try applying(unevaluated, toMember: member, own)
  }

  private mutating func shapeHiding(
    item: NodeID, at position: Int, in shape: ShapeID, _ unevaluated: [UnevaluatedRule]?
  ) throws(Halt) -> ShapeID {
    var own = shapes.itemShape(at: position, in: shape)
    for step in shapes[shape].arraySteps.indices {
      guard case .minContains = shapes.steps[step].check, case let wanted = shapes.steps[step].shape,
        try hidesSomething(wanted), try probe(item, wanted, .test).holds
      else { continue }
      own = shapes.join(own, wanted)
    }
    guard let unevaluated else { return own }
    return try applying(unevaluated, toItem: item, at: position, own)
  }

  private mutating func hidesSomething(_ shape: ShapeID) throws(Halt) -> Bool {
    try shapes.prepare(shape, budget)
    return shapes[shape].reachesWriteOnly
  }

  private mutating func remove(
    _ node: NodeID, after previous: NodeID?, under shape: ShapeID, isInTuple: Bool
  ) throws(Halt) {
    let fault = shapes[shape].writeOnlyFault
    // Its other issues must not show it either.
    tape[node].state.insert(.secret)
    if options.mode == .clean {
      try note(node, fault, .kept)
    } else if isInTuple {
      // Taking it out would shift the others.
      guard tape[node].kind != .null else { return }
      try note(node, fault, .replaced)
      try tape.replace(node, with: ("null" as StaticString).bytes)
    } else if tape[tape.parent(of: node)].kind == .array {
      try note(node, fault, .rejected)
      tape.cut(node, after: previous)
    } else if tape[node].kind != .null || tape.upstreamKeySpan(of: node) != nil {
      try note(node, fault, .dropped)
      tape.remove(node)
    }
  }

  /// Joins a shape with each branch and side of a condition that could apply to the value and hides something.
  private mutating func widen(_ shape: ShapeID, for node: NodeID) throws(Halt) -> ShapeID {
    try shapes.prepare(shape, budget)
    try budget.spend(4)
    guard shapes[shape].hasChoice, shapes[shape].reachesWriteOnly else { return shape }
    try enter()
    defer { leave() }
    var widened = shape
    for index in shapes[shape].decisions.indices {
      let decision = shapes.decisions[index].object
      for possible in try possibleShapes(of: decision, for: node) {
        let added = try widen(possible, for: node)
        if shapes[added].reachesWriteOnly { widened = shapes.join(widened, added) }
      }
    }
    try shapes.prepare(widened, budget)
    return widened
  }

  private mutating func possibleShapes(of decision: Decision, for node: NodeID) throws(Halt) -> [ShapeID] {
    if case .condition(let test) = decision.question, try hidesSomething(test) || decision.reachesWriteOnly {
      return try probe(node, test, .test).holds ? [test, decision.outcomes[0].shape] : [decision.outcomes[1].shape]
    }
    guard decision.reachesWriteOnly else { return [] }
    if case .dependency(let name) = decision.question {
      return tape[node].kind == .object && tape.member(name, of: node) != nil ? [decision.outcomes[0].shape] : []
    }
    guard !decision.isForegone else { return [] }
    let reader = TagReader(decision, profile: options.text, budget)
    return try branches.possible(for: node, reader, &tape, &cleaner).map { decision.outcomes[$0].shape }
  }
}
