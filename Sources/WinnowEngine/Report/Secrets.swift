import WinnowCore

/// What takes the place of a secret in a body.
package enum MaskStyle {
  /// One string, whatever the secret was.
  case whole
  /// A value of the same type, so that an app can still decode the body. `inText` masks a part of any other string.
  case keepingTypes(inText: (Bytes) -> [UInt8]?)
}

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
    let value = self[node].kind.asNamedValue
    guard
      names.contains(try upstreamKey(of: node), holding: value)
        || self[node].keyTraits.contains(.renamed) && names.contains(key(of: node), holding: value)
        || visibleKey(of: node)?.withBytes({ names.contains($0, holding: value) }) == true
        || isNamedSecretBeside(node, names)
    else {
      self[node].keyTraits.insert(.notSecret)
      return false
    }
    self[node].state.insert(.secret)
    return true
  }

  /// Lists of headers and variables name a value beside it, as in `{"name": "DB_PASSWORD", "value": "…"}`.
  private mutating func isNamedSecretBeside(_ node: NodeID, _ names: SecretNames) -> Bool {
    guard self[parent(of: node)].kind == .object, key(of: node).equalsIgnoringCase("value") else { return false }
    let value = self[node].kind.asNamedValue
    for other in children(of: parent(of: node), includingRemoved: true).prefix(16) where self[other].kind == .string {
      guard key(of: other).equalsIgnoringCase("name") || key(of: other).equalsIgnoringCase("key") else { continue }
      if names.contains(transientText(of: other), holding: value) { return true }
    }
    return false
  }

  /// Whether a value is what `MaskStyle.keepingTypes` writes.
  mutating func isMask(_ node: NodeID, _ names: SecretNames) -> Bool {
    if self[node].kind == .string { return transientText(of: node).elementsEqual(SecretNames.mask.utf8) }
    guard !self[node].kind.isContainer, case let spelling = spelling(of: node),
      spelling.equals("0") || spelling.equals("0.0") || spelling.equals("false")
    else { return false }
    return (try? isWithinSecret(node, names)) == true
  }

  /// The body as it came, with each secret value replaced. The contract's secrets must have been marked.
  mutating func masked(_ names: SecretNames, _ style: MaskStyle) throws(Halt) -> [UInt8] {
    var output: [UInt8] = []
    var (copied, endOfSecret) = (0, 0)
    for node in (0..<nodes.count).lazy.map(NodeID.init(index:)) where Int(self[node].start) >= copied {
      let isDeclared = self[node].state.contains(.secret)
      var isSecret =
        Int(self[node].start) < endOfSecret
        || self[node].kind == .string && SecretNames.holdsJWT(transientText(of: node))
        || self[node].kind == .integer && names.values.contains { $0.elementsEqual(spelling(of: node)) }
      if !isSecret { isSecret = try self.isSecret(node, names) }
      if isSecret { endOfSecret = max(endOfSecret, Int(self[node].end)) }
      guard let mask = mask(for: node, isSecret: isSecret, isDeclared: isDeclared, names, style) else { continue }
      output += source.slice(copied, Int(self[node].start))
      output += mask.serialized
      copied = Int(self[node].end)
    }
    output += source.slice(copied, source.count)
    // A known value can be a key too.
    for value in names.values {
      output.replace([.quote] + value + [.quote], with: JSONNode.string(SecretNames.mask).serialized)
    }
    return output
  }

  /// - Parameter isDeclared: Whether the contract says so. A flag such as `hasPassword` only has a secret's name.
  private mutating func mask(
    for node: NodeID, isSecret: Bool, isDeclared: Bool, _ names: SecretNames, _ style: MaskStyle
  ) -> JSONNode? {
    guard case .keepingTypes(let inText) = style else {
      if isSecret { return .string(SecretNames.mask) }
      return self[node].kind == .string ? names.masking(inText: transientText(of: node)).map { .string($0.text) } : nil
    }
    switch self[node].kind {
    case .string where !isSecret: return inText(transientText(of: node)).map { .string($0.text) }
    case .string:
      // An empty page token ends a list, and OAuth clients refuse a `token_type` that they do not know.
      let text = transientText(of: node)
      return text.isEmpty || text.equals("Bearer") || text.equals("bearer") ? nil : .string(SecretNames.mask)
    case .integer: return isSecret ? .integer(0) : nil
    case .decimal: return isSecret ? JSONNode(.number("0.0")) : nil
    case .boolean: return isDeclared ? .bool(false) : nil
    case .null, .array, .object: return nil
    }
  }
}

extension Node.Kind {
  fileprivate var asNamedValue: SecretNames.Value { self == .string ? .text : isNumber ? .number : .other }
}
