import WinnowCore

/// One segment of an issue's path.
enum PathStep {
  case index(UInt32)
  case key(Bytes, isDeclared: Bool)
  /// A key that `gather` reads, though the body may lack it.
  case numbered(Gathering.NumberedKey, number: Bytes)

  enum Style {
    /// A JSON Pointer into the body.
    case exact
    /// The same, with `*` for an undeclared key unless it looks like a field name.
    case example
    /// With `*` for every index and undeclared key.
    case group
  }

  /// A key can be megabytes long, and a report lists a thousand paths.
  static var keyLimit: Int { 256 }

  func spell(_ style: Style, into path: inout Buffer<UInt8>) {
    path.append(.slash)
    switch self {
    case .index(let index) where style != .group:
      var place: UInt32 = 1
      while index / place >= 10 { place *= 10 }
      while place > 0 {
        path.append(.digitZero + UInt8(index / place % 10))
        place /= 10
      }
    case .key(let key, let isDeclared) where isDeclared || style == .exact || style == .example && key.isFieldName:
      let shown = key.slice(0, min(key.count, Self.keyLimit))
      path.append(atMost: 2 * shown.count) { space in
        var count = 0
        JSONPointer.escape(shown) { (space[count], count) = ($0, count &+ 1) }
        return count
      }
      if key.count > Self.keyLimit { path.append(.period, times: 3) }
    case .numbered(let key, let number):
      for part in [key.prefix, style == .group ? Gathering.NumberedKey.placeholder : number, key.suffix] {
        JSONPointer.escape(part) { path.append($0) }
      }
    case .index, .key: path.append(UInt8(ascii: "*"))
    }
  }
}

/// Where an issue was in the upstream body, which reshaping and removals must not change.
extension Repairer {
  private static var pathLimit: Int { 2048 }

  /// Valid until `form` is next used.
  mutating func path(of entry: IssueLog.Entry, _ style: PathStep.Style) throws(Halt) -> Bytes {
    form.truncate(to: 0)
    let (parent, last) = try lastStep(of: entry)
    try spellPath(through: parent, style)
    last?.spell(style, into: &form)
    if form.count > Self.pathLimit {
      form.truncate(to: Self.pathLimit)
      form.append(.period, times: 3)
    }
    return form.all
  }

  private mutating func spellPath(through node: Int, _ style: PathStep.Style) throws(Halt) {
    guard node != 0 else { return }
    try spellPath(through: Int(tape[node].parent), style)
    if form.count <= Self.pathLimit { try step(through: node)?.spell(style, into: &form) }
  }

  /// The container that an issue lies in, and the step from there. There is none for the root.
  mutating func lastStep(of entry: IssueLog.Entry) throws(Halt) -> (parent: Int, step: PathStep?) {
    let node = Int(entry.node)
    guard let (name, upstreamName) = shapes.missingMember(of: entry.fault) else {
      return (Int(tape[node].parent), node == 0 ? nil : try step(to: node))
    }
    guard tape[node].state.contains(.gathered) else { return (node, .key(upstreamName, isDeclared: true)) }
    let rule = gatherings[Int(tape[node].parent)]
    guard let source = rule?.fields.first(where: { $0.name?.equals(name) == true })?.source,
      let number = rule?.match(tape.key(of: node))?.number
    else { return (node, try step(to: node)) }
    return (node, .numbered(source, number: number))
  }

  /// The step on the way to something inside a node. What `gather` made is not in the upstream body.
  mutating func step(through node: Int) throws(Halt) -> PathStep? {
    tape[node].state.contains(.gathered) ? nil : try step(to: node)
  }

  private mutating func step(to node: Int) throws(Halt) -> PathStep {
    let parent = Int(tape[node].parent)
    let isInGathered = tape[parent].state.contains(.gathered)
    if tape[parent].kind == .array, !isInGathered { return .index(tape[node].keyStart) }
    if isInGathered, tape.upstreamKeySpan(of: node) == nil { return try step(to: parent) }
    let key = try tape.upstreamKey(of: node, limit: PathStep.keyLimit.narrow * 7)
    if isInGathered || tape[node].state.contains(.gathered) {
      let rule = gatherings[node] ?? gatherings[parent] ?? gatherings[Int(tape[parent].parent)]
      if let (field, number) = rule?.match(key), let source = rule?.fields[field].source {
        return .numbered(source, number: number)
      }
    }
    // A key that needed cleaning is the upstream's text, whatever it became.
    let isCleaned = tape[node].keyTraits.isSuperset(of: [.suspect, .renamed])
    return .key(key, isDeclared: tape[node].keyTraits.contains(.declared) && !isCleaned)
  }
}

extension Bytes {
  fileprivate var isFieldName: Bool {
    (1...40).contains(count) && !self[0].isDigit && allSatisfy { $0.isLetter || $0.isDigit || $0 == UInt8(ascii: "_") }
  }
}
