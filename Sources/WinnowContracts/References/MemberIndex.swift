import WinnowCore
import WinnowEngine

/// Follows JSON Pointer segments in constant time: thousands of references can lead into one mapping of thousands of
/// schemas.
package struct MemberIndex {
  /// Each holds on to its node, so that no other can take its address.
  private var indexes: [ObjectIdentifier: (node: JSONNode, members: [String: JSONNode])] = [:]

  package init() {}

  package mutating func child(_ segment: String, of node: JSONNode) throws(Problem) -> JSONNode {
    if let members = node.members, members.count > 32, indexes[ObjectIdentifier(node)] == nil {
      indexes[ObjectIdentifier(node)] = (node, Dictionary(members.map { ($0.key, $0.value) }) { $1 })
    }
    if let child = indexes[ObjectIdentifier(node)]?.members[segment] ?? node.child(segment) { return child }
    let nearest = node.members?.map(\.key).nearest(to: segment)
    throw Problem("there is no '\(segment)'" + (nearest.map { "; did you mean '\($0)'?" } ?? ""))
  }
}
