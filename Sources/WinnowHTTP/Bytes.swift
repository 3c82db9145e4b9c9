import Foundation
import WinnowCore

extension UInt8 {
  @inlinable package static var carriageReturn: UInt8 { 0x0D }

  /// A space or a tab.
  @inlinable package var isBlank: Bool { self == 0x20 || self == 0x09 }

  /// `tchar` (RFC 9110 §5.6.2), as one bit for each ASCII code.
  var isToken: Bool {
    if (self | 0x20) &- UInt8(ascii: "a") < 26 { return true }
    let bits: UInt64 = self < 64 ? 0x03FF_6CFA_0000_0000 : 0x57FF_FFFF_C7FF_FFFE
    return self < 128 && bits &>> UInt64(self) & 1 == 1
  }
}

extension Collection<UInt8> {
  @inlinable package func equalsIgnoringCase(_ other: some Collection<UInt8>) -> Bool {
    count == other.count && startsIgnoringCase(with: other)
  }

  @inlinable package func equalsIgnoringCase(_ text: StaticString) -> Bool { equalsIgnoringCase(text.bytes) }

  @inlinable package func startsIgnoringCase(with prefix: some Collection<UInt8>) -> Bool {
    withBytes { bytes in
      prefix.withBytes { bytes.count >= $0.count && bytes.slice(0, $0.count).equalsIgnoringCase($0) }
    }
  }

  /// The value of a run of decimal digits that is short enough not to overflow.
  @inlinable package var decimalValue: Int? {
    guard (1...18).contains(count), allSatisfy({ $0.isDigit }) else { return nil }
    return reduce(0) { $0 * 10 + Int($1 - .digitZero) }
  }

  @inlinable package var lowercased: [UInt8] { map(\.lowercased) }
}

extension BidirectionalCollection<UInt8> {
  /// Without the spaces and tabs at either end.
  @inlinable package var trimmed: SubSequence {
    var rest = drop(while: \.isBlank)
    while rest.last?.isBlank == true { rest.removeLast() }
    return rest
  }
}

/// What the HTTP parsers are made of.
extension Bytes {
  /// Removes and returns the first line with its line end, if all of it is here.
  @inlinable package mutating func takeLine() -> Bytes? { offset(of: .newline).map { take($0 + 1) } }

  /// Removes and returns up to so many bytes.
  @inlinable package mutating func take(_ limit: Int) -> Bytes {
    let taken = slice(0, Swift.min(limit, count))
    self = slice(taken.count, count)
    return taken
  }

  @inline(__always) mutating func take(while belongs: (UInt8) -> Bool) -> Bytes {
    var length = 0
    while length < count, belongs(self[length]) { length &+= 1 }
    return take(length)
  }

  /// Without a final LF or CRLF.
  @inline(always) var withoutLineEnd: Bytes {
    guard count > 0, self[count &- 1] == .newline else { return self }
    return slice(0, count &- (count > 1 && self[count &- 2] == .carriageReturn ? 2 : 1))
  }
}
