/// Nodes by a hash of their value. The caller tells whether two with one hash are really alike.
struct NodeTable: ~Copyable {
  struct Slot: BitwiseCopyable {
    let hash: UInt32
    var node: NodeID
  }

  /// Where a search stands before its first step.
  static var start: Int { -1 }

  /// A byte for each slot, which is zero if that is empty. A search mostly reads only these, which stay in the cache.
  private var marks = Buffer<UInt8>()
  /// SAFETY: only those with a mark have been written.
  private var slots = Buffer<Slot>()
  private var count = 0

  /// Takes time in proportion to `expected`, not to what the table held before.
  mutating func reset(expecting expected: Int) {
    var size = 16
    while size < expected * 3 { size *= 2 }
    marks.reset()
    marks.append(0, times: size)
    slots.reset()
    slots.append(atMost: size) { _ in size }
    count = 0
  }

  /// The next node with this hash. If there is none, `node` is added.
  @inline(always)
  mutating func findOrInsert(_ node: NodeID, hash: UInt64, after slot: inout Int) -> NodeID? {
    let (short, mask) = (UInt32(truncatingIfNeeded: (hash &* 0x9E37_79B9_7F4A_7C15) >> 32), marks.count &- 1)
    let mark = UInt8(truncatingIfNeeded: short >> 24) | 1
    slot = (slot == Self.start ? Int(short) : slot &+ 1) & mask
    while marks[slot] != 0 {
      if marks[slot] == mark, slots[slot].hash == short { return slots[slot].node }
      slot = (slot &+ 1) & mask
    }
    (marks[slot], slots[slot]) = (mark, Slot(hash: short, node: node))
    count &+= 1
    if _slowPath(count &* 2 > marks.count) { grow() }
    return nil
  }

  func replace(at slot: Int, with node: NodeID) { slots[slot].node = node }

  @inline(never)
  private mutating func grow() {
    var larger = NodeTable()
    larger.reset(expecting: count)
    for old in 0..<marks.count where marks[old] != 0 {
      var slot = Int(slots[old].hash) & (larger.marks.count - 1)
      while larger.marks[slot] != 0 { slot = (slot + 1) & (larger.marks.count - 1) }
      (larger.marks[slot], larger.slots[slot]) = (marks[old], slots[old])
    }
    larger.count = count
    self = larger
  }
}
