/// The keys under which an object, or one that it wraps, hides data. A PATCH that has one elsewhere may mean that member.
struct HidingKeys: ~Copyable {
  /// By a key, whether its member was dropped whole. Only a null erases such a one, and a list any other.
  private var keys = HashIndex<Bool>()

  /// - Parameter levels: How many objects, or lists of one item, to look through.
  mutating func collect(in node: NodeID, levels: Int, _ versions: inout Versions) throws(Halt) {
    guard try versions.hidesData(node) else { return }
    let isObject = versions.shown.tape[node].kind == .object
    guard isObject || versions.shown.tape.count(of: node) == 1 else { return }
    for child in versions.shown.tape.children(of: node, includingRemoved: true) {
      let isDropped = versions.shown.tape[child].isRemoved
      if try isObject && isDropped ? true : isObject ? versions.hidesData(child) : false {
        keys.set(isDropped, for: versions.shown.keyHash(child))
      }
      if levels > 0, !isDropped { try collect(in: child, levels: levels - 1, &versions) }
    }
  }

  func contains(_ key: UInt64) -> Bool { keys.value(for: key) != nil }

  /// Whether a written member, or one in the objects inside it, would erase what such a key hides.
  func isTouched(by member: NodeID, levels: Int, _ versions: inout Versions) throws(Halt) -> Bool {
    try versions.budget.spend(8)
    let kind = versions.written.tape[member].kind
    if let isDropped = keys.value(for: versions.written.keyHash(member)),
      isDropped ? kind == .null : kind == .array || kind == .null
    {
      return true
    }
    guard kind == .object, levels > 0, !keys.isEmpty else { return false }
    for inner in versions.written.tape.children(of: member)
    where try isTouched(by: inner, levels: levels - 1, &versions) { return true }
    return false
  }
}
