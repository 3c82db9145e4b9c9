import WinnowCore

/// The repairs that need no contract: encoding, repeated keys and unsafe text.
extension Repairer {
  /// Mends what the scanner flagged, so that the walk sees only valid text and distinct keys.
  mutating func regularize(under root: ShapeID) throws(Halt) {
    if tape.startsWithByteOrderMark {
      tape.editCount += 1
      log.add(FaultID(.byteOrderMark), at: 0, Node(kind: .object), .sanitized)
    }
    for index in 0..<tape.irregular.count {
      let node = Int(tape.irregular[index])
      if tape[node].kind == .object {
        try regularizeKeys(of: node)
      } else {
        try note(node, FaultID(.malformedText), .replaced)
        try tape.replace(node, withText: try tape.text(of: node))
      }
    }
    // Keys may have changed since secrets were marked.
    if !tape.irregular.isEmpty, contract?.hasSecrets == true { try markSecrets(0, root) }
  }

  mutating func regularizeKeys(of object: Int) throws(Halt) {
    for member in tape.children(of: object) where tape[member].keyTraits.contains(.suspect) {
      if tape[member].keyTraits.contains(.malformed) {
        try note(member, FaultID(.malformedKey), .replaced)
        try tape.rename(member, to: tape.key(of: member))
      }
      if options.text != .raw, let cleaned = cleaner.clean(tape.key(of: member), as: .safe) {
        try note(member, FaultID(.unsafeKey), .sanitized)
        try tape.rename(member, to: cleaned)
      }
    }
    for (member, survivor) in tape.removeRepeatedKeys(of: object) {
      // The walk tells whether the contract declares a key, and it only meets the survivor.
      let reported = tape[member].keyTraits.contains(.renamed) ? member : survivor
      try note(reported, FaultID(.repeatedKey), .dropped, showing: member)
    }
  }

  /// Whether cleaning could change a string, or one inside a container.
  @inline(always)
  mutating func mayNeedCleaning(_ node: UnsafeMutablePointer<Node>, as profile: TextProfile) -> Bool {
    if profile == .safe { return node.pointee.traits.contains(.suspect) }
    if profile == .raw { return false }
    guard node.pointee.kind == .string else { return node.pointee.kind.isContainer }
    if !node.pointee.traits.isDisjoint(with: [.suspect, .loose]) { return true }
    return tape.bytes(at: node.pointee.start, count: node.pointee.end &- node.pointee.start).hasStraySpace
  }

  /// Says whether the string's text is not clean, and cleans it if the pass edits.
  @inline(never)
  mutating func clean(_ string: Int, as profile: TextProfile, _ pass: Pass) throws(Halt) -> Bool {
    let text = tape.transientText(of: string)
    try spend(text.count &* 4)
    guard let cleaned = cleaner.clean(text, as: profile, found: tape[string].traits) else { return false }
    if pass.edits {
      try note(string, FaultID(profile == .safe ? .unsafeText : .untidyText), .sanitized)
      try tape.replace(string, withText: cleaned)
      tape[string].traits.insert(.cleaned)
    }
    return true
  }

  mutating func mapURLs(from upstream: [UInt8], to proxy: [UInt8], in node: Int = 0) throws(Halt) {
    if tape[node].kind.isContainer {
      var child = tape.first(in: node)
      while let current = child {
        try mapURLs(from: upstream, to: proxy, in: current)
        child = tape.next(after: current)
      }
    }
    guard tape[node].kind == .string, tape.spelling(of: node).count > upstream.count else { return }
    let text = tape.transientText(of: node)
    guard text.starts(with: upstream) else { return }
    let rest = text.dropFirst(upstream.count)
    // `https://api.example` must not match `https://api.example.org`.
    guard upstream.last == .slash || rest.first.map("/?#".utf8.contains) ?? true else { return }
    try (proxy + rest).withUnsafeBufferPointer { url throws(Halt) in try tape.replace(node, withText: url) }
  }
}

extension Bytes {
  /// Whether a quoted string has a space at either end, or two in a row.
  @inline(always)
  fileprivate var hasStraySpace: Bool { self[1] == .space || self[count &- 2] == .space || hasTwoSpacesInARow }
}
