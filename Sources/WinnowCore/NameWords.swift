/// The words of a name, as ranges of its bytes: `x-APIKey2` has `x`, `API`, `Key` and `2`.
///
/// A word ends at a change of case, between letters and digits, and at any other ASCII byte.
package struct NameWords: Sequence, IteratorProtocol {
  private enum Kind { case upper, lower, digit, separator }

  private let name: Bytes
  private var position = 0

  package init(_ name: Bytes) { self.name = name }

  package mutating func next() -> Range<Int>? {
    while position < name.count, kind(at: position) == .separator { position += 1 }
    guard position < name.count else { return nil }
    let start = position
    let first = kind(at: start)
    skip(first)
    if first == .upper, kind(at: position) == .lower {
      // The last capital of `APIKey` begins the next word, but `IDs` is one word.
      let isPlural = name[position] == UInt8(ascii: "s") && kind(at: position + 1) != .lower
      if position - start == 1 || isPlural { skip(.lower) } else { position -= 1 }
    }
    return start..<position
  }

  package var last: Range<Int>? { reduce(nil) { $1 } }

  private mutating func skip(_ wanted: Kind) {
    while kind(at: position) == wanted { position += 1 }
  }

  private func kind(at index: Int) -> Kind {
    guard index < name.count else { return .separator }
    let byte = name[index]
    if byte.isLetter { return byte == byte.lowercased ? .lower : .upper }
    return byte.isDigit ? .digit : byte < 0x80 ? .separator : .lower
  }
}

extension Bytes {
  /// Whether the range holds this lowercase word, in any case, with or without a plural `s`.
  package func spells(_ word: StaticString, at range: Range<Int>) -> Bool {
    let extra = range.count - word.utf8CodeUnitCount
    guard extra == 0 || extra == 1 && self[range.upperBound - 1].lowercased == UInt8(ascii: "s") else { return false }
    return holds(word, at: range.lowerBound)
  }

  package func endsIgnoringCase(with letters: StaticString) -> Bool {
    count >= letters.utf8CodeUnitCount && holds(letters, at: count - letters.utf8CodeUnitCount)
  }

  /// Whether these lowercase letters stand at the offset, in any case.
  func holds(_ letters: StaticString, at offset: Int) -> Bool {
    let letters = letters.bytes
    return offset + letters.count <= count && letters.indices.allSatisfy { self[offset + $0].lowercased == letters[$0] }
  }
}
