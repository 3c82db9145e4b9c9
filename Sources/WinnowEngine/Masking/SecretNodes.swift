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
  mutating func isSecret(_ node: NodeID, _ names: @autoclosure () -> SecretNames) throws(Halt) -> Bool {
    if self[node].state.contains(.secret) { return true }
    guard node != .root, case let container = self[parent(of: node)] else { return false }
    if container.kind == .array, !container.state.contains(.gathered) { return followsSecretName(node, names()) }
    if self[node].keyTraits.contains(.notSecret) { return false }
    let (value, names) = (self[node].kind.asNamedValue, names())
    guard
      namesSecret(try upstreamKey(of: node), holding: value, names)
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

  /// The items of a list repeat their keys, so each is judged once.
  private mutating func namesSecret(_ key: Bytes, holding value: SecretNames.Value, _ names: SecretNames) -> Bool {
    if plainNames.isEmpty { plainNames.append(0, times: 128) }
    let hash = hash(key)
    let slot = Int(hash & 127)
    if plainNames[slot] == hash { return false }
    // A name that is harmless over text is so over anything.
    if names.contains(key, holding: .text) { return names.contains(key, holding: value) }
    plainNames[slot] = hash
    return false
  }

  /// Headers, variables and validation errors name a value beside it, as in `{"name": "PASSWORD", "value": "…"}`.
  private func isNamedSecretBeside(_ node: NodeID, _ names: SecretNames) -> Bool {
    func ends(_ member: NodeID, in word: StaticString) -> Bool { key(of: member).endsIgnoringCase(with: word) }
    guard self[parent(of: node)].kind == .object, ends(node, in: "value") || ends(node, in: "input") else {
      return false
    }
    return children(of: parent(of: node), includingRemoved: true).prefix(16).contains { other in
      ["name", "key", "field", "loc"].contains { ends(other, in: $0) } && spelling(of: other).count < 200
        && names.contains(spelling(of: other), holding: self[node].kind.asNamedValue)
    }
  }

  /// A command's arguments have a value after its flag, and a list of pairs or of headers has one after its name.
  private func followsSecretName(_ item: NodeID, _ names: @autoclosure () -> SecretNames) -> Bool {
    let (before, list) = (NodeID(index: item.index - 1), parent(of: item))
    guard self[before].kind == .string, self[before].next == item, case let name = spelling(of: before), name.count < 48
    else { return false }
    let isPair =
      list != .root && self[list].firstChild == before && self[item].next == .root
      && self[parent(of: list)].kind == .array
    let isHeader = name[1] != name[1].lowercased && spelling(of: item).contains { $0.isDigit || $0 == .space }
    return (isPair || isHeader || name[1] == .minus && !name.contains(UInt8(ascii: "=")))
      && names().contains(name, holding: .text)
  }

  /// Whether a scalar, which the body spells so, may be a recording's mask.
  mutating func isMask(_ node: NodeID, spelled spelling: Bytes, _ names: SecretNames) -> Bool {
    if spelling.first == .quote { return Mask.isHeld(in: spelling.dropLast().text) }
    let isNumber = [1, 9].contains(spelling.prefix(while: \.isDigit).count)
    return (isNumber || spelling.equals("false")) && (try? isWithinSecret(node, names)) == true
  }

  /// The body as it came, with each secret replaced. The contract's secrets must have been marked.
  mutating func masked(by masker: Masker, depth: Int = 0) throws(Halt) -> [UInt8] {
    var output: [UInt8] = []
    output.reserveCapacity(source.count)
    var (copied, endOfSecret, endOfDeclared) = (0, 0, 0)
    let names = masker.rules.names
    for node in (0..<nodes.count).lazy.map(NodeID.init(index:)) where Int(self[node].start) >= copied {
      let (isDeclared, isInSecret) = (self[node].state.contains(.secret), Int(self[node].start) < endOfSecret)
      if node != .root, self[parent(of: node)].kind == .object, let span = upstreamKeySpan(of: node) {
        let key = key(of: node)
        // Inside a secret, an app needs the names of fields, and any other key may be a part of it.
        var isField: Bool {
          key.count <= 32 && !key.contains(where: \.isDigit) && key.contains { $0.isLetter && $0 == $0.lowercased }
        }
        if let masked = isInSecret && !isField ? masker.hiding(key, depth: depth) : masker.text(key, depth: depth) {
          output += source.slice(copied, Int(span.start) - 1) + JSONNode.string(masked.text).serialized
          copied = Int(span.start + span.count) + 1
        }
      }
      if isDeclared { endOfDeclared = max(endOfDeclared, Int(self[node].end)) }
      // An app must still read a token's `expires_at`.
      let isFact =
        isInSecret && self[node].start >= endOfDeclared && self[parent(of: node)].kind == .object
        && SecretNames.isFact(key(of: node))
      let isSecret = try isInSecret && !isFact ? true : self.isSecret(node, names)
      if isSecret { endOfSecret = max(endOfSecret, Int(self[node].end)) }
      guard let mask = mask(for: node, isSecret: isSecret, isDeclared: isDeclared, masker, depth) else { continue }
      output += source.slice(copied, Int(self[node].start)) + mask.serialized
      copied = Int(self[node].end)
    }
    output += source.slice(copied, source.count)
    return output
  }

  /// A keyed mask has the type of its value, so that an app can still decode the body.
  /// - Parameter isDeclared: Whether the contract says so. A flag such as `hasPassword` only has a secret's name.
  private mutating func mask(for node: NodeID, isSecret: Bool, isDeclared: Bool, _ masker: Masker, _ depth: Int)
    -> JSONNode?
  {
    let (kind, spelling) = (self[node].kind, spelling(of: node))
    if kind == .string, case let text = transientText(of: node) {
      return (isSecret ? masker.hiding(text, depth: depth) : masker.text(text, depth: depth)).map { .string($0.text) }
    }
    guard isSecret || kind.isNumber && masker.holdsKnownSecret(spelling) else { return nil }
    guard case .keyed = masker.mask else { return .string(Mask.stars) }
    guard kind.isNumber, !spelling.equals("0") else { return kind == .boolean && isDeclared ? .bool(false) : nil }
    return JSONNode(.number(masker.mask.hash(of: spelling).prefix(9).text + (kind == .decimal ? ".0" : "")))
  }
}

extension Node.Kind {
  fileprivate var asNamedValue: SecretNames.Value { self == .string ? .text : isNumber ? .number : .other }
}
