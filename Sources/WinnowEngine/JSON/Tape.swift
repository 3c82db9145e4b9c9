import WinnowCore

/// Why work on a body stopped.
enum Halt: Error {
  case syntax(expected: Expectation, offset: UInt32)
  case tooDeep, tooLarge, tooComplex

  enum Expectation: UInt8 {
    case value, key, colon, commaOrBrace, commaOrBracket, digit, escape, closingQuote, end
  }
}

/// A scanned JSON text: a flat list of nodes that point into the original bytes.
///
/// Edits change nodes and append to an arena; the original bytes are only read. Every `Bytes` that a tape hands out
/// stays valid until `reset`.
struct Tape: ~Copyable {
  /// The most that the body, or the tape with its arena, may take, so that offsets fit 32 bits.
  static var sizeLimit: Int { Int(Int32.max) }

  /// It must come first: under ThreadSanitizer, Swift 6.3 takes a tape's first word for the address being written.
  var nodes = Buffer<Node>()
  private(set) var source = Bytes(start: nil, count: 0)
  private var arena = Buffer<UInt8>()
  /// Blocks that the arena outgrew, kept because views into them may be live.
  private var retired: [RetiredBlock] = []
  var memoryLimit = Tape.sizeLimit
  var editCount = 0
  /// How many of those have undone one another.
  var cancelledEdits = 0

  /// Strings that are malformed, and objects with a key that is repeated, malformed or suspect.
  var irregular = Buffer<UInt32>()
  /// By the length of its key, the member that was walked last. A rule on an object finds its operands here.
  private var recent = Buffer<UInt32>()
  var level: Level
  var outerLevels = Buffer<Level>()
  var predictor = KeyPredictor()
  var keys = ByteSet()
  /// A stack, for the objects that are being put in canonical form.
  var sortedMembers = Buffer<Int>()
  var scratch = Buffer<UInt8>()
  let hash = SeededHash.shared

  private final class RetiredBlock {
    let block: Buffer<UInt8>
    init(_ block: consuming Buffer<UInt8>) { self.block = block }
  }

  init() {
    level = Level(outer: predictor.root)
    recent.append(0, times: 32)
  }

  mutating func reset(to source: Bytes = Bytes(start: nil, count: 0)) {
    self.source = source
    // Faulting these pages in again would cost a body of a few megabytes more than scanning it does.
    nodes.reset(keeping: 16 << 20)
    arena.reset()
    irregular.reset()
    scratch.reset()
    sortedMembers.reset()
    keys.reset()
    if !retired.isEmpty { retired = [] }
    (editCount, cancelledEdits) = (0, 0)
  }

  var isChanged: Bool { editCount > cancelledEdits }

  subscript(node: Int) -> Node {
    @inline(always) unsafeAddress {
      assert(node < nodes.count)
      return UnsafePointer(nodes.base + node)
    }
    @inline(always) nonmutating unsafeMutableAddress {
      assert(node < nodes.count)
      return nodes.base + node
    }
  }

  @inline(always)
  func noteRecent(_ member: UInt32, keyLength: UInt32) { recent[Int(keyLength & 31)] = member }

  /// For when an object's members are exchanged: the former ones still name it as their parent.
  func forgetRecent() { for index in 0..<recent.count { recent[index] = 0 } }

  /// The same as `member(_:of:)`, and quicker for an object that was just walked. The note may be stale in any way.
  @inline(always)
  mutating func recentMember(_ name: UnsafePointer<KeyPattern>, of object: Int) -> Int? {
    let noted = Int(recent[name.pointee.count & 31])
    let isCurrent = noted < nodes.count && Int(self[noted].parent) == object && !self[noted].isRemoved
    if isCurrent, name.pointee.count > 0, key(of: nodes.base + noted, is: name.pointee) { return noted }
    return searchMember(name.pointee.bytes, of: object)
  }

  /// It mutates nothing, but a tape that is only borrowed is copied for the call.
  @inline(never)
  private mutating func searchMember(_ name: Bytes, of object: Int) -> Int? { member(name, of: object) }

  /// A quick test, which can miss a key that is not in the body or is at its very end.
  @inline(always)
  func key(of member: UnsafeMutablePointer<Node>, is name: KeyPattern) -> Bool {
    name.count == Int(member.pointee.keyLength) && name.stands(in: source, at: Int(member.pointee.keyStart))
  }

  var freeMemory: Int { memoryLimit &- nodes.byteCount &- arena.count }

  @inline(always)
  func bytes(at offset: UInt32, count: UInt32) -> Bytes {
    Bytes(start: origin(for: Int(offset)) + Int(offset), count: Int(count))
  }

  /// The address from which `offset` counts.
  @inline(always)
  func origin(for offset: Int) -> UnsafePointer<UInt8> {
    offset < source.count ? source.baseAddress.unsafelyUnwrapped : UnsafePointer(arena.base) + (0 &- source.count)
  }

  /// Copies bytes to the end of the arena and returns their offset.
  mutating func store(_ bytes: Bytes) throws(Halt) -> UInt32 {
    guard bytes.count < freeMemory else { throw .tooLarge }
    if arena.count + bytes.count > arena.capacity {
      var larger = Buffer<UInt8>()
      larger.grow(toHold: max(4096, 2 * (arena.count + bytes.count)))
      larger.append(contentsOf: arena.all)
      swap(&arena, &larger)
      retired.append(RetiredBlock(larger))
    }
    let offset = source.count + arena.count
    arena.append(contentsOf: bytes)
    return offset.narrow
  }

  /// Stores bytes behind two words that say more about them, and returns the offset of the bytes.
  mutating func store(_ bytes: Bytes, header: SIMD2<UInt32>) throws(Halt) -> UInt32 {
    _ = try withUnsafeBytes(of: header) { raw throws(Halt) in try store(raw.assumingMemoryBound(to: UInt8.self)) }
    return try store(bytes)
  }

  func header(before offset: UInt32) -> SIMD2<UInt32> {
    bytes(at: offset - 8, count: 8).load(SIMD2<UInt32>.self, at: 0)
  }
}

extension Tape {
  /// The values in a container that have not been removed. The one in hand may be removed while iterating.
  struct Children: Sequence, IteratorProtocol {
    /// Appending nodes moves them, so a loop that appends uses `first(in:)` and `next(after:)`.
    fileprivate let nodes: UnsafeMutablePointer<Node>
    fileprivate var upcoming: Int
    fileprivate let skipped: Node.State

    @inline(always)
    mutating func next() -> Int? {
      while upcoming != 0 {
        let node = upcoming
        upcoming = Int(nodes[node].next)
        if nodes[node].state.isDisjoint(with: skipped) { return node }
      }
      return nil
    }
  }

  @inline(always)
  func children(of node: Int, includingRemoved: Bool = false) -> Children {
    let first = self[node].kind.isContainer ? Int(self[node].payload) : 0
    return Children(nodes: nodes.base, upcoming: first, skipped: includingRemoved ? [] : .removed)
  }

  @inline(always)
  func first(in container: Int) -> Int? { live(from: self[container].payload) }

  @inline(always)
  func next(after node: Int) -> Int? { live(from: self[node].next) }

  @inline(always)
  private func live(from link: UInt32) -> Int? {
    var children = Children(nodes: nodes.base, upcoming: Int(link), skipped: .removed)
    return children.next()
  }

  func count(of container: Int) -> Int { children(of: container).count { _ in true } }

  @inline(always)
  func member(_ name: Bytes, of object: Int, includingRemoved: Bool = false) -> Int? {
    for member in children(of: object, includingRemoved: includingRemoved)
    where self[member].keyLength == name.count.narrow && key(of: member).equals(name) {
      return member
    }
    return nil
  }

  @inline(always)
  func key(of member: Int) -> Bytes { bytes(at: self[member].keyStart, count: self[member].keyLength) }

  /// Where a member's key stands in the body, between its quotes. Nil for a member that we added.
  func upstreamKeySpan(of member: Int) -> (start: UInt32, count: UInt32)? {
    let node = self[member]
    if Int(node.keyStart) < source.count { return (node.keyStart, node.keyLength) }
    // A plain key in the arena is part of a default, and has no header.
    guard !node.keyTraits.isDisjoint(with: [.escaped, .malformed, .renamed]) else { return nil }
    let span = header(before: node.keyStart)
    return span.x == 0 || Int(span.x) >= source.count ? nil : (span.x, span.y)
  }

  /// - Parameter limit: How much of its spelling to decode.
  mutating func upstreamKey(of member: Int, limit: UInt32 = .max) throws(Halt) -> Bytes {
    guard self[member].keyTraits.contains(.renamed), let span = upstreamKeySpan(of: member) else {
      return key(of: member)
    }
    let spelling = bytes(at: span.start, count: min(span.count, limit))
    guard spelling.contains(where: { $0 == .backslash || $0 >= 0x80 }) else { return spelling }
    let decoded = decode(spelling, isMalformed: true)
    return bytes(at: try store(decoded), count: decoded.count.narrow)
  }

  @inline(always)
  func spelling(of node: Int) -> Bytes { bytes(at: self[node].start, count: self[node].end &- self[node].start) }

  /// The value of a number that is written as an integer of up to 18 digits.
  @inline(always)
  func integer(at number: Int) -> Int? {
    if let small = self[number].smallInteger { return small }
    let spelling = spelling(of: number)
    guard self[number].kind == .integer, spelling.count <= 18 else { return nil }
    let isNegative = spelling[0] == .minus
    let magnitude = spelling.slice(isNegative ? 1 : 0, spelling.count).reduce(0) { $0 &* 10 &+ Int($1 &- .digitZero) }
    return isNegative ? -magnitude : magnitude
  }

  func isTrue(_ boolean: Int) -> Bool { self[boolean].end &- self[boolean].start == 4 }

  /// A string's text: unescaped, valid UTF-8.
  @inline(always)
  mutating func text(of string: Int) throws(Halt) -> Bytes {
    let node = self[string]
    if node.traits.isDisjoint(with: [.escaped, .malformed]) {
      return bytes(at: node.start &+ 1, count: node.end &- node.start &- 2)
    }
    return try decodedText(of: string)
  }

  private mutating func decodedText(of string: Int) throws(Halt) -> Bytes {
    if self[string].payload == 0 {
      let text = transientText(of: string)
      self[string].payload = try store(text, header: [text.count.narrow, 0])
    }
    return bytes(at: self[string].payload, count: header(before: self[string].payload).x)
  }

  /// A string's text, valid only until the tape is next used, which saves keeping a copy.
  @inline(always)
  mutating func transientText(of string: Int) -> Bytes {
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
      let repaired = scratch.all.text
      scratch.truncate(to: 0)
      repaired.withBytes { scratch.append(contentsOf: $0) }
    }
    return scratch.all
  }
}
