import WinnowCore

/// The addresses of a tape's parts. A loop that writes to nodes keeps one, or would read them anew after each write.
///
/// SAFETY: it is valid until the tape is scanned onto or stores anything.
struct TapeView {
  static var recentCount: Int { 128 }

  let nodes: UnsafeMutableBufferPointer<Node>
  /// By the numbers in key tags.
  let keyHashes: UnsafeBufferPointer<UInt64>
  /// By the hash of its key, the member that was walked last. A rule on an object finds its operands here.
  let recent: UnsafeMutablePointer<NodeID>
  let source: Bytes
  let arena: Bytes
  let convertsKeys: Bool

  subscript(node: NodeID) -> Node {
    @inline(always) unsafeAddress { UnsafePointer(address(of: node)) }
    @inline(always) nonmutating unsafeMutableAddress { address(of: node) }
  }

  @inline(always)
  private func address(of node: NodeID) -> UnsafeMutablePointer<Node> {
    assert(node.index < nodes.count)
    return nodes.baseAddress.unsafelyUnwrapped + node.index
  }

  /// The body or the arena, and the place in it.
  @inline(always)
  private func locate(_ offset: UInt32) -> (bytes: Bytes, start: Int) {
    _fastPath(Int(offset) < source.count) ? (source, Int(offset)) : (arena, Int(offset) &- source.count)
  }

  /// The same as that of a `KeyName` for its name.
  @inline(always)
  func keyHash(of member: NodeID) -> UInt64 {
    let number = self[member].keyTag.number
    if _fastPath(number != nil), let number { return keyHashes[number] }
    let (bytes, start) = locate(self[member].keyStart)
    return Self.hash(ofKey: bytes.slice(start, start &+ Int(self[member].keyLength)), convertsKeys)
  }

  @inline(never)
  private static func hash(ofKey key: Bytes, _ converts: Bool) -> UInt64 {
    converts ? SnakeCase.hash(ofKey: key) : KeyName(key).hash
  }

  @inline(always)
  func hasStraySpace(_ string: NodeID) -> Bool {
    let (bytes, start) = locate(self[string].start)
    return bytes.hasStraySpace(inStringAt: start, count: Int(self[string].end &- self[string].start))
  }

  subscript(recent keyHash: UInt64) -> NodeID {
    @inline(always) get { recent[Int(truncatingIfNeeded: keyHash) & (Self.recentCount - 1)] }
    @inline(always) nonmutating set { recent[Int(truncatingIfNeeded: keyHash) & (Self.recentCount - 1)] = newValue }
  }
}
