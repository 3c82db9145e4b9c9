import WinnowEngine

/// What winnow adds to an entry, so that its recording can be used without the settings that it was made under.
package struct HARNote: Sendable {
  /// HAR leaves the names that begin with an underscore to each tool.
  static let key = "_winnow"

  /// The base URL that the entry's URL begins with.
  package let upstream: String
  /// Where clients reached that upstream. Nil for the top-level one.
  package let mount: String?
  /// GraphQL's, which a masked request may no longer show. Those of a batch have commas between them.
  package var operation: String?
  /// For each operation, the literals in its text, with their secrets masked.
  package var arguments: JSONNode?
  /// The proxy asked, for a `references` rule.
  package var isLookup = false
  /// The response's body is only its start, or is left out.
  package var isIncomplete = false

  package init(upstream: String, mount: String?) { (self.upstream, self.mount) = (upstream, mount) }

  init?(_ node: JSONNode?) {
    guard let node, let upstream = node["upstream"]?.string else { return nil }
    self.init(upstream: upstream, mount: node["mount"]?.string)
    (operation, arguments) = (node["operation"]?.string, node["arguments"])
    (isLookup, isIncomplete) = (node["lookup"]?.bool == true, node["incomplete"]?.bool == true)
  }

  var node: JSONNode {
    .object([
      "upstream": .string(upstream), "mount": mount.map(JSONNode.string), "operation": operation.map(JSONNode.string),
      "arguments": arguments, "lookup": isLookup ? .bool(true) : nil, "incomplete": isIncomplete ? .bool(true) : nil,
    ])
  }
}
