import WinnowCore

/// A hash of byte strings, seeded anew in each process so that no upstream can choose keys that collide.
struct SeededHash: BitwiseCopyable {
  private let first: UInt64
  private let second: UInt64

  static let shared = SeededHash(first: .random(in: 0 ... .max), second: .random(in: 0 ... .max))

  @inline(always)
  func callAsFunction(_ bytes: Bytes) -> UInt64 {
    var state = second &+ UInt64(truncatingIfNeeded: bytes.count) &* 0x9E37_79B9_7F4A_7C15
    var rest = bytes
    while rest.count > 16 {
      state = fold(rest.load(UInt64.self, at: 0) ^ first, rest.load(UInt64.self, at: 8) ^ state) ^ second
      rest = rest.slice(16, rest.count)
    }
    let (head, tail) = rest.ends
    return fold(head ^ first, tail ^ state)
  }

  /// Mixed once more, so that its low bits alone can pick a slot.
  @inline(always)
  func mixed(_ bytes: Bytes) -> UInt64 { fold(self(bytes), 0x9E37_79B9_7F4A_7C15) }

  @inline(always)
  func short(_ bytes: Bytes) -> UInt32 { UInt32(truncatingIfNeeded: mixed(bytes)) }

  /// A hash of two numbers, in their order.
  @inline(always)
  func callAsFunction(_ left: UInt64, _ right: UInt64) -> UInt64 { fold(left ^ first, right ^ second) }

  @inline(always)
  private func fold(_ left: UInt64, _ right: UInt64) -> UInt64 {
    let product = left.multipliedFullWidth(by: right)
    return product.high ^ product.low
  }
}

/// A set of byte strings that numbers them in the order they came.
struct ByteSet: ~Copyable {
  struct Entry {
    let start: Int
    let count: UInt32
    let hash: UInt32
  }

  /// The read-only side of a set.
  ///
  /// SAFETY: it is valid until the set changes. Slots are masked, and hold only indexes of entries.
  struct View: BitwiseCopyable {
    fileprivate let hash: SeededHash
    fileprivate let slots: UnsafePointer<Int32>
    fileprivate let mask: Int
    fileprivate let entries: UnsafePointer<Entry>
    fileprivate let storage: UnsafePointer<UInt8>

    @inline(always)
    func index(of bytes: Bytes) -> Int? {
      let index = Int(slots[slot(for: bytes, hash.short(bytes))])
      return index < 0 ? nil : index
    }

    /// The slot that holds `bytes`, or the empty one where they belong.
    @inline(always)
    fileprivate func slot(for bytes: Bytes, _ hash: UInt32) -> Int {
      var slot = Int(truncatingIfNeeded: hash) & mask
      while slots[slot] >= 0 {
        let entry = entries[Int(slots[slot])]
        if entry.hash == hash, bytes.equals(Bytes(start: storage + entry.start, count: Int(entry.count))) {
          break
        }
        slot = (slot &+ 1) & mask
      }
      return slot
    }
  }

  private let hash = SeededHash.shared
  private var slots = Buffer<Int32>()
  private var entries = Buffer<Entry>()
  private var storage = Buffer<UInt8>()

  init() { slots.append(-1, times: 16) }

  var count: Int { entries.count }
  var byteCount: Int { slots.byteCount + entries.byteCount + storage.byteCount }

  @inline(always)
  var view: View {
    View(hash: hash, slots: slots.base, mask: slots.count &- 1, entries: entries.base, storage: storage.base)
  }

  func index(of bytes: Bytes) -> Int? { view.index(of: bytes) }

  /// Valid until the set changes.
  subscript(index: Int) -> Bytes {
    storage.bytes.slice(entries[index].start, entries[index].start &+ Int(entries[index].count))
  }

  @discardableResult
  mutating func insert(_ bytes: Bytes) -> (index: Int, isNew: Bool) {
    let hash = hash.short(bytes)
    let slot = view.slot(for: bytes, hash)
    if slots[slot] >= 0 { return (Int(slots[slot]), false) }
    let index = entries.count
    slots[slot] = Int32(truncatingIfNeeded: index)
    entries.append(Entry(start: storage.count, count: bytes.count.narrow, hash: hash))
    storage.append(contentsOf: bytes)
    if entries.count &* Self.spread > slots.count { makeRoom(for: entries.count) }
    return (index, true)
  }

  /// Takes time in proportion to `expected`, not to what the set held before.
  mutating func reset(expecting expected: Int = 0) {
    entries.reset()
    storage.reset()
    makeRoom(for: expected)
  }

  /// Slots per entry. Sparse tables keep the probe loop predictable.
  private static var spread: Int { 4 }

  private mutating func makeRoom(for expected: Int) {
    var size = 16
    while size < expected * Self.spread { size *= 2 }
    slots.reset()
    slots.append(-1, times: size)
    for index in 0..<entries.count {
      var slot = Int(truncatingIfNeeded: entries[index].hash) & (size - 1)
      while slots[slot] >= 0 { slot = (slot + 1) & (size - 1) }
      slots[slot] = Int32(truncatingIfNeeded: index)
    }
  }
}

extension FixedWidthInteger {
  /// Lets a number be a key of a `ByteSet`.
  @inline(always)
  func withBytes<Result>(_ body: (Bytes) -> Result) -> Result {
    withUnsafeBytes(of: self) { body(Bytes($0.assumingMemoryBound(to: UInt8.self))) }
  }
}
