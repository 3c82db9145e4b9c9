import WinnowContracts
import WinnowCore
import WinnowEngine

/// A Swagger 2.0 or OpenAPI 3 document, with the files that it refers to.
struct OpenAPIDocument {
  /// A value, and the URI of the file that its references start from.
  struct Located {
    let node: JSONNode
    let uri: String
    /// The way to it in that file.
    var path: [String] = []
    /// Made from the document's schemas, and not in it, so that no reference leads to it.
    var isNew = false

    subscript(key: String) -> Located? { node[key].map { child(key, $0) } }

    func child(_ key: String, _ value: JSONNode) -> Located { Located(node: value, uri: uri, path: path + [key]) }
  }

  private static let referenceLimit = 32

  /// Where it was found.
  let uri: String
  /// What its references start from: its `$self`, if that is a URL.
  let base: String
  private(set) var mistakes: [Problem] = []
  let isSwagger: Bool
  let dialect: Dialect
  private(set) var root: JSONNode
  private let store: DocumentStore

  init(at uri: String, in store: DocumentStore) throws(Problem) {
    self.uri = uri
    self.store = store
    root = try store.document(at: uri)
    base = root.ownURI(foundAt: uri).flatMap { $0.hasPrefix("http") ? $0 : nil } ?? uri
    guard let version = root.openAPIVersion, let dialect = Dialect(ofOpenAPI: root) else {
      throw Problem("not an OpenAPI document: it has no \"openapi\" or \"swagger\" version", at: root.position)
    }
    let release = (version + ".0").split(separator: ".").prefix(2).joined(separator: ".")
    guard ["2.0", "3.0", "3.1", "3.2"].contains(release) else {
      let position = (root["openapi"] ?? root["swagger"] ?? root).position
      throw Problem("version \(version) is unknown; winnow reads 2.0, 3.0, 3.1 and 3.2", at: position)
    }
    isSwagger = release == "2.0"
    self.dialect = dialect
  }

  /// Where the named schemas are.
  var schemasPath: [String] { isSwagger ? ["definitions"] : ["components", "schemas"] }
  var schemas: JSONNode? { schemasPath.reduce(Optional(root)) { $0?[$1] } }

  /// Follows `$ref` to the value that is not a reference.
  func resolve(_ start: Located) throws(Problem) -> Located {
    var current = start
    for _ in 0..<Self.referenceLimit {
      guard let next = try target(of: current) else { return current }
      current = next
    }
    throw Problem("$ref: these references never end", at: start.node.position)
  }

  /// Nil for a value without a `$ref`.
  func target(of value: Located) throws(Problem) -> Located? {
    guard let reference = value.node["$ref"], let text = reference.string else { return nil }
    // Nearly every reference stays in its file, and resolving one takes long.
    let target = text.hasPrefix("#") ? value.uri + text : URIReference.resolve(text, against: value.uri)
    do {
      let (file, pointer) = URIReference.split(target)
      return Located(node: try store.node(at: target, under: uri), uri: file, path: JSONPointer.segments(pointer) ?? [])
    } catch {
      throw error.placed(at: reference.position, prefix: "$ref: ")
    }
  }

  /// Whether a schema stands for a file's bytes. One that happens to hold JSON is no string.
  func isFile(_ schema: Located) -> Bool {
    guard let node = try? resolve(schema).node else { return false }
    return node["type"]?.string == "file" || node["format"]?.string == "binary"
  }

  /// Those of an operation or a path item.
  func parameters(of owner: Located) -> [Located] {
    (owner.node["parameters"]?.items ?? []).compactMap { try? resolve(Located(node: $0, uri: owner.uri)) }
  }

  /// In lower case: the name of a parameter that is or holds a password or a `writeOnly` value, and those of such members.
  func secretNames(of parameter: Located) -> [String] {
    func isSecret(_ schema: Located) -> Bool {
      let own = parts(of: schema, throughUnions: true)
      return (own + own.compactMap { $0["items"] }.flatMap { parts(of: $0) }).contains {
        $0.node["format"]?.string == "password" || $0.node["writeOnly"]?.bool == true
      }
    }
    guard let name = parameter.node["name"]?.string else { return [] }
    let content = parameter.node["content"]?.members?.first.flatMap { parameter["content"]?[$0.key] }
    let schema = (content ?? parameter)["schema"] ?? parameter
    let members = parts(of: schema).compactMap { $0["properties"] }.flatMap { properties in
      (properties.node.members ?? []).map(\.key).filter { properties[$0].map(isSecret) == true }
    }
    guard isSecret(schema) || !members.isEmpty else { return [] }
    return ([name] + members + members.map { "\(name)[\($0)]" }).map { $0.lowercased() }
  }

  /// In lower case: the parameters and headers that carry the keys of its security schemes.
  var apiKeyNames: [String] {
    let schemes = isSwagger ? root["securityDefinitions"] : root["components"]?["securitySchemes"]
    return (schemes?.members ?? []).compactMap { try? resolve(Located(node: $0.value, uri: base)).node }
      .filter { $0["type"]?.string == "apiKey" }.compactMap { $0["name"]?.string?.lowercased() }
  }

  /// Reads every file that the document refers to, since requests are compiled later, when nothing may be read.
  func readAllFiles() {
    var seenFiles: Set = [base]
    var pending = [(root: root, uri: base)]
    func visit(_ node: JSONNode, in file: String) {
      for item in node.items ?? [] { visit(item, in: file) }
      for member in node.members ?? [] {
        guard let text = member.value.string else {
          if member.key != "responses" && member.key != "examples" { visit(member.value, in: file) }
          continue
        }
        guard member.key == "$ref", text.utf8.first != UInt8(ascii: "#") else { continue }
        let target = URIReference.split(URIReference.resolve(text, against: file)).document
        if seenFiles.insert(target).inserted, let root = try? store.node(at: target, under: uri) {
          pending.append((root, target))
        }
      }
    }
    while let (root, file) = pending.popLast() { visit(root, in: file) }
  }

  /// The `$ref` that leads to a value from the document, as `amend` takes it.
  func reference(to value: Located) -> String {
    (value.uri == base ? "" : URIReference.relative(value.uri, to: base)) + "#" + JSONPointer.string(value.path)
  }

  /// Applies each patch to the schema that its key names: by name, or as a `$ref` in the document would.
  mutating func amend(with patches: Field) -> [Problem] {
    guard let members = patches.node.members else {
      return [patches.problem("expected schema names and their patches")]
    }
    var problems: [Problem] = []
    let names = Set(schemas?.members?.map(\.key) ?? [])
    for member in members {
      do throws(Problem) {
        guard member.value.members != nil else {
          throw Problem("a patch is a mapping, such as {required: [id]}; delete the name if nothing is left under it")
        }
        if let empty = member.value.memberLeftEmpty {
          throw Problem(
            "\(empty.key) on line \(empty.position.line) is empty; indent its keys under it, or delete that line (null would remove it from the schema)"
          )
        }
        try amend(at: try location(ofSchema: member.key, among: names), with: member)
      } catch {
        problems.append(Problem("amend.\(member.key): \(error)", at: member.position))
      }
    }
    root = (try? store.document(at: uri)) ?? root
    return problems
  }

  private func location(ofSchema name: String, among names: Set<String>) throws(Problem) -> String {
    if names.contains(name) { return base + "#" + JSONPointer.string(schemasPath + [name]) }
    if name.contains(where: "#/".contains) || [".yaml", ".yml", ".json"].contains(where: name.hasSuffix) {
      return URIReference.resolve(name, against: base)
    }
    let hint = schemas?.members?.map(\.key).nearest(to: name).map { "; did you mean \"\($0)\"?" } ?? ""
    throw Problem("the document has no schema of that name\(hint)")
  }

  private mutating func amend(at location: String, with patch: JSONNode.Member, hops: Int = 0) throws(Problem) {
    let schema = try store.node(at: location, under: uri)
    guard let reference = schema["$ref"]?.string, patch.value["$ref"] == nil,
      dialect == .draft4 || schema.members?.count == 1,
      hops < Self.referenceLimit
    else {
      let located = Located(node: schema, uri: URIReference.split(location).document)
      mistakes += PatchReview(of: patch, on: located, in: self).mistakes
      return try store.replace(at: location, with: schema.merging(patch.value))
    }
    let file = URIReference.split(location).document
    let target = URIReference.resolve(reference, against: file)
    // A name for a schema in another file means that schema, which its neighbours refer to directly. A second name
    // for one in the same file gets a copy, since a patch beside `$ref` could not loosen it.
    if URIReference.split(target).document != file { return try amend(at: target, with: patch, hops: hops + 1) }
    let siblings = JSONNode(.object(schema.members?.filter { $0.key != "$ref" } ?? []))
    try store.replace(at: location, with: store.node(at: target, under: uri).merging(siblings))
    try amend(at: location, with: patch, hops: hops + 1)
  }
}
