import WinnowContracts
import WinnowCore
import WinnowEngine

/// Taking a document's schemas apart as they are written, and putting new ones together from references to the parts.
extension OpenAPIDocument {
  /// The target of a schema's `$ref`, and its `allOf`. The compiler reports a reference that leads nowhere.
  func conjuncts(of schema: Located) -> [Located] {
    [try? target(of: schema)].compactMap(\.self) + schema.list("allOf")
  }

  /// A schema and all that apply to the same value with it, each once.
  func parts(of schema: Located, throughUnions: Bool = false) -> [Located] {
    var (parts, pending, seen) = ([Located](), [schema], Set<ObjectIdentifier>())
    while let part = pending.popLast() {
      guard seen.insert(ObjectIdentifier(part.node)).inserted else { continue }
      parts.append(part)
      pending += conjuncts(of: part) + (throughUnions ? part.unions.flatMap(\.self) : [])
    }
    return parts
  }

  /// An `allOf` or `anyOf` of some schemas, or the only one.
  func combining(_ keyword: String, _ schemas: [Located]) -> Located? {
    guard schemas.count > 1 else { return schemas.first }
    let position = schemas[0].node.position
    let members = [JSONNode.Member(keyword, .array(schemas.map(referring)), at: position)]
    return Located(node: JSONNode(.object(members), at: position), uri: base, isNew: true)
  }

  /// What stands for a schema inside a new one.
  func referring(to schema: Located) -> JSONNode {
    guard !schema.isNew else { return schema.node }
    let (target, position) = (reference(to: schema).replacing("%", with: "%25"), schema.node.position)
    return JSONNode(.object([JSONNode.Member("$ref", .string(target), at: position)]), at: position)
  }
}

extension OpenAPIDocument.Located {
  func list(_ keyword: String) -> [Self] {
    guard let list = self[keyword] else { return [] }
    return (list.node.items ?? []).enumerated().map { index, item in
      isNew ? Self(node: item, uri: uri, isNew: true) : list.child(String(index), item)
    }
  }

  var unions: [[Self]] { ["oneOf", "anyOf"].map(list).filter { !$0.isEmpty } }
}

extension JSONNode {
  /// The names under a schema's `type`.
  var types: [String] { self["type"].map { ($0.items ?? [$0]).compactMap(\.string) } ?? [] }

  /// The values under a schema's `const` or `enum`, if it has one and they are strings.
  var allowedStrings: [String]? {
    guard let values = self["const"].map({ [$0] }) ?? self["enum"]?.items else { return nil }
    return values.allSatisfy { $0.string != nil || $0.isNull } ? values.compactMap(\.string) : nil
  }

  /// Whether a schema stands for text or bytes, and not for a value in JSON.
  var describesText: Bool {
    let types = types.filter { $0 != "null" }
    return types == ["string"] || types == ["file"] || self["format"]?.string == "binary" || allowedStrings != nil
  }
}
