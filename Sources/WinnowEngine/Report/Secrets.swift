import WinnowCore

/// Keeps secrets out of reports and shown bodies: `writeOnly` members, `format: password`, and telling names.
extension Repairer {
  static var mask: StaticString { "********" }

  /// The body as it came, with each secret value replaced.
  mutating func maskedBody(under root: ShapeID) throws(Halt) -> [UInt8] {
    try scan()
    for node in tape.irregular.all where tape[Int(node)].kind == .object { try regularizeKeys(of: Int(node)) }
    try markSecrets(0, root)
    var output: [UInt8] = []
    var copied = 0
    for node in 0..<tape.nodes.count where Int(tape[node].start) >= copied {
      guard try isSecret(node) else { continue }
      output += tape.source.slice(copied, Int(tape[node].start))
      output.appendJSON(Self.mask.description)
      copied = Int(tape[node].end)
    }
    return output + tape.source.slice(copied, tape.source.count)
  }

  mutating func isWithinSecret(_ node: Int) throws(Halt) -> Bool {
    var node = node
    while try !isSecret(node) {
      if node == 0 { return false }
      node = Int(tape[node].parent)
    }
    return true
  }

  private mutating func isSecret(_ node: Int) throws(Halt) -> Bool {
    if tape[node].state.contains(.secret) { return true }
    let parent = tape[Int(tape[node].parent)]
    guard node != 0, parent.kind == .object || parent.state.contains(.gathered) else { return false }
    if tape[node].keyTraits.contains(.innocent) { return false }
    let upstreamKey = try tape.upstreamKey(of: node)
    guard upstreamKey.namesSecret || tape[node].keyTraits.contains(.renamed) && tape.key(of: node).namesSecret else {
      tape[node].keyTraits.insert(.innocent)
      return false
    }
    tape[node].state.insert(.secret)
    return true
  }

  /// Marks what any branch calls a secret, whether or not the value took that branch, and under either of its names.
  mutating func markSecrets(_ node: Int, _ shape: ShapeID) throws(Halt) {
    guard shape != .open else { return }
    let shape = try widened(shape)
    let blend = shapes.blend(shape)
    if blend.isSecret { tape[node].state.insert(.secret) }
    let isObject = tape[node].kind == .object
    let tuple = shapes[shape].prefixItems
    for (position, child) in tape.children(of: node, includingRemoved: true).enumerated() {
      var inner = shapes[shape].otherItems
      if isObject {
        inner = try memberShape(for: tape.key(of: child), in: shape)
        if shapes[shape].reshapes { inner = try joiningDestinations(of: child, in: shape, to: inner) }
      } else if position < tuple.count {
        inner = shapes.prefixItems[Int(tuple.start) + position]
      }
      if !isObject || blend.names.index(of: tape.key(of: child)) == nil {
        for part in blend.parts {
          let rests =
            isObject
            ? [part.subschemas.unevaluatedProperties]
            : [part.subschemas.unevaluatedItems, part.subschemas.evaluatingContains]
          for case let rest? in rests { inner = shapes.join(inner, shapes.shape(of: rest)) }
        }
      }
      try markSecrets(child, inner)
    }
  }

  private mutating func widened(_ shape: ShapeID) throws(Halt) -> ShapeID {
    let widest = shapes.widest(shape)
    try prepare(widest)
    try spend(8)
    return widest
  }

  /// A member that reshaping would move is as secret as the place that it would move to.
  private mutating func joiningDestinations(of member: Int, in shape: ShapeID, to own: ShapeID) throws(Halt) -> ShapeID
  {
    let blend = shapes.blend(shape)
    let key = tape.key(of: member)
    var joined = own
    for (source, target) in blend.renames where source.equals(key) {
      let renamed = try destination(blend.names[target], in: shape, of: member)
      joined = shapes.join(joined, renamed)
    }
    for (rule, target) in blend.gatherings {
      guard let field = rule.match(key)?.field else { continue }
      let array = try destination(blend.names[target], in: shape, of: member)
      var value = try widened(shapes[array].otherItems)
      if shapes.blend(value).isSecret { tape[member].state.insert(.secret) }
      if let name = rule.fields[field].name { value = try destination(name, in: value, of: member) }
      joined = shapes.join(joined, value)
    }
    return joined
  }

  private mutating func destination(_ name: Bytes, in shape: ShapeID, of source: Int) throws(Halt) -> ShapeID {
    let destination = try widened(try memberShape(for: name, in: shape))
    if name.namesSecret || shapes.blend(destination).isSecret { tape[source].state.insert(.secret) }
    return destination
  }
}

extension Bytes {
  fileprivate var namesSecret: Bool {
    func holds(_ word: StaticString, at start: Int) -> Bool {
      start + word.bytes.count <= count && word.bytes.indices.allSatisfy { self[start + $0] | 0x20 == word.bytes[$0] }
    }
    // No such name is shorter than five bytes.
    return indices.dropLast(4).contains {
      holds("token", at: $0) || holds("password", at: $0) || holds("secret", at: $0)
    }
  }
}
