import Foundation

/// A growable array without reference counts, uniqueness checks or, in release builds, bounds checks.
///
/// Its indexes come from the engine's own links, never from a body. Growing moves the elements.
struct Buffer<Element: BitwiseCopyable>: ~Copyable {
  private(set) var base: UnsafeMutablePointer<Element>
  private(set) var capacity = max(1, 128 / MemoryLayout<Element>.stride)
  private(set) var count = 0

  init() { base = Self.resized(nil, to: capacity) }

  deinit { free(base) }

  var isEmpty: Bool { count == 0 }
  var byteCount: Int { count &* MemoryLayout<Element>.stride }
  var all: UnsafeBufferPointer<Element> { UnsafeBufferPointer(start: base, count: count) }

  subscript(index: Int) -> Element {
    @inline(always) unsafeAddress {
      assert(index >= 0 && index < count)
      return UnsafePointer(base + index)
    }
    @inline(always) nonmutating unsafeMutableAddress {
      assert(index >= 0 && index < count)
      return base + index
    }
  }

  @inline(always)
  mutating func append(_ element: Element) {
    if _slowPath(count == capacity) { grow(toHold: count &+ 1) }
    _ = appendWithinCapacity(element)
  }

  /// Returns where it lies.
  @inline(always)
  mutating func appendWithinCapacity(_ element: Element) -> UnsafeMutablePointer<Element> {
    assert(count < capacity)
    let slot = base + count
    count &+= 1
    slot.initialize(to: element)
    return slot
  }

  /// `elements` must not lie in this buffer.
  @inline(always)
  mutating func append(contentsOf elements: UnsafeBufferPointer<Element>) {
    guard let source = elements.baseAddress else { return }
    if count &+ elements.count > capacity { grow(toHold: count &+ elements.count) }
    (base + count).initialize(from: source, count: elements.count)
    count &+= elements.count
  }

  mutating func append(_ element: Element, times: Int) {
    if count + times > capacity { grow(toHold: count + times) }
    (base + count).initialize(repeating: element, count: times)
    count += times
  }

  /// `write` returns how many elements it wrote.
  @inline(always)
  mutating func append(atMost limit: Int, _ write: (UnsafeMutablePointer<Element>) -> Int) {
    if count + limit > capacity { grow(toHold: count + limit) }
    count += write(base + count)
  }

  @inline(always)
  mutating func popLast() -> Element? {
    guard count > 0 else { return nil }
    count &-= 1
    return base[count]
  }

  mutating func truncate(to newCount: Int) { count = min(count, newCount) }

  /// Empties the buffer, and gives back the memory of an unusually large body.
  /// - Parameter retainedBytes: By default, enough that a megabyte of JSON allocates nothing.
  mutating func reset(keeping retainedBytes: Int = 4 << 20) {
    count = 0
    if capacity &* MemoryLayout<Element>.stride > retainedBytes { self = Buffer() }
  }

  @inline(never)
  mutating func grow(toHold needed: Int, atMost limit: Int = .max) {
    capacity = max(needed, min(limit, capacity * 2))
    base = Self.resized(base, to: capacity)
  }

  /// `realloc` remaps large blocks in place of copying them, so growing does not double a body's footprint.
  private static func resized(_ block: UnsafeMutableRawPointer?, to capacity: Int) -> UnsafeMutablePointer<Element> {
    guard let block = realloc(block, capacity * MemoryLayout<Element>.stride) else { abort() }
    return block.bindMemory(to: Element.self, capacity: capacity)
  }
}

/// A reference to an object that a contract keeps alive, without the reference counting that threads would fight over.
package struct Unretained<Object: AnyObject>: BitwiseCopyable {
  private let reference: Unmanaged<Object>

  package init(_ object: Object) { reference = .passUnretained(object) }

  package var object: Object { reference.takeUnretainedValue() }

  @inline(always)
  func use<Value, Failure>(_ body: (Object) throws(Failure) -> Value) throws(Failure) -> Value {
    try reference._withUnsafeGuaranteedRef { object in Result { () throws(Failure) in try body(object) } }.get()
  }
}
