import WinnowCore

/// Which shown value stands where, after the operations of a JSON Patch so far.
struct PatchOutline: ~Copyable {
  struct Target {
    /// Nil inside a value of the app's own.
    var container: NodeID?
    var isInList = false
    var shown: NodeID?
    /// The upstream's member, if it was dropped.
    var hidden: NodeID?
    fileprivate var key: UInt64 = 0
    fileprivate var position = 0
  }

  struct Entry {
    let key: UInt64
    /// Nil for a value of the app's own.
    var shown: NodeID?
    /// The upstream's member, if that has another key.
    var renamed: NodeID?
  }

  private var entries: [NodeID: [Entry]] = [:]
  private var shortened: Set<NodeID> = []
  /// The values that an operation has written anew, with hidden data put back in places that the app does not know.
  private var sealed: Set<NodeID> = []

  /// Gives cleaned keys their own names back, and refuses a pointer that would lead elsewhere upstream.
  /// - Parameter mayCreate: Whether the operation can make the member that the pointer ends in.
  mutating func follow(_ pointer: NodeID, mayCreate: Bool, _ merge: inout Merge) throws(Halt) -> Target {
    let text = try merge.versions.written.tape.text(of: pointer)
    try merge.versions.budget.spend(200 + text.count * 16)
    guard let written = JSONPointer.segments(text.text) else { return Target() }
    var segments = written
    var target = Target(shown: try start(for: written, mayCreate: mayCreate, &merge))
    for (depth, segment) in written.enumerated() {
      guard let container = target.shown, merge.versions.shown.tape[container].kind.isContainer else {
        target = Target()
        break
      }
      let (known, origin) = (try entries(of: container, &merge.versions), merge.versions.origin(of: container))
      if sealed.contains(container) || origin.map({ merge.versions.isReplaced(container, origin: $0) }) != false {
        merge.refuse(.rebuilt, at: container)
      }
      let (isList, key) = (
        merge.versions.shown.tape[container].kind == .array, segment.withBytes { SeededHash.shared($0) }
      )
      if shortened.contains(container), segment != "-" { merge.refuse(.shortenedList, at: container) }
      let position = (isList ? Int(segment).map { max($0, 0) } : known.firstIndex { $0.key == key }) ?? known.count
      target = Target(container: container, isInList: isList, key: key, position: min(position, known.count))
      if position < known.count {
        target.shown = known[position].shown
        if let renamed = known[position].renamed {
          segments[depth] = merge.versions.upstream.tape.key(of: renamed).text
        }
      } else if !isList, let origin {
        target.hidden = segment.withBytes { merge.versions.upstream.tape.member($0, of: origin) }
      }
    }
    guard !segments.elementsEqual(written, by: { $0.utf8.elementsEqual($1.utf8) }) else { return target }
    JSONPointer.string(segments).withBytes { StringSyntax.quote($0, into: &merge.splices.text) }
    merge.splices.add(replacing: pointer, of: &merge.versions.written.tape)
    return target
  }

  mutating func remove(_ target: Target) {
    guard let container = target.container, target.position < entries[container]?.count ?? 0 else { return }
    // A member keeps its entry, and so its upstream key for when it is added again.
    guard target.isInList else { return set(target, to: nil, inserting: false) }
    entries[container]?.remove(at: target.position)
  }

  mutating func set(_ target: Target, to shown: NodeID?, inserting: Bool) {
    guard let container = target.container else { return }
    if inserting && target.isInList || target.position == entries[container]?.count {
      entries[container]?.insert(Entry(key: target.key, shown: shown), at: target.position)
    } else {
      entries[container]?[target.position].shown = shown
    }
  }

  mutating func seal(_ target: Target, holding shown: NodeID) {
    set(target, to: shown, inserting: false)
    sealed.insert(shown)
  }

  func hidesItem(like written: NodeID, in list: NodeID, _ versions: inout Versions) throws(Halt) -> Bool {
    guard shortened.contains(list), versions.written.tape[written].kind == .object,
      let origin = versions.origin(of: list)
    else { return false }
    var items = HiddenItems()
    for original in versions.upstream.tape.children(of: origin) {
      try versions.budget.spend(2)
      if versions.shown.tape[versions.shownNode(madeFrom: original)].isRemoved { try items.add(original, &versions) }
    }
    return try items.hasIdentity(of: written, &versions)
  }

  /// The root, or the object in it that alone has a member which the operation needs.
  private mutating func start(for segments: [String], mayCreate: Bool, _ merge: inout Merge) throws(Halt) -> NodeID {
    let isObject = merge.versions.shown.tape[.root].kind == .object
    guard let first = segments.first, isObject || Int(first) == nil && first != "-",
      case let key = first.withBytes({ SeededHash.shared($0) }),
      try !entries(of: .root, &merge.versions).contains(where: { $0.key == key }),
      !isObject || first.withBytes({ merge.versions.upstream.tape.member($0, of: .root) }) == nil
    else { return .root }
    var holders: [NodeID] = []
    for object in Envelope.wrapped(in: merge.versions.shown.tape, lackedBy: merge.versions.written.tape)
    where try entries(of: object, &merge.versions).contains(where: { $0.key == key }) {
      holders.append(object)
    }
    if holders.count == 1, !mayCreate || segments.count > 1 { return holders[0] }
    var hiding = HidingKeys()
    try merge.versions.budget.spend(merge.versions.shown.tape.nodes.count / 16)
    try hiding.collect(in: .root, levels: 3, &merge.versions)
    if hiding.contains(key) { merge.refuse(.envelope, at: .root) }
    return .root
  }

  private mutating func entries(of container: NodeID, _ versions: inout Versions) throws(Halt) -> [Entry] {
    if let known = entries[container] {
      try versions.budget.spend(known.count / 8)
      return known
    }
    let isList = versions.shown.tape[container].kind == .array
    let found = versions.shown.tape.children(of: container).map { child in
      let isRenamed = !isList && versions.shown.tape[child].keyTraits.contains(.renamed)
      return Entry(
        key: isList ? 0 : versions.shown.keyHash(child), shown: child,
        renamed: isRenamed ? versions.origin(of: child) : nil)
    }
    MemoryMeter.record(128 + found.count * MemoryLayout<Entry>.stride)
    try versions.budget.spend(32 + 8 * found.count)
    if isList, let origin = versions.origin(of: container),
      versions.upstream.tape.children(of: origin, includingRemoved: true).count(where: { _ in true }) > found.count
    {
      shortened.insert(container)
    }
    entries[container] = found
    return found
  }
}
