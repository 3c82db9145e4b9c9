import WinnowCore

/// Finding values on a tape, and reading their keys and text.
extension Tape {
  @inline(always)
  func parent(of node: NodeID) -> NodeID { self[node].parent }

  func contains(_ node: NodeID, within container: NodeID) -> Bool {
    var node = node
    while node != container, node != .root { node = parent(of: node) }
    return node == container
  }

  /// Whether a value has been removed, by itself or with a container.
  func isDetached(_ node: NodeID) -> Bool {
    var node = node
    while node != .root, !self[node].isRemoved { node = parent(of: node) }
    return node != .root
  }

  func isMemberOutsideLists(_ node: NodeID) -> Bool {
    var inner = node
    while inner != .root, self[parent(of: inner)].kind == .object { inner = parent(of: inner) }
    return inner == .root && node != .root
  }

  /// How many containers lie around a value.
  func depth(of node: NodeID) -> Int {
    var (node, depth) = (node, 0)
    while node != .root { (node, depth) = (parent(of: node), depth + 1) }
    return depth
  }

  func hasChildren(_ node: NodeID) -> Bool { children(of: node).contains { _ in true } }

  func count(of container: NodeID) -> Int { children(of: container).count { _ in true } }

  @inline(always)
  func member(_ name: Bytes, of object: NodeID, includingRemoved: Bool = false) -> NodeID? {
    if _slowPath(predictor.convertsKeys), let member = member(KeyName(name), of: object) { return member }
    for member in children(of: object, includingRemoved: includingRemoved)
    where self[member].keyLength == name.count.narrow && key(of: member).equals(name) {
      return member
    }
    return nil
  }

  @inline(always)
  func member(_ name: KeyName, of object: NodeID) -> NodeID? {
    for member in children(of: object) where key(of: member, is: name) { return member }
    return nil
  }

  @inline(always)
  func key(of member: NodeID) -> Bytes { bytes(at: self[member].keyStart, count: self[member].keyLength) }

  @inline(always)
  func keyHash(of member: NodeID) -> UInt64 { view.keyHash(of: member) }

  @inline(always)
  func key(of member: NodeID, is name: KeyName) -> Bool { keyHash(of: member) == name.hash }

  /// Where a member's key stands in the body, between its quotes. Nil for a member that we added.
  @inline(always)
  func upstreamKeySpan(of member: NodeID) -> (start: UInt32, count: UInt32)? {
    let node = self[member]
    if Int(node.keyStart) < source.count { return (node.keyStart, node.keyLength) }
    // A plain key in the arena is part of a default, and has no header.
    let traits = node.keyTraits
    guard traits.contains(.renamed) || traits.contains(.escaped) || traits.contains(.malformed) else { return nil }
    let span = header(before: node.keyStart)
    return span.x == 0 || Int(span.x) >= source.count ? nil : (span.x, span.y)
  }

  /// - Parameter limit: How much of its spelling to decode.
  mutating func upstreamKey(of member: NodeID, limit: UInt32 = .max) throws(Halt) -> Bytes {
    guard self[member].keyTraits.contains(.renamed), let span = upstreamKeySpan(of: member) else {
      return key(of: member)
    }
    let spelling = bytes(at: span.start, count: min(span.count, limit))
    guard spelling.contains(where: { $0 == .backslash || $0 >= 0x80 }) else { return spelling }
    let decoded = decode(spelling, isMalformed: true)
    return bytes(at: try store(decoded), count: decoded.count.narrow)
  }

  @inline(always)
  func spelling(of node: NodeID) -> Bytes { bytes(at: self[node].start, count: self[node].end &- self[node].start) }

  /// The value of a number that is written as an integer of up to 18 digits.
  @inline(always)
  func integer(at number: NodeID) -> Int? {
    if let small = self[number].smallInteger { return small }
    let spelling = spelling(of: number)
    guard self[number].kind == .integer, spelling.count <= 18 else { return nil }
    let isNegative = spelling[0] == .minus
    let magnitude = spelling.slice(isNegative ? 1 : 0, spelling.count).reduce(0) { $0 &* 10 &+ Int($1 &- .digitZero) }
    return isNegative ? -magnitude : magnitude
  }

  /// False for `NaN` and the infinities, which are scanned as nulls.
  func isNull(_ node: NodeID) -> Bool { self[node].kind == .null && spelling(of: node).equals("null") }

  func isTrue(_ boolean: NodeID) -> Bool { self[boolean].end &- self[boolean].start == 4 }

  /// A string's text: unescaped, valid UTF-8.
  @inline(always)
  mutating func text(of string: NodeID) throws(Halt) -> Bytes {
    let node = self[string]
    if node.traits.isDisjoint(with: [.escaped, .malformed]) {
      return bytes(at: node.start &+ 1, count: node.end &- node.start &- 2)
    }
    return try decodedText(of: string)
  }

  private mutating func decodedText(of string: NodeID) throws(Halt) -> Bytes {
    if self[string].payload == 0 {
      let text = transientText(of: string)
      self[string].payload = try store(text, header: [text.count.narrow, 0])
    }
    return bytes(at: self[string].payload, count: header(before: self[string].payload).x)
  }

  /// A string's text, valid only until the tape is next used, which saves keeping a copy.
  @inline(always)
  mutating func transientText(of string: NodeID) -> Bytes {
    let node = self[string]
    let content = bytes(at: node.start &+ 1, count: node.end &- node.start &- 2)
    if node.traits.isDisjoint(with: [.escaped, .malformed]) { return content }
    return decode(content, isMalformed: node.traits.contains(.malformed))
  }

  /// Unescapes into `scratch`.
  mutating func decode(_ content: Bytes, isMalformed: Bool) -> Bytes {
    scratch.truncate(to: 0)
    StringSyntax.unescape(content, into: &scratch)
    if isMalformed {
      let repaired = scratch.bytes.text
      scratch.truncate(to: 0)
      repaired.withBytes { scratch.append(contentsOf: $0) }
    }
    return scratch.bytes
  }
}
