import WinnowCore

/// Looks through one wrapper around a resource, such as `{"data": …}`, in the answer, in the write, or in both.
struct Envelope: ~Copyable {
  /// How well a shown and a written container fit.
  private struct Fit {
    var sharedKeys = 0
    var equalValues = 0
    var writtenCount = 0
  }

  private typealias Content = (shown: NodeID, written: NodeID)

  private let isWhole: Bool
  private var index = HashIndex<NodeID>()
  private var direct = Fit()

  /// An object with more members is a resource in its own right.
  private static let mostMembers = 16
  private static let usualNames: [StaticString] = ["data", "result", "results", "item", "items", "payload", "response"]
  /// The last words of the members that stand beside a resource in its envelope.
  private static let usualRemarks: [StaticString] = [
    "code", "count", "error", "included", "link", "message", "meta", "metadata", "msg", "ok", "pagination", "status",
    "success", "timestamp", "total", "version", "warning",
  ]

  /// - Parameter isWhole: Whether the upstream will forget the members that the write leaves out.
  init(isWhole: Bool) { self.isWhole = isWhole }

  /// The two values that stand for the same resource. Nil if that cannot be told, and hidden data depends on it.
  mutating func content(of versions: inout Versions) throws(Halt) -> (shown: NodeID, written: NodeID)? {
    let kinds = (shown: versions.shown.tape[.root].kind, written: versions.written.tape[.root].kind)
    if kinds.shown == kinds.written, kinds.shown != .object { return (.root, .root) }
    let inShown = Self.contents(of: &versions.shown.tape, lackedBy: &versions.written.tape)
    let inWritten = Self.contents(of: &versions.written.tape, lackedBy: &versions.shown.tape)
    guard !inShown.isEmpty || !inWritten.isEmpty else { return (.root, .root) }
    direct = try fit((.root, .root), &versions) ?? Fit()
    var best = (score: 0, content: (shown: NodeID.root, written: NodeID.root), isTied: false)
    var doubted: [NodeID] = []
    for shown in [.root] + inShown {
      for written in [.root] + inWritten where shown != .root || written != .root {
        guard let inner = try fit((shown, written), &versions),
          try !versions.areStrangers(shown: shown, written: written)
        else { continue }
        let verdict = try judge((shown, written), inner, &versions)
        if verdict != .unrelated { doubted.append(shown) }
        guard verdict == .likely else { continue }
        let names = [
          Self.hasUsualName(shown, &versions.shown.tape), Self.hasUsualName(written, &versions.written.tape),
        ]
        let score = 1 + 3 * (inner.sharedKeys + inner.equalValues) + names.count { $0 }
        if score >= best.score { best = (score, (shown, written), score == best.score) }
      }
    }
    if best.score > 0, !best.isTied { return best.content }
    for shown in doubted where isWhole {
      if try versions.hidesData(shown) { return nil }
    }
    return (.root, .root)
  }

  private mutating func judge(_ content: Content, _ inner: Fit, _ versions: inout Versions) throws(Halt)
    -> Resemblance.Verdict
  {
    let (shown, written) = content
    let isUsual = (
      shown: Self.hasUsualName(shown, &versions.shown.tape), written: Self.hasUsualName(written, &versions.written.tape)
    )
    let remarks = (
      shown: Self.remarks(beside: shown, &versions.shown.tape),
      written: Self.remarks(beside: written, &versions.written.tape)
    )
    // A resource and its parent share their keys too.
    let fitsBetter =
      inner.sharedKeys > direct.sharedKeys
      && (direct.sharedKeys == 0 || isUsual.shown || remarks.shown != nil || inner.equalValues > direct.equalValues)
    if shown == .root {
      if fitsBetter, direct.sharedKeys < max(1, direct.writtenCount) { return .likely }
      guard direct.sharedKeys == 0, remarks.written != nil else { return .unrelated }
      return isUsual.written ? .likely : .doubtful
    }
    guard written == .root else {
      // The same name on both sides needs no looking through.
      if hasNamesake(shown, &versions) || direct.sharedKeys > 0 && direct.sharedKeys == direct.writtenCount {
        return .unrelated
      }
      if isUsual.shown { return fitsBetter || remarks.shown != nil && remarks.written != nil ? .likely : .unrelated }
      guard remarks.written != nil else { return .unrelated }
      if remarks.shown != nil { return isUsual.written || inner.equalValues > 0 ? .likely : .doubtful }
      guard isUsual.written, fitsBetter else { return .unrelated }
      return try fit((.root, written), &versions)?.sharedKeys == 0 ? .likely : .unrelated
    }
    if fitsBetter { return .likely }
    guard inner.sharedKeys == direct.sharedKeys, inner.equalValues >= direct.equalValues else { return .unrelated }
    if hasNamesake(shown, &versions) { return try holdsResourceWithNamesake(shown, &versions) ? .likely : .unrelated }
    // The write fits the envelope no better than what is in it. Or the app has deleted that member.
    let hasMoreEqual = inner.equalValues > direct.equalValues
    if isUsual.shown, remarks.shown != nil || hasMoreEqual { return .likely }
    guard direct.writtenCount > 0 else { return .unrelated }
    if isUsual.shown, direct.sharedKeys == 0 { return .likely }
    if let count = remarks.shown { return count > 0 ? .likely : .doubtful }
    if hasMoreEqual { return try versions.areStrangers(shown: .root, written: .root) ? .likely : .doubtful }
    // What has an id is a resource, and a PUT often has only the members that may be set.
    guard direct.sharedKeys == 0 || direct.sharedKeys == direct.writtenCount,
      try versions.shown.id(of: .root, versions.budget) == 0
    else { return .unrelated }
    let deletesOthers = versions.shown.tape.count(of: .root) > direct.sharedKeys + 1
    return isUsual.shown || deletesOthers ? .doubtful : .unrelated
  }

  /// Whether the write has a member with the name of the answer's envelope.
  private func hasNamesake(_ shown: NodeID, _ versions: inout Versions) -> Bool {
    versions.shown.tape[.root].kind == .object && versions.written.tape[.root].kind == .object
      && versions.written.tape.member(versions.shown.tape.key(of: shown), of: .root) != nil
  }

  /// Whether the write's `data` is not an envelope, but the resource's own member of that name.
  private mutating func holdsResourceWithNamesake(_ shown: NodeID, _ versions: inout Versions) throws(Halt) -> Bool {
    let key = versions.shown.tape.key(of: shown)
    guard let written = versions.written.tape.member(key, of: .root),
      let own = versions.shown.tape.member(key, of: shown)
    else { return false }
    guard let outer = try fit((shown, written), &versions) else {
      return versions.shown.tape[own].kind == versions.written.tape[written].kind
    }
    return try fit((own, written), &versions)?.sharedKeys ?? 0 > outer.sharedKeys
  }

  /// How many members stand beside one of the root's. Nil unless all of them are what an envelope has.
  private static func remarks(beside content: NodeID, _ tape: inout Tape) -> Int? {
    guard content != .root else { return nil }
    var count = 0
    for member in tape.children(of: .root) where member != content {
      let key = tape.key(of: member)
      guard let word = NameWords(key).last,
        usualRemarks.contains(where: { key.spells($0, at: word) })
          || key.spells("id", at: word) && key.hasPrefix("request")
      else { return nil }
      // A resource has a status too.
      if key.spells("status", at: word), tape[member].kind == .string, case let text = tape.transientText(of: member),
        !text.equalsIgnoringCase("ok"), !text.equalsIgnoringCase("success"), !text.allSatisfy(\.isDigit)
      {
        return nil
      }
      count += 1
    }
    return count
  }

  /// The container in an envelope, if it has a member that the envelope lacks.
  /// - Parameter mustExist: Whether the member cannot be a new one. The envelope may then have any name.
  static func content(holding key: Bytes, mustExist: Bool, in shown: inout Tape) -> NodeID? {
    guard shown[.root].kind == .object, shown.member(key, of: .root, includingRemoved: true) == nil else { return nil }
    let holders = contents(of: &shown).filter { content in
      shown[content].kind == .array
        ? key.allSatisfy(\.isDigit) : shown.member(key, of: content, includingRemoved: true) != nil
    }
    return holders.first { hasUsualName($0, &shown) } ?? (mustExist && holders.count == 1 ? holders[0] : nil)
  }

  /// A member that the other body has too is part of the resource, unless its name is usual for an envelope.
  private static func contents(of tape: inout Tape, lackedBy other: inout Tape) -> [NodeID] {
    guard tape[.root].kind == .object, other[.root].kind == .object else { return contents(of: &tape) }
    return contents(of: &tape).filter {
      hasUsualName($0, &tape) || other.member(tape.key(of: $0), of: .root, includingRemoved: true) == nil
    }
  }

  /// What the root could be the envelope of. A list of one is how some servers answer a query for one row.
  private static func contents(of tape: inout Tape) -> [NodeID] {
    let isList = tape[.root].kind == .array
    let children = Array(tape.children(of: .root, includingRemoved: isList).prefix(mostMembers + 1))
    guard children.count <= (isList ? 1 : mostMembers) else { return [] }
    return children.filter { tape[$0].kind.isContainer && !tape[$0].isRemoved }
  }

  private static func hasUsualName(_ content: NodeID, _ tape: inout Tape) -> Bool {
    content != .root && tape[.root].kind == .object && usualNames.contains(where: tape.key(of: content).equals)
  }

  /// Nil unless both are objects or both are lists. Two lists count as having one key in common.
  private mutating func fit(_ content: Content, _ versions: inout Versions) throws(Halt) -> Fit? {
    let (shown, written) = content
    let kind = versions.shown.tape[shown].kind
    guard kind.isContainer, kind == versions.written.tape[written].kind else { return nil }
    var fit = Fit(sharedKeys: kind == .array ? 1 : 0)
    if kind == .array, shown == .root, written == .root { return fit }
    index.reset()
    for child in versions.shown.tape.children(of: shown, includingRemoved: kind == .object) {
      try versions.budget.spend(8)
      index.set(
        child, for: kind == .object ? versions.shown.keyHash(child) : try versions.shown.hash(child, versions.budget))
    }
    for child in versions.written.tape.children(of: written) {
      try versions.budget.spend(8)
      fit.writtenCount += 1
      let hash = kind == .object ? versions.written.keyHash(child) : try versions.written.hash(child, versions.budget)
      guard let former = index.value(for: hash) else { continue }
      guard kind == .object else {
        fit.equalValues += 1
        continue
      }
      fit.sharedKeys += 1
      // Scalars tell enough, and spare most writes the hashing of all that they hold.
      if !versions.written.tape[child].kind.isContainer, try versions.areEqual(shown: former, written: child) {
        fit.equalValues += 1
      }
    }
    return fit
  }
}
