import WinnowCore

/// The members or items of containers, as hashes by which an edited item can be recognised.
struct Parts: ~Copyable {
  /// How much a value says about which thing holds it.
  enum Role: UInt8 { case flag, plain, text, name }

  struct Part {
    /// Of its key. An item has none, and goes by its value.
    let key: UInt64
    /// Of its key and its value.
    let hash: UInt64
    let role: Role
    let kind: Node.Kind
    /// Whether it lies one level further down.
    let isNested: Bool

    var isTelling: Bool { !isNested && (role == .name || role == .text) }
  }

  enum Key: UInt8 { case name, reference, state, other }

  private(set) var all = Buffer<Part>()
  private var keys = HashIndex<Key>()

  private static let names: [StaticString] = [
    "code", "email", "guid", "href", "id", "key", "label", "line", "name", "number", "path", "sku", "slug", "title",
    "uri", "url", "uuid",
  ]
  /// Text under these is shared by unrelated things, or changes with every edit.
  private static let states: [StaticString] = [
    "at", "category", "color", "colour", "currency", "date", "kind", "level", "mode", "priority", "role", "size",
    "state", "status", "time", "type", "unit",
  ]

  mutating func truncate(to count: Int) { all.truncate(to: count) }

  /// Returns where the container's parts lie.
  mutating func append(_ container: NodeID, of values: inout ComparedTape, _ budget: Budget) throws(Halt) -> Range<Int>
  {
    let start = all.count
    for child in values.tape.children(of: container) {
      let key = try append(child, under: nil, &values, budget)
      guard values.tape[container].kind == .object else { continue }
      for inner in values.tape.children(of: child) { _ = try append(inner, under: key, &values, budget) }
    }
    return start..<all.count
  }

  /// The same, in the order of their keys.
  mutating func appendSorted(_ container: NodeID, of values: inout ComparedTape, _ budget: Budget) throws(Halt)
    -> Range<Int>
  {
    let range = try append(container, of: &values, budget)
    all.sort(from: range.lowerBound) { $0.key < $1.key }
    return range
  }

  private mutating func append(_ node: NodeID, under outer: UInt64?, _ values: inout ComparedTape, _ budget: Budget)
    throws(Halt) -> UInt64
  {
    try budget.spend(16)
    let (value, kind) = (try values.hash(node, budget), values.tape[node].kind)
    let isMember = values.tape[values.tape.parent(of: node)].kind == .object
    let own = isMember ? values.keyHash(node) : value
    var role = Role.plain
    if kind == .boolean || kind == .null || kind != .integer && values.tape.spelling(of: node).count <= 2 {
      role = .flag
    } else if !kind.isContainer {
      switch isMember ? classify(values.tape.key(of: node), hash: own) : .other {
      case .name: role = outer == nil ? .name : .text
      case .reference: role = .text
      case .other: role = kind == .string ? .text : .plain
      case .state: break
      }
    }
    let key = outer.map { SeededHash.shared($0, own) } ?? own
    all.append(Part(key: key, hash: SeededHash.shared(key, value), role: role, kind: kind, isNested: outer != nil))
    return key
  }

  /// `name` says which thing this is. `authorName` may do so too, or be the same in another.
  private mutating func classify(_ key: Bytes, hash: UInt64) -> Key {
    if let known = keys.value(for: hash) { return known }
    var found = Key.other
    if let word = NameWords(key).last {
      if Self.names.contains(where: { key.spells($0, at: word) }) { found = word.lowerBound <= 1 ? .name : .reference }
      if Self.states.contains(where: { key.spells($0, at: word) }) { found = .state }
    }
    keys.set(found, for: hash)
    return found
  }
}
