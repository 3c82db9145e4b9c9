import WinnowCore

/// Follows the pointers of a JSON Patch through what the app was shown, and gives cleaned keys their own names back.
///
/// The operations are not carried out. Where one moves values that the filter changed, later pointers are uncertain.
struct PatchPointers: ~Copyable {
  struct Target {
    var shown: NodeID?
    /// The upstream's member, if it was dropped.
    var hidden: NodeID?
    var conflict: PatchConflict.Cause?
    var isUncertain = false
    /// Its last segment, if that is an index. `-` is the greatest.
    var index: Int?
    var isInChangedList = false
    /// The hashes of the pointer and of the one that leads to its container.
    fileprivate var path: UInt64 = 0
    fileprivate var parentPath: UInt64 = 0
  }

  /// By the hash of a pointer, the first index below it that is uncertain. Negative where the value itself is another.
  private var uncertain = HashIndex<Int>()
  /// By the hash of a container and a segment.
  private var children = HashIndex<(node: NodeID, isHidden: Bool)>()
  private var hasLostItems = NodeNotes<Bool?>(nil)
  /// The members that the operations so far may have added to the root.
  private var createdKeys: Set<String> = []
  private var knownLosses: (hasAny: Bool, hasItems: Bool)?
  private let hash = SeededHash.shared

  /// - Parameter mayCreate: Whether the operation can make the member that the pointer ends in.
  mutating func follow(_ pointer: NodeID, mayCreate: Bool, _ merge: inout Merge) throws(Halt) -> Target {
    let text = try merge.versions.written.tape.text(of: pointer)
    try merge.versions.budget.spend(200 + text.count * 16)
    guard var segments = JSONPointer.segments(text.text) else { return Target() }
    if mayCreate, segments.count == 1 { createdKeys.insert(segments[0]) }
    let mustExist = segments.first.map(createdKeys.contains) == false
    let start = segments.first?.withBytes {
      Envelope.content(holding: $0, mustExist: mustExist, in: &merge.versions.shown.tape)
    }
    var target = Target(shown: start ?? .root)
    var isRenamed = false
    for (position, segment) in segments.enumerated() {
      let index = segment == "-" ? Int.max : segment.utf8.allSatisfy(\.isDigit) ? Int(segment) : nil
      let isIndex = index != nil && index != .max
      let container = target.shown
      let firstUncertain = uncertain.value(for: target.path)
      // An index into the list that was shifted is as good upstream. Which values lie below it is not known.
      if isIndex, target.isUncertain || firstUncertain ?? 0 < 0, losses(&merge).hasItems {
        return Target(conflict: .movedValues)
      }
      let key = segment.withBytes { hash($0) }
      target = Target(
        isUncertain: target.isUncertain || firstUncertain.map { $0 <= index ?? 0 } == true, index: index,
        path: hash(target.path, key), parentPath: target.path)
      guard let container, merge.versions.shown.tape[container].kind.isContainer else { continue }
      let isList = merge.versions.shown.tape[container].kind == .array
      if !isList { target.index = nil }
      guard merge.versions.isChanged(container) else { continue }
      guard let origin = merge.versions.origin(of: container), !merge.versions.isReplaced(container, origin: origin)
      else { return Target(conflict: .replacedValue) }
      if try indexChildren(of: container, origin: origin, &merge.versions), isIndex {
        return Target(conflict: .lostItems)
      }
      target.isInChangedList = isList
      guard !target.isUncertain, let child = children.value(for: hash(UInt64(container.rawValue), key)) else {
        continue
      }
      if child.isHidden { target.hidden = child.node } else { target.shown = child.node }
      if !child.isHidden, !isList, merge.versions.shown.tape[child.node].keyTraits.contains(.renamed),
        let original = merge.versions.origin(of: child.node)
      {
        (segments[position], isRenamed) = (merge.versions.upstream.tape.key(of: original).text, true)
      }
    }
    guard isRenamed else { return target }
    JSONPointer.string(segments).withBytes { StringSyntax.quote($0, into: &merge.splices.text) }
    merge.splices.add(replacing: pointer, of: &merge.versions.written.tape)
    return target
  }

  /// For a value that is put into a list or taken out of it.
  /// - Parameter bringsChange: Whether it comes from elsewhere, and the filter had changed it.
  mutating func noteShift(at target: Target, bringsChange: Bool = false) {
    guard let index = target.index else { return noteNewValue(at: target) }
    guard bringsChange || target.isInChangedList && index != .max else { return }
    let first = index == .max ? 0 : index
    uncertain.set(min(first, uncertain.value(for: target.parentPath) ?? first), for: target.parentPath)
  }

  mutating func noteNewValue(at target: Target) { uncertain.set(-1, for: target.path) }

  /// Whether anything was removed anywhere, and whether any list lost an item.
  mutating func losses(_ merge: inout Merge) -> (hasAny: Bool, hasItems: Bool) {
    if let knownLosses { return knownLosses }
    let nodes = merge.versions.shown.tape.nodes.all
    let removed = nodes.lazy.filter(\.isRemoved)
    let found = (!removed.isEmpty, removed.contains { nodes[$0.parent.index].kind == .array })
    knownLosses = found
    return found
  }

  /// Says whether it is a list that had lost items.
  private mutating func indexChildren(of container: NodeID, origin: NodeID, _ versions: inout Versions) throws(Halt)
    -> Bool
  {
    if let known = hasLostItems[container] { return known }
    let (seed, isList) = (UInt64(container.rawValue), versions.shown.tape[container].kind == .array)
    var lost = 0
    for original in versions.upstream.tape.children(of: origin, includingRemoved: isList) {
      lost += 1
      if !isList { children.set((original, true), for: hash(seed, versions.upstream.keyHash(original))) }
    }
    for (position, child) in versions.shown.tape.children(of: container).enumerated() {
      try versions.budget.spend(32)
      lost -= 1
      let key = isList ? String(position).withBytes { hash($0) } : versions.shown.keyHash(child)
      children.set((child, false), for: hash(seed, key))
    }
    hasLostItems[container] = isList && lost > 0
    return isList && lost > 0
  }
}
