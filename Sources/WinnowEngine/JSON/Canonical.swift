import WinnowCore

/// One byte string for each JSON value, the same for values that JSON Schema calls equal: `1.0` and `1`, or objects
/// whose members differ in order. Equality, `enum`, uniqueness and references all rest on it, and
/// `ValueHasher` is its hash.
extension Tape {
  /// A string's form is its text. Every other form begins with a byte that UTF-8 never uses, and is valid until the
  /// next one is made.
  @inline(always)
  mutating func canonical(_ node: NodeID) throws(Halt) -> Bytes {
    if self[node].kind == .string { return try text(of: node) }
    canonicalForm.truncate(to: 0)
    canonicalForm.append(0xFF)
    try appendCanonical(node)
    return canonicalForm.bytes
  }

  @inline(always)
  mutating func canonical(_ node: NodeID, _ budget: Budget) throws(Halt) -> Bytes {
    let value = try canonical(node)
    try budget.spend(value.count &* 2)
    return value
  }

  mutating func areEqual(_ first: NodeID, _ second: NodeID, _ budget: Budget) throws(Halt) -> Bool {
    canonicalForm.truncate(to: 0)
    try appendCanonical(first)
    let middle = canonicalForm.count
    try appendCanonical(second)
    try budget.spend(canonicalForm.count * 2)
    return canonicalForm.bytes.slice(0, middle).equals(canonicalForm.bytes.slice(middle, canonicalForm.count))
  }

  /// Appends a form that ends unambiguously, so that several can be joined.
  private mutating func appendCanonical(_ node: NodeID) throws(Halt) {
    try canonicalForm.makeRoom(for: 16)
    switch self[node].kind {
    case .null: canonicalForm.append(UInt8(ascii: "n"))
    case .boolean: canonicalForm.append(UInt8(ascii: isTrue(node) ? "t" : "f"))
    case .integer, .decimal:
      let number = ExactNumber(spelling(of: node))
      canonicalForm.append(number.isNegative ? .minus : .plus)
      canonicalForm.append(bytesOf: number.exponent)
      for digit in number.digits { canonicalForm.append(digit) }
      canonicalForm.append(UInt8(ascii: "e"))
      canonicalForm.append(terminated: number.enormousExponent)
    case .string:
      let text = transientText(of: node)
      canonicalForm.append(.quote)
      canonicalForm.append(terminated: text)
    case .array:
      canonicalForm.append(.openBracket)
      for item in children(of: node) { try appendCanonical(item) }
      canonicalForm.append(.closeBracket)
    case .object:
      canonicalForm.append(.openBrace)
      let start = sortedMembers.count
      defer { sortedMembers.truncate(to: start) }
      for member in children(of: node) { sortedMembers.append(member) }
      sortedMembers.sort(from: start) { key(of: $0).lexicographicallyPrecedes(key(of: $1)) }
      for index in start..<sortedMembers.count {
        let member = sortedMembers[index]
        canonicalForm.append(.quote)
        canonicalForm.append(terminated: key(of: member))
        try appendCanonical(member)
      }
      canonicalForm.append(.closeBrace)
    }
  }
}

extension Buffer<UInt8> {
  fileprivate mutating func append(terminated text: Bytes) {
    append(contentsOf: text)
    append(0xFE)
  }
}
