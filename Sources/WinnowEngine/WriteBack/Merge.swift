import WinnowCore

/// Walks what the app wrote beside what it was shown, and undoes the filter wherever the app changed nothing.
struct Merge: ~Copyable {
  var versions: Versions
  var splices = Splices()
  var unpaired = Unpaired()
  /// The first reason to refuse the write.
  private(set) var conflict: WriteConflict?

  private var children: ChildMerge
  /// The pairs in which the filter changed nothing. They matter only as places that something may have been moved to.
  private var postponed = Buffer<(shown: NodeID, written: NodeID, isWhole: Bool)>()
  private var postpones = true

  init(_ versions: consuming Versions, isMergePatch: Bool) {
    self.versions = versions
    children = ChildMerge(isMergePatch: isMergePatch)
  }

  mutating func refuse(_ cause: WriteConflict.Cause, at shown: NodeID) {
    if conflict == nil { conflict = WriteConflict(cause, at: shown, on: versions.shown.tape) }
  }

  /// For a value that stands under a shown one's key. Another assignee must not inherit what was hidden of the last one.
  mutating func merge(member shown: NodeID, _ written: NodeID, _ place: RequestPlace?, isWhole: Bool) throws(Halt) {
    let relation = try versions.relation(of: shown, to: written)
    guard relation != .other else { return try replace(shown, by: written) }
    if relation == .unknown, versions.written.tape[written].kind == .object { unpaired.arrive(written, over: shown) }
    try merge(shown, written, place, isWhole: isWhole, isSameThing: relation == .same || !isWhole)
  }

  /// - Parameters:
  ///   - isWhole: Whether the upstream will forget the members that this value leaves out.
  ///   - isSameThing: False if only their key pairs two objects.
  mutating func merge(
    _ shown: NodeID, _ written: NodeID, _ place: RequestPlace?, isWhole: Bool, isSameThing: Bool = true
  )
    throws(Halt)
  {
    try versions.budget.spend(8)
    if !versions.isChanged(shown) {
      guard !postpones else { return postponed.append((shown, written, isWhole)) }
      if try versions.areEqual(shown: shown, written: written) { return }
    }
    guard let origin = versions.origin(of: shown) else { return try replace(shown, by: written) }
    if versions.isReplaced(shown, origin: origin), try versions.areEqual(shown: shown, written: written) {
      return try splices.restore(origin, over: written, place, &versions)
    }
    let kind = versions.shown.tape[shown].kind
    // The app's own value takes the place of a stand-in, as it does that of a dropped member.
    if versions.standsIn[shown], !kind.isContainer || kind != versions.upstream.tape[origin].kind {
      return unpaired.arrive(written)
    }
    guard kind.isContainer, kind == versions.written.tape[written].kind,
      try children.begin(shown, origin: origin, &versions)
    else { return try replace(shown, by: written) }
    try versions.budget.checkStack()
    let pair = ChildMerge.Pair(shown: shown, written: written, place: place, isWhole: isWhole, isSameThing: isSameThing)
    if let (cause, node) = try children.merge(pair, &versions, &splices, &unpaired) { refuse(cause, at: node) }
    for child in versions.written.tape.children(of: written) {
      guard let partner = children.partners[child] else { continue }
      guard partner != .root else {
        unpaired.arrive(child)
        continue
      }
      let isChanged = versions.isChanged(partner)
      guard isChanged || versions.written.tape[child].kind.isContainer else { continue }
      let inner = try isChanged ? place?.inside(child, &versions) : nil
      if kind == .object {
        try merge(member: partner, child, inner, isWhole: isWhole)
      } else {
        try merge(partner, child, inner, isWhole: true)
      }
    }
  }

  mutating func replace(_ shown: NodeID, by written: NodeID) throws(Halt) {
    try unpaired.leave(shown, &versions)
    if versions.written.tape[written].kind.isContainer { unpaired.arrive(written) }
  }

  /// Refuses the write unless all that hides data has its partner, or has evidently been deleted.
  mutating func accountForUnpaired() throws(Halt) {
    guard conflict == nil, unpaired.hidesData else { return }
    postpones = false
    while let (shown, written, isWhole) = postponed.popLast() { try merge(shown, written, nil, isWhole: isWhole) }
    if let node = try unpaired.firstInDoubt(&versions) { refuse(.unpaired, at: node) }
  }
}
