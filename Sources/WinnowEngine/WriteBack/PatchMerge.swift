import WinnowCore

/// Why a JSON Patch cannot be sent on.
package struct PatchConflict: Sendable, Equatable {
  package enum Cause: Sendable {
    /// It indexes into a list that had lost items.
    case lostItems
    /// It leads into a value that is another one upstream, as a list of one that was a lone value.
    case replacedValue
    /// Earlier operations have moved the values that it leads to, and something was hidden in those.
    case movedValues
  }

  /// The index of the operation.
  package let operation: Int
  package let cause: Cause
}

/// Write-back for a JSON Patch (RFC 6902). Its pointers are followed through what the app was shown.
struct PatchMerge: ~Copyable {
  private var pointers = PatchPointers()
  /// The filled-in members that an earlier operation has really made.
  private var isCreated = NodeNotes(false)

  static func isPatch(_ written: inout Tape) -> Bool {
    written[.root].kind == .array && written[.root].firstChild != .root
      && written.children(of: .root).allSatisfy {
        written.string("op", of: $0) != nil && written.string("path", of: $0) != nil
      }
  }

  mutating func run(_ merge: inout Merge) throws(Halt) -> PatchConflict? {
    var previous: NodeID?
    for (index, operation) in merge.versions.written.tape.children(of: .root).enumerated() {
      if let cause = try apply(operation, &merge) { return PatchConflict(operation: index, cause: cause) }
      let isRemoved = merge.versions.written.tape[operation].isRemoved
      if isRemoved { merge.splices.remove(operation, after: previous, from: &merge.versions.written.tape) }
      if !isRemoved || previous != nil { previous = operation }
    }
    return nil
  }

  private mutating func apply(_ operation: NodeID, _ merge: inout Merge) throws(Halt) -> PatchConflict.Cause? {
    guard let verb = merge.versions.written.tape.string("op", of: operation),
      let pathNode = merge.versions.written.tape.string("path", of: operation)
    else { return nil }
    let name = try merge.versions.written.tape.text(of: verb).text
    var carriesChange = false
    if name == "move" || name == "copy", let node = merge.versions.written.tape.string("from", of: operation) {
      let from = try pointers.follow(node, mayCreate: false, &merge)
      if let cause = from.conflict { return cause }
      carriesChange = from.isUncertain || from.shown.map { merge.versions.isChanged($0) } == true
      if name == "move", from.index != nil { pointers.noteShift(at: from) }
    }
    let target = try pointers.follow(pathNode, mayCreate: ["add", "move", "copy"].contains(name), &merge)
    if let cause = target.conflict { return cause }
    let inserts = target.index != nil && name != "replace" && name != "test"
    if carriesChange || inserts { pointers.noteShift(at: target, bringsChange: carriesChange) }
    let value = merge.versions.written.tape.member(("value" as StaticString).bytes, of: operation)
    // A patch that is made by comparing two bodies moves an item by removing it and adding it again.
    if name == "remove", let shown = target.shown { merge.moves.leave(shown, from: nil, &merge.versions) }
    if name == "add", let value, inserts || target.shown == nil {
      merge.moves.arrive(value, at: value, &merge.versions)
    }
    guard !inserts, !carriesChange else { return nil }
    if let shown = target.shown, shown != .root, merge.versions.origin(of: shown) == nil {
      try change(filled: shown, by: operation, verb: (verb, name), to: value, &merge)
    } else if let value, ["add", "replace", "test"].contains(name) {
      return try set(target, to: value, isTest: name == "test", &merge)
    }
    return nil
  }

  private mutating func set(
    _ target: PatchPointers.Target, to value: NodeID, isTest: Bool, _ merge: inout Merge
  ) throws(Halt) -> PatchConflict.Cause? {
    let isContainer = merge.versions.written.tape[value].kind.isContainer
    if target.isUncertain { return isContainer && !isTest && pointers.losses(&merge).hasAny ? .movedValues : nil }
    if let hidden = target.hidden, merge.versions.written.isNull(value) { try merge.restore(hidden, over: value, nil) }
    guard let shown = target.shown, merge.versions.isChanged(shown),
      try shown == .root ? true : !merge.versions.areStrangers(shown: shown, written: value)
    else { return nil }
    try merge.merge(shown, value, nil, isWhole: true)
    if isContainer, !isTest { pointers.noteNewValue(at: target) }
    return nil
  }

  /// The upstream has no such member, so there is none to replace, remove or test.
  private mutating func change(
    filled member: NodeID, by operation: NodeID, verb: (node: NodeID, name: String), to value: NodeID?,
    _ merge: inout Merge
  ) throws(Halt) {
    guard !isCreated[member], merge.versions.shown.tape[merge.versions.shown.tape.parent(of: member)].kind == .object
    else { return }
    let isKept = try value.map { value throws(Halt) in try merge.versions.areEqual(shown: member, written: value) }
    if verb.name == "remove" || isKept == true {
      merge.versions.written.tape[operation].state.insert(.removed)
      return
    }
    isCreated[member] = verb.name != "test"
    guard verb.name == "replace" else { return }
    merge.splices.text.append(contentsOf: (#""add""# as StaticString).bytes)
    merge.splices.add(replacing: verb.node, of: &merge.versions.written.tape)
  }
}

extension Tape {
  fileprivate func string(_ key: StaticString, of object: NodeID) -> NodeID? {
    guard self[object].kind == .object, let member = member(key.bytes, of: object) else { return nil }
    return self[member].kind == .string ? member : nil
  }
}
