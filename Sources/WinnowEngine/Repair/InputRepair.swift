import WinnowCore

/// Mends what the scanner flagged, so that the walk sees only valid text and distinct keys. It needs no contract.
struct InputRepair {
  private let keyStandard: TextProfile
  private let cleansKeys: Bool
  /// Whether a key stays as it came if cleaning it would make it push out another member.
  private let sparesKeys: Bool
  private let encodesText: Bool
  /// False in `clean`, which only reports these faults.
  private let mends: Bool
  private let isForModel: Bool

  init(_ options: FilterOptions) {
    (keyStandard, cleansKeys) = (options.text == .raw ? .raw : .strict, options.profile(applying: options.text) > .safe)
    (sparesKeys, encodesText, mends) = (options.mode.keepsFaults, options.scope == .body, options.mode != .clean)
    isForModel = options.isForModel
  }

  func run(on tape: inout Tape, _ log: inout IssueLog, _ cleaner: inout TextCleaner) throws(Halt) {
    if tape.startsWithByteOrderMark, isForModel {
      log.add(FaultID(.byteOrderMark), at: .root, Node(kind: .object), .warned)
    } else if tape.startsWithByteOrderMark, note(.byteOrderMark, at: .root, Node(kind: .object), .sanitized, &log) {
      tape.editCount += 1
    }
    if tape.preamble == .lines || tape.preamble == .bareText {
      tape.editCount += 1
      let (fault, action): (CommonFault, Report.Action) =
        tape.preamble == .lines ? (.linesBeforeJSON, .dropped) : (.bareText, .converted)
      log.add(FaultID(fault), at: .root, Node(kind: .object), action)
    }
    try repairValues(from: 0, on: &tape, &log, &cleaner)
  }

  /// Logs a fault, and says whether it is to be mended.
  @discardableResult
  private func note(
    _ fault: CommonFault, at node: NodeID, _ value: Node, _ action: Report.Action, _ log: inout IssueLog
  ) -> Bool {
    log.add(FaultID(fault), at: node, value, mends ? action : .kept)
    return mends
  }

  /// - Parameter first: An index among the tape's irregular values.
  func repairValues(
    from first: Int, on tape: inout Tape, _ log: inout IssueLog, _ cleaner: inout TextCleaner
  ) throws(Halt) {
    for index in first..<tape.irregular.count {
      let node = tape.irregular[index]
      switch tape[node].kind {
      case .object: try repairKeys(of: node, &tape, &log, &cleaner)
      // A model's decoder minds only the strings that it reads, which the walk mends.
      case .string: if !isForModel { try repairString(node, &tape, &log) }
      default:
        guard note(.notFinite, at: node, tape[node], .replaced, &log) else { continue }
        try tape.replace(node, with: ("null" as StaticString).bytes)
      }
    }
  }

  func repairString(_ node: NodeID, _ tape: inout Tape, _ log: inout IssueLog) throws(Halt) {
    if tape.spelling(of: node).hasRawControl, note(.rawControl, at: node, tape[node], .converted, &log) {
      tape.scratch.truncate(to: 0)
      for byte in tape.spelling(of: node) {
        if byte < .space {
          for byte in JSONEscape(UInt16(byte)) { tape.scratch.append(byte) }
        } else {
          tape.scratch.append(byte)
        }
      }
      try tape.replace(node, with: tape.scratch.bytes)
    }
    guard encodesText, tape[node].traits.contains(.malformed),
      note(.malformedText, at: node, tape[node], .replaced, &log)
    else { return }
    try tape.replace(node, withText: try tape.text(of: node))
  }

  func repairKeys(
    of object: NodeID, _ tape: inout Tape, _ log: inout IssueLog, _ cleaner: inout TextCleaner
  ) throws(Halt) {
    tape.keys.reset()
    for member in tape.children(of: object) where sparesKeys && cleansKeys {
      try MemoryMeter.request(0)
      tape.keys.insert(tape.key(of: member))
    }
    for member in tape.children(of: object) where tape[member].keyTraits.contains(.suspect) {
      // The log and the set of keys cannot stop when they outgrow the budget.
      try MemoryMeter.request(0)
      if let span = tape.upstreamKeySpan(of: member), tape.bytes(at: span.start, count: span.count).hasRawControl,
        note(.rawControlInKey, at: member, tape[member], .converted, &log)
      {
        try tape.rename(member, to: tape.key(of: member))
      }
      if encodesText, tape[member].keyTraits.contains(.malformed),
        note(.malformedKey, at: member, tape[member], .replaced, &log)
      {
        try tape.rename(member, to: tape.key(of: member))
      }
      guard let cleaned = cleaner.clean(tape.key(of: member), as: keyStandard) else { continue }
      if !cleansKeys {
        log.add(FaultID(.hiddenKey), at: member, tape[member], .warned)
        if mends { tape[object].state.insert(.spared) }
        log.hasSparedText = true
      } else if sparesKeys, !tape.keys.insert(cleaned).isNew {
        log.add(FaultID(.sparedKey), at: member, tape[member], .warned)
      } else {
        log.add(FaultID(.unsafeKey), at: member, tape[member], .sanitized)
        try tape.rename(member, to: cleaned)
      }
    }
    let edits = tape.editCount
    try tape.removeRepeatedKeys(of: object, keepingFirst: isForModel) { member, survivor, value in
      guard !isForModel else { return log.add(FaultID(.repeatedKey), at: survivor, value, .warned) }
      // The walk tells whether the contract declares a key, and it only meets the survivor.
      note(.repeatedKey, at: value.keyTraits.contains(.renamed) ? member : survivor, value, .dropped, &log)
    }
    // The app reads the first anyway, so the others go only if the body is written anew for another reason.
    if isForModel { tape.cancelledEdits += tape.editCount - edits }
  }
}

extension Tape {
  var needsInputRepair: Bool { !irregular.isEmpty || startsWithByteOrderMark || preamble != .none }
}

extension Bytes {
  var hasRawControl: Bool { contains { $0 < .space } }
}
