import WinnowCore

/// The inside of a JSON string (RFC 8259 §7): finding its end, and converting between its spelling and its text.
enum StringSyntax {
  /// Finds the closing quote of a string that is plain text up to `start`, or else a control character that is not
  /// escaped. It validates and classifies the scalars in the same pass, so that most need no second look.
  @inline(never)
  static func scan(_ input: Bytes, from start: Int) throws(Halt) -> (quote: Int, traits: Node.Traits) {
    var at = start
    var traits: Node.Traits = []
    var seen: ScalarTraits = []
    var marks: UInt32 = 0
    var hiddenEnd = 0
    var previous =
      input[unchecked: at &- 1] == .quote ? Neighbour.edge : Neighbour(value: UInt32(input[unchecked: at &- 1]))
    let hex = HexTable.shared

    @inline(always)
    func pass(_ scalar: Scalar) {
      at &+= scalar.width
      guard _fastPath(scalar.value != Scalar.invalid) else { return traits.formUnion([.malformed, .suspect]) }
      let found = ScalarTraits.of(scalar.value)
      if _slowPath(found.contains(.hidden)) {
        let isFirstOfRun = at &- scalar.width != hiddenEnd
        if isFirstOfRun, !evidentlyStays(scalar.value, after: previous, before: at, of: input) {
          traits.insert(.suspect)
        }
        hiddenEnd = at
        return
      }
      seen.formUnion(found)
      previous = Neighbour(value: scalar.value)
      marks = (marks &+ 1) & found.markMask
      if _slowPath(marks > 4) { traits.insert(.suspect) }
    }

    while true {
      guard at < input.count else { throw .syntax(expected: .closingQuote, offset: at.narrow) }
      let byte = input[unchecked: at]
      if byte >= 0x7F {
        // A word's letters have one width, and a loop for each keeps the branches few.
        let start = at
        if byte < 0xE0 {
          while let scalar = twoBytes(input.word(padded: at)) { pass(scalar) }
        } else {
          while let scalar = threeBytes(input.word(padded: at)) { pass(scalar) }
        }
        if at == start { pass(utf8(input, at: at)) }
      } else if byte == .backslash {
        traits.insert(.escaped)
        let scalar = escape(input, at: at, hex)
        if scalar.width == 0 { throw .syntax(expected: .escape, offset: at.narrow) }
        pass(scalar)
        while let unit = hex.codeUnit(input, at: at), unit >> 11 != 0x1B { pass(Scalar(value: unit, width: 6)) }
      } else if byte == .quote || byte < .space {
        break
      } else {
        // Between words of other scripts a lone space is not worth a vector.
        (at, marks) = (at &+ 1, 0)
        if at < input.count, input[unchecked: at].isPlainText { at = input.endOfPlainText(from: at) }
        previous = Neighbour(value: UInt32(input[unchecked: at &- 1]))
      }
    }
    if seen.contains(.whitespace) { traits.insert(.loose) }
    if seen.contains(.composable) { traits.insert(.composable) }
    return (at, traits)
  }

  /// Whether a run of hidden scalars is needed where it stands, as the joiners of emoji and of many scripts are.
  /// - Parameter end: Where the spelling of the first one ends.
  @inline(never)
  private static func evidentlyStays(_ first: UInt32, after before: Neighbour, before end: Int, of input: Bytes) -> Bool
  {
    var (scalars, count, at, after) = (SIMD4(repeating: first), 1, end, Neighbour.edge)
    while case let byte = input.byte(at: at), byte != .quote {
      let next =
        byte == .backslash
        ? escape(input, at: at, .shared) : byte < 0x80 ? Scalar(value: UInt32(byte), width: 1) : utf8(input, at: at)
      guard next.value != Scalar.invalid, case let traits = ScalarTraits.of(next.value) else { return false }
      // Other whitespace may become a space, and so another neighbour.
      if traits.contains(.whitespace), next.value != 0x20 { return false }
      guard traits.contains(.hidden) else {
        after = Neighbour(value: next.value)
        break
      }
      guard count < HiddenRun.longest else { return false }
      (scalars[count], count, at) = (next.value, count &+ 1, at &+ next.width)
    }
    var run = HiddenRun(before: before, after: after)
    for index in 0..<count {
      guard run.needs(scalars[index]) else { return false }
      run.keep(scalars[index])
    }
    return true
  }

  private struct Scalar {
    static var invalid: UInt32 { .max }
    let value: UInt32
    let width: Int
  }

  @inline(always)
  private static func utf8(_ input: Bytes, at: Int) -> Scalar {
    let word = input.word(padded: at)
    if let scalar = threeBytes(word) ?? twoBytes(word) { return scalar }
    let value = (word & 0x07) << 18 | (word >> 8 & 0x3F) << 12 | (word >> 16 & 0x3F) << 6 | word >> 24 & 0x3F
    if word & 0xC0C0_C0F8 == 0x8080_80F0, value >= 0x10000, value <= 0x10FFFF { return Scalar(value: value, width: 4) }
    return Scalar(value: word & 0xFF == 0x7F ? 0x7F : Scalar.invalid, width: 1)
  }

  @inline(always)
  private static func twoBytes(_ word: UInt32) -> Scalar? {
    let value = (word & 0x1F) << 6 | word >> 8 & 0x3F
    return word & 0xC0E0 == 0x80C0 && value >= 0x80 ? Scalar(value: value, width: 2) : nil
  }

  @inline(always)
  private static func threeBytes(_ word: UInt32) -> Scalar? {
    let value = (word & 0x0F) << 12 | (word >> 8 & 0x3F) << 6 | word >> 16 & 0x3F
    return word & 0xC0C0F0 == 0x8080E0 && value >= 0x800 && value >> 11 != 0x1B ? Scalar(value: value, width: 3) : nil
  }

  /// The escape at `at`, with a width of 0 if there is no such escape.
  @inline(always)
  private static func escape(_ input: Bytes, at: Int, _ hex: HexTable) -> Scalar {
    if let unit = hex.codeUnit(input, at: at) {
      if unit >> 11 != 0x1B { return Scalar(value: unit, width: 6) }
      guard unit < 0xDC00, let low = hex.codeUnit(input, at: at &+ 6), low >> 10 == 0x37 else {
        return Scalar(value: Scalar.invalid, width: 6)
      }
      return Scalar(value: 0x10000 &+ (unit & 0x3FF) << 10 &+ low & 0x3FF, width: 12)
    }
    let letter = at &+ 1 < input.count ? input[unchecked: at &+ 1] : 0
    switch letter {
    case .quote, .backslash, .slash: return Scalar(value: UInt32(letter), width: 2)
    case UInt8(ascii: "n"): return Scalar(value: 0x0A, width: 2)
    case UInt8(ascii: "r"): return Scalar(value: 0x0D, width: 2)
    case UInt8(ascii: "t"): return Scalar(value: 0x09, width: 2)
    case UInt8(ascii: "b"): return Scalar(value: 0x08, width: 2)
    case UInt8(ascii: "f"): return Scalar(value: 0x0C, width: 2)
    default: return Scalar(value: 0, width: 0)
    }
  }

  /// Each byte's value as a hex digit, or -1. A branch for each digit would be mispredicted half of the time.
  private struct HexTable: @unchecked Sendable {
    static let shared = HexTable()

    /// SAFETY: it is indexed only by a byte, and never written to after `init`.
    private let values = UnsafeMutablePointer<Int32>.allocate(capacity: 256)

    private init() { for byte in UInt8.min ... .max { values[Int(byte)] = byte.hexValue.map(Int32.init) ?? -1 } }

    /// Reads `\uXXXX`.
    @inline(always)
    func codeUnit(_ input: Bytes, at: Int) -> UInt32? {
      guard at &+ 6 <= input.count, UInt16(littleEndian: input.load(UInt16.self, unchecked: at)) == 0x755C else {
        return nil
      }
      @inline(always) func digit(_ place: Int) -> Int32 {
        values[Int(input[unchecked: at &+ 5 &- place])] &<< (4 &* place)
      }
      let unit = digit(3) | digit(2) | digit(1) | digit(0)
      return unit < 0 ? nil : UInt32(unit)
    }
  }

  /// Appends the text of content that `scan` accepted. A lone surrogate becomes U+FFFD.
  static func unescape(_ content: Bytes, into output: inout Buffer<UInt8>) {
    let hex = HexTable.shared
    // SAFETY: no escape is shorter than what it stands for, so `written` never passes `at`.
    output.append(atMost: content.count) { text in
      var (at, written) = (0, 0)
      while at < content.count {
        assert(written <= at)
        if content[unchecked: at] == .backslash {
          let scalar = escape(content, at: at, hex)
          at &+= max(1, scalar.width)
          written &+= encode(scalar.value == Scalar.invalid ? 0xFFFD : scalar.value, to: text + written)
        } else if var piece = content.wordUpToBackslash(at: at) {
          // Whole words go on without waiting for their count, which is the slow part.
          while piece.count == 8, let next = content.wordUpToBackslash(at: at &+ 8) {
            UnsafeMutableRawPointer(text).storeBytes(of: piece.word, toByteOffset: written, as: UInt64.self)
            (at, written, piece) = (at &+ 8, written &+ 8, next)
          }
          UnsafeMutableRawPointer(text).storeBytes(of: piece.word, toByteOffset: written, as: UInt64.self)
          (at, written) = (at &+ piece.count, written &+ piece.count)
        } else {
          text[written] = content[unchecked: at]
          (at, written) = (at &+ 1, written &+ 1)
        }
      }
      return written
    }
  }

  /// Appends those parts of a string's content that spell `text`, so that escapes and malformed bytes stay as they came.
  /// Appends nothing, and returns false, unless leaving out scalars is enough, and joins no broken pieces into a new one.
  static func append(_ content: Bytes, reducedTo text: Bytes, to output: inout [UInt8]) -> Bool {
    let (hex, before) = (HexTable.shared, output.count)
    var (at, read, copied) = (0, 0, 0)
    var (endsBroken, joins) = (false, false)
    while at < content.count {
      let byte = content[unchecked: at]
      let scalar =
        byte == .backslash
        ? escape(content, at: at, hex) : byte < 0x80 ? Scalar(value: UInt32(byte), width: 1) : utf8(content, at: at)
      let isBroken = scalar.value == Scalar.invalid || scalar.value == 0xFFFD
      if isBroken, endsBroken, copied == at { joins = true }
      var next = read
      if read < text.count, text.nextScalar(at: &next) == (isBroken ? 0xFFFD : scalar.value) {
        (read, endsBroken) = (next, isBroken)
      } else if isBroken {
        endsBroken = true
      } else {
        output.append(contentsOf: content.slice(unchecked: copied, at))
        copied = at &+ scalar.width
      }
      at &+= max(1, scalar.width)
    }
    output.append(contentsOf: content.slice(unchecked: copied, content.count))
    if read < text.count || joins { output.removeLast(output.count - before) }
    return read == text.count && !joins
  }

  /// Writes a scalar as UTF-8, and returns its width.
  @inline(always)
  private static func encode(_ scalar: UInt32, to bytes: UnsafeMutablePointer<UInt8>) -> Int {
    @inline(always)
    func put(_ lead: UInt32, tails: Int) -> Int {
      bytes[0] = UInt8(truncatingIfNeeded: lead | scalar &>> (6 &* tails))
      for index in 0..<tails {
        bytes[tails &- index] = 0x80 | UInt8(truncatingIfNeeded: scalar &>> (6 &* index) & 0x3F)
      }
      return tails &+ 1
    }
    // Each call has constant arguments, so its loop unrolls.
    if scalar < 0x800 { return scalar < 0x80 ? put(0, tails: 0) : put(0xC0, tails: 1) }
    return scalar < 0x10000 ? put(0xE0, tails: 2) : put(0xF0, tails: 3)
  }

  /// Appends text as a string literal, escaping only what JSON requires.
  static func quote(_ text: Bytes, into output: inout Buffer<UInt8>) {
    output.append(.quote)
    var copied = 0
    var at = text.endOfUnescaped(from: 0)
    while at < text.count {
      defer { at = text.endOfUnescaped(from: at + 1) }
      let byte = text[at]
      output.append(contentsOf: text.slice(unchecked: copied, at))
      copied = at
      if byte < .space {
        copied += 1
        for byte in JSONEscape(UInt16(byte)) { output.append(byte) }
      } else {
        output.append(.backslash)
      }
    }
    output.append(contentsOf: text.slice(unchecked: copied, text.count))
    output.append(.quote)
  }
}

extension Bytes {
  /// The four bytes at `offset`, the first lowest, with zeros past the end.
  @inline(always)
  fileprivate func word(padded offset: Int) -> UInt32 {
    if _fastPath(offset &+ 4 <= count) { return UInt32(littleEndian: load(UInt32.self, unchecked: offset)) }
    return lastWord(from: offset)
  }

  /// SAFETY: it reads nothing before `offset`, where a value in the arena may have no memory.
  @inline(never)
  private func lastWord(from offset: Int) -> UInt32 {
    var (word, index) = (UInt32(0), count)
    while index > offset { (word, index) = (word << 8 | UInt32(self[unchecked: index &- 1]), index &- 1) }
    return word
  }
}
