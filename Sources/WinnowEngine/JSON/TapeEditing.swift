import WinnowCore

/// Changing values. Each edit changes or relinks a node, and can be taken back as part of a transaction.
extension Tape {
  /// The point to which edits can be taken back. Transactions nest.
  struct Transaction {
    fileprivate let journalCount: Int
    fileprivate let editCount: Int
    fileprivate let cancelledEdits: Int
  }

  mutating func beginTransaction() -> Transaction {
    openTransactions += 1
    return Transaction(journalCount: journal.count, editCount: editCount, cancelledEdits: cancelledEdits)
  }

  mutating func commit(_: Transaction) {
    openTransactions -= 1
    if openTransactions == 0 { journal.truncate(to: 0) }
  }

  mutating func rollBack(_ transaction: Transaction) {
    while journal.count > transaction.journalCount, let (node, former) = journal.popLast() {
      self[node] = former
      self[node].state.remove(.remembered)
    }
    (editCount, cancelledEdits) = (transaction.editCount, transaction.cancelledEdits)
    openTransactions -= 1
    forgetRecent()
  }

  @inline(always)
  mutating func willChange(_ node: NodeID) {
    if openTransactions > 0 { journal.append((node, self[node])) }
  }

  /// Records that a container's content changed, and so did that of everything around it.
  @inline(always)
  mutating func touch(_ container: NodeID) {
    editCount &+= 1
    if hasRememberedNodes || !self[container].state.contains(.edited) { markEdited(from: container) }
  }

  @inline(never)
  private mutating func markEdited(from container: NodeID) {
    var node = container
    while hasRememberedNodes || !self[node].state.contains(.edited) {
      if !self[node].state.contains(.edited) { willChange(node) }
      self[node].state = self[node].state.union(.edited).subtracting(.remembered)
      if node == .root { return }
      node = parent(of: node)
    }
  }

  @inline(always)
  private mutating func touchParent(of node: NodeID) {
    if node == .root { editCount += 1 } else { touch(parent(of: node)) }
  }

  /// The node stays linked, so that it can be counted and restored.
  mutating func remove(_ node: NodeID) {
    markRemoved(node)
    touchParent(of: node)
  }

  mutating func restore(_ node: NodeID) {
    willChange(node)
    self[node].state.remove(.removed)
    editCount -= 1
  }

  /// Removes a node for good: nothing counts it among its container's children again.
  mutating func cut(_ node: NodeID, after previous: NodeID?) {
    unlink(node, after: previous)
    remove(node)
  }

  /// Cuts all items behind the first `count`.
  mutating func truncate(_ array: NodeID, to count: Int) {
    let last = children(of: array).prefix(count).reduce(nil) { $1 }
    for item in children(of: array).dropFirst(count) { markRemoved(item) }
    setLink(after: last, in: array, to: .root)
    touch(array)
  }

  private mutating func markRemoved(_ node: NodeID) {
    willChange(node)
    self[node].state.insert(.removed)
  }

  /// Scans JSON into a node that nothing links to.
  mutating func appendValue(_ json: Bytes, maxDepth: Int = Self.valueDepth) throws(Halt) -> NodeID {
    let start = try store(json)
    if let scalar = Node(plainScalar: json, storedAt: start) { return try append(scalar) }
    return try scanValue(storedAt: Int(start), count: json.count, maxDepth: maxDepth)
  }

  private mutating func scanValue(storedAt start: Int, count: Int, maxDepth: Int) throws(Halt) -> NodeID {
    let node = NodeID(index: nodes.count)
    try scanText(Bytes(start: origin(for: start), count: start + count), from: start, maxDepth: maxDepth)
    return node
  }

  /// The deepest that a value written in a contract may be.
  static var valueDepth: Int { 512 }

  /// Spells text as a JSON string, valid until the tape is next used. `text` must not be transient itself.
  mutating func quoted(_ text: Bytes) -> Bytes {
    scratch.truncate(to: 0)
    StringSyntax.quote(text, into: &scratch)
    return scratch.bytes
  }

  /// Gives a node another value; its key and its place stay.
  mutating func replace(_ node: NodeID, with json: Bytes, maxDepth: Int = Self.valueDepth) throws(Halt) {
    let start = try store(json)
    if !self[node].kind.isContainer, let scalar = Node(plainScalar: json, storedAt: start) {
      return setValue(of: node, to: scalar)
    }
    let new = try scanValue(storedAt: Int(start), count: json.count, maxDepth: maxDepth)
    if self[node].kind.isContainer {
      forgetRecent()
      for child in children(of: node) { markRemoved(child) }
    }
    setValue(of: node, to: self[new])
    for child in children(of: node) { self[child].parent = node }
    if nodes.count == new.index + 1 { nodes.truncate(to: new.index) }
  }

  /// Gives a string text that was made from its own and adds no doubtful scalar, which therefore needs no scan.
  /// - Parameter mayNeedEscapes: If so, `text` must not be transient.
  mutating func respell(_ string: NodeID, as text: Bytes, mayNeedEscapes: Bool) throws(Halt) {
    let start: UInt32
    var length = text.count &+ 2
    if mayNeedEscapes {
      let json = quoted(text)
      (start, length) = (try store(json), json.count)
    } else {
      let quote = ("\"" as StaticString).bytes
      start = try store(quote)
      _ = try store(text)
      _ = try store(quote)
    }
    let isEscaped = length != text.count &+ 2
    let traits = self[string].traits.intersection([.suspect, .loose, .composable]).union(isEscaped ? .escaped : [])
    setValue(of: string, to: Node(kind: .string, traits: traits, start: start, end: start &+ length.narrow))
  }

  @inline(always)
  private mutating func setValue(of node: NodeID, to new: Node) {
    willChange(node)
    (self[node].kind, self[node].traits) = (new.kind, new.traits)
    (self[node].start, self[node].end, self[node].payload) = (new.start, new.end, new.payload)
    self[node].state.subtract([.edited, .remembered, .invalid, .spared])
    touchParent(of: node)
  }

  mutating func replace(_ node: NodeID, withText text: Bytes) throws(Halt) { try replace(node, with: quoted(text)) }

  /// Gives a member another key, and remembers the one it came with.
  mutating func rename(_ member: NodeID, to name: Bytes) throws(Halt) {
    try setKey(of: member, to: name, upstream: upstreamKeySpan(of: member))
    touchParent(of: member)
  }

  mutating func setKey(of member: NodeID, to name: Bytes, upstream: (start: UInt32, count: UInt32)?) throws(Halt) {
    willChange(member)
    self[member].keyStart = try store(name, header: [upstream?.start ?? 0, upstream?.count ?? 0])
    self[member].keyLength = name.count.narrow
    self[member].keyTraits = self[member].keyTraits.union(.renamed).subtracting(.notSecret)
  }

  /// Links a node that is in no list behind `previous`, or at the front.
  @inline(always)
  mutating func link(_ node: NodeID, into container: NodeID, after previous: NodeID?) {
    willChange(node)
    self[node].parent = container
    self[node].next = previous.map { self[$0].next } ?? self[container].firstChild
    setLink(after: previous, in: container, to: node)
  }

  @inline(always)
  mutating func unlink(_ node: NodeID, after previous: NodeID?) {
    setLink(after: previous, in: parent(of: node), to: self[node].next)
  }

  @inline(always)
  private mutating func setLink(after previous: NodeID?, in container: NodeID, to node: NodeID) {
    willChange(previous ?? container)
    if let previous { self[previous].next = node } else { self[container].firstChild = node }
  }

  /// Adds a member behind all others.
  mutating func appendMember(_ name: Bytes, json: Bytes, to object: NodeID) throws(Halt) -> NodeID {
    let member = try appendValue(json)
    try setKey(of: member, to: name, upstream: nil)
    link(member, into: object, after: children(of: object, includingRemoved: true).reduce(nil) { $1 })
    touch(object)
    return member
  }

  /// Removes the members whose key a later one repeats, and passes each to `report` with the one that stays.
  /// A key that had to be changed never displaces one that arrived so.
  mutating func removeRepeatedKeys(
    of object: NodeID, keepingFirst: Bool = false,
    report: (_ member: NodeID, _ survivor: NodeID, Node) -> Void = { _, _, _ in }
  ) throws(Halt) {
    var holders = Buffer<NodeID>()
    keys.reset()
    for member in children(of: object) {
      try MemoryMeter.request(0)
      let (index, isNew) = keys.insert(key(of: member))
      if isNew {
        holders.append(member)
      } else if !keepingFirst && !self[member].keyTraits.contains(.renamed)
        || self[holders[index]].keyTraits.contains(.renamed)
      {
        holders[index] = member
      }
    }
    for member in children(of: object) {
      guard let index = keys.index(of: key(of: member)), holders[index] != member else { continue }
      remove(member)
      report(member, holders[index], self[member])
    }
  }
}

extension Node {
  /// What the scanner makes of a literal, a number without a sign or a string of plain text, without setting it up.
  @inline(always)
  fileprivate init?(plainScalar json: Bytes, storedAt start: UInt32) {
    self.init(start: start, end: start &+ json.count.narrow)
    let first = json.byte(at: 0)
    let length: Int?
    if first == .quote {
      let stop = json.endOfPlainText(from: 1)
      (kind, length) = (.string, json.byte(at: stop) == .quote ? stop &+ 1 : nil)
    } else {
      length = first.isDigit ? try? json.scanMagnitude(at: 0, into: &self) : json.scanLiteral(at: 0, into: &self)
    }
    guard length == json.count else { return nil }
  }
}
