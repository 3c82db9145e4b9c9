import WinnowCore

/// Changes to the app's bytes, gathered in any order. All that lies between them is copied.
struct Splices: ~Copyable {
  struct Splice {
    let start: UInt32
    let end: UInt32
    /// Where its bytes lie in `text`.
    let textStart: Int
    let textEnd: Int
  }

  /// What is appended here belongs to the next splice that is added.
  var text = Buffer<UInt8>()
  private var list = Buffer<Splice>()
  private var textStart = 0

  /// Nothing is added if the new bytes are those that are there.
  mutating func add(replacing start: UInt32, _ end: UInt32, of written: inout Tape) {
    guard !text.bytes.slice(textStart, text.count).equals(written.source.slice(Int(start), Int(end))) else {
      return text.truncate(to: textStart)
    }
    list.append(Splice(start: start, end: end, textStart: textStart, textEnd: text.count))
    textStart = text.count
  }

  mutating func add(replacing node: NodeID, of written: inout Tape) {
    add(replacing: written[node].start, written[node].end, of: &written)
  }

  /// Takes out the members or items that are marked as removed, each with one comma. Says whether any stay.
  mutating func removeMarkedChildren(of container: NodeID, from written: inout Tape) -> Bool {
    var previous: NodeID?
    for child in written.children(of: container, includingRemoved: true) {
      defer { if !written[child].isRemoved || previous != nil { previous = child } }
      guard written[child].isRemoved else { continue }
      let next = written[child].next
      let start = previous.map { written[$0].end } ?? written.start(ofChild: child)
      add(
        replacing: start, previous != nil || next == .root ? written[child].end : written.start(ofChild: next),
        of: &written)
    }
    return previous != nil
  }

  /// A splice inside another is left out.
  func applied(to body: Bytes) throws(Halt) -> WriteBack {
    guard !list.isEmpty else { return .unchanged }
    list.sort { ($0.start, $0.end, $0.textStart) < ($1.start, $1.end, $1.textStart) }
    try MemoryMeter.request(body.count + text.count)
    defer { MemoryMeter.release(body.count + text.count) }
    var output: [UInt8] = []
    output.reserveCapacity(body.count + text.count)
    var (copied, restored) = (0, 0)
    for splice in list.all where Int(splice.start) >= copied {
      output.append(contentsOf: body.slice(copied, Int(splice.start)))
      output.append(contentsOf: text.bytes.slice(splice.textStart, splice.textEnd))
      copied = Int(splice.end)
      restored += 1
    }
    output.append(contentsOf: body.slice(copied, body.count))
    return .changed(output, restored: restored)
  }

  // MARK: The upstream's values

  mutating func restore(_ original: NodeID, over written: NodeID, _ place: RequestPlace?, _ versions: inout Versions)
    throws(Halt)
  {
    try append(original, of: &versions.upstream.tape, at: place, versions.budget)
    add(replacing: written, of: &versions.written.tape)
  }

  mutating func restoreKey(of original: NodeID, over written: NodeID, _ versions: inout Versions) {
    guard let key = versions.written.tape.upstreamKeySpan(of: written) else { return }
    appendKey(of: original, of: &versions.upstream.tape)
    add(replacing: key.start - 1, key.start + key.count + 1, of: &versions.written.tape)
  }

  /// Appends a value as the upstream spelled it, less the members that must not be sent.
  /// - Parameter keepsID: Whether its `id` is sent whatever the schema says.
  mutating func append(
    _ node: NodeID, of upstream: inout Tape, at place: RequestPlace?, keepsID: Bool = false, _ budget: Budget
  ) throws(Halt) {
    guard upstream[node].kind.isContainer, place != nil || upstream[node].state.contains(.edited) else {
      let spelling = upstream.spelling(of: node)
      try budget.spend(4 + spelling.count / 8)
      try text.makeRoom(for: spelling.count)
      return text.append(contentsOf: spelling)
    }
    try budget.checkStack()
    let isObject = upstream[node].kind == .object
    text.append(isObject ? .openBrace : .openBracket)
    let start = text.count
    for child in upstream.children(of: node) {
      let member = isObject ? try place?.member(upstream.key(of: child), budget) : nil
      if member?.isAllowed == false, !keepsID || !upstream.key(of: child).isIDName { continue }
      if text.count > start { text.append(.comma) }
      if isObject {
        appendKey(of: child, of: &upstream)
        text.append(.colon)
      }
      try append(child, of: &upstream, at: isObject ? member?.place : place?.item, budget)
    }
    text.append(isObject ? .closeBrace : .closeBracket)
  }

  mutating func appendKey(of member: NodeID, of upstream: inout Tape) {
    let spelling = upstream.upstreamKeySpan(of: member).map { upstream.bytes(at: $0.start - 1, count: $0.count + 2) }
    if let spelling, !spelling.hasRawControl { return text.append(contentsOf: spelling) }
    text.append(contentsOf: upstream.quoted(upstream.key(of: member)))
  }
}

extension Tape {
  /// Where a child of the body begins, key included.
  fileprivate mutating func start(ofChild child: NodeID) -> UInt32 {
    guard self[parent(of: child)].kind == .object, let key = upstreamKeySpan(of: child) else {
      return self[child].start
    }
    return key.start - 1
  }
}
