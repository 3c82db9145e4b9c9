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
