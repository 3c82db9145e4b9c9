import WinnowCore

/// Cleaning the text of strings and keys during a walk.
extension Walker {
  /// Says whether the string's text is not clean, and cleans it if the pass edits.
  @inline(never)
  mutating func clean(_ string: NodeID, under shape: ShapeID, _ pass: Pass) throws(Halt) -> Bool {
    let wanted = shapes[shape].text ?? options.text
    let applied = options.profile(applying: wanted)
    if options.isForModel {
      if shapes[shape].kinds != .all, pass.edits { try InputRepair(options).repairString(string, &tape, &log) }
    } else if tape[string].traits.contains(.malformed), options.mode != .clean {
      // An item of a stream still has such text, and its contract has asked for clean text here.
      guard pass.edits else { return true }
      try note(string, FaultID(.malformedText), .replaced)
      try tape.replace(string, withText: try tape.text(of: string))
    }
    let cleaned = try cleanText(of: string, as: applied)
    if let cleaned {
      guard pass.edits else { return true }
      try markSecrets()
      let followsSetting = shapes[shape].text == nil || options.mode == .clean
      if followsSetting, try identifiers.isIdentifier(string, &tape, options.secrets) {
        return try spare(string, as: .sparedText, pass)
      }
      try replace(string, withClean: cleaned, as: applied)
    }
    guard applied != wanted.standard, try cleanText(of: string, as: wanted.standard) != nil else {
      return cleaned != nil
    }
    return try spare(string, as: .hiddenText, pass)
  }

  private mutating func spare(_ string: NodeID, as fault: CommonFault, _ pass: Pass) throws(Halt) -> Bool {
    if pass.edits { tape[string].state.insert(.spared) }
    log.hasSparedText = true
    if pass == .repair { try note(string, FaultID(fault), .warned) }
    return true
  }

  /// Nil if it is clean. Valid until the next text is cleaned.
  mutating func cleanText(of string: NodeID, as profile: TextProfile) throws(Halt) -> Bytes? {
    let text = tape.transientText(of: string)
    try budget.spend(text.count &* 4)
    return cleaner.clean(text, as: profile, found: tape[string].traits)
  }

  mutating func replace(_ string: NodeID, withClean text: Bytes, as profile: TextProfile) throws(Halt) {
    try note(string, FaultID(profile.tidies ? .untidyText : .unsafeText), .sanitized)
    // Cleaning adds nothing that needs an escape, but for the newline that it makes of other whitespace.
    let mayNeedEscapes = !tape[string].traits.isDisjoint(with: [.escaped, .suspect, .loose])
    try tape.respell(string, as: text, mayNeedEscapes: mayNeedEscapes)
    tape[string].traits.insert(.cleaned)
  }

  /// A spared member that a condition reads is cleaned after all, if that makes its object valid.
  mutating func cleanOperand(_ member: NodeID, of object: NodeID, _ shape: ShapeID) throws(Halt) -> Bool {
    try transact { walker throws(Halt) in
      let profile = walker.options.text.standard
      guard walker.tape[member].kind == .string, let cleaned = try walker.cleanText(of: member, as: profile) else {
        return false
      }
      try walker.replace(member, withClean: cleaned, as: profile)
      return try walker.probe(object, shape, .test).holds
    }
  }

  /// A container that fails as a whole, as under `contains` or `assert`, loses its hidden text if that makes it valid.
  @inline(never)
  mutating func cleanHiddenText(within container: NodeID, _ shape: ShapeID) throws(Halt) -> Bool {
    let mark = log.mark
    return try transact { walker throws(Halt) in
      let edits = walker.tape.editCount
      try walker.removeHiddenText(from: container)
      guard walker.tape.editCount != edits else { return false }
      walker.log.mayRepeat = true
      return try walker.visit(container, shape, .repair).holds && !walker.log.hasKeptFault(since: mark)
    }
  }

  private mutating func removeHiddenText(from container: NodeID) throws(Halt) {
    try budget.checkStack()
    for child in tape.children(of: container) {
      try budget.spend(4)
      if tape[container].state.contains(.spared), let name = tape.visibleKey(of: child) {
        try rename(child, of: container, toClean: name)
      }
      guard tape[child].kind == .string, tape[child].state.contains(.spared) else {
        try removeHiddenText(from: child)
        continue
      }
      if try !identifiers.isIdentifier(child, &tape, options.secrets), let text = try cleanText(of: child, as: .strict)
      {
        try replace(child, withClean: text, as: .strict)
      }
    }
  }

  /// Unless another member has that key.
  private mutating func rename(_ member: NodeID, of object: NodeID, toClean name: [UInt8]) throws(Halt) {
    try budget.spend(tape.count(of: object))
    guard name.withBytes({ tape.member($0, of: object) }) == nil else { return }
    try note(member, FaultID(.unsafeKey), .sanitized)
    try name.withBytes { name throws(Halt) in try tape.rename(member, to: name) }
    log.mayRepeat = true
  }

  /// A key that was spared is cleaned after all, if the object needs that member, or forbids it under the unclean key.
  @inline(never)
  mutating func cleanSparedKeys(of object: NodeID, under shape: ShapeID) throws(Halt) {
    for member in tape.children(of: object) where tape[member].keyTraits.contains(.suspect) {
      guard shapes.entry(for: tape.key(of: member), in: shape) == nil, let name = tape.visibleKey(of: member) else {
        continue
      }
      let declared = name.withBytes { shapes.entry(for: $0, in: shape) }
      let own = try shapes.memberShape(for: tape.key(of: member), in: shape, budget)
      let isDescribed = try name.withBytes { name throws(Halt) in
        declared != nil ? true : try shapes.matchesPattern(name, in: shape, budget)
      }
      guard isDescribed, try declared?.member.tally == .required ? true : !probe(member, own, .test).holds else {
        continue
      }
      try rename(member, of: object, toClean: name)
    }
  }

  /// In `clean`, a value that the walk did not see, such as one under a repeated key, still leaves with the body.
  mutating func cleanRemovedValues() throws(Halt) {
    for node in (0..<tape.nodes.count).lazy.map(NodeID.init(index:)) where tape[node].isRemoved {
      _ = try visit(node, .open, .clean)
    }
  }
}
