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
  var entries: [[String]] {
    keys.compactMap { key in
      guard let child = children[key] else { return nil }
      let comments = child.comments.map { "# " + $0.harmless }
      guard let value = child.value else {
        return comments + [JSONNode.string(key).yaml.dropLast() + ":"] + child.entries.joined().map { "  " + $0 }
      }
      return comments + JSONNode(.object([JSONNode.Member(key, value)])).yaml.split(separator: "\n").map(String.init)
    }
  }
}
