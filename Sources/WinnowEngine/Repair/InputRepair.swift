import WinnowCore

/// Mends what the scanner flagged, so that the walk sees only valid text and distinct keys. It needs no contract.
struct InputRepair {
  private let cleansKeys: Bool
  /// Whether a key stays as it came if cleaning it would make it push out another member.
  private let sparesKeys: Bool
  private let encodesText: Bool

  init(_ options: FilterOptions) {
    (cleansKeys, sparesKeys, encodesText) = (options.text != .raw, options.mode == .mend, options.scope == .body)
  }

  func run(on tape: inout Tape, _ log: inout IssueLog, _ cleaner: inout TextCleaner) throws(Halt) {
    if tape.startsWithByteOrderMark {
      tape.editCount += 1
      log.add(FaultID(.byteOrderMark), at: .root, Node(kind: .object), .sanitized)
    }
    for index in 0..<tape.irregular.count {
      let node = tape.irregular[index]
      if tape[node].kind == .object {
        try repairKeys(of: node, &tape, &log, &cleaner)
      } else if encodesText {
        log.add(FaultID(.malformedText), at: node, tape[node], .replaced)
        try tape.replace(node, withText: try tape.text(of: node))
      }
    }
  }

  func repairKeys(
    of object: NodeID, _ tape: inout Tape, _ log: inout IssueLog, _ cleaner: inout TextCleaner
  ) throws(Halt) {
    tape.keys.reset()
    if sparesKeys { for member in tape.children(of: object) { tape.keys.insert(tape.key(of: member)) } }
    for member in tape.children(of: object) where tape[member].keyTraits.contains(.suspect) {
      if encodesText, tape[member].keyTraits.contains(.malformed) {
        log.add(FaultID(.malformedKey), at: member, tape[member], .replaced)
        try tape.rename(member, to: tape.key(of: member))
      }
      guard cleansKeys, let cleaned = cleaner.clean(tape.key(of: member), as: .safe) else { continue }
      if sparesKeys, !tape.keys.insert(cleaned).isNew {
        log.add(FaultID(.sparedKey), at: member, tape[member], .warned)
      } else {
        log.add(FaultID(.unsafeKey), at: member, tape[member], .sanitized)
        try tape.rename(member, to: cleaned)
      }
    }
    tape.removeRepeatedKeys(of: object) { member, survivor, value in
      // The walk tells whether the contract declares a key, and it only meets the survivor.
      log.add(FaultID(.repeatedKey), at: value.keyTraits.contains(.renamed) ? member : survivor, value, .dropped)
    }
  }
}

extension Tape {
  var needsInputRepair: Bool { !irregular.isEmpty || startsWithByteOrderMark }
}
