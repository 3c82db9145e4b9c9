import WinnowCore

/// Walks what the app wrote beside what it was shown, and undoes the filter wherever the app changed nothing.
struct Merge: ~Copyable {
  var versions: Versions
  var splices = Splices()
  let kind: Write.Kind
  /// By shown node, whether it has met the written value in its place, and found it equal.
  private(set) var isUndone = NodeNotes(false)

  var moves = MovedItems()
  /// Whether to go into what the filter did not change too, where items may have been moved to.
  var walksAll = false

  let trace: RepeatTrace
  private var pairing = ItemPairing()
  /// By written node, the shown one that it corresponds to. In all of these, the root stands for none.
  private var partners = NodeNotes<NodeID>(.root)

  // These describe one container, and are used up before the walk goes into its children.
  private var originals = Buffer<NodeID>()
  /// By upstream node.
  private var children = NodeNotes(Child())
  private var members = HashIndex<(shown: NodeID, written: NodeID)>()

  /// What became of one of the upstream's members or items.
  struct Child {
    var shown = NodeID.root
    /// The written child that stands for it and stays.
    var written = NodeID.root
    var isMissing = false
  }

  init(_ versions: consuming Versions, trace: RepeatTrace, kind: Write.Kind) {
    self.versions = versions
    self.trace = trace
    self.kind = kind
  }

  /// - Parameter isWhole: Whether the upstream will forget the members that this value leaves out.
  mutating func merge(_ shown: NodeID, _ written: NodeID, _ place: RequestPlace?, isWhole: Bool) throws(Halt) {
    try versions.budget.spend(8)
    if !versions.isChanged(shown) {
      guard walksAll else { return moves.postpone(shown, written, isWhole: isWhole) }
      if try versions.areEqual(shown: shown, written: written) { return }
    }
    guard let origin = versions.origin(of: shown) else { return moves.replace(shown, by: written, &versions) }
    if versions.isReplaced(shown, origin: origin), try versions.areEqual(shown: shown, written: written) {
      isUndone[shown] = true
      return try restore(origin, over: written, place)
    }
    let kind = versions.shown.tape[shown].kind
    guard kind.isContainer, kind == versions.written.tape[written].kind,
      try versions.listOriginals(in: shown, origin: origin, into: &originals)
    else { return moves.replace(shown, by: written, &versions) }
    try versions.budget.checkStack()
    for original in originals.all.reversed() { children[original] = Child() }
    for child in versions.shown.tape.children(of: shown) {
      if let original = versions.origin(of: child) { children[original].shown = child }
    }
    if kind == .object {
      try mergeMembers(of: shown, written, place, isWhole: isWhole)
    } else {
      try mergeItems(of: shown, written, place)
    }
    for child in versions.written.tape.children(of: written) {
      let partner = partners[child]
      if partner == .root {
        if kind == .object { moves.arrive(child, at: child, &versions) }
      } else if !versions.isChanged(partner), !versions.written.tape[child].kind.isContainer,
        !versions.shown.tape[partner].kind.isContainer
      {
        continue
      } else if kind == .object, try versions.areStrangers(shown: partner, written: child) {
        // Another assignee must not inherit what was hidden of the last one.
        moves.replace(partner, by: child, &versions)
      } else {
        let inner = try versions.isChanged(partner) ? place?.inside(child, &versions) : nil
        try merge(partner, child, inner, isWhole: isWhole || kind == .array)
      }
    }
  }

  mutating func restore(_ original: NodeID, over written: NodeID, _ place: RequestPlace?) throws(Halt) {
    try splices.append(original, of: &versions.upstream.tape, at: place, versions.budget)
    splices.add(replacing: written, of: &versions.written.tape)
  }

  // MARK: Objects

  private mutating func mergeMembers(of shown: NodeID, _ written: NodeID, _ place: RequestPlace?, isWhole: Bool)
    throws(Halt)
  {
    members.reset()
    for member in versions.shown.tape.children(of: shown) {
      members.set((member, .root), for: versions.shown.keyHash(member))
    }
    for member in versions.written.tape.children(of: written) {
      try versions.budget.spend(16)
      let key = versions.written.keyHash(member)
      partners[member] = members.value(for: key)?.shown ?? .root
      members.set((partners[member], member), for: key)
    }
    for original in originals.all { try mergeMember(original, place, isWhole: isWhole) }
    let keepsAny = try removeAddedMembers(from: written)
    try insertMissing(into: written, place, hasChildren: keepsAny)
  }

  private mutating func mergeMember(_ original: NodeID, _ place: RequestPlace?, isWhole: Bool) throws(Halt) {
    try versions.budget.spend(16)
    let shown = children[original].shown
    let ownKey = members.value(for: versions.upstream.keyHash(original))
    // Keys that are not UTF-8 can differ, and yet be read as the same.
    let hasOwnKey = !versions.upstream.tape[original].keyTraits.contains(.malformed)
    let entry = shown != .root ? members.value(for: versions.shown.keyHash(shown)) : hasOwnKey ? ownKey : nil
    guard let written = entry?.written, written != .root else {
      // A model leaves out what it read as null, so the app has not deleted what that null stood for.
      let seen = entry?.shown ?? .root
      let wasHidden = seen == .root || versions.shown.tape[seen].kind == .null && versions.isChanged(seen)
      if isWhole, shown != .root { moves.leave(shown, from: nil, &versions) }
      guard isWhole, wasHidden, !hasOwnKey || ownKey?.written ?? .root == .root else { return }
      children[original].isMissing = try member(for: original, at: place)?.isAllowed != false
      return
    }
    children[original].written = written
    let standIn = partners[written]
    var isUntouched = standIn == .root && versions.written.isNull(written)
    if standIn != .root, shown == .root || versions.isReplaced(shown, origin: original) {
      isUntouched = try versions.areEqual(shown: standIn, written: written)
    }
    if isUntouched, kind == .mergePatch, !isWhole, try holdsNull(original) {
      versions.written.tape[written].state.insert(.removed)
    } else if shown == .root {
      partners[written] = .root
      let member = try member(for: original, at: place)
      if isUntouched, member?.isAllowed != false { try restore(original, over: written, member?.place) }
    } else if versions.shown.tape[shown].keyTraits.contains(.renamed),
      ownKey?.written ?? .root == .root || ownKey?.written == written,
      let key = versions.written.tape.upstreamKeySpan(of: written)
    {
      splices.appendKey(of: original, of: &versions.upstream.tape)
      splices.add(replacing: key.start - 1, key.start + key.count + 1, of: &versions.written.tape)
    }
  }

  private mutating func member(for original: NodeID, at place: RequestPlace?) throws(Halt)
    -> (isAllowed: Bool, place: RequestPlace)?
  {
    try place?.member(versions.upstream.tape.key(of: original), versions.budget)
  }

  /// A merge patch cannot spell such a value, but keeps it by leaving it out.
  private mutating func holdsNull(_ original: NodeID) throws(Halt) -> Bool {
    try versions.budget.checkStack()
    guard versions.upstream.tape[original].kind == .object else { return versions.upstream.isNull(original) }
    for member in versions.upstream.tape.children(of: original) where try holdsNull(member) { return true }
    return false
  }

  /// Takes out what the filter had filled in, and the members that are marked as removed. Says whether any stay.
  private mutating func removeAddedMembers(from written: NodeID) throws(Halt) -> Bool {
    var previous: NodeID?
    for member in versions.written.tape.children(of: written, includingRemoved: true) {
      let partner = partners[member]
      if partner != .root, versions.origin(of: partner) == nil, try versions.areEqual(shown: partner, written: member) {
        versions.written.tape[member].state.insert(.removed)
      }
      let isRemoved = versions.written.tape[member].isRemoved
      if isRemoved { splices.remove(member, after: previous, from: &versions.written.tape) }
      if !isRemoved || previous != nil { previous = member }
    }
    return previous != nil
  }

  // MARK: Lists

  private mutating func mergeItems(of shown: NodeID, _ written: NodeID, _ place: RequestPlace?) throws(Halt) {
    try pairing.begin(shown: shown, written: written, uniqueBy: trace.keyNames(of: shown), &versions)
    for original in originals.all where children[original].shown == .root {
      pairing.add(hidden: original)
    }
    try pairing.pair(&versions, &moves)
    for item in pairing.unpaired.shown { moves.leave(item, from: written, &versions) }
    for item in pairing.unpaired.written {
      partners[item] = .root
      moves.arrive(item, at: written, &versions)
    }
    for (node, isHidden, item) in pairing.pairs {
      partners[item] = isHidden ? .root : node
      if let original = isHidden ? node : versions.origin(of: node) { children[original].written = item }
    }
    for original in originals.all where children[original].shown == .root && children[original].written == .root {
      children[original].isMissing = !wasDeleted(repeatedBy: original)
    }
    let hasChildren = versions.written.tape[written].firstChild != .root
    try insertMissing(into: written, place, hasChildren: hasChildren)
  }

  /// Whether an item went for repeating another, which the app has now deleted.
  private mutating func wasDeleted(repeatedBy original: NodeID) -> Bool {
    // The item that it repeated can have given way to a better one.
    var item = versions.shownNode(madeFrom: original)
    for _ in 0..<2 {
      guard let kept = trace.kept(inPlaceOf: item), let origin = versions.origin(of: kept) else { return false }
      if children[origin].shown != .root { return children[origin].written == .root }
      item = kept
    }
    return false
  }

  // MARK: Both

  /// Puts each missing child behind the nearest earlier one that is still there, or else first.
  private mutating func insertMissing(into written: NodeID, _ place: RequestPlace?, hasChildren: Bool) throws(Halt) {
    let isObject = versions.written.tape[written].kind == .object
    // An item is of no use without its id, if the app's own items have theirs.
    let first = versions.written.tape[written].firstChild
    let keepsID =
      try isObject || first == .root || place == nil ? false : versions.written.id(of: first, versions.budget) != 0
    var anchor: NodeID?
    var isAlone = !hasChildren
    for original in originals.all {
      let child = children[original]
      if child.written != .root, !versions.written.tape[child.written].isRemoved { anchor = child.written }
      guard child.isMissing else { continue }
      let goesFirst = anchor == nil && hasChildren
      if !goesFirst, !isAlone { splices.text.append(.comma) }
      if isObject {
        splices.appendKey(of: original, of: &versions.upstream.tape)
        splices.text.append(.colon)
      }
      let inner = isObject ? try member(for: original, at: place)?.place : place?.item
      try splices.append(original, of: &versions.upstream.tape, at: inner, keepsID: keepsID, versions.budget)
      if goesFirst { splices.text.append(.comma) }
      let offset = anchor.map { versions.written.tape[$0].end } ?? versions.written.tape[written].start + 1
      splices.add(replacing: offset, offset, of: &versions.written.tape)
      isAlone = false
    }
  }
}
