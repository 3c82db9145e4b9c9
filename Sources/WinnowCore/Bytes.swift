import Foundation

/// A view of bytes that someone else owns, valid for the call that receives it.
///
/// SAFETY: callers keep their offsets within `count`, which debug builds check.
@usableFromInline package typealias Bytes = UnsafeBufferPointer<UInt8>

extension Bytes {
  @inlinable @inline(always)
  package func slice(_ start: Int, _ end: Int) -> Bytes {
    assert(start >= 0 && start <= end && end <= count)
    // As a number, an address needs no test for nil.
    let address = unsafeBitCast(baseAddress, to: Int.self) &+ start
    return Bytes(start: unsafeBitCast(address, to: UnsafePointer<UInt8>?.self), count: end &- start)
  }

  @inlinable @inline(always)
  package func load<Word: BitwiseCopyable>(_: Word.Type, at offset: Int) -> Word {
    assert(offset >= 0 && offset + MemoryLayout<Word>.size <= count)
    return UnsafeRawPointer(baseAddress.unsafelyUnwrapped).loadUnaligned(fromByteOffset: offset, as: Word.self)
  }

  /// Two words that together cover up to sixteen bytes, without reading past either end.
  @inlinable @inline(always)
  package var ends: (UInt64, UInt64) {
    if count >= 8 { return (load(UInt64.self, at: 0), load(UInt64.self, at: count &- 8)) }
    if count >= 4 { return (UInt64(load(UInt32.self, at: 0)), UInt64(load(UInt32.self, at: count &- 4))) }
    if count == 0 { return (0, 0) }
    return (UInt64(self[0]) | UInt64(self[count &>> 1]) &<< 8, UInt64(self[count &- 1]))
  }

  @inlinable @inline(always)
  package func equals(_ other: Bytes) -> Bool {
    guard count == other.count else { return false }
    if count <= 16 { return ends == other.ends }
    return memcmp(baseAddress.unsafelyUnwrapped, other.baseAddress.unsafelyUnwrapped, count) == 0
  }

  @inlinable @inline(always)
  package func equals(_ text: StaticString) -> Bool { equals(text.bytes) }

  @inlinable @inline(always)
  package func hasPrefix(_ prefix: Bytes) -> Bool { count >= prefix.count && slice(0, prefix.count).equals(prefix) }

  @inlinable @inline(always)
  package func hasPrefix(_ text: StaticString) -> Bool { hasPrefix(text.bytes) }

  @inlinable package func offset(of byte: UInt8) -> Int? {
    guard let start = baseAddress, let found = memchr(start, CInt(byte), count) else { return nil }
    return UnsafeRawPointer(found) - UnsafeRawPointer(start)
  }

  /// The standard library's search is slow, since it is not specialized.
  package func holdsIgnoringCase(_ part: [UInt8]) -> Bool {
    guard let first = part.first?.lowercased, part.count <= count else { return part.isEmpty }
    return part.withUnsafeBufferPointer { part in
      (0...count - part.count).contains {
        self[$0].lowercased == first && slice($0, $0 + part.count).equalsIgnoringCase(part)
      }
    }
  }

  /// Only ASCII letters have a case here.
  @inlinable @inline(always)
  package func equalsIgnoringCase(_ other: Bytes) -> Bool {
    count == other.count && (equals(other) || indices.allSatisfy { self[$0].lowercased == other[$0].lowercased })
  }

  @inlinable @inline(always)
  package func equalsIgnoringCase(_ text: StaticString) -> Bool { equalsIgnoringCase(text.bytes) }
}

extension Collection<UInt8> {
  @inlinable package var text: String { String(decoding: self, as: UTF8.self) }
}

extension String {
  @inlinable @inline(always)
  package func withBytes<Result, Failure>(_ body: (Bytes) throws(Failure) -> Result) throws(Failure) -> Result {
    var copy = self
    return try copy.withUTF8 { bytes in Swift.Result { () throws(Failure) in try body(bytes) } }.get()
  }
}

extension StaticString {
  @inlinable package var bytes: Bytes { Bytes(start: utf8Start, count: utf8CodeUnitCount) }
}

extension [UInt8] {
  @inlinable package mutating func append(_ text: StaticString) { append(contentsOf: text.bytes) }

  /// Appends the digits of a number that is not negative.
  package mutating func append(decimal number: Int) {
    if number >= 10 { append(decimal: number / 10) }
    append(.digitZero + UInt8(number % 10))
  }
}
