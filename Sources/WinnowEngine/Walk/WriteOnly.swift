/// Removing `writeOnly` values. It is a walk of its own, which takes every branch that could apply, so that no choice,
/// conversion or failure lets one out.
extension Walker {
  mutating func removeWriteOnlyValues(in container: NodeID, _ shape: ShapeID) throws(Halt) {
    let widened = try widen(shape, for: container)
    if tape[container].kind.isContainer { try removeWriteOnlyChildren(of: container, widened) }
  }

  private mutating func removeWriteOnlyChildren(of container: NodeID, _ shape: ShapeID) throws(Halt) {
    try budget.checkStack()
    guard shapes[shape].reachesWriteOnly else { return }
    let isObject = tape[container].kind == .object
    let allowed = shapes.allowedKinds(shape).typed
    // One item in place of a list, or the reverse, is a fault that `mend` keeps.
    if isObject, !allowed.contains(Kinds(.object)),
      case let items = try widen(shapes[shape].otherItems, for: container),
      shapes.allowedKinds(items).typed.contains(Kinds(.object))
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
        guard shapes[shape].mayHideWriteOnly(underKeyOfLength: tape[child].keyLength) else { continue }
        own = try shapes.memberShape(for: tape.key(of: child), in: shape, budget)
        if let unevaluated { own = try applying(unevaluated, toMember: child, own) }
        if shapes.entry(for: tape.key(of: child), in: shape) != nil { tape[child].keyTraits.insert(.declared) }
      } else {
        own = allowed.contains(Kinds(.array)) ? shapes.itemShape(at: position, in: shape) : shape
        if let unevaluated { own = try applying(unevaluated, toItem: child, at: position, own) }
      }
      own = try widen(own, for: child)
      if !shapes[own].isWriteOnly {
        if tape[child].kind.isContainer { try removeWriteOnlyChildren(of: child, own) }
      } else if !isObject, position < shapes[shape].prefixItems.count {
        // Taking it out of a tuple would shift the others.
        guard tape[child].kind != .null else { continue }
        try note(child, shapes[own].writeOnlyFault, .replaced)
        try tape.replace(child, with: ("null" as StaticString).bytes)
      } else if !isObject {
        try note(child, shapes[own].writeOnlyFault, .rejected)
        tape.cut(child, after: previous)
      } else if tape[child].kind != .null || tape.upstreamKeySpan(of: child) != nil {
        try note(child, shapes[own].writeOnlyFault, .dropped)
        tape.remove(child)
      }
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
      for outcome in try possibleOutcomes(of: decision, for: node) {
        let added = try widen(decision.outcomes[outcome].shape, for: node)
        if shapes[added].reachesWriteOnly { widened = shapes.join(widened, added) }
      }
    }
    try shapes.prepare(widened, budget)
    return widened
  }

  private mutating func possibleOutcomes(of decision: Decision, for node: NodeID) throws(Halt) -> [Int] {
    guard decision.reachesWriteOnly else { return [] }
    switch decision.question {
    case .condition(let test): return try probe(node, test, .test).holds ? [0] : [1]
    case .dependency(let name): return tape[node].kind == .object && tape.member(name, of: node) != nil ? [0] : []
    case .union:
      let reader = TagReader(decision, profile: options.text, budget)
      return decision.isForegone ? [] : try branches.possible(for: node, reader, &tape, &cleaner)
    }
  }
}
