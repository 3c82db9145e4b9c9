/// Values by a seeded 64-bit hash, which is taken for the thing that was hashed.
struct HashIndex<Value: BitwiseCopyable>: ~Copyable {
  /// Indexes of entries, or -1. Their count is a power of two, and at most half of them are in use.
  private var slots = Buffer<Int32>()
  private var entries = Buffer<(hash: UInt64, value: Value)>()

  init() { slots.append(-1, times: 32) }

  var isEmpty: Bool { entries.isEmpty }

  mutating func reset() {
    guard !isEmpty else { return }
    entries.truncate(to: 0)
    spread(over: 32)
  }

  func value(for hash: UInt64) -> Value? {
    let index = Int(slots[slot(for: hash)])
    return index < 0 ? nil : entries[index].value
  }

  mutating func set(_ value: Value, for hash: UInt64) {
    let slot = slot(for: hash)
    guard slots[slot] < 0 else { return entries[Int(slots[slot])].value = value }
    slots[slot] = Int32(truncatingIfNeeded: entries.count)
    entries.append((hash, value))
    if entries.count * 2 > slots.count { spread(over: slots.count * 4) }
  }

  @inline(always)
  private func slot(for hash: UInt64) -> Int {
    var slot = Int(truncatingIfNeeded: (hash &* 0x9E37_79B9_7F4A_7C15) >> 32) & (slots.count &- 1)
    while slots[slot] >= 0, entries[Int(slots[slot])].hash != hash { slot = (slot &+ 1) & (slots.count &- 1) }
    return slot
  }

  private mutating func spread(over count: Int) {
    slots.truncate(to: 0)
    slots.append(-1, times: count)
    for index in 0..<entries.count { slots[slot(for: entries[index].hash)] = Int32(truncatingIfNeeded: index) }
  }
}
