import CLinux
import Foundation
import WinnowCore

/// A growable array without reference counts, uniqueness checks or, in release builds, bounds checks.
///
/// Whatever grows with a body belongs in one of these, since their growth draws on the memory budget.
///
/// SAFETY: `base` holds `count` elements and has room for `capacity`. Indexes come from the engine's own links, never
/// from a body. Growing moves the elements, which ends the life of any pointer or view into them.
struct Buffer<Element: BitwiseCopyable>: ~Copyable {
  private(set) var base: UnsafeMutablePointer<Element>
  private(set) var capacity = Self.initialCapacity
  private(set) var count = 0

  init() { base = Self.resized(nil, to: capacity) }

  deinit {
    if capacity > Self.initialCapacity { MemoryMeter.release(Self.size(of: capacity &- Self.initialCapacity)) }
    free(base)
  }

  private static var initialCapacity: Int { max(1, 128 / MemoryLayout<Element>.stride) }
  private static func size(of count: Int) -> Int { count &* MemoryLayout<Element>.stride }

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
    if _slowPath(count &+ limit > capacity) { grow(toHold: count + limit) }
    let written = write(base + count)
    assert(written <= limit)
    count &+= written
  }

  /// Counts the elements that were written behind the last one, through `base`.
  mutating func adopt(upTo newCount: Int) {
    assert(newCount >= count && newCount <= capacity)
    count = newCount
  }

  @inline(always)
  mutating func popLast() -> Element? {
    guard count > 0 else { return nil }
    count &-= 1
    return base[count]
  }

  func sort(from start: Int = 0, by precedes: (Element, Element) -> Bool) {
    assert(start <= count)
    var elements = UnsafeMutableBufferPointer(start: base + start, count: count - start)
    elements.sort(by: precedes)
  }

  mutating func truncate(to newCount: Int) { count = min(count, newCount) }

  /// Empties the buffer, and gives back the memory of an unusually large body.
  /// - Parameter retainedBytes: By default, enough that a megabyte of JSON allocates nothing.
  mutating func reset(keeping retainedBytes: Int = 4 << 20) {
    count = 0
    if capacity &* MemoryLayout<Element>.stride > retainedBytes { self = Buffer() }
  }

  /// Makes room ahead of appending, so that what does not fit the memory budget is never taken.
  @inline(always)
  mutating func makeRoom(for more: Int) throws(Halt) {
    if _slowPath(count &+ more > capacity) { try growWithinBudget(toHold: count &+ more) }
  }

  @inline(never)
  private mutating func growWithinBudget(toHold needed: Int) throws(Halt) {
    let larger = capacity(toHold: needed)
    try MemoryMeter.request(Self.size(of: larger - capacity))
    (base, capacity) = (Self.resized(base, to: larger), larger)
  }

  @inline(never)
  mutating func grow(toHold needed: Int) {
    guard needed > capacity, case let larger = capacity(toHold: needed) else { return }
    MemoryMeter.record(Self.size(of: larger - capacity))
    (base, capacity) = (Self.resized(base, to: larger), larger)
  }

  /// Spare room counts against the budget, so a large buffer takes less of it.
  private func capacity(toHold needed: Int) -> Int {
    max(needed, capacity + (Self.size(of: capacity) < 4 << 20 ? capacity : capacity / 4))
  }

  /// `realloc` remaps large blocks in place of copying them, so growing does not double a body's footprint.
  private static func resized(_ block: UnsafeMutableRawPointer?, to capacity: Int) -> UnsafeMutablePointer<Element> {
    guard let block = realloc(block, capacity * MemoryLayout<Element>.stride) else { abort() }
    #if os(Linux)
      // glibc keeps the smaller blocks that were freed, in each thread's own heap, and the budget does not count those.
      if size(of: capacity) >= 4 << 20 { malloc_trim(0) }
    #endif
    return block.bindMemory(to: Element.self, capacity: capacity)
  }
}

extension Buffer<UInt8> {
  var bytes: Bytes { Bytes(all) }

  @inline(always)
  mutating func append(contentsOf bytes: Bytes) { append(contentsOf: bytes.buffer) }

  @inline(always)
  mutating func append(bytesOf number: some FixedWidthInteger) {
    number.withBytes { append(contentsOf: $0) }
  }
}
