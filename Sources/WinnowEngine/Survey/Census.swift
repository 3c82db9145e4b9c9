import WinnowCore

/// Goes through a body as it came, and counts the values under each schema and the members under none.
struct Census {
  /// Where a value stands in a container of some shape.
  struct Slot: Hashable {
    let container: ShapeID
    /// Of a declared member among the shape's names, or of an item in a tuple. Otherwise -1.
    let index: Int
    let isMember: Bool
  }

  private struct Counts {
    var objects = 0
    /// Each by its slot's index plus one.
    var members: [Int] = []
    var items: [Int] = []
    /// Whether a member that the shape does not name is worth telling of. Nil until there is one.
    var notesUndeclared: Bool?
  }

  private let root: Schema
  /// By shape.
  private var counts: [Counts] = []
  private var undeclared = UndeclaredCounts()
  /// By node, if breaches will be looked for.
  private var slots: [Slot?]

  private static var undeclaredLimit: Int { 1000 }
  private static var longestKey: Int { 128 }

  init(root: Schema, nodeCount: Int) {
    self.root = root
    slots = Array(repeating: nil, count: nodeCount)
    MemoryMeter.record(nodeCount * MemoryLayout<Slot?>.stride)
  }

  /// Nil for the root, and for a value that a repair made.
  func slot(of node: NodeID) -> Slot? { slots.indices.contains(node.index) ? slots[node.index] : nil }

  mutating func visit(_ node: NodeID, _ unsettled: ShapeID, _ walker: inout Walker) throws(Halt) {
    guard unsettled != .open, walker.tape[node].kind.isContainer else { return }
    try walker.budget.checkStack()
    try walker.shapes.prepare(unsettled, walker.budget)
    let shape = walker.shapes[unsettled].hasChoice ? try walker.resolve(node, unsettled, .count).shape : unsettled
    let (number, isObject) = (Int(shape.index), walker.tape[node].kind == .object)
    while counts.count <= number { counts.append(Counts()) }
    if counts[number].members.isEmpty {
      counts[number].members = Array(repeating: 0, count: walker.shapes[shape].memberCount + 1)
      counts[number].items = Array(repeating: 0, count: walker.shapes[shape].prefixItems.count + 1)
    }
    if isObject { counts[number].objects += 1 }
    for (position, child) in walker.tape.children(of: node).enumerated() {
      var (index, inner) = (-1, ShapeID.unknown)
      if isObject {
        index = walker.shapes[shape].members.position(of: walker.tape.keyHash(of: child)) - 1
        counts[number].members[index + 1] += 1
        if index < 0 { try noteUndeclared(child, in: shape, chosenFrom: unsettled, &walker) }
        if walker.tape[child].kind.isContainer {
          inner = try walker.shapes.memberShape(for: try walker.tape.name(of: child), in: shape, walker.budget)
        }
      } else {
        if position < walker.shapes[shape].prefixItems.count { index = position }
        counts[number].items[index + 1] += 1
        inner = walker.shapes.itemShape(at: position, in: shape)
      }
      if !slots.isEmpty { slots[child.index] = Slot(container: shape, index: index, isMember: isObject) }
      try visit(child, inner, &walker)
    }
  }

  /// The schemas that are written for the values in a slot, or for the root.
  func sites(of slot: Slot?, in walker: inout Walker) -> [Schema] {
    guard let slot else { return [root] }
    let merged = walker.shapes.schemas(of: slot.container)
    let name = slot.isMember && slot.index >= 0 ? Array(merged.names[slot.index]) : nil
    return merged.parts.flatMap { part -> [Schema] in
      let inner = part.subschemas
      if let declared = name.flatMap({ inner.properties[$0] }) { return [declared] }
      if !slot.isMember, inner.prefixItems.indices.contains(slot.index) { return [inner.prefixItems[slot.index]] }
      guard slot.isMember else { return [inner.items, inner.unevaluatedItems].compactMap(\.self) }
      return inner.patternProperties.map(\.schema)
        + [inner.additionalProperties, inner.unevaluatedProperties].compactMap(\.self)
    }
  }

  /// The schema that a new member of an object belongs in: one that forbids it, or else the outermost with members.
  static func owner(among parts: [Schema]) -> Schema? {
    let nearest = parts.filter { $0.name.declaration == parts.first?.name.declaration } + parts
    return nearest.first(where: \.forbidsOtherMembers) ?? nearest.first { !$0.subschemas.properties.isEmpty }
  }

  func survey(in walker: inout Walker) -> Survey {
    var survey = Survey(valueCounts: [(root.name, 1)])
    for (number, counts) in counts.enumerated() where !counts.members.isEmpty {
      let shape = ShapeID(index: Int32(number))
      if counts.objects > 0 {
        survey.objectCounts += walker.shapes.schemas(of: shape).parts.map { ($0.name, counts.objects) }
      }
      for (isMember, tally) in [(true, counts.members), (false, counts.items)] {
        for (index, count) in tally.enumerated() where count > 0 {
          let slot = Slot(container: shape, index: index - 1, isMember: isMember)
          for site in sites(of: slot, in: &walker) { survey.valueCounts.append((site.name, count)) }
        }
      }
    }
    survey.undeclared = undeclared.all.compactMap { member, count in
      Self.owner(among: walker.shapes.schemas(of: member.object).parts).map {
        Survey.UndeclaredMember(owner: WrittenSchema($0), name: member.key.text, kind: member.kind, count: count)
      }
    }
    return survey
  }

  private mutating func noteUndeclared(
    _ member: NodeID, in shape: ShapeID, chosenFrom unsettled: ShapeID, _ walker: inout Walker
  ) throws(Halt) {
    let number = Int(shape.index)
    if counts[number].notesUndeclared == nil {
      counts[number].notesUndeclared = Self.notesUndeclared(in: shape, &walker)
    }
    let (key, kind) = (walker.tape.key(of: member), walker.tape[member].kind)
    guard counts[number].notesUndeclared == true, key.count < Self.longestKey,
      !undeclared.countAgain(key, kind, in: shape),
      undeclared.count < Self.undeclaredLimit, walker.options.masker.text(key) == nil,
      try !walker.shapes.matchesPattern(key, in: shape, walker.budget),
      try !walker.tape.isWithinSecret(walker.tape.parent(of: member), walker.options.secrets)
    else { return }
    if !walker.shapes.schemas(of: shape).parts.contains(where: \.forbidsOtherMembers) {
      // Another alternative may name the member.
      let widest = walker.shapes.widest(unsettled)
      try walker.shapes.prepare(widest, walker.budget)
      guard walker.shapes.entry(for: key, in: widest) == nil else { return }
    }
    undeclared.add(key, kind, in: shape)
  }

  private static func notesUndeclared(in shape: ShapeID, _ walker: inout Walker) -> Bool {
    let parts = walker.shapes.schemas(of: shape).parts
    // A model leaves out what the app does not need.
    guard !walker.options.isForModel, !walker.shapes[shape].reshapes, !walker.shapes[shape].picks,
      owner(among: parts) != nil
    else { return false }
    // The keys of a map are data.
    return parts.contains(where: \.forbidsOtherMembers)
      || parts.allSatisfy {
        $0.subschemas.additionalProperties.map { $0.node.bool == true || $0.node.members?.isEmpty == true } ?? true
      }
  }
}

extension Schema {
  fileprivate var forbidsOtherMembers: Bool {
    [subschemas.additionalProperties, subschemas.unevaluatedProperties].contains { $0?.node.bool == false }
  }
}
