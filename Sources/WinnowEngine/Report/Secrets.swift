import WinnowCore

/// Tells which values must stay out of reports and shown bodies: those that `SecretMarker` marked for their contract,
/// and members with a telling name.
extension Tape {
  mutating func isWithinSecret(_ node: NodeID, _ names: SecretNames) throws(Halt) -> Bool {
    var node = node
    while try !isSecret(node, names) {
      if node == .root { return false }
      node = parent(of: node)
    }
    return true
  }

  /// By the contract's marks, or by its name. The answer is kept on the node.
  mutating func isSecret(_ node: NodeID, _ names: SecretNames) throws(Halt) -> Bool {
    if self[node].state.contains(.secret) { return true }
    let container = self[parent(of: node)]
    guard node != .root, container.kind == .object || container.state.contains(.gathered) else { return false }
    if self[node].keyTraits.contains(.notSecret) { return false }
    let holdsNumber = self[node].kind.isNumber
    guard
      names.contains(try upstreamKey(of: node), holdsNumber: holdsNumber)
        || self[node].keyTraits.contains(.renamed) && names.contains(key(of: node), holdsNumber: holdsNumber)
    else {
      self[node].keyTraits.insert(.notSecret)
      return false
    }
    self[node].state.insert(.secret)
    return true
  }

  /// The body as it came, with each secret value replaced. The contract's secrets must have been marked.
  mutating func masked(_ names: SecretNames) throws(Halt) -> [UInt8] {
    var output: [UInt8] = []
    var copied = 0
    for node in (0..<nodes.count).lazy.map(NodeID.init(index:)) where Int(self[node].start) >= copied {
      guard try isSecret(node, names) || self[node].kind == .string && SecretNames.holdsJWT(transientText(of: node))
      else { continue }
      output += source.slice(copied, Int(self[node].start))
      output.appendJSON(SecretNames.mask)
      copied = Int(self[node].end)
    }
    return output + source.slice(copied, source.count)
  }
}
