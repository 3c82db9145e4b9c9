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
    for (position, child) in walker.tape.children(of: node).enumerated() where mayNeedSpelling(child, &walker.tape) {
      var own: ShapeID
      if walker.tape[node].kind == .object {
        own = walker.shapes[shape].members.entry(for: walker.tape.keyHash(of: child)).member.shape
        if own == .unknown {
          own = try walker.shapes.memberShape(for: try walker.tape.name(of: child), in: shape, walker.budget)
        }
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

  /// Spares most members the search for their shape, among them the times that are spelled right already.
  @inline(always)
  private func mayNeedSpelling(_ node: NodeID, _ tape: inout Tape) -> Bool {
    guard tape[node].kind == .string else { return tape[node].kind.isContainer }
    if tape[node].traits.contains(.escaped) { return true }
    let spelling = tape.spelling(of: node)
    return spelling.byte(at: 5) == .minus && needsSpelling(spelling.slice(1, spelling.count &- 1))
  }

  /// The lengths of `1970-01-01` and `1970-01-01T00:00:00`.
  private static var endOfDate: Int { 10 }
  private static var endOfSeconds: Int { 19 }

  /// With its point.
  private var fractionLength: Int { unit == .seconds ? 0 : 4 }

  @inline(always)
  private func fraction(of time: Bytes) -> Bytes {
    let start = Self.endOfSeconds
    return time.slice(start, time[start] == .period ? time.endOfDigits(from: start &+ 1) : start)
  }

  @inline(always)
  private func needsSpelling(_ text: Bytes) -> Bool {
    guard text.count > Self.endOfSeconds else { return false }
    return fraction(of: text).count != fractionLength || text[Self.endOfDate] != UInt8(ascii: "T")
      || text.last == UInt8(ascii: "z")
  }

  private func spell(_ node: NodeID, _ tape: inout Tape) throws(Halt) {
    guard tape[node].kind == .string, case let time = try tape.text(of: node), needsSpelling(time),
      Format.dateTime.accepts(time)
    else { return }
    let fraction = fraction(of: time)
    let offset = time.slice(Self.endOfSeconds + fraction.count, time.count)
    tape.scratch.truncate(to: 0)
    tape.scratch.append(contentsOf: time.slice(0, Self.endOfSeconds))
    tape.scratch[Self.endOfDate] = UInt8(ascii: "T")
    for index in 0..<fractionLength {
      tape.scratch.append(index < fraction.count ? fraction[index] : index == 0 ? .period : .digitZero)
    }
    if offset.count == 1 { tape.scratch.append(UInt8(ascii: "Z")) } else { tape.scratch.append(contentsOf: offset) }
    try tape.respell(node, as: tape.scratch.bytes, mayNeedEscapes: false)
  }
}
