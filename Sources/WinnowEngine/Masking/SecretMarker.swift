import WinnowCore

/// Marks what any branch of a contract calls a secret, whether or not the value took that branch, and under either of
/// its names.
struct SecretMarker {
  let budget: Budget
  let names: SecretNames

  /// One value can stand for an item of the list that its contract describes, as a stream's does.
  func mark(body root: ShapeID, _ tape: inout Tape, _ shapes: inout ShapeTable) throws(Halt) {
    try mark(.root, root, &tape, &shapes)
    try mark(.root, shapes.itemShape(at: 0, in: try widened(root, &shapes)), &tape, &shapes)
  }

  func mark(_ node: NodeID, _ shape: ShapeID, _ tape: inout Tape, _ shapes: inout ShapeTable) throws(Halt) {
    guard shape != .open else { return }
    let shape = try widened(shape, &shapes)
    let merged = shapes.schemas(of: shape)
    if merged.isSecret { tape[node].state.insert(.secret) }
    guard merged.reachesSecret else { return }
    // JSON that is held in a string may have the secrets of the object that it stands for.
    if tape[node].kind == .string, tape.transientText(of: node).apparentContainer != nil {
      tape[node].state.insert(.secret)
    }
    let isObject = tape[node].kind == .object
    for (position, child) in tape.children(of: node, includingRemoved: true).enumerated() {
      var inner = shapes.itemShape(at: position, in: shape)
      if isObject {
        inner = try shapes.memberShape(for: try tape.name(of: child), in: shape, budget)
        if let visible = tape.visibleKey(of: child) {
          let meant = try visible.withBytes { key throws(Halt) in
            try shapes.memberShape(for: key, in: shape, budget)
          }
          inner = shapes.join(inner, meant)
        }
        if shapes[shape].reshapes { inner = try joiningDestinations(of: child, in: shape, to: inner, &tape, &shapes) }
      }
      if !isObject || merged.names.index(of: tape.key(of: child)) == nil {
        for part in merged.parts.map(\.subschemas) {
          let rests = isObject ? [part.unevaluatedProperties] : [part.unevaluatedItems, part.evaluatingContains]
          for case let rest? in rests { inner = shapes.join(inner, shapes.shape(of: rest)) }
        }
      }
      try mark(child, inner, &tape, &shapes)
    }
  }

  private func widened(_ shape: ShapeID, _ shapes: inout ShapeTable) throws(Halt) -> ShapeID {
    let widest = shapes.widest(shape)
    try shapes.prepare(widest, budget)
    try budget.spend(8)
    return widest
  }

  /// A member that reshaping would move is as secret as the place that it would move to.
  private func joiningDestinations(
    of member: NodeID, in shape: ShapeID, to own: ShapeID, _ tape: inout Tape, _ shapes: inout ShapeTable
  ) throws(Halt) -> ShapeID {
    let merged = shapes.schemas(of: shape)
    let key = tape.key(of: member)
    func destination(_ name: Bytes, in shape: ShapeID) throws(Halt) -> ShapeID {
      let destination = try widened(try shapes.memberShape(for: name, in: shape, budget), &shapes)
      if names.contains(name) || shapes.schemas(of: destination).isSecret { tape[member].state.insert(.secret) }
      return destination
    }
    var joined = own
    for (source, target) in merged.renames where source.equals(key) {
      let renamed = try destination(merged.names[target], in: shape)
      joined = shapes.join(joined, renamed)
    }
    for (rule, target) in merged.gatherings {
      guard let field = rule.match(key)?.field else { continue }
      let array = try destination(merged.names[target], in: shape)
      var value = try widened(shapes[array].otherItems, &shapes)
      if shapes.schemas(of: value).isSecret { tape[member].state.insert(.secret) }
      if let name = rule.fields[field].name { value = try destination(name, in: value) }
      joined = shapes.join(joined, value)
    }
    return joined
  }
}
