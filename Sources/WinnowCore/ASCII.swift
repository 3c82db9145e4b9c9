extension UInt8 {
  @inlinable package static var space: UInt8 { UInt8(ascii: " ") }
  @inlinable package static var quote: UInt8 { UInt8(ascii: "\"") }
  @inlinable package static var backslash: UInt8 { UInt8(ascii: "\\") }
  @inlinable package static var slash: UInt8 { UInt8(ascii: "/") }
  @inlinable package static var comma: UInt8 { UInt8(ascii: ",") }
  @inlinable package static var colon: UInt8 { UInt8(ascii: ":") }
  @inlinable package static var period: UInt8 { UInt8(ascii: ".") }
  @inlinable package static var minus: UInt8 { UInt8(ascii: "-") }
  @inlinable package static var plus: UInt8 { UInt8(ascii: "+") }
  @inlinable package static var newline: UInt8 { UInt8(ascii: "\n") }
  @inlinable package static var digitZero: UInt8 { UInt8(ascii: "0") }
  @inlinable package static var openBrace: UInt8 { UInt8(ascii: "{") }
  @inlinable package static var closeBrace: UInt8 { UInt8(ascii: "}") }
  @inlinable package static var openBracket: UInt8 { UInt8(ascii: "[") }
  @inlinable package static var closeBracket: UInt8 { UInt8(ascii: "]") }

  @inlinable @inline(always) package var isDigit: Bool { self &- .digitZero < 10 }
  @inlinable @inline(always) package var isLetter: Bool { (self | 0x20) &- UInt8(ascii: "a") < 26 }
  @inlinable @inline(always) package var isInWord: Bool { isLetter || isDigit || isAny(of: "-._") }
  @inlinable @inline(always) package var lowercased: UInt8 { self &- UInt8(ascii: "A") < 26 ? self | 0x20 : self }

  @inlinable @inline(always)
  package func isAny(of characters: StaticString) -> Bool { characters.bytes.contains { $0 == self } }

  @inlinable @inline(always) package var hexValue: UInt8? {
    if isDigit { return self &- .digitZero }
    let offset = (self | 0x20) &- UInt8(ascii: "a")
    return offset < 6 ? offset &+ 10 : nil
  }
}
