import Foundation

/// A view of bytes that someone else owns, valid for the call that receives it. Its indexes are checked in every build.
///
/// SAFETY: only primitives such as the scanner use the `unchecked` forms, with offsets that they have compared with `count`.
@usableFromInline @frozen
package struct Bytes: RandomAccessCollection, BitwiseCopyable {
  @usableFromInline package let buffer: UnsafeBufferPointer<UInt8>

  @inlinable package init(_ buffer: UnsafeBufferPointer<UInt8>) { self.buffer = buffer }
  @inlinable package init(_ buffer: UnsafeMutableBufferPointer<UInt8>) { self.init(UnsafeBufferPointer(buffer)) }
  @inlinable @inline(always)
  package init(start: UnsafePointer<UInt8>? = nil, count: Int = 0) {
    buffer = UnsafeBufferPointer(start: start, count: count)
  }
  @inlinable package init(rebasing part: Slice<Bytes>) { self = part.base.slice(part.startIndex, part.endIndex) }

  @inlinable @inline(always) package var baseAddress: UnsafePointer<UInt8>? { buffer.baseAddress }
  @inlinable @inline(always) package var count: Int { buffer.count }
  @inlinable @inline(always) package var isEmpty: Bool { buffer.isEmpty }
  @inlinable @inline(always) package var startIndex: Int { 0 }
  @inlinable @inline(always) package var endIndex: Int { buffer.count }

  @inlinable package subscript(index: Int) -> UInt8 {
    @inline(always) get {
      precondition(UInt(bitPattern: index) < UInt(bitPattern: count))
      return buffer[index]
    }
  }

  @inlinable package subscript(unchecked index: Int) -> UInt8 { @inline(always) get { buffer[index] } }

  @inlinable @inline(always) package func makeIterator() -> UnsafeBufferPointer<UInt8>.Iterator {
    buffer.makeIterator()
  }

  @inlinable package func withContiguousStorageIfAvailable<Result>(
    _ body: (UnsafeBufferPointer<UInt8>) throws -> Result
  ) rethrows -> Result? {
    try body(buffer)
  }

  // Arrays copy through this, and would otherwise take a byte at a time.
  // swift-format-ignore: NoLeadingUnderscores
  @inlinable @inline(always)
  package func _copyContents(initializing target: UnsafeMutableBufferPointer<UInt8>) -> (
    UnsafeBufferPointer<UInt8>.Iterator, Int
  ) {
    buffer._copyContents(initializing: target)
  }

  @inlinable @inline(always)
  package func slice(_ start: Int, _ end: Int) -> Bytes {
    precondition(UInt(bitPattern: start) <= UInt(bitPattern: end) && UInt(bitPattern: end) <= UInt(bitPattern: count))
    return slice(unchecked: start, end)
  }

  @inlinable @inline(always)
  package func slice(unchecked start: Int, _ end: Int) -> Bytes {
    assert(start >= 0 && start <= end && end <= count)
    // As a number, an address needs no test for nil.
    let address = unsafeBitCast(baseAddress, to: Int.self) &+ start
    return Bytes(start: unsafeBitCast(address, to: UnsafePointer<UInt8>?.self), count: end &- start)
  }

  @inlinable @inline(always)
  package func load<Word: BitwiseCopyable>(_: Word.Type, at offset: Int) -> Word {
    precondition(offset >= 0 && offset <= count &- MemoryLayout<Word>.size)
    return load(Word.self, unchecked: offset)
  }

  @inlinable @inline(always)
  package func load<Word: BitwiseCopyable>(_: Word.Type, unchecked offset: Int) -> Word {
    assert(offset >= 0 && offset + MemoryLayout<Word>.size <= count)
    return UnsafeRawPointer(baseAddress.unsafelyUnwrapped).loadUnaligned(fromByteOffset: offset, as: Word.self)
  }

  /// Two words that together cover up to sixteen bytes, without reading past either end.
  @inlinable @inline(always)
  package var ends: (UInt64, UInt64) {
    if count >= 8 { return (load(UInt64.self, unchecked: 0), load(UInt64.self, unchecked: count &- 8)) }
    if count >= 4 { return (UInt64(load(UInt32.self, unchecked: 0)), UInt64(load(UInt32.self, unchecked: count &- 4))) }
    if count == 0 { return (0, 0) }
    return (UInt64(buffer[0]) | UInt64(buffer[count &>> 1]) &<< 8, UInt64(buffer[count &- 1]))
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
  package func hasPrefix(_ prefix: Bytes) -> Bool {
    count >= prefix.count && slice(unchecked: 0, prefix.count).equals(prefix)
  }

  @inlinable @inline(always)
  package func hasPrefix(_ text: StaticString) -> Bool { hasPrefix(text.bytes) }

  @inlinable package func offset(of byte: UInt8) -> Int? {
    guard let start = baseAddress, let found = memchr(start, CInt(byte), count) else { return nil }
    return UnsafeRawPointer(found) - UnsafeRawPointer(start)
  }

  /// The offset just past the first place that has these bytes.
  package func end(of part: Bytes) -> Int? {
    var start = 0
    while let first = part.first, let found = slice(start, count).offset(of: first) {
      if slice(start + found, count).hasPrefix(part) { return start + found + part.count }
      start += found + 1
    }
    return nil
  }

  package func holds(_ part: StaticString) -> Bool { end(of: part.bytes) != nil }

  /// The standard library's search is slow, since it is not specialized.
  package func holdsIgnoringCase(_ part: [UInt8]) -> Bool {
    guard let first = part.first?.lowercased, part.count <= count else { return part.isEmpty }
    return part.withBytes { part in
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
    return try copy.withUTF8 { bytes in Swift.Result { () throws(Failure) in try body(Bytes(bytes)) } }.get()
  }
}

extension StaticString {
  @inlinable package var bytes: Bytes { Bytes(start: utf8Start, count: utf8CodeUnitCount) }
}

extension [UInt8] {
  @inlinable @inline(always)
  package func withBytes<Result, Failure>(_ body: (Bytes) throws(Failure) -> Result) throws(Failure) -> Result {
    try withUnsafeBufferPointer { bytes throws(Failure) in try body(Bytes(bytes)) }
  }

  @inlinable package mutating func append(_ text: StaticString) { append(contentsOf: text.bytes) }

  /// Appends the digits of a number that is not negative.
  package mutating func append(decimal number: Int) {
    if number >= 10 { append(decimal: number / 10) }
    append(.digitZero + UInt8(number % 10))
  }
}
