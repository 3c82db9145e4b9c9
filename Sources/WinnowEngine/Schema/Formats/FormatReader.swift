import WinnowCore

/// A position in a string that is being read against a grammar. Each format adds its productions as an extension.
///
/// SAFETY: `index` only grows from zero, and is compared with the length before each read.
struct FormatReader {
  let text: Bytes
  var index = 0

  init(_ text: Bytes) { self.text = text }

  /// Whether the production succeeds and leaves nothing unread.
  @inline(__always)
  static func readsAll(_ text: Bytes, with production: (inout FormatReader) -> Bool) -> Bool {
    var reader = FormatReader(text)
    return production(&reader) && reader.isAtEnd
  }

  var isAtEnd: Bool { index >= text.count }

  /// The next byte, or NUL at the end: no grammar here asks for NUL.
  var next: UInt8 { isAtEnd ? 0 : text[unchecked: index] }

  @inline(__always)
  mutating func take(where test: (UInt8) -> Bool) -> Bool {
    guard !isAtEnd, test(text[unchecked: index]) else { return false }
    index &+= 1
    return true
  }

  @inline(__always)
  mutating func take(_ character: Unicode.Scalar) -> Bool { take { $0 == character.value } }

  mutating func take(word: StaticString) -> Bool { take(word.bytes) }

  mutating func take(_ word: Bytes) -> Bool {
    guard text.slice(index, text.count).hasPrefix(word) else { return false }
    index &+= word.count
    return true
  }

  /// Takes a letter, which is given in lower case, in either case.
  @inline(__always)
  mutating func take(letter: Unicode.Scalar) -> Bool { take { $0.lowercased == letter.value } }

  /// Returns how many bytes it passed.
  @inline(__always) @discardableResult
  mutating func skip(while test: (UInt8) -> Bool) -> Int {
    let start = index
    var end = start
    while end < text.count, test(text[unchecked: end]) { end &+= 1 }
    index = end
    return end &- start
  }

  @inline(__always) @discardableResult
  mutating func skip(_ allowed: ByteClass) -> Int {
    let start = index
    ByteClass.table.withUnsafeBufferPointer { table in
      @inline(always) func classes(_ offset: Int) -> ByteClass { table[Int(text[unchecked: index &+ offset])] }
      // Four bytes of one class pass together.
      while index <= text.count &- 4,
        !classes(0).intersection(classes(1)).intersection(classes(2)).intersection(classes(3)).isDisjoint(with: allowed)
      {
        index &+= 4
      }
      skip { !table[Int($0)].isDisjoint(with: allowed) }
    }
    return index &- start
  }

  mutating func skipHex() -> Int { skip(.hex) }

  /// A number of exactly this many digits.
  @inline(__always)
  mutating func number(digits: Int, in range: ClosedRange<Int>) -> Int? {
    var value = 0
    for _ in 0..<digits {
      guard next.isDigit else { return nil }
      value = value &* 10 &+ Int(next &- .digitZero)
      index &+= 1
    }
    return range.contains(value) ? value : nil
  }
}

/// The character sets of the grammars. A byte is in several.
struct ByteClass: OptionSet {
  let rawValue: UInt16

  static var hex: Self { Self(rawValue: 1 << 0) }
  static var scheme: Self { Self(rawValue: 1 << 1) }
  /// RFC 3986's `unreserved` and `sub-delims`.
  static var host: Self { Self(rawValue: 1 << 2) }
  static var colon: Self { Self(rawValue: 1 << 3) }
  /// What a path, query or fragment may hold.
  static var path: Self { Self(rawValue: 1 << 4) }
  /// RFC 5322's `atext`.
  static var atom: Self { Self(rawValue: 1 << 5) }
  static var base64: Self { Self(rawValue: 1 << 6) }
  /// Letters, digits and the underscore.
  static var word: Self { Self(rawValue: 1 << 7) }
  static var bracket: Self { Self(rawValue: 1 << 8) }
  static var nonASCII: Self { Self(rawValue: 1 << 9) }

  fileprivate static let table: [ByteClass] = (UInt8.min ... .max).map { byte in
    var classes: ByteClass = byte < 0x80 ? [] : .nonASCII
    if byte.isLetter || byte.isDigit { classes = [.scheme, .host, .atom, .base64, .word] }
    if byte.hexValue != nil { classes.insert(.hex) }
    let symbols: [(ByteClass, String)] = [
      (.scheme, "+-."), (.host, "-._~!$&'()*+,;="), (.colon, ":"), (.path, "@/?"), (.atom, "!#$%&'*+-/=?^_`{|}~"),
      (.base64, "+/"), (.word, "_"), (.bracket, "[]"),
    ]
    for (member, characters) in symbols where characters.utf8.contains(byte) { classes.insert(member) }
    return classes.isDisjoint(with: [.host, .colon]) ? classes : classes.union(.path)
  }
}
