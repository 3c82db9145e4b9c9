import WinnowCore

extension Tape {
  /// Records that a container's content changed, and so did that of everything around it.
  mutating func touch(_ container: Int) {
    editCount += 1
    var node = container
    while true {
      self[node].state = self[node].state.union(.edited).subtracting(.remembered)
      if node == 0 { return }
      node = Int(self[node].parent)
    }
  }

  mutating func touchParent(of node: Int) {
    if node == 0 { editCount += 1 } else { touch(Int(self[node].parent)) }
  }

  mutating func remove(_ node: Int) {
    self[node].state.insert(.removed)
    touchParent(of: node)
  }

  /// Scans JSON into a node that nothing links to. New values pass through the scanner like any other.
  mutating func appendValue(_ json: Bytes) throws(Halt) -> Int {
    let start = Int(try store(json))
    let node = nodes.count
    try scanText(Bytes(start: origin(for: start), count: start + json.count), from: start, maxDepth: Self.valueDepth)
    return node
  }

  /// The deepest that a value written in a contract may be.
  static var valueDepth: Int { 512 }

  /// Spells text as a JSON string, valid until the tape is next used. `text` must not be transient itself.
  mutating func quoted(_ text: Bytes) -> Bytes {
    scratch.truncate(to: 0)
    StringSyntax.quote(text, into: &scratch)
    return scratch.all
  }

  /// Gives a node another value; its key and its place stay.
  mutating func replace(_ node: Int, with json: Bytes) throws(Halt) {
    let new = try appendValue(json)
    if self[node].kind.isContainer { forgetRecent() }
    self[node].kind = self[new].kind
    self[node].traits = self[new].traits
    self[node].start = self[new].start
    self[node].end = self[new].end
    self[node].payload = self[new].payload
    self[node].state.subtract([.edited, .remembered, .invalid])
    for child in children(of: node) { self[child].parent = node.narrow }
    if nodes.count == new + 1 { nodes.truncate(to: new) }
    touchParent(of: node)
  }

  mutating func replace(_ node: Int, withText text: Bytes) throws(Halt) { try replace(node, with: quoted(text)) }

  /// Gives a member another key, and remembers the one it came with.
  mutating func rename(_ member: Int, to name: Bytes) throws(Halt) {
    try setKey(of: member, to: name, upstream: upstreamKeySpan(of: member))
    touchParent(of: member)
  }

  mutating func setKey(of member: Int, to name: Bytes, upstream: (start: UInt32, count: UInt32)?) throws(Halt) {
    self[member].keyStart = try store(name, header: [upstream?.start ?? 0, upstream?.count ?? 0])
    self[member].keyLength = name.count.narrow
    self[member].keyTraits = self[member].keyTraits.union(.renamed).subtracting(.innocent)
  }

  /// Links a node that is in no list behind `previous`, or at the front.
  func link(_ node: Int, into container: Int, after previous: Int?) {
    self[node].parent = container.narrow
    if let previous {
      self[node].next = self[previous].next
      self[previous].next = node.narrow
    } else {
      self[node].next = self[container].payload
      self[container].payload = node.narrow
    }
  }

  func unlink(_ node: Int, after previous: Int?) {
    if let previous {
      self[previous].next = self[node].next
    } else {
      self[Int(self[node].parent)].payload = self[node].next
    }
  }

  /// Adds a member behind all others. Returns it with the one before, which `unlink` needs.
  mutating func appendMember(
    _ name: Bytes, json: Bytes, to object: Int
  ) throws(Halt) -> (member: Int, previous: Int?) {
    let member = try appendValue(json)
    try setKey(of: member, to: name, upstream: nil)
    let previous = children(of: object, includingRemoved: true).reduce(nil) { $1 }
    link(member, into: object, after: previous)
    touch(object)
    return (member, previous)
  }

  /// Removes the members whose key a later one repeats, and returns each with the one that stays.
  /// A key that had to be changed never displaces one that arrived so.
  @discardableResult
  mutating func removeRepeatedKeys(of object: Int) -> [(member: Int, survivor: Int)] {
    var dropped: [(member: Int, survivor: Int)] = []
    var holders: [Int] = []
    keys.reset()
    for member in children(of: object) {
      let (index, isNew) = keys.insert(key(of: member))
      if isNew {
        holders.append(member)
      } else if !self[member].keyTraits.contains(.renamed) || self[holders[index]].keyTraits.contains(.renamed) {
        holders[index] = member
      }
    }
    for member in children(of: object) {
      guard let index = keys.index(of: key(of: member)), holders[index] != member else { continue }
      remove(member)
      dropped.append((member, holders[index]))
    }
    return dropped
  }
}
