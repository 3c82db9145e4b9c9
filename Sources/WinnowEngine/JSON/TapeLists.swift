import WinnowCore

/// Making a list of a value that is none. The values inside keep their nodes.
extension Tape {
  /// Moves a value to a new node, as the only item of a list that takes its place.
  mutating func wrapInList(_ node: NodeID) throws(Halt) {
    var value = self[node]
    (value.next, value.keyStart, value.keyLength, value.keyTraits) = (.root, 0, 0, [])
    value.state = value.state.union(.wrapped).subtracting(.remembered)
    let item = try append(value)
    for child in children(of: item, includingRemoved: true) {
      willChange(child)
      self[child].parent = item
    }
    willChange(node)
    self[node].kind = .null
    try replace(node, with: ("[]" as StaticString).bytes)
    self[node].traits.insert(.suspect)
    link(item, into: node, after: nil)
    touch(node)
  }

  /// The index that a member's key is, written plainly and in up to nine digits.
  func index(spelledByKeyOf member: NodeID) -> Int? {
    let key = key(of: member)
    guard (1...9).contains(key.count), key.allSatisfy(\.isDigit), key.count == 1 || key[0] != .digitZero else {
      return nil
    }
    return key.reduce(0) { $0 * 10 + Int($1 - .digitZero) }
  }

  /// Makes the members of an object the items of a list, in the order of the indexes that their keys are.
  mutating func makeList(ofIndexed object: NodeID) {
    let start = sortedMembers.count
    defer { sortedMembers.truncate(to: start) }
    for member in children(of: object, includingRemoved: true) {
      let index = index(spelledByKeyOf: member) ?? 0
      willChange(member)
      (self[member].keyStart, self[member].keyLength, self[member].keyTraits) = (index.narrow, 0, [])
      if !self[member].isRemoved { sortedMembers.append(member) }
    }
    sortedMembers.sort(from: start) { self[$0].keyStart > self[$1].keyStart }
    willChange(object)
    (self[object].kind, self[object].firstChild) = (.array, .root)
    for position in start..<sortedMembers.count { link(sortedMembers[position], into: object, after: nil) }
    touch(object)
  }
}
