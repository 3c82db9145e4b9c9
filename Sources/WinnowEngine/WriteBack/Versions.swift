import WinnowCore

/// A resource as the upstream has it, as the filter shows it, and as the app writes it.
///
/// No remedy has to say what it did. A value keeps its node while it is filtered, so comparing a node of `shown` with
/// the same node of `upstream` tells whether it was removed, replaced or renamed, and a node beyond those was added.
struct Versions: ~Copyable {
  /// Its `writeOnly` values are removed, so that nothing restores them.
  var upstream: ComparedTape
  var shown = ComparedTape()
  var written = ComparedTape()
  let budget: Budget
  let trace: WalkTrace

  private let scannedCount: Int
  private let maxDepth: Int
  private let isForModel: Bool
  private var writeOnlyValues = Buffer<NodeID>()
  /// By shown node, whether a remedy put a value of its own there, and whether anything is hidden in it.
  private(set) var standsIn = NodeNotes(false)
  private var isHiding = NodeNotes<Bool?>(nil)
  /// For the values that were read out of a string: the upstream's node by the shown one, and the reverse.
  private var unwrapped = NodeNotes<NodeID>(.root)
  private var rescanned = NodeNotes<NodeID>(.root)

  init(upstream: consuming ComparedTape, trace: WalkTrace, takingShownFrom walker: inout Walker) {
    scannedCount = upstream.tape.nodes.count
    self.upstream = upstream
    self.trace = trace
    (budget, isForModel) = (walker.budget, walker.options.isForModel)
    maxDepth = min(walker.options.maxDepth, Filter.depthLimit)
    swap(&shown.tape, &walker.tape)
    for entry in walker.log.entries {
      if walker.shapes.rule(of: entry.fault) == .writeOnly {
        writeOnlyValues.append(entry.node)
      } else if entry.action == .replaced {
        standsIn[entry.absorber] = true
      }
    }
  }

  mutating func giveShownBack(to walker: inout Walker) { swap(&shown.tape, &walker.tape) }

  mutating func scan(written body: Bytes) throws(Halt) {
    written.tape.reset(to: body)
    written.tape.isLenient = true
    try written.tape.scan(maxDepth: maxDepth)
    for node in writeOnlyValues.all {
      guard let origin = origin(of: node) else { continue }
      if let rest = trace.withoutWriteOnlyValues[node] {
        try upstream.tape.replace(origin, with: rest)
      } else {
        upstream.tape.remove(origin)
      }
    }
    try tidyUpstream(from: 0)
  }

  /// Repeated keys and raw control characters hold no data, and the upstream might refuse them in a write.
  private mutating func tidyUpstream(from first: Int) throws(Halt) {
    for index in first..<upstream.tape.irregular.count {
      let node = upstream.tape.irregular[index]
      if upstream.tape[node].kind == .object {
        upstream.tape.touch(node)
        let hasMalformedKey = upstream.tape.children(of: node).contains {
          upstream.tape[$0].keyTraits.contains(.malformed)
        }
        if !hasMalformedKey { try upstream.tape.removeRepeatedKeys(of: node, keepingFirst: isForModel) }
      } else if upstream.tape[node].kind == .string, upstream.tape.spelling(of: node).hasRawControl {
        try upstream.tape.replace(node, withText: try upstream.tape.text(of: node))
      }
    }
  }

  // MARK: What the filter did

  /// The upstream's value that a shown one stands for. Nil for one that the filter made.
  @inline(always)
  mutating func origin(of node: NodeID) -> NodeID? {
    node.index < scannedCount && !upstream.tape.isChanged ? node : searchOrigin(of: node)
  }

  private mutating func searchOrigin(of node: NodeID) -> NodeID? {
    var node = node
    while shown.tape[node].state.contains(.wrapped), node.index >= scannedCount { node = shown.tape.parent(of: node) }
    let origin = node.index < scannedCount ? node : unwrapped[node]
    return origin == .root && node != .root || upstream.tape[origin].isRemoved ? nil : origin
  }

  /// The reverse, for a value that may be hidden.
  func shownNode(madeFrom original: NodeID) -> NodeID { original.index < scannedCount ? original : rescanned[original] }

  /// Whether a shown value as a whole took the place of its origin.
  mutating func isReplaced(_ node: NodeID, origin: NodeID) -> Bool {
    shown.tape[node].kind != upstream.tape[origin].kind
      || !shown.tape.spelling(of: node).isSame(as: upstream.tape.spelling(of: origin))
  }

  /// Whether the filter did anything to a value, or inside it.
  @inline(always)
  mutating func isChanged(_ node: NodeID) -> Bool {
    guard !shown.tape[node].state.contains(.edited), let origin = origin(of: node) else { return true }
    // A new value is spelled in the arena.
    let isInPlace = origin == node && Int(shown.tape[node].start) < shown.tape.source.count && !upstream.tape.isChanged
    return !isInPlace && isReplaced(node, origin: origin)
  }

  /// Whether the upstream has data in a value that the app was not shown in any spelling.
  mutating func hidesData(_ node: NodeID) throws(Halt) -> Bool {
    guard isChanged(node), let origin = origin(of: node), holdsData(origin) else { return false }
    if let known = isHiding[node] { return known }
    try budget.checkStack()
    var (isFound, shownCount, isWrapper) = (standsIn[node], 0, false)
    for child in shown.tape.children(of: node, includingRemoved: true) where !isFound {
      try budget.spend(8)
      let original = self.origin(of: child)
      if original != nil { shownCount += 1 }
      if shown.tape[child].state.contains(.wrapped) { isWrapper = true }
      isFound = try shown.tape[child].isRemoved ? original.map { holdsData($0) } == true : hidesData(child)
    }
    // Truncating and replacing leave no removed children behind.
    if !isWrapper, shownCount < upstream.tape.count(of: origin) { isFound = true }
    // What is read out of a string has no origins until the merge has been there.
    if upstream.tape[origin].kind == .string, !isWrapper, try hasLoss(within: node) { isFound = true }
    isHiding[node] = isFound
    return isFound
  }

  private func hasLoss(within node: NodeID) throws(Halt) -> Bool {
    try budget.checkStack()
    guard !shown.tape[node].isRemoved, !standsIn[node] else { return true }
    guard shown.tape[node].state.contains(.edited) else { return false }
    for child in shown.tape.children(of: node, includingRemoved: true) where try hasLoss(within: child) { return true }
    return false
  }

  /// A null or blank text is nothing to lose.
  mutating func holdsData(_ original: NodeID) -> Bool {
    guard upstream.tape[original].kind == .string else { return !upstream.tape.isNull(original) }
    return !isBlank(upstream.tape.transientText(of: original))
  }

  /// Whether a model may leave a member out, or write it as null, without meaning to delete what it stands for.
  mutating func showsNothing(_ node: NodeID) throws(Halt) -> Bool {
    if shown.tape[node].kind == .null { return isChanged(node) }
    return try shown.tape[node].kind == .array && !shown.tape.hasChildren(node) ? hidesData(node) : false
  }

  /// Lists the upstream's values that a shown container's children were made from, shown or not. False if the two cannot
  /// be compared child by child.
  mutating func listOriginals(in node: NodeID, origin: NodeID, into list: inout Buffer<NodeID>) throws(Halt) -> Bool {
    list.truncate(to: 0)
    let first = shown.tape[node].firstChild
    if first != .root, shown.tape[first].state.contains(.wrapped) {
      list.append(origin)
      return true
    }
    var container = origin
    if upstream.tape[origin].kind == .string {
      guard let content = try unwrap(origin, shownAs: node) else { return false }
      container = content
    } else if !shown.tape.spelling(of: node).isSame(as: upstream.tape.spelling(of: origin)) {
      // A default hides all that it stands for. One with items may be a tuple, to which nothing can be added.
      let kind = shown.tape[node].kind
      guard kind == upstream.tape[origin].kind, kind == .object || first == .root else { return false }
    }
    for child in upstream.tape.children(of: container) { list.append(child) }
    try budget.spend(list.count)
    return true
  }

  /// Scans the JSON that a string holds, as the filter did. Both scans number its values in the same order.
  private mutating func unwrap(_ string: NodeID, shownAs node: NodeID) throws(Halt) -> NodeID? {
    var scanned = shown.tape[node].firstChild.index
    guard scanned >= scannedCount, try upstream.tape.text(of: string).apparentContainer != nil else { return nil }
    // The filter's scan left a node for the whole value in front of the others.
    while scanned >= scannedCount, shown.tape.nodes[scanned].start != shown.tape[node].start {
      try budget.spend(1)
      scanned -= 1
    }
    guard scanned >= scannedCount else { return nil }
    let firstIrregular = upstream.tape.irregular.count
    try budget.spend(shown.tape.spelling(of: node).count)
    let content = try upstream.tape.appendValue(shown.tape.spelling(of: node), maxDepth: maxDepth)
    for offset in 1..<upstream.tape.nodes.count - content.index {
      let (value, original) = (NodeID(index: scanned + offset), NodeID(index: content.index + offset))
      (unwrapped[value], rescanned[original]) = (original, value)
    }
    try budget.spend(writeOnlyValues.count)
    for value in writeOnlyValues.all where value.index > scanned {
      if let origin = origin(of: value) { upstream.tape.remove(origin) }
    }
    try tidyUpstream(from: firstIrregular)
    return content
  }

  // MARK: What the app did

  mutating func areSpelledAlike(_ node: NodeID, _ other: NodeID) -> Bool {
    !shown.tape[node].state.contains(.edited) && shown.tape.spelling(of: node).equals(written.tape.spelling(of: other))
  }

  mutating func areEqual(shown node: NodeID, written other: NodeID) throws(Halt) -> Bool {
    try budget.spend(shown.tape.spelling(of: node).count / 64)
    return try areSpelledAlike(node, other) ? true : shown.hash(node, budget) == written.hash(other, budget)
  }

  /// What their identities say of a shown object and a written one.
  mutating func relation(of node: NodeID, to other: NodeID) throws(Halt) -> Identity.Relation {
    let rule = trace.identityRule(of: node, on: shown.tape)
    guard rule != .place else { return .same }
    var identity = try shown.identity(of: node, by: rule, budget)
    // The filter may have hidden the id itself.
    if identity.parts == 0, let origin = origin(of: node) {
      identity = try upstream.identity(of: origin, by: rule, budget)
    }
    return identity.relation(to: try written.identity(of: other, by: rule, budget))
  }
}

extension Bytes {
  /// `equals`, at once for two views of the same memory.
  fileprivate func isSame(as other: Bytes) -> Bool {
    baseAddress == other.baseAddress && count == other.count || equals(other)
  }
}
