/// Values by a seeded 64-bit hash, which is taken for the thing that was hashed.
struct HashIndex<Value: BitwiseCopyable>: ~Copyable {
  private var hashes = ByteSet()
  private var values = Buffer<Value>()

  var isEmpty: Bool { values.isEmpty }

  mutating func reset() {
    guard !isEmpty else { return }
    hashes.reset()
    values.reset()
  }

  mutating func value(for hash: UInt64) -> Value? { hash.withBytes { hashes.index(of: $0) }.map { values[$0] } }

  mutating func set(_ value: Value, for hash: UInt64) {
    let (index, isNew) = hash.withBytes { hashes.insert($0) }
    if isNew { values.append(value) } else { values[index] = value }
  }
}

/// A value for each node of a tape. It grows as far as it is written.
struct NodeNotes<Value: BitwiseCopyable>: ~Copyable {
  private var values = Buffer<Value>()
  private let initial: Value

  init(_ initial: Value) { self.initial = initial }

  subscript(node: NodeID) -> Value {
    get { node.index < values.count ? values[node.index] : initial }
    set {
      if node.index >= values.count { values.append(initial, times: node.index + 1 - values.count) }
      values[node.index] = newValue
    }
  }
}
