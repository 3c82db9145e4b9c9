import WinnowCore

/// Gives every date-time of a repaired body one spelling, for `dates.format`.
///
/// It is a walk of its own, so that the main one can go on passing valid times without a visit.
struct DateSpeller {
  let unit: DateRules.Unit

  func spellTimes(in node: NodeID, _ shape: ShapeID, _ walker: inout Walker) throws(Halt) {
    guard shape != .open else { return }
    try walker.budget.checkStack()
    try walker.budget.spend(8)
    try walker.shapes.prepare(shape, walker.budget)
    guard walker.tape[node].kind.isContainer || walker.shapes.conversionTargets(shape).hasDateTime else { return }
    let shape = try settled(shape, for: node, &walker)
    guard walker.tape[node].kind.isContainer else {
      return walker.shapes.conversionTargets(shape).hasDateTime ? try spell(node, &walker.tape) : ()
    }
    let unevaluated = walker.shapes[shape].hasUnevaluated ? try walker.unevaluatedRules(for: node, shape) : nil
    for (position, child) in walker.tape.children(of: node).enumerated() where mayHoldTime(child, &walker.tape) {
      var own: ShapeID
      if walker.tape[node].kind == .object {
        own = try walker.shapes.memberShape(for: walker.tape.key(of: child), in: shape, walker.budget)
        if let unevaluated { own = try walker.applying(unevaluated, toMember: child, own) }
      } else {
        own = walker.shapes.itemShape(at: position, in: shape)
        if let unevaluated { own = try walker.applying(unevaluated, toItem: child, at: position, own) }
      }
      try spellTimes(in: child, own, &walker)
    }
  }

  private func settled(_ shape: ShapeID, for node: NodeID, _ walker: inout Walker) throws(Halt) -> ShapeID {
    guard walker.shapes[shape].hasChoice else { return shape }
    if let settled = try walker.shapeSettledByKind(of: node, shape) { return settled }
    return try walker.resolve(node, shape, .count).shape
  }

  /// Spares most members the search for their shape.
  private func mayHoldTime(_ node: NodeID, _ tape: inout Tape) -> Bool {
    guard tape[node].kind == .string else { return tape[node].kind.isContainer }
    return tape.spelling(of: node).byte(at: 5) == .minus || tape[node].traits.contains(.escaped)
  }

  private func spell(_ node: NodeID, _ tape: inout Tape) throws(Halt) {
    guard tape[node].kind == .string, case let text = try tape.text(of: node), Format.dateTime.accepts(text),
      var time = CalendarTime(anySpelling: text)
    else { return }
    time.fraction = unit == .seconds ? .none : .milliseconds(time.milliseconds)
    let json = time.dateTimeJSON(in: &tape.scratch)
    if !json.slice(1, json.count - 1).equals(text) { try tape.respell(node, as: json, isEscaped: false) }
  }
}
