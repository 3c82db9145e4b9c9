import WinnowCore

/// A scanned JSON text: a flat list of nodes that point into the original bytes.
///
/// Edits change nodes and append to an arena; the original bytes are only read. Every `Bytes` that a tape hands out
/// stays valid until `reset`.
struct Tape: ~Copyable {
  /// The most that the body, or the tape with its arena, may take, so that offsets fit 32 bits.
  static var sizeLimit: Int { Int(Int32.max) }

  /// It must come first: under ThreadSanitizer, Swift 6.3 takes a tape's first word for the address being written.
  var nodes = Buffer<Node>()
  private(set) var source = Bytes()
  private var arena = Buffer<UInt8>()
  /// Blocks that the arena outgrew, kept because views into them may be live.
  private var retired: [RetiredBlock] = []
  /// Where the nodes lie now, in a slot that never moves, for iterators that outlast an append.
  private var nodeStorage = Buffer<UnsafeMutableBufferPointer<Node>>()
  var editCount = 0
  /// How many of those have undone one another.
  var cancelledEdits = 0
  /// While a transaction is open, each node as it was before it changed.
  var journal = Buffer<(node: NodeID, former: Node)>()
  var openTransactions = 0
  /// Whether any node may be marked as remembered.
  var hasRememberedNodes = false

  /// Whether the scanner takes `NaN`, the infinities, and control characters that are not escaped.
  var isLenient = false
  var preamble = Preamble.none
  /// Values that are malformed or not quite JSON, and objects with a key that is repeated, malformed or suspect.
  var irregular = Buffer<NodeID>()
  private var recent = Buffer<NodeID>()
  var levels = Buffer<ScanLevel>()
  var predictor = KeyPredictor()
  /// For the other way of reading keys, so that routes which differ in it forget nothing.
  private var otherPredictor = KeyPredictor(convertsKeys: true)
  var keys = ByteSet()
  /// A stack, for the objects that are being put in canonical form.
  var sortedMembers = Buffer<NodeID>()
  var canonicalForm = Buffer<UInt8>()
  var scratch = Buffer<UInt8>()
  /// The hashes of keys that were lately found to name no secret, each in the slot that it ends in.
  var plainNames = Buffer<UInt64>()
  let hash = SeededHash.shared

  private final class RetiredBlock {
    let block: Buffer<UInt8>
    init(_ block: consuming Buffer<UInt8>) { self.block = block }
  }

  init() {
    recent.append(.root, times: TapeView.recentCount)
    nodeStorage.append(UnsafeMutableBufferPointer(start: nodes.base, count: nodes.capacity))
  }

  mutating func reset(to source: Bytes = Bytes()) {
    self.source = source
    // Faulting these pages in again would cost a body of a few megabytes more than scanning it does.
    nodes.reset(keeping: 16 << 20)
    nodesDidMove()
    arena.reset()
    journal.reset()
    canonicalForm.reset()
    irregular.reset()
    scratch.reset()
    plainNames.reset()
    sortedMembers.reset()
    keys.reset()
    predictor.renewNumbers()
    if !retired.isEmpty { retired = [] }
    (isLenient, preamble) = (false, .none)
    (editCount, cancelledEdits, openTransactions, hasRememberedNodes) = (0, 0, 0, false)
  }

  /// Says whether keys are to be found under the names that `SnakeCase` gives them. It must come before the scan.
  mutating func read(convertingKeys: Bool) {
    if predictor.convertsKeys != convertingKeys { swap(&predictor, &otherPredictor) }
  }

  var arenaSize: Int { arena.count }
  var isChanged: Bool { editCount > cancelledEdits }

  subscript(node: NodeID) -> Node {
    @inline(always) unsafeAddress {
      assert(node.index < nodes.count)
      return UnsafePointer(nodes.base + node.index)
    }
    @inline(always) nonmutating unsafeMutableAddress {
      assert(node.index < nodes.count)
      return nodes.base + node.index
    }
  }

  @inline(never)
  mutating func makeRoomForNodes() throws(Halt) {
    guard nodes.byteCount < Self.sizeLimit else { throw .tooLarge }
    try nodes.makeRoom(for: 1)
    nodesDidMove()
  }

  private func nodesDidMove() { nodeStorage[0] = UnsafeMutableBufferPointer(start: nodes.base, count: nodes.capacity) }

  @inline(always)
  func children(of node: NodeID, includingRemoved: Bool = false) -> Children {
    let first = self[node].kind.isContainer ? self[node].firstChild : .root
    return Children(nodes: nodeStorage.base, upcoming: first, skipped: includingRemoved ? [] : .removed)
  }

  @inline(always)
  var view: TapeView {
    TapeView(
      nodes: UnsafeMutableBufferPointer(start: nodes.base, count: nodes.count), keyHashes: predictor.hashes.all,
      recent: recent.base, source: source, arena: arena.bytes, convertsKeys: predictor.convertsKeys)
  }

  /// For when an object's members are exchanged: the former ones still name it as their parent.
  func forgetRecent() { recent.base.update(repeating: .root, count: TapeView.recentCount) }

  /// The same as `member(_:of:)`, and quicker for an object that was just walked. The note may be stale in any way.
  @inline(always)
  mutating func recentMember(_ name: KeyName, of object: NodeID) -> NodeID? {
    let noted = view[recent: name.hash]
    let isCurrent = noted.index < nodes.count && self[noted].parent == object && !self[noted].isRemoved
    if _fastPath(isCurrent && noted != .root && key(of: noted, is: name)) { return noted }
    return searchMember(name, of: object)
  }

  /// It mutates nothing, but a tape that is only borrowed is copied for the call.
  @inline(never)
  private mutating func searchMember(_ name: KeyName, of object: NodeID) -> NodeID? {
    member(name, of: object)
  }

  @inline(always)
  func bytes(at offset: UInt32, count: UInt32) -> Bytes {
    assert(Int(offset) + Int(count) <= source.count + (Int(offset) < source.count ? 0 : arena.count))
    return Bytes(start: origin(for: Int(offset)) + Int(offset), count: Int(count))
  }

  /// The address from which `offset` counts.
  ///
  /// SAFETY: for an offset in the arena it lies before the arena, and nothing below `offset` may be read.
  @inline(always)
  func origin(for offset: Int) -> UnsafePointer<UInt8> {
    offset < source.count ? source.baseAddress.unsafelyUnwrapped : UnsafePointer(arena.base) + (0 &- source.count)
  }

  /// Copies bytes to the end of the arena and returns their offset.
  @inline(always)
  mutating func store(_ bytes: Bytes) throws(Halt) -> UInt32 {
    if _slowPath(arena.count &+ bytes.count > arena.capacity) { try growArena(by: bytes.count) }
    let offset = source.count &+ arena.count
    arena.append(contentsOf: bytes)
    return offset.narrow
  }

  @inline(never)
  private mutating func growArena(by more: Int) throws(Halt) {
    guard arena.count + more < Self.sizeLimit / 2 else { throw .tooLarge }
    var larger = Buffer<UInt8>()
    try larger.makeRoom(for: max(4096, 2 * arena.count + more + 64))
    larger.append(contentsOf: arena.bytes)
    swap(&arena, &larger)
    retired.append(RetiredBlock(larger))
  }

  mutating func keep(_ text: String) throws(Halt) -> Bytes {
    try text.withBytes { text throws(Halt) in bytes(at: try store(text), count: text.count.narrow) }
  }

  /// Stores bytes behind two words that say more about them, and returns the offset of the bytes.
  @inline(always)
  mutating func store(_ bytes: Bytes, header: SIMD2<UInt32>) throws(Halt) -> UInt32 {
    _ = try withUnsafeBytes(of: header) { raw throws(Halt) in try store(Bytes(raw.assumingMemoryBound(to: UInt8.self)))
    }
    return try store(bytes)
  }

  func header(before offset: UInt32) -> SIMD2<UInt32> {
    bytes(at: offset - 8, count: 8).load(SIMD2<UInt32>.self, at: 0)
  }
}

extension Tape {
  /// The values in a container. While iterating, the one in hand may be removed, and nodes may be appended.
  struct Children: Sequence, IteratorProtocol {
    /// SAFETY: it points at the tape's `nodeStorage`, and so must not outlive the tape.
    fileprivate let nodes: UnsafePointer<UnsafeMutableBufferPointer<Node>>
    fileprivate var upcoming: NodeID
    fileprivate let skipped: Node.State

    @inline(always)
    mutating func next() -> NodeID? {
      while upcoming != .root {
        let node = upcoming
        upcoming = nodes.pointee[node.index].next
        if nodes.pointee[node.index].state.isDisjoint(with: skipped) { return node }
      }
      return nil
    }
  }
}
