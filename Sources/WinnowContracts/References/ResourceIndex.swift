import WinnowEngine

/// A document, or a schema with an identifier of its own: what references are resolved against.
final class Resource {
  let uri: String
  let root: JSONNode
  let reading: Reading
  /// What the probe says of a document that it wrote.
  lazy var models = root["x-winnow-models"]
  var anchors: [String: JSONNode] = [:]
  /// `$recursiveAnchor` is the one with the empty name.
  var dynamicAnchors: [String: JSONNode] = [:]

  init(uri: String, root: JSONNode, reading: Reading) {
    self.uri = uri
    self.root = root
    self.reading = reading
  }
}

/// A schema as it is written, and the resource that it lies in.
struct Site {
  let node: JSONNode
  let resource: Resource
}

/// Loads documents, and finds the schema that a reference names.
final class ResourceIndex {
  private let load: (String) throws(Problem) -> JSONNode
  private var byURI: [String: Result<Resource, Problem>] = [:]
  private var byRoot: [ObjectIdentifier: Resource] = [:]
  private var indexed = Set<ObjectIdentifier>()
  /// Keeps every indexed tree alive, so that no identity above is reused.
  private var trees: [JSONNode] = []
  private var members = MemberIndex()
  private(set) var openAPIDocuments: [Resource] = []

  init(load: @escaping (String) throws(Problem) -> JSONNode) { self.load = load }

  /// The document or embedded resource at a URI without fragment. One that declares no draft takes `inherited`.
  func resource(at uri: String, inherited: Reading) throws(Problem) -> Resource {
    if inherited.isRemote { try URIReference.refuseLocalFile(uri) }
    if let known = byURI[uri] { return try known.get() }
    var inherited = inherited
    inherited.isRemote = !uri.hasPrefix("file:")
    // A meta-schema may name itself as its `$schema`.
    byURI[uri] = .failure(Problem("the $schema of \(uri) never leads to a known draft"))
    let result = Result { () throws(Problem) in try add(try load(uri), at: uri, inherited: inherited) }
    byURI[uri] = result
    return try result.get()
  }

  /// Makes `root` a resource of its own, whose relative references resolve beside `uri`.
  func add(_ root: JSONNode, at uri: String, inherited: Reading) throws(Problem) -> Resource {
    if let dialect = Dialect(ofOpenAPI: root) {
      let reading = Reading(dialect: dialect, isOpenAPI: true, isRemote: inherited.isRemote)
      let resource = Resource(uri: uri, root: root, reading: reading)
      trees.append(root)
      openAPIDocuments.append(resource)
      for schema in root["components"]?["schemas"]?.members ?? [] {
        // A flaw here comes up again, and is reported, when a response uses the schema.
        try? index(schema.value, in: resource)
      }
      return resource
    }
    let resource = try makeResource(root, base: uri, inherited: inherited)
    try index(root, in: resource)
    return resource
  }

  /// The site of a schema that is written inside `resource`.
  func site(of node: JSONNode, in resource: Resource) -> Site {
    Site(node: node, resource: byRoot[ObjectIdentifier(node)] ?? resource)
  }

  func resolve(_ reference: String, from origin: Resource) throws(Problem) -> Site {
    let (relative, fragment) = URIReference.split(reference)
    var resource = origin
    if !relative.isEmpty, case let uri = URIReference.resolve(relative, against: origin.uri), uri != origin.uri {
      resource = try self.resource(at: uri, inherited: origin.reading)
    }
    return try site(at: fragment, in: resource)
  }

  func site(at fragment: String, in resource: Resource) throws(Problem) -> Site {
    guard let segments = JSONPointer.segments(fragment) else {
      guard let node = resource.anchors[fragment] else { throw Problem("there is no anchor named '\(fragment)'") }
      return Site(node: node, resource: resource)
    }
    var site = Site(node: resource.root, resource: resource)
    for segment in segments { site = self.site(of: try members.child(segment, of: site.node), in: site.resource) }
    return site
  }

  /// Registers the identifiers and anchors in a schema and its subschemas.
  func index(_ root: JSONNode, in resource: Resource) throws(Problem) {
    trees.append(root)
    // OpenAPI 2.0 and 3.0 have neither, and `id` is an everyday word there.
    if resource.reading.isOpenAPI, resource.reading.dialect == .draft4 { return }
    var stack = [Site(node: root, resource: resource)]
    while let site = stack.popLast() {
      let node = site.node
      guard let members = node.members, indexed.insert(ObjectIdentifier(node)).inserted else { continue }
      var resource = site.resource
      let identifier = Self.identifier(of: node, resource.reading)
      if node !== resource.root, identifier?.document.isEmpty == false {
        resource = try makeResource(node, base: resource.uri, inherited: resource.reading)
        byRoot[ObjectIdentifier(node)] = resource
      }
      if let name = identifier?.fragment, !name.isEmpty { resource.anchors[name] = node }
      for member in members {
        if resource.reading.dialect >= .draft2019 { Self.noteAnchor(member, of: node, in: resource) }
        stack += Self.subschemas(under: member).map { Site(node: $0, resource: resource) }
      }
    }
  }

  private static func noteAnchor(_ member: JSONNode.Member, of node: JSONNode, in resource: Resource) {
    if member.key == "$recursiveAnchor", member.value.bool == true, node === resource.root {
      resource.dynamicAnchors[""] = node
    }
    guard member.key == "$anchor" || member.key == "$dynamicAnchor", let name = member.value.string else { return }
    resource.anchors[name] = node
    if member.key == "$dynamicAnchor" { resource.dynamicAnchors[name] = node }
  }

  private static func subschemas(under member: JSONNode.Member) -> [JSONNode] {
    switch member.key {
    case "properties", "patternProperties", "$defs", "definitions", "dependentSchemas", "dependencies":
      member.value.members?.map(\.value) ?? []
    case "items", "prefixItems", "additionalItems", "unevaluatedItems", "contains", "additionalProperties",
      "unevaluatedProperties", "propertyNames", "allOf", "anyOf", "oneOf", "not", "if", "then", "else", "contentSchema":
      member.value.items ?? [member.value]
    default: []
    }
  }

  private static func identifier(of node: JSONNode, _ reading: Reading) -> (document: String, fragment: String)? {
    if reading.ignoresSiblingsOfReference, node["$ref"] != nil { return nil }
    return node[reading.dialect == .draft4 ? "id" : "$id"]?.string.map(URIReference.split)
  }

  private func makeResource(_ root: JSONNode, base: String, inherited: Reading) throws(Problem) -> Resource {
    let reading = try reading(of: root, base: base, inherited: inherited)
    let identifier = Self.identifier(of: root, reading)?.document ?? ""
    let resource = Resource(uri: URIReference.resolve(identifier, against: base), root: root, reading: reading)
    if !identifier.isEmpty { byURI[resource.uri] = .success(resource) }
    return resource
  }

  private func reading(of root: JSONNode, base: String, inherited: Reading) throws(Problem) -> Reading {
    guard let declared = root["$schema"] else { return inherited }
    guard let name = declared.string else { throw Problem("$schema must be a URI", at: declared.position) }
    if let dialect = Dialect(metaSchema: name) { return inherited.switching(to: dialect) }
    let uri = URIReference.resolve(URIReference.split(name).document, against: base)
    do {
      let metaSchema = try resource(at: uri, inherited: inherited)
      var reading = inherited.switching(to: metaSchema.reading.dialect)
      if let list = metaSchema.root["$vocabulary"]?.members {
        reading.vocabularies = try Vocabularies(declaredIn: list)
      }
      return reading
    } catch {
      throw Problem(
        "$schema '\(name)' is not draft 2020-12, 2019-09, 7, 6 or 4, and cannot be used as a meta-schema: \(error)",
        at: declared.position)
    }
  }
}
