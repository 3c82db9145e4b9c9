/// How often each item, and each text of an item, occurs in all that was shown and in all that was written.
struct ItemCensus: ~Copyable {
  private var counts = HashIndex<(shown: Int, written: Int)>()
  private var parts = Parts()
  private var isTaken = false

  /// Whether the write has a value or a part as often as it was shown. If it left one place, it has come to another.
  mutating func isAsCommon(_ hash: UInt64, _ versions: inout Versions) throws(Halt) -> Bool {
    if !isTaken { try take(&versions) }
    return counts.value(for: hash).map { $0.shown == $0.written } == true
  }

  private mutating func take(_ versions: inout Versions) throws(Halt) {
    isTaken = true
    let (shown, written, isWhole) = versions.resource
    try count(written, in: &versions.written, isShown: false, versions.budget)
    guard !isWhole, versions.shown.tape[shown].kind == .object else {
      return try count(shown, in: &versions.shown, isShown: true, versions.budget)
    }
    // Nothing has left the members that a PATCH leaves out.
    guard versions.written.tape[written].kind == .object else { return }
    var keys = HashIndex<Bool>()
    for member in versions.written.tape.children(of: written) { keys.set(true, for: versions.written.keyHash(member)) }
    for member in versions.shown.tape.children(of: shown) where keys.value(for: versions.shown.keyHash(member)) != nil {
      try count(member, in: &versions.shown, isShown: true, versions.budget)
    }
  }

  private mutating func count(_ node: NodeID, in values: inout ComparedTape, isShown: Bool, _ budget: Budget)
    throws(Halt)
  {
    try budget.checkStack()
    for child in values.tape.children(of: node) where values.tape[child].kind.isContainer {
      try count(child, in: &values, isShown: isShown, budget)
      guard values.tape[node].kind == .array, values.tape[child].kind == .object else { continue }
      add(try values.hash(child, budget), isShown: isShown)
      parts.truncate(to: 0)
      for index in try parts.append(child, of: &values, budget) where parts.all[index].isTelling {
        add(parts.all[index].hash, isShown: isShown)
      }
    }
  }

  private mutating func add(_ hash: UInt64, isShown: Bool) {
    let (shown, written) = counts.value(for: hash) ?? (0, 0)
    counts.set(isShown ? (shown + 1, written) : (shown, written + 1), for: hash)
  }
}
