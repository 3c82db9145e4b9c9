import WinnowCore

/// One byte string for each JSON value, the same for values that JSON Schema calls equal: `1.0` and `1`, or objects
/// whose members differ in order. Equality, `enum`, uniqueness and references all rest on it.
extension Tape {
  /// A string's form is its text. Every other form is built in `form`, and begins with a byte that UTF-8 never uses.
  @inline(always)
  mutating func canonical(_ node: Int, using form: inout Buffer<UInt8>) throws(Halt) -> Bytes {
    if self[node].kind == .string { return try text(of: node) }
    form.truncate(to: 0)
    form.append(0xFF)
    appendCanonical(node, to: &form)
    return form.all
  }

  /// Appends a form that ends unambiguously, so that several can be joined.
  mutating func appendCanonical(_ node: Int, to form: inout Buffer<UInt8>) {
    switch self[node].kind {
    case .null: form.append(UInt8(ascii: "n"))
    case .boolean: form.append(UInt8(ascii: isTrue(node) ? "t" : "f"))
    case .integer, .decimal:
      let number = ExactNumber(spelling(of: node))
      form.append(number.isNegative ? .minus : .plus)
      withUnsafeBytes(of: number.exponent) { form.append(contentsOf: $0.assumingMemoryBound(to: UInt8.self)) }
      for digit in number.digits { form.append(digit) }
      form.append(UInt8(ascii: "e"))
      form.append(terminated: number.enormousExponent)
    case .string:
      form.append(.quote)
      form.append(terminated: transientText(of: node))
    case .array:
      form.append(.openBracket)
      for item in children(of: node) { appendCanonical(item, to: &form) }
      form.append(.closeBracket)
    case .object:
      form.append(.openBrace)
      let start = sortedMembers.count
      defer { sortedMembers.truncate(to: start) }
      for member in children(of: node) { sortedMembers.append(member) }
      var members = UnsafeMutableBufferPointer(start: sortedMembers.base + start, count: sortedMembers.count - start)
      members.sort { key(of: $0).lexicographicallyPrecedes(key(of: $1)) }
      for index in start..<sortedMembers.count {
        let member = sortedMembers[index]
        form.append(.quote)
        form.append(terminated: key(of: member))
        appendCanonical(member, to: &form)
      }
      form.append(.closeBrace)
    }
  }
}

extension Buffer<UInt8> {
  fileprivate mutating func append(terminated text: Bytes) {
    append(contentsOf: text)
    append(0xFE)
  }
}
