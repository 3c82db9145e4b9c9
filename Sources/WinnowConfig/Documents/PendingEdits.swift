import WinnowEngine

/// Replacements in a document, by their paths. They are made together, since each would copy a mapping of all its schemas.
final class PendingEdits {
  private(set) var value: JSONNode?
  private(set) var children: [String: PendingEdits] = [:]

  func replace(_ path: [String], with replacement: JSONNode) {
    var place = self
    for segment in path {
      let child = place.children[segment] ?? PendingEdits()
      place.children[segment] = child
      place = child
    }
    (place.value, place.children) = (replacement, [:])
  }

  func applied(to original: JSONNode) -> JSONNode {
    let node = value ?? original
    guard !children.isEmpty else { return node }
    func edited(_ child: JSONNode, key: String) -> JSONNode { children[key]?.applied(to: child) ?? child }
    if let items = node.items {
      return JSONNode(.array(items.enumerated().map { edited($1, key: String($0)) }), at: node.position)
    }
    let members = (node.members ?? []).map { JSONNode.Member($0.key, edited($0.value, key: $0.key), at: $0.position) }
    return JSONNode(.object(members), at: node.position)
  }
}
