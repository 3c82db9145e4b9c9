import WinnowCore

/// Write-back for a JSON Patch (RFC 6902). It carries the operations out on an outline of what the app was shown, so that
/// each pointer is followed through what the earlier ones left.
struct PatchMerge: ~Copyable {
  private var outline = PatchOutline()
  private var hasMovedHiddenData = false

  static func isPatch(_ written: borrowing Tape, of shown: Node.Kind) -> Bool {
    written[.root].kind == .array && (written.hasChildren(.root) || shown != .array)
      && written.children(of: .root).allSatisfy {
        written.string("op", of: $0) != nil && written.string("path", of: $0) != nil
      }
  }

  mutating func run(_ merge: inout Merge) throws(Halt) {
    for operation in merge.versions.written.tape.children(of: .root) where merge.conflict == nil {
      try apply(operation, &merge)
    }
    _ = merge.splices.removeMarkedChildren(of: .root, from: &merge.versions.written.tape)
  }

  private mutating func apply(_ operation: NodeID, _ merge: inout Merge) throws(Halt) {
    guard let verb = merge.versions.written.tape.string("op", of: operation),
      let path = merge.versions.written.tape.string("path", of: operation)
    else { return }
    let name = try merge.versions.written.tape.text(of: verb).text
    var moved: NodeID?
    if name == "move" || name == "copy", let pointer = merge.versions.written.tape.string("from", of: operation) {
      let from = try outline.follow(pointer, mayCreate: false, &merge)
      if let shown = from.shown, try merge.versions.hidesData(shown) {
        // A copy would give what is hidden to a second thing.
        if name == "copy" { merge.refuse(.unpaired, at: shown) }
        hasMovedHiddenData = true
      }
      if name == "copy", hasMovedHiddenData, from.shown.map({ merge.versions.shown.tape[$0].kind.isContainer }) != false
      {
        merge.refuse(.unpaired, at: from.shown ?? .root)
      }
      if let shown = from.shown, merge.versions.shown.tape[shown].state.contains(.gathered) {
        merge.refuse(.rebuilt, at: shown)
      }
      if name == "move" { outline.remove(from) }
      moved = name == "move" ? from.shown : nil
    }
    let creates = ["add", "move", "copy"].contains(name)
    var target = try outline.follow(path, mayCreate: creates, &merge)
    if creates, target.isInList { target.shown = nil }
    let value =
      name == "move" || name == "copy"
      ? nil : merge.versions.written.tape.member(("value" as StaticString).bytes, of: operation)
    if let moved, target.container == nil, try merge.versions.hidesData(moved) { merge.refuse(.unpaired, at: moved) }

    guard let shown = target.shown else {
      if let value, name != "test" { try add(value, at: target, &merge) }
      return creates ? outline.set(target, to: moved, inserting: true) : name == "remove" ? outline.remove(target) : ()
    }
    let origin = merge.versions.origin(of: shown)
    var isKept =
      try value.map { value throws(Halt) in try merge.versions.areEqual(shown: shown, written: value) } ?? false
    if name == "remove" || value.map({ merge.versions.written.tape.isNull($0) }) == true, !isKept, !target.isInList,
      name != "test"
    {
      isKept = try merge.versions.showsNothing(shown)
    }
    if merge.versions.shown.tape[shown].state.contains(.gathered), !isKept { merge.refuse(.rebuilt, at: shown) }
    if !target.isInList, origin == nil && (isKept || name == "remove") || isKept && name == "remove" {
      // The upstream has no such member, or must keep the one that it has.
      merge.versions.written.tape[operation].state.insert(.removed)
    } else if name == "test" || isKept && !merge.versions.shown.tape.hasChildren(shown) {
      if isKept, let origin, let value, merge.versions.isChanged(shown) {
        try merge.splices.restore(origin, over: value, nil, &merge.versions)
      }
    } else {
      if origin == nil, name == "replace", !target.isInList {
        merge.splices.text.append(contentsOf: (#""add""# as StaticString).bytes)
        merge.splices.add(replacing: verb, of: &merge.versions.written.tape)
      }
      try overwrite(target, shown, with: value, isKept: isKept, &merge)
      if name == "remove" { outline.remove(target) } else { outline.set(target, to: moved, inserting: false) }
      if value != nil, try merge.versions.hidesData(shown) { outline.seal(target, holding: shown) }
    }
  }

  /// For a value that takes no shown one's place.
  private func add(_ value: NodeID, at target: PatchOutline.Target, _ merge: inout Merge) throws(Halt) {
    merge.unpaired.arrive(value)
    guard let container = target.container, merge.versions.isChanged(container) else { return }
    if let hidden = target.hidden, merge.versions.written.tape.isNull(value) {
      try merge.splices.restore(hidden, over: value, nil, &merge.versions)
    }
    if target.isInList, try outline.hidesItem(like: value, in: container, &merge.versions) {
      merge.refuse(.hiddenIdentity, at: container)
    }
  }

  private func overwrite(
    _ target: PatchOutline.Target, _ shown: NodeID, with value: NodeID?, isKept: Bool, _ merge: inout Merge
  )
    throws(Halt)
  {
    // The value may hold more now than it was shown with.
    if hasMovedHiddenData, merge.versions.shown.tape[shown].kind.isContainer { merge.refuse(.rebuilt, at: shown) }
    // A patch that is made by comparing two bodies turns one thing into another, member by member.
    if let container = target.container, container != .root, !target.isInList, !isKept,
      try merge.versions.hidesData(container),
      merge.versions.trace.identityRule(of: container, on: merge.versions.shown.tape).reads(
        merge.versions.shown.tape.key(of: shown))
    {
      merge.refuse(.unpaired, at: container)
    }
    guard let value else { return try merge.unpaired.leave(shown, &merge.versions) }
    if try shown == .root || isKept ? true : merge.versions.relation(of: shown, to: value) == .same {
      try merge.merge(shown, value, nil, isWhole: true)
    } else if target.isInList {
      try merge.replace(shown, by: value)
      try add(value, at: target, &merge)
    } else {
      try merge.merge(member: shown, value, nil, isWhole: true)
    }
  }
}

extension Tape {
  fileprivate func string(_ key: StaticString, of object: NodeID) -> NodeID? {
    guard self[object].kind == .object, let member = member(key.bytes, of: object) else { return nil }
    return self[member].kind == .string ? member : nil
  }
}
