import WinnowCore

/// The JSON grammar (RFC 8259), written onto the tape. It is strict, until it finds a fault that `isLenient` excuses.
///
/// SAFETY: a pointer to a node is used only until the next node is appended, and each offset is compared with the
/// input's length before it is read.
extension Tape {
  /// Scans the source. Its root is the first node.
  mutating func scan(maxDepth: Int) throws(Halt) {
    guard source.count < Self.sizeLimit else { throw .tooLarge }
    try scanText(source, from: startsWithByteOrderMark ? 3 : 0, maxDepth: maxDepth)
  }

  var startsWithByteOrderMark: Bool { source.hasPrefix("\u{FEFF}") }

  @inline(always)
  mutating func append(_ node: Node) throws(Halt) -> NodeID {
    if _slowPath(nodes.count == nodes.capacity) { try makeRoomForNodes() }
    _ = nodes.appendWithinCapacity(node)
    return lastNode
  }

  var lastNode: NodeID { NodeID(index: nodes.count &- 1) }

  /// Appends the one value that `input` holds from `start`.
  ///
  /// It is one loop without recursion. Runs of usual values go to a `RunScanner`, and whatever is rare to a call.
  @inline(never)
  mutating func scanText(_ input: Bytes, from start: Int, maxDepth: Int) throws(Halt) {
    // Each level takes a byte, so a short text cannot reach the limit.
    let room = min(maxDepth, input.count &- start)
    try levels.makeRoom(for: room &+ 1)
    var (at, place, level) = (start, predictor.root, levels.base)
    let deepest = level + room
    level.initialize(to: ScanLevel(outer: place))
    var node = try appendChild(of: level)
    // The key that stands next, if the predictor expected it.
    var key: ExpectedKey?
    values: while true {
      var isAtValue = true
      if let first = key, input.byte(at: at &+ first.pointee.pattern.count) | 0x20 != .openBrace {
        let run = RunScanner(input, in: level).scanMembers(from: at, first, onto: &nodes)
        (at, key, isAtValue) = (run.end, run.isExpected ? run.key : nil, run.isExpected)
        (node, place) = (nodes.base + (nodes.count &- 1), KeyPredictor.Place(after: run.key))
      }
      if let key = key.take() { node = try appendMember(of: level, key, &at, &place) }
      if isAtValue {
        // Tests in order of frequency: a `switch` becomes an indirect jump, which costs more than all of them.
        let first = input.byte(at: at)
        node.pointee.start = at.narrow
        if first | 0x20 == .openBrace {
          guard _fastPath(level != deepest) else { throw input.depthFault }
          node.pointee.kind = first == .openBrace ? .object : .array
          at &+= 1
          let (inside, expected) = (at, KeyPredictor.Place(inside: place))
          if first == .openBrace { key = expected.key(in: input, at: at) }
          guard key == nil, input.finds(first &+ 2, at: &at) else {
            open(node, until: first &+ 2, &level, after: place)
            if key != nil { continue }
            node = try appendChild(of: level)
            if first == .openBrace { (at, place) = try scanKey(input, after: inside, at: at, place: expected, level) }
            continue
          }
          at &+= 1
        } else if first == .quote {
          node.pointee.kind = .string
          at = try scanString(input, from: at &+ 1)
        } else if first.isDigit {
          at = try input.scanMagnitude(at: at, into: &node.pointee)
        } else if first == .minus, input.byte(at: at &+ 1).isDigit {
          at = try input.scanMagnitude(at: at &+ 1, into: &node.pointee)
          node.pointee.payload = 0 &- node.pointee.payload
        } else if first.isJSONSpace {
          at = input.skippingSpace(from: at)
          continue
        } else if let end = input.scanLiteral(at: at, into: &node.pointee) {
          at = end
        } else {
          at = try scanNotFinite(input, at: at)
        }
        node.pointee.end = at.narrow
        if level.pointee.closer == .closeBrace { key = place.key(in: input, at: at) }
      }

      while key == nil {
        let end = at
        var mark = input.byte(at: at)
        if mark <= .space {
          at = input.skippingSpace(from: at)
          mark = input.byte(at: at)
        }
        if mark == .comma, level.pointee.closer == .closeBracket {
          at = input.skippingSpace(from: at &+ 1)
          if node.pointee.kind == .string, at &- Int(node.pointee.start) < 32, at == end &+ 1 {
            at = RunScanner(input, in: level).scanShortStrings(from: at, onto: &nodes)
          }
          level.pointee.tally &+= 1
          node = try appendChild(of: level, keyStart: UInt32(truncatingIfNeeded: level.pointee.tally))
          continue values
        }
        if _slowPath(mark == .comma && level.pointee.closer == .closeBrace) {
          node = try appendChild(of: level)
          (at, place) = try scanKey(input, after: end, at: at &+ 1, place: place, level)
          continue values
        }
        node.pointee.next = .root
        guard _fastPath(level.pointee.closer != 0) else {
          guard at == input.count else { throw .syntax(expected: .end, offset: at.narrow) }
          return
        }
        node = try close(level, with: mark, at: at)
        (at, place, level) = (at &+ 1, level.pointee.outer, level - 1)
        node.pointee.end = at.narrow
        if level.pointee.closer == .closeBrace { key = place.key(in: input, at: at) }
      }
    }
  }

  /// Links it to whatever comes next, which is undone if its container closes first. The pointer is valid until the
  /// next node is appended.
  @inline(always)
  private mutating func appendChild(
    of level: OpenLevel, keyStart: UInt32 = 0, _ tag: KeyTag = KeyTag(length: 0)
  ) throws(Halt) -> UnsafeMutablePointer<Node> {
    if _slowPath(nodes.count == nodes.capacity) { try makeRoomForNodes() }
    let next = NodeID(index: nodes.count &+ 1)
    return nodes.appendWithinCapacity(
      Node(next: next, parent: level.pointee.container, keyStart: keyStart, keyTag: tag))
  }

  @inline(always)
  private mutating func appendMember(
    of level: OpenLevel, _ key: ExpectedKey, _ at: inout Int,
    _ place: inout KeyPredictor.Place
  ) throws(Halt) -> UnsafeMutablePointer<Node> {
    let member = try appendChild(of: level, keyStart: at.narrow &+ key.pointee.offset, key.pointee.tag)
    level.pointee.tally &+= key.pointee.hash
    (at, place) = (at &+ key.pointee.pattern.count, KeyPredictor.Place(after: key))
    return member
  }

  /// For the last node, which is a container that is not empty.
  @inline(always)
  private func open(
    _ container: UnsafeMutablePointer<Node>, until closer: UInt8, _ level: inout OpenLevel,
    after place: KeyPredictor.Place
  ) {
    let firstChild = container.pointee.next
    container.pointee.firstChild = firstChild
    level += 1
    level.initialize(to: ScanLevel(container: NodeID(rawValue: firstChild.rawValue &- 1), closer: closer, outer: place))
  }

  /// Returns the container.
  @inline(always)
  private mutating func close(_ level: OpenLevel, with mark: UInt8, at: Int) throws(Halt) -> UnsafeMutablePointer<Node>
  {
    guard _fastPath(mark == level.pointee.closer) else {
      throw .syntax(expected: level.pointee.closer == .closeBrace ? .commaOrBrace : .commaOrBracket, offset: at.narrow)
    }
    assert(level.pointee.container.index < nodes.count)
    let container = nodes.base + level.pointee.container.index
    container.pointee.next = NodeID(index: nodes.count)
    if mark == .closeBrace,
      _slowPath(container.pointee.traits.contains(.malformed) || !predictor.knowsAsDistinct(level.pointee.tally))
    {
      checkKeys(of: level.pointee.container, keySet: level.pointee.tally)
    }
    return container
  }

  /// Reads the last node's string, and returns where it ends.
  @inline(always)
  private mutating func scanString(_ input: Bytes, from start: Int) throws(Halt) -> Int {
    let stop = input.endOfPlainText(from: start)
    return _fastPath(input.byte(at: stop) == .quote) ? stop &+ 1 : try scanUnusualString(input, from: stop)
  }

  @inline(never)
  private mutating func scanUnusualString(_ input: Bytes, from start: Int) throws(Halt) -> Int {
    var (quote, traits) = try StringSyntax.scan(input, from: start)
    let (string, hasRawControl) = (lastNode, input[unchecked: quote] != .quote)
    if _slowPath(hasRawControl) { (quote, traits) = try scanPastControls(input, from: quote, traits) }
    self[string].traits = traits
    if hasRawControl || traits.contains(.malformed) { irregular.append(string) }
    var container = parent(of: string)
    while traits.contains(.suspect), self[container].kind.isContainer, self[container].traits.insert(.suspect).inserted
    {
      container = parent(of: container)
    }
    return quote &+ 1
  }

  /// Reads the last node's key and its colon, which the predictor did not expect after `previous`.
  @inline(never)
  private mutating func scanKey(
    _ input: Bytes, after previous: Int, at offset: Int, place: KeyPredictor.Place, _ level: OpenLevel
  ) throws(Halt) -> (end: Int, place: KeyPredictor.Place) {
    var start = offset
    guard input.finds(.quote, at: &start) else { throw .syntax(expected: .key, offset: start.narrow) }
    let member = lastNode
    var (quote, traits) = (input.endOfPlainText(from: start &+ 1), Node.Traits())
    if _slowPath(input.byte(at: quote) != .quote) { (quote, traits) = try StringSyntax.scan(input, from: quote) }
    if _slowPath(input[unchecked: quote] != .quote) {
      (quote, traits) = try scanPastControls(input, from: quote, traits)
    }
    var key = input.slice(unchecked: start &+ 1, quote)
    self[member].keyTraits = traits.subtracting(.composable)
    if traits.contains(.suspect) { self[parent(of: member)].traits.insert(.malformed) }
    self[member].keyStart = (start &+ 1).narrow
    if !traits.isDisjoint(with: [.escaped, .malformed]) {
      key = decode(key, isMalformed: traits.contains(.malformed))
      self[member].keyStart = try store(key, header: [(start &+ 1).narrow, (quote &- start &- 1).narrow])
    }
    self[member].keyLength = key.count.narrow
    var colon = quote &+ 1
    guard input.finds(.colon, at: &colon) else { throw .syntax(expected: .colon, offset: colon.narrow) }
    let hash = hash.mixed(key)
    level.pointee.tally &+= hash
    let end = input.skippingSpace(from: colon &+ 1)
    let name = traits.isEmpty ? start + 1 - previous..<quote - previous : nil
    var tag = self[member].keyTag
    let next = predictor.learn(
      input.slice(unchecked: previous, end), name: name, hash: hash, at: place, inside: level.pointee.outer,
      tagging: &tag)
    self[member].keyTag = tag
    return (end, next)
  }

  @inline(never)
  private mutating func checkKeys(of object: NodeID, keySet: UInt64) {
    if self[object].traits.contains(.malformed) || hasRepeatedKey(object) {
      irregular.append(object)
    } else {
      predictor.learnAsDistinct(keySet)
    }
  }

  private mutating func hasRepeatedKey(_ object: NodeID) -> Bool {
    let count = count(of: object)
    if count == 1 { return false }
    keys.reset(expecting: count)
    // Where memory has run out, the answer no longer matters.
    for member in children(of: object)
    where !keys.insert(key(of: member)).isNew || count > 4096 && !MemoryMeter.record(0) { return true }
    return false
  }
}
