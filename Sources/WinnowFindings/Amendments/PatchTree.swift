import WinnowConfig
import WinnowCore
import WinnowEngine

/// Nested mappings with comments, which are written as YAML.
struct PatchTree {
  private var keys: [String] = []
  private var children: [String: PatchTree] = [:]
  /// Only a leaf has one.
  private var value: JSONNode?
  private var comments: [String] = []

  init() {}

  init(_ node: JSONNode) {
    guard let members = node.members, !members.isEmpty else {
      value = node
      return
    }
    keys = members.map(\.key)
    children = Dictionary(members.map { ($0.key, PatchTree($0.value)) }) { $1 }
  }

  func value(at path: ArraySlice<String>) -> JSONNode? {
    guard let key = path.first else { return value }
    return children[key]?.value(at: path.dropFirst())
  }

  mutating func set(_ path: ArraySlice<String>, to new: JSONNode, because reasons: [String]) {
    guard let key = path.first else {
      (keys, children, value) = ([], [:], new)
      return comments += reasons
    }
    if children[key] == nil { keys.append(key) }
    value = nil
    children[key, default: PatchTree()].set(path.dropFirst(), to: new, because: reasons)
  }

  /// One group of lines for each key.
  /// - Parameter areMembers: Whether the keys stand under `properties`.
  func entries(areMembers: Bool = false) -> [[String]] {
    keys.compactMap { key in
      guard let child = children[key].map({ areMembers ? $0.asOneLeaf ?? $0 : $0 }) else { return nil }
      let comments = child.comments.map { "# " + $0.harmless }
      guard let value = child.value else {
        let inner = child.entries(areMembers: key == "properties" && !areMembers).joined()
        return comments + [JSONNode.string(key).yaml.dropLast() + ":"] + inner.map { "  " + $0 }
      }
      return comments + JSONNode(.object([JSONNode.Member(key, value)])).yaml.split(separator: "\n").map(String.init)
    }
  }

  /// A member with one amendment takes one line, which is easy to strike out.
  private var asOneLeaf: PatchTree? {
    let members = keys.compactMap { key in children[key]?.value.map { JSONNode.Member(key, $0) } }
    let reasons = keys.compactMap { children[$0]?.comments }.filter { !$0.isEmpty }
    guard !keys.isEmpty, members.count == keys.count, reasons.count <= 1 else { return nil }
    var leaf = PatchTree()
    leaf.set([], to: JSONNode(.object(members)), because: comments + reasons.joined())
    return leaf
  }
}
