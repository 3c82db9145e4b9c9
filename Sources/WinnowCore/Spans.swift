// Bytes cross between modules as a `Span`, which the compiler keeps from outliving its owner. `Array.span` needs
// macOS 26, so spans are made here from buffer pointers, whose `span` every system has.

extension Collection<UInt8> {
  @inlinable @inline(always)
  package func withSpan<Result, Failure>(_ body: (Span<UInt8>) throws(Failure) -> Result) throws(Failure) -> Result {
    try withBytes { bytes in Swift.Result { () throws(Failure) in try body(bytes.buffer.span) } }.get()
  }

  @inlinable package func withBytes<Result>(_ body: (Bytes) -> Result) -> Result {
    withContiguousStorageIfAvailable { body(Bytes($0)) } ?? Array(self).withUnsafeBufferPointer { body(Bytes($0)) }
  }
}

extension Span<UInt8> {
  @inlinable @inline(always)
  package func withBytes<Result, Failure>(_ body: (Bytes) throws(Failure) -> Result) throws(Failure) -> Result {
    try withUnsafeBufferPointer { bytes throws(Failure) in try body(Bytes(bytes)) }
  }
}

extension [UInt8] {
  @inlinable package init(copying bytes: Span<UInt8>) { self = bytes.withUnsafeBufferPointer { Array($0) } }

  @inlinable package mutating func append(copying bytes: Span<UInt8>) {
    bytes.withUnsafeBufferPointer { append(contentsOf: $0) }
  }
}
