extension UInt8 {
  @inlinable public static var space: UInt8 { UInt8(ascii: " ") }
  @inlinable public static var quote: UInt8 { UInt8(ascii: "\"") }
  @inlinable public static var backslash: UInt8 { UInt8(ascii: "\\") }
  @inlinable public static var slash: UInt8 { UInt8(ascii: "/") }
  @inlinable public static var comma: UInt8 { UInt8(ascii: ",") }
  @inlinable public static var colon: UInt8 { UInt8(ascii: ":") }
  @inlinable public static var period: UInt8 { UInt8(ascii: ".") }
  @inlinable public static var minus: UInt8 { UInt8(ascii: "-") }
  @inlinable public static var plus: UInt8 { UInt8(ascii: "+") }
  @inlinable public static var newline: UInt8 { UInt8(ascii: "\n") }
  @inlinable public static var digitZero: UInt8 { UInt8(ascii: "0") }
  @inlinable public static var openBrace: UInt8 { UInt8(ascii: "{") }
  @inlinable public static var closeBrace: UInt8 { UInt8(ascii: "}") }
  @inlinable public static var openBracket: UInt8 { UInt8(ascii: "[") }
  @inlinable public static var closeBracket: UInt8 { UInt8(ascii: "]") }

  @inlinable public var isDigit: Bool { self &- .digitZero < 10 }
  @inlinable public var isLetter: Bool { lowercased &- UInt8(ascii: "a") < 26 }
  @inlinable public var lowercased: UInt8 { self &- UInt8(ascii: "A") < 26 ? self | 0x20 : self }

  @inlinable public var hexValue: UInt8? {
    if isDigit { return self &- .digitZero }
    let offset = (self | 0x20) &- UInt8(ascii: "a")
    return offset < 6 ? offset &+ 10 : nil
  }
}
