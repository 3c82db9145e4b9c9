import WinnowEngine

extension JSONNode {
  /// Applies a JSON Merge Patch (RFC 7396). Each value keeps the position where it was written.
  package func merging(_ patch: JSONNode) -> JSONNode {
    guard let changes = patch.members else { return patch }
    var merged = members ?? []
    for change in changes {
      let index = merged.firstIndex { $0.key == change.key }
      let old = index.map { merged.remove(at: $0).value }
      if change.value.isNull { continue }
      let member = Member(change.key, (old ?? .null).merging(change.value), at: change.position)
      merged.insert(member, at: index ?? merged.count)
    }
    return JSONNode(.object(merged), at: members == nil ? patch.position : position)
  }

  /// The first member of a patch that would remove something by having no value.
  var memberLeftEmpty: Member? {
    members?.lazy.compactMap { $0.value.isLeftEmpty ? $0 : $0.value.memberLeftEmpty }.first
  }
}
