/// Appends scalars to the tape's open container, a word at a time. Field by field it takes twice the instructions.
///
/// SAFETY: whoever appends has made sure of the room. The words follow the order of a `Node`'s fields.
struct SiblingWriter {
  private var node: UnsafeMutableRawPointer
  /// The `next` and the `parent` of that node.
  private var links: UInt64

  @inline(always)
  init(behind nodes: borrowing Buffer<Node>, in container: NodeID) {
    node = UnsafeMutableRawPointer(nodes.base + nodes.count)
    links = UInt64(container.rawValue) << 32 | UInt64(truncatingIfNeeded: nodes.count &+ 1)
  }

  /// How many nodes the tape has now.
  var nodeCount: Int { Int(UInt32(truncatingIfNeeded: links)) &- 1 }

  /// - Parameters:
  ///   - value: Its kind, traits and payload.
  ///   - key: `keyStart` in the low half, and `keyTag` in the high one.
  @inline(always)
  mutating func append(_ value: Node, from start: Int, to end: Int, key: UInt64) {
    let header = UInt32(value.kind.rawValue) | UInt32(value.traits.rawValue) << 8
    node.storeBytes(of: header, toByteOffset: 0, as: UInt32.self)
    node.storeBytes(of: start.narrow, toByteOffset: 4, as: UInt32.self)
    node.storeBytes(of: end.narrow, toByteOffset: 8, as: UInt32.self)
    node.storeBytes(of: value.payload, toByteOffset: 12, as: UInt32.self)
    node.storeBytes(of: links, toByteOffset: 16, as: UInt64.self)
    node.storeBytes(of: key, toByteOffset: 24, as: UInt64.self)
    (node, links) = (node + MemoryLayout<Node>.stride, links &+ 1)
  }
}

#if _endian(big)
  #error("SiblingWriter needs the low half of a word to come first.")
#endif
