import Foundation

/// A view of bytes that someone else owns, valid for the call that receives it.
public typealias Bytes = UnsafeBufferPointer<UInt8>

extension UInt8 {
  @inlinable public static var carriageReturn: UInt8 { 0x0D }
  @inlinable public static var lineFeed: UInt8 { 0x0A }

  /// A space or a tab.
  @inlinable public var isBlank: Bool { self == 0x20 || self == 0x09 }

  @inlinable var folded: UInt8 { self &- UInt8(ascii: "A") < 26 ? self | 0x20 : self }

  /// `tchar` (RFC 9110 §5.6.2), as one bit for each ASCII code.
  var isToken: Bool {
    let bits: UInt64 = self < 64 ? 0x03FF_6CFA_0000_0000 : 0x57FF_FFFF_C7FF_FFFE
    return self < 128 && bits &>> UInt64(self) & 1 == 1
  }
}

extension StaticString {
  @inlinable public var bytes: Bytes { Bytes(start: utf8Start, count: utf8CodeUnitCount) }
}

extension Collection<UInt8> {
  @inlinable public func equalsIgnoringCase(_ other: some Collection<UInt8>) -> Bool {
    count == other.count && startsIgnoringCase(with: other)
  }

  @inlinable public func equalsIgnoringCase(_ text: StaticString) -> Bool { equalsIgnoringCase(text.bytes) }

  @inlinable public func startsIgnoringCase(with prefix: some Collection<UInt8>) -> Bool {
    starts(with: prefix) { $0.folded == $1.folded }
  }

  /// The value of a run of decimal digits that is short enough not to overflow.
  @inlinable public var decimalValue: Int? {
    guard (1...18).contains(count), allSatisfy({ $0 &- UInt8(ascii: "0") < 10 }) else { return nil }
    return reduce(0) { $0 * 10 + Int($1 - UInt8(ascii: "0")) }
  }

  @inlinable public var lowercased: [UInt8] { map(\.folded) }
  @inlinable public var text: String { String(decoding: self, as: UTF8.self) }
}

extension BidirectionalCollection<UInt8> {
  /// Without the spaces and tabs at either end.
  @inlinable public var trimmed: SubSequence {
    var rest = drop(while: \.isBlank)
    while rest.last?.isBlank == true { rest.removeLast() }
    return rest
  }
}

extension Bytes {
  /// Removes and returns the first line with its line end, if all of it is here.
  public mutating func takeLine() -> Bytes? {
    guard let start = baseAddress, let end = memchr(start, CInt(UInt8.lineFeed), count) else { return nil }
    return take(UnsafeRawPointer(end) - UnsafeRawPointer(start) + 1)
  }

  /// Removes and returns up to so many bytes.
  public mutating func take(_ limit: Int) -> Bytes {
    defer { self = Bytes(rebasing: dropFirst(limit)) }
    return Bytes(rebasing: prefix(limit))
  }

  /// Without a final LF or CRLF.
  var withoutLineEnd: Bytes {
    guard last == .lineFeed else { return self }
    return Bytes(rebasing: dropLast(count > 1 && self[count - 2] == .carriageReturn ? 2 : 1))
  }
}

extension [UInt8] {
  @inlinable public mutating func append(_ text: StaticString) { append(contentsOf: text.bytes) }

  /// Appends the digits of a number that is not negative.
  public mutating func append(decimal number: Int) {
    if number >= 10 { append(decimal: number / 10) }
    append(UInt8(ascii: "0") + UInt8(number % 10))
  }
}
