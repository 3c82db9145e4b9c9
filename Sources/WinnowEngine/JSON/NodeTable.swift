/// Nodes by a hash of their value. The caller tells whether two with one hash are really alike.
struct NodeTable: ~Copyable {
  struct Slot: BitwiseCopyable {
    var hash: UInt32 = 0
    var node = NodeID.root
  }

  /// Where a search stands before its first step.
  static var start: Int { -1 }

  private var slots = Buffer<Slot>()
  private var count = 0

  /// Takes time in proportion to `expected`, not to what the table held before.
  mutating func reset(expecting expected: Int) {
    var size = 16
    while size < expected * 3 { size *= 2 }
    slots.reset()
    slots.append(Slot(), times: size)
    count = 0
  }

  /// The next node with this hash. If there is none, `node` is added.
  @inline(always)
  mutating func findOrInsert(_ node: NodeID, hash: UInt64, after slot: inout Int) -> NodeID? {
    let (short, mask) = (UInt32(truncatingIfNeeded: (hash &* 0x9E37_79B9_7F4A_7C15) >> 32), slots.count &- 1)
    slot = (slot == Self.start ? Int(short) : slot &+ 1) & mask
    while slots[slot].node != .root {
      if slots[slot].hash == short { return slots[slot].node }
      slot = (slot &+ 1) & mask
    }
    slots[slot] = Slot(hash: short, node: node)
    count &+= 1
    if _slowPath(count &* 2 > slots.count) { grow() }
    return nil
  }

  func replace(at slot: Int, with node: NodeID) { slots[slot].node = node }

  @inline(never)
  private mutating func grow() {
    var larger = Buffer<Slot>()
    larger.append(Slot(), times: slots.count * 2)
    for entry in slots.all where entry.node != .root {
      var slot = Int(entry.hash) & (larger.count - 1)
      while larger[slot].node != .root { slot = (slot + 1) & (larger.count - 1) }
      larger[slot] = entry
    }
    slots = larger
  }
}
