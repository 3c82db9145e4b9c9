import WinnowCore

extension Filter {
  /// The body with its secrets masked, also those that any of the contracts names. Nil if it is not JSON.
  package func masked(_ body: [UInt8], under contracts: [Contract] = [], by masker: Masker = .standard) -> [UInt8]? {
    var options = FilterOptions()
    (options.maxDepth, options.mode) = (Self.depthLimit, .clean)
    var (secrets, seen) = ([NodeID](), Set<ObjectIdentifier>())
    for contract in contracts where contract.hasSecrets && seen.insert(ObjectIdentifier(contract)).inserted {
      let found = work(on: body, contract, options) { walker, root throws(Halt) in
        let marker = SecretMarker(budget: walker.budget, names: masker.rules.names)
        try marker.mark(body: root, &walker.tape, &walker.shapes)
        return (0..<walker.tape.nodes.count).map(NodeID.init(index:)).filter { walker.tape[$0].state.contains(.secret) }
      }
      guard case .success(let nodes) = found else { return nil }
      secrets += nodes
    }
    return try? work(on: body, nil, options) { walker, _ throws(Halt) -> [UInt8]? in
      // Nothing tells which part of other text is a secret.
      guard walker.tape.preamble != .lines, walker.tape.preamble != .bareText else { return nil }
      for node in secrets where node.index < walker.tape.nodes.count { walker.tape[node].state.insert(.secret) }
      return try walker.tape.masked(by: masker)
    }.get()
  }
}
