import WinnowCore

/// The pointer that a library hands back to a callback. SAFETY: the object must outlive the handle that is given it.
func context(of object: AnyObject) -> UnsafeMutableRawPointer { Unmanaged.passUnretained(object).toOpaque() }

func owner<Object: AnyObject>(_ type: Object.Type, of context: UnsafeMutableRawPointer?) -> Object? {
  context.map { Unmanaged<Object>.fromOpaque($0).takeUnretainedValue() }
}

/// Spares the reference count, for an object that nothing can release while the library is on the stack.
@inline(always) @discardableResult
func withOwner<Object: AnyObject, Result>(
  _ type: Object.Type, of context: UnsafeMutableRawPointer?, _ body: (Object) -> Result
) -> Result? {
  context.map { Unmanaged<Object>.fromOpaque($0)._withUnsafeGuaranteedRef(body) }
}

/// The data that a library passes to a callback. SAFETY: it is valid until that callback returns.
@inline(always)
func withSpan<Result>(_ start: UnsafePointer<CChar>?, _ count: Int, _ body: (Span<UInt8>) -> Result) -> Result {
  let bytes = Bytes(start: UnsafeRawPointer(start)?.assumingMemoryBound(to: UInt8.self), count: count)
  return body(bytes.buffer.span)
}
