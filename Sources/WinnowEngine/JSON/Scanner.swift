import WinnowCore

/// The JSON grammar (RFC 8259), written onto the tape. It is strict, until it finds a fault that `isLenient` excuses.
///
/// SAFETY: a pointer to a node is used only until the next node is appended, and each offset is compared with the
/// input's length before it is read.
extension Tape {
  /// A container that is open.
  struct Level: BitwiseCopyable {
    var container = NodeID.root
    /// The bracket that will close it, or NUL above the root.
    var closer: UInt8 = 0
    /// An array's items so far, or the sum of the hashes of an object's keys.
    var tally: UInt64 = 0
    /// After the nearest key above.
    var outer: KeyPredictor.Place
  }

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
  /// It is one loop without recursion, and with whatever is rare behind a call, so that its state stays in registers.
  @inline(never)
  mutating func scanText(_ input: Bytes, from start: Int, maxDepth: Int) throws(Halt) {
    var place = predictor.root
    level = Level(outer: place)
    outerLevels.truncate(to: 0)
    var at = start
    var node = try appendChild()
    values: while true {
      // Tests in order of frequency: a `switch` becomes an indirect jump, which costs more than all of them.
      let first = input.byte(at: at)
      node.pointee.start = at.narrow
      if first == .quote {
        node.pointee.kind = .string
        at = try scanString(input, from: at &+ 1)
      } else if first.isDigit {
        at = try input.scanMagnitude(at: at, into: &node.pointee)
      } else if first | 0x20 == .openBrace {
        guard _fastPath(outerLevels.count < maxDepth) else { throw input.depthFault }
        node.pointee.kind = first == .openBrace ? .object : .array
        var inside = at &+ 1
        guard input.finds(first &+ 2, at: &inside) else {
          node.pointee.payload = nodes.count.narrow
          outerLevels.append(level)
          level = Level(container: lastNode, closer: first &+ 2, outer: place)
          node = try appendChild()
          if first == .openBrace {
            (at, place) = (at &+ 1, KeyPredictor.Place(inside: place))
            if let key = place.key(in: input, at: at) {
              take(key, for: node, &at, &place)
            } else {
              (at, place) = try scanKey(input, after: at, at: inside, place: place)
            }
          } else {
            at = inside
          }
          continue
        }
        at = inside &+ 1
      } else if first == .minus {
        do { at = try input.scanMagnitude(at: at &+ 1, into: &node.pointee) } catch {
          at = try scanNotFinite(input, or: error)
        }
        node.pointee.payload = 0 &- node.pointee.payload
      } else if first.isJSONSpace {
        at = input.skippingSpace(from: at)
        continue
      } else {
        do { at = try input.scanLiteral(at: at, into: &node.pointee) } catch {
          at = try scanNotFinite(input, or: error)
        }
      }

      while true {
        node.pointee.end = at.narrow
        if level.closer == .closeBrace, let key = place.key(in: input, at: at) {
          node = try appendSibling(of: node)
          take(key, for: node, &at, &place)
          continue values
        }
        let end = at
        if input.finds(.comma, at: &at), _fastPath(level.closer != 0) {
          node = try appendSibling(of: node)
          if level.closer == .closeBrace {
            (at, place) = try scanKey(input, after: end, at: at &+ 1, place: place)
          } else {
            (at, level.tally) = (at &+ 1, level.tally &+ 1)
            node.pointee.keyStart = UInt32(truncatingIfNeeded: level.tally)
          }
          continue values
        }
        guard let outer = outerLevels.popLast() else {
          guard at == input.count else { throw .syntax(expected: .end, offset: at.narrow) }
          return
        }
        node = try close(input, at: at)
        (at, place, level) = (at &+ 1, level.outer, outer)
      }
    }
  }

  @inline(always)
  private mutating func take(
    _ key: UnsafeMutablePointer<KeyPredictor.Key>, for member: UnsafeMutablePointer<Node>, _ at: inout Int,
    _ place: inout KeyPredictor.Place
  ) {
    (member.pointee.keyStart, member.pointee.keyLength) = (at.narrow &+ key.pointee.offset, key.pointee.length)
    level.tally &+= key.pointee.hash
    (at, place) = (at &+ key.pointee.pattern.count, KeyPredictor.Place(after: key))
  }

  @inline(always)
  private mutating func appendSibling(of node: UnsafeMutablePointer<Node>) throws(Halt) -> UnsafeMutablePointer<Node> {
    node.pointee.next = NodeID(index: nodes.count)
    return try appendChild()
  }

  /// The pointer is valid until the next node is appended.
  @inline(always)
  private mutating func appendChild() throws(Halt) -> UnsafeMutablePointer<Node> {
    if _slowPath(nodes.count == nodes.capacity) { try makeRoomForNodes() }
    return nodes.appendWithinCapacity(Node(parent: level.container))
  }

  /// Returns the container.
  @inline(always)
  private mutating func close(_ input: Bytes, at: Int) throws(Halt) -> UnsafeMutablePointer<Node> {
    let isObject = level.closer == .closeBrace
    guard _fastPath(input.byte(at: at) == level.closer) else {
      throw .syntax(expected: isObject ? .commaOrBrace : .commaOrBracket, offset: at.narrow)
    }
    assert(level.container.index < nodes.count)
    let container = nodes.base + level.container.index
    if isObject, _slowPath(container.pointee.traits.contains(.malformed) || !predictor.knowsAsDistinct(level.tally)) {
      checkKeys(of: level.container, keySet: level.tally)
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
    let (string, hasRawControl) = (lastNode, input[quote] != .quote)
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
    _ input: Bytes, after previous: Int, at offset: Int, place: KeyPredictor.Place
  ) throws(Halt) -> (end: Int, place: KeyPredictor.Place) {
    var start = offset
    guard input.finds(.quote, at: &start) else { throw .syntax(expected: .key, offset: start.narrow) }
    let member = lastNode
    var (quote, traits) = try StringSyntax.scan(input, from: input.endOfPlainText(from: start &+ 1))
    if _slowPath(input[quote] != .quote) { (quote, traits) = try scanPastControls(input, from: quote, traits) }
    var key = input.slice(start &+ 1, quote)
    self[member].keyTraits = traits
    if traits.contains(.suspect) { self[parent(of: member)].traits.insert(.malformed) }
    self[member].keyStart = (start &+ 1).narrow
    if !traits.isDisjoint(with: [.escaped, .malformed]) {
      key = decode(key, isMalformed: traits.contains(.malformed))
      self[member].keyStart = try store(key, header: [(start &+ 1).narrow, (quote &- start &- 1).narrow])
    }
    self[member].keyLength = key.count.narrow
    var colon = quote &+ 1
    guard input.finds(.colon, at: &colon) else { throw .syntax(expected: .colon, offset: colon.narrow) }
    let hash = hash(key)
    level.tally &+= hash
    let end = input.skippingSpace(from: colon &+ 1)
    let name = traits.isEmpty ? start + 1 - previous..<quote - previous : nil
    return (end, predictor.learn(input.slice(previous, end), name: name, hash: hash, at: place, inside: level.outer))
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
    for member in children(of: object) where !keys.insert(key(of: member)).isNew { return true }
    return false
  }
}
