import WinnowCore

/// Pairs the children of one written container with the shown ones, and puts back those that were hidden. It is done with
/// one container before the merge goes into the next.
struct ChildMerge: ~Copyable {
  struct Pair {
    let shown: NodeID
    let written: NodeID
    let place: RequestPlace?
    let isWhole: Bool
    let isSameThing: Bool
  }

  typealias Refusal = (cause: WriteConflict.Cause, shown: NodeID)

  /// What became of one of the upstream's members or items. The root stands for none.
  struct Child {
    var shown = NodeID.root
    /// The written child that stands for it and stays.
    var written = NodeID.root
    var isMissing = false
  }

  /// By written node: the shown one that it is paired with, the root if it is new, or nil if nothing is left to do.
  private(set) var partners = NodeNotes<NodeID?>(nil)
  private let isMergePatch: Bool
  private var originals = Buffer<NodeID>()
  /// By upstream node.
  private var children = NodeNotes(Child())
  private var members = HashIndex<(shown: NodeID, written: NodeID)>()
  private var pairing = ItemPairing()
  private var hiddenItems = HiddenItems()
  private var refusal: Refusal?

  init(isMergePatch: Bool) { self.isMergePatch = isMergePatch }

  /// False if a shown container cannot be compared with the upstream's child by child.
  mutating func begin(_ shown: NodeID, origin: NodeID, _ versions: inout Versions) throws(Halt) -> Bool {
    guard try versions.listOriginals(in: shown, origin: origin, into: &originals) else { return false }
    for original in originals.all.reversed() { children[original] = Child() }
    for child in versions.shown.tape.children(of: shown) {
      if let original = versions.origin(of: child) { children[original].shown = child }
    }
    return true
  }

  mutating func merge(_ pair: Pair, _ versions: inout Versions, _ splices: inout Splices, _ unpaired: inout Unpaired)
    throws(Halt) -> Refusal?
  {
    if versions.shown.tape[pair.shown].kind == .object {
      try mergeMembers(pair, &versions, &splices, &unpaired)
    } else {
      try mergeItems(pair, &versions, &unpaired)
    }
    let keepsAny = splices.removeMarkedChildren(of: pair.written, from: &versions.written.tape)
    try insertMissing(pair, hasChildren: keepsAny, &versions, &splices)
    return refusal.take()
  }

  // MARK: Objects

  private mutating func mergeMembers(
    _ pair: Pair, _ versions: inout Versions, _ splices: inout Splices, _ unpaired: inout Unpaired
  )
    throws(Halt)
  {
    members.reset()
    for member in versions.shown.tape.children(of: pair.shown) {
      members.set((member, .root), for: versions.shown.keyHash(member))
    }
    var hasNewMember = false
    for member in versions.written.tape.children(of: pair.written) {
      try versions.budget.spend(16)
      let key = versions.written.keyHash(member)
      let partner = members.value(for: key)?.shown ?? .root
      partners[member] = partner
      members.set((partner, member), for: key)
      if partner == .root, !versions.written.tape.isNull(member) { hasNewMember = true }
    }
    for original in originals.all {
      guard let deleted = try mergeMember(original, pair, &versions, &splices) else { continue }
      // The new member may be the same under another name.
      if hasNewMember, try versions.hidesData(deleted) { refusal = (.unpaired, deleted) }
      try unpaired.leave(deleted, &versions)
    }
    // What the filter made is not stored.
    for member in versions.shown.tape.children(of: pair.shown) where versions.origin(of: member) == nil {
      let written = members.value(for: versions.shown.keyHash(member))?.written ?? .root
      if written != .root, try versions.areEqual(shown: member, written: written) {
        if partners[written] != nil { versions.written.tape[written].state.insert(.removed) }
      } else if versions.shown.tape[member].state.contains(.gathered),
        written == .root || versions.written.tape.isNull(written)
          ? (pair.isWhole || written != .root) && versions.shown.tape.hasChildren(member) : true
      {
        refusal = (.rebuilt, member)
      }
    }
  }

  /// Returns its shown value, if the write deletes that.
  private mutating func mergeMember(
    _ original: NodeID, _ pair: Pair, _ versions: inout Versions, _ splices: inout Splices
  )
    throws(Halt) -> NodeID?
  {
    try versions.budget.spend(16)
    let (shown, none) = (children[original].shown, (shown: NodeID.root, written: NodeID.root))
    // Keys that are not UTF-8 can differ, and yet be read as the same.
    let hasOwnKey = !versions.upstream.tape[original].keyTraits.contains(.malformed)
    var ownKey = hasOwnKey ? members.value(for: versions.upstream.keyHash(original)) ?? none : none
    // `from` has given its key to another member.
    if shown == .root, ownKey.shown != .root, versions.origin(of: ownKey.shown) != nil { ownKey = none }
    // It may have been renamed first, and dropped then.
    let made = shown == .root ? versions.shownNode(madeFrom: original) : shown
    var isRenamed = made != .root && versions.shown.tape[made].keyTraits.contains(.renamed)
    let newKey =
      isRenamed || shown != .root && !hasOwnKey ? members.value(for: versions.shown.keyHash(made)) ?? none : ownKey
    if shown == .root, newKey.shown != .root { isRenamed = false }
    let (seen, written) = shown == .root && !isRenamed ? ownKey : newKey
    children[original].written = written

    let isLeftOut = written == .root || versions.written.tape.isNull(written)
    var isUntouched = try isLeftOut && seen != .root ? versions.showsNothing(seen) : isLeftOut
    if !isUntouched, written != .root, seen != .root, shown == .root || versions.isReplaced(shown, origin: original) {
      isUntouched = try versions.areEqual(shown: seen, written: written)
    }
    if written == .root, !pair.isWhole || isUntouched && ownKey.written != .root { return nil }
    if isUntouched, try !putBack(original, pair, &versions, &splices) { return nil }
    if isRenamed, written != .root, ownKey.written == .root || ownKey.written == written {
      splices.restoreKey(of: original, over: written, &versions)
    }
    guard !isUntouched, written == .root || shown == .root else { return isLeftOut && !isUntouched ? shown : nil }
    if written != .root { partners[written] = .root }
    return shown == .root ? nil : shown
  }

  /// For a member that the app did not touch. Says whether the write has it now.
  private mutating func putBack(_ original: NodeID, _ pair: Pair, _ versions: inout Versions, _ splices: inout Splices)
    throws(Halt) -> Bool
  {
    let (shown, written) = (children[original].shown, children[original].written)
    if written != .root { partners[written] = nil }
    if isMergePatch, !pair.isWhole, try versions.upstream.holdsNull(original, versions.budget) {
      // A merge patch cannot spell such a value, but keeps it by leaving it out.
      versions.written.tape[written].state.insert(.removed)
      return false
    }
    let member = try pair.place?.member(versions.upstream.tape.key(of: original), versions.budget)
    guard member?.isAllowed != false || shown != .root && written != .root else { return false }
    if !pair.isSameThing, shown == .root || versions.standsIn[shown], versions.holdsData(original), refusal == nil,
      try !versions.areEqual(shown: pair.shown, written: pair.written)
    {
      refusal = (.unpaired, pair.shown)
    }
    if written == .root {
      children[original].isMissing = true
    } else {
      try splices.restore(original, over: written, member?.place, &versions)
    }
    return true
  }

  // MARK: Lists

  private mutating func mergeItems(_ pair: Pair, _ versions: inout Versions, _ unpaired: inout Unpaired) throws(Halt) {
    if let item = try pairing.pair(pair.shown, pair.written, &versions) { refusal = (.equalItems, item) }
    for item in pairing.shown.all where item.mate < 0 { try unpaired.leave(item.node, &versions) }
    hiddenItems.reset()
    if pairing.written.all.contains(where: { $0.mate < 0 }) {
      for original in originals.all where children[original].shown == .root { try hiddenItems.add(original, &versions) }
    }
    for item in pairing.written.all {
      partners[item.node] = item.mate < 0 ? .root : pairing.shown[item.mate].node
      if item.mate >= 0 {
        if let original = versions.origin(of: pairing.shown[item.mate].node) { children[original].written = item.node }
      } else if let original = try hiddenItems.item(equalTo: item.node, &versions) {
        // The app has added it again, and it must not be stored twice.
        (children[original].written, partners[item.node]) = (item.node, nil)
      } else if try hiddenItems.hasIdentity(of: item.node, &versions) {
        refusal = (.hiddenIdentity, pair.shown)
      }
    }
    for original in originals.all where children[original].shown == .root && children[original].written == .root {
      let deleted = deletedItem(repeatedBy: original, &versions)
      children[original].isMissing = deleted == nil
      // Under `uniqueBy`, a duplicate has data of its own.
      if let deleted, versions.trace.identityRule(of: deleted, on: versions.shown.tape) != .id {
        unpaired.leave(withDuplicates: deleted)
      }
    }
  }

  /// The shown item that a hidden one repeats, if the write lacks it.
  private mutating func deletedItem(repeatedBy original: NodeID, _ versions: inout Versions) -> NodeID? {
    // The item that it repeated can have given way to a better one.
    var item = versions.shownNode(madeFrom: original)
    for _ in 0..<2 {
      item = versions.trace.kept[item]
      guard item != .root, let origin = versions.origin(of: item) else { return nil }
      if children[origin].shown != .root { return children[origin].written == .root ? item : nil }
    }
    return nil
  }

  // MARK: Both

  /// Puts each missing child behind the nearest earlier one that is still there, or else first.
  private mutating func insertMissing(
    _ pair: Pair, hasChildren: Bool, _ versions: inout Versions, _ splices: inout Splices
  ) throws(Halt) {
    let (written, place) = (pair.written, pair.place)
    let (isObject, first) = (versions.written.tape[written].kind == .object, versions.written.tape[written].firstChild)
    // An item is of no use without its id, if the app's own items have theirs.
    let keepsID =
      try isObject || first == .root || place == nil
      ? false : versions.written.identity(of: first, by: .id, versions.budget).parts != 0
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
      let inner =
        isObject ? try place?.member(versions.upstream.tape.key(of: original), versions.budget).place : place?.item
      try splices.append(original, of: &versions.upstream.tape, at: inner, keepsID: keepsID, versions.budget)
      if goesFirst { splices.text.append(.comma) }
      let offset = anchor.map { versions.written.tape[$0].end } ?? versions.written.tape[written].start + 1
      splices.add(replacing: offset, offset, of: &versions.written.tape)
      isAlone = false
    }
  }
}
