import WinnowCore
import WinnowEngine

/// The bodies of one endpoint. After the first few it keeps only those that show something new, so that a long
/// recording fits in memory and its draft still accepts every body.
struct Samples {
  private(set) var bodies: [JSONNode] = []
  /// A hash for each kind of value that has been seen at each place.
  private var seen: Set<Int> = []

  mutating func add(_ body: JSONNode) {
    let known = seen.count
    note(body, at: 0, depth: 0)
    if bodies.count < 20 || seen.count > known { bodies.append(body) }
  }

  private mutating func note(_ node: JSONNode, at place: Int, depth: Int) {
    guard depth < Column.deepest else { return }
    var kind = Hasher()
    kind.combine(place)
    kind.combine(Column.type(of: node))
    switch node.value {
    case .null, .bool: break
    case .number(let spelling): kind.combine(Column.isInteger(spelling))
    case .string(let text):
      kind.combine(Column.isLocalTime(text))
      text.withBytes { bytes in
        kind.combine(isBlank(bytes))
        for format in Column.formats { kind.combine(format.accepts(bytes)) }
      }
    case .array(let items):
      kind.combine(items.isEmpty)
      for item in items { note(item, at: place &* 31 &+ 1, depth: depth + 1) }
    case .object(let members):
      var keys: Set<Int> = []
      for member in members {
        // Keys that are data share one schema.
        let key = member.key.utf8.contains(where: \.isDigit) && FieldName(member.key).isData ? 2 : member.key.hashValue
        keys.insert(key)
        note(member.value, at: place &* 31 &+ key, depth: depth + 1)
      }
      kind.combine(keys)
    }
    seen.insert(kind.finalize())
  }
}
