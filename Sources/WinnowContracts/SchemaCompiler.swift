import WinnowEngine

/// Turns written schemas into contracts, which share whatever schemas they have in common. For one thread.
package final class SchemaCompiler {
  /// The outermost `$dynamicAnchor` of each name on the way to a schema.
  ///
  /// A schema is compiled once for each scope that reaches it, so no dynamic scope is left to track at run time.
  final class DynamicScope {
    let anchors: [String: Site]
    fileprivate var entered: [ObjectIdentifier: DynamicScope] = [:]

    init(_ anchors: [String: Site] = [:]) { self.anchors = anchors }

    fileprivate func entering(_ resource: Resource) -> DynamicScope {
      guard resource.dynamicAnchors.keys.contains(where: { anchors[$0] == nil }) else { return self }
      if let known = entered[ObjectIdentifier(resource)] { return known }
      let added = resource.dynamicAnchors.mapValues { Site(node: $0, resource: resource) }
      let scope = DynamicScope(anchors.merging(added) { outer, _ in outer })
      entered[ObjectIdentifier(resource)] = scope
      return scope
    }
  }

  private struct Key: Hashable {
    let node: ObjectIdentifier
    let resource: ObjectIdentifier
    let scope: ObjectIdentifier
  }

  /// Dynamic scopes can multiply; no real contract comes near this.
  private static let schemaLimit = 500_000

  /// What is valid but probably a mistake, such as a misspelt keyword, which JSON Schema would pass over in silence.
  package internal(set) var mistakes: [Problem] = []
  /// Whether some `x-winnow` has a rule that would change a body in `mend`.
  package internal(set) var hasRepairRules = false
  /// Each `x-winnow` that stands where a schema should. It gets one message, and its keys none.
  var strayExtensions = Set<ObjectIdentifier>()

  /// Where each `references` is written.
  var referencePlaces: [Reference.Target: [SourcePosition]] = [:]

  let store = SchemaStore()
  let resources: ResourceIndex
  let assertsFormats: Bool
  let isForRequests: Bool
  lazy var inheritance = Inheritance(resources)
  private let reading: Reading
  /// The document that names are relative to.
  private var entry = ""
  private let outermostScope = DynamicScope()
  private var inlineResources: [Resource] = []
  private var compiled: [Key: Schema] = [:]
  private var unread: [KeywordReader] = []
  private var patterns: [[UInt8]: Pattern] = [:]
  private var audit = ContractAudit()

  /// - Parameters:
  ///   - dialect: For documents that declare none.
  ///   - openAPI: Reads schemas as OpenAPI's authors mean them. A document that says it is OpenAPI is always read so.
  ///   - forRequests: Makes `readOnly` members optional and `writeOnly` ones ordinary, and ignores `x-winnow`.
  ///   - load: Gets the document at an absolute URI without fragment. It is asked once for each.
  package init(
    dialect: Dialect = .draft2020, openAPI: Bool = false, assertsFormats: Bool = true, forRequests: Bool = false,
    load: @escaping (String) throws(Problem) -> JSONNode
  ) {
    reading = Reading(dialect: dialect, isOpenAPI: openAPI)
    resources = ResourceIndex(load: load)
    self.assertsFormats = assertsFormats
    isForRequests = forRequests
    if openAPI { audit.quarantine = Quarantine(store: store) }
  }

  /// What is wrong in the parts of an OpenAPI document that have been read.
  package var flaws: [Problem] { audit.quarantine?.allFlaws ?? [] }

  /// Makes the schemas of an OpenAPI document known, even if its operations lie in other files.
  package func open(document uri: String) throws(Problem) {
    entry = uri
    _ = try resources.resource(at: uri, inherited: reading)
  }

  /// The contract in a document, or at a `#/pointer` in it.
  package func contract(at uri: String) throws(Problems) -> Contract {
    try contract { () throws(Problem) in
      let (document, fragment) = URIReference.split(uri)
      if !reading.isOpenAPI { entry = document }
      let resource = try resources.resource(at: document, inherited: reading)
      do throws(Problem) {
        return (try resources.site(at: fragment, in: resource), name(at: fragment, in: resource.uri))
      } catch {
        throw Problem("#\(fragment) leads nowhere: \(error.message)", at: resource.root.position)
      }
    }
  }

  /// The contract of a schema inside the OpenAPI document at `uri`; or, for a compiler that does not read OpenAPI, of
  /// an inline schema that is its own root and whose relative references resolve beside `uri`.
  package func contract(
    _ schema: JSONNode, in uri: String, named name: SchemaName = SchemaName("schema")
  ) throws(Problems) -> Contract {
    try contract { () throws(Problem) in
      guard reading.isOpenAPI else {
        entry = uri
        let resource = try resources.add(schema, at: uri, inherited: reading)
        inlineResources.append(resource)
        return (Site(node: schema, resource: resource), name)
      }
      let document = try resources.resource(at: uri, inherited: reading)
      try resources.index(schema, in: document)
      return (resources.site(of: schema, in: document), name)
    }
  }

  /// The contract of an object whose members have contracts of this compiler, or none.
  package func contract(
    ofMembers members: [(name: String, contract: Contract?, isRequired: Bool)], named name: SchemaName
  ) -> Contract {
    let object = store.makeSchema(.object([:]), named: name)
    for member in members {
      object.subschemas.propertyNames.append(member.name)
      object.subschemas.properties[Array(member.name.utf8)] =
        member.contract?.root ?? store.makeSchema(.bool(true), named: name)
      if member.isRequired { object.required.append(member.name) }
    }
    object.reachesSecret = object.subschemas.children.contains(where: \.reachesSecret)
    return Contract(root: object, referenceTargets: [], store: store)
  }

  /// A contract that any body meets, once it has lost what these schemas call write-only. Nil if they name nothing.
  package func writeOnlyGuard(for schemas: [Schema]) -> Contract? {
    let hiding = schemas.filter(\.reachesWriteOnly)
    guard let name = hiding.first?.name else { return nil }
    // The open branch always holds, and write-only values are removed under every branch.
    let union = Union(
      branches: [store.makeSchema(.bool(true), named: name)] + hiding, isExclusive: false, toleratesOverlap: true)
    let root = store.makeSchema(.object([:]), named: name)
    (root.subschemas.choices, root.reachesWriteOnly, root.reachesSecret) = ([.union(union)], true, true)
    return Contract(root: root, referenceTargets: [], store: store)
  }

  /// What could be read of a schema in an OpenAPI document, after its contract was refused for a flaw.
  package func flawedSchema(_ node: JSONNode, in uri: String) -> Schema? {
    guard let document = try? resources.resource(at: uri, inherited: reading) else { return nil }
    let resource = resources.site(of: node, in: document).resource
    let scope = outermostScope.entering(resource)
    return compiled[
      Key(node: ObjectIdentifier(node), resource: ObjectIdentifier(resource), scope: ObjectIdentifier(scope))]
  }

  private func contract(root: () throws(Problem) -> (Site, SchemaName)) throws(Problems) -> Contract {
    let (site, name): (Site, SchemaName)
    do { (site, name) = try root() } catch { throw Problems([error]) }
    let root = schema(at: site, scope: outermostScope, named: name)
    var fresh: [Schema] = []
    while let reader = unread.popLast() {
      guard compiled.count <= Self.schemaLimit else {
        reader.schema.problems = [Problem("the contracts have over \(Self.schemaLimit) schemas", at: root.position)]
        continue
      }
      reader.read()
      fresh.append(reader.schema)
    }
    audit.examine(fresh, store: store)
    let contract = try audit.contract(root: root, store: store)
    for target in contract.referenceTargets where target.route == nil { review(target, under: root) }
    return contract
  }

  /// Looks for mistakes in the paths of the `references` that have a route, given each route's contract.
  package func reviewLookups(contractOf: (String) -> Contract?) {
    for target in referencePlaces.keys {
      if let contract = target.route.flatMap(contractOf) { review(target, under: contract.root) }
    }
  }

  private func review(_ target: Reference.Target, under root: Schema) {
    guard referencePlaces[target] != nil, let mistake = root.mistake(inPath: target.path) else { return }
    let message = "references looks in \(JSONPointer.string(target.path)), but \(mistake)"
    mistakes += (referencePlaces.removeValue(forKey: target) ?? []).map { Problem(message, at: $0) }
  }

  /// The schema for a site. It is read later, from a queue, so that no chain of references can exhaust the stack.
  func schema(at site: Site, scope outer: DynamicScope, named name: @autoclosure () -> SchemaName) -> Schema {
    let scope = outer.entering(site.resource)
    let key = Key(
      node: ObjectIdentifier(site.node), resource: ObjectIdentifier(site.resource), scope: ObjectIdentifier(scope))
    if let known = compiled[key] { return known }
    let schema = store.makeSchema(site.node, named: name())
    compiled[key] = schema
    unread.append(KeywordReader(compiler: self, schema: schema, site: site, scope: scope))
    return schema
  }

  func name(at fragment: String, in document: String) -> SchemaName {
    .of(fragment: fragment, in: document, entry: entry)
  }

  func pattern(_ source: String) throws(Problem) -> Pattern {
    if let known = patterns[Array(source.utf8)] { return known }
    let pattern = try Pattern(source)
    patterns[Array(source.utf8)] = pattern
    return pattern
  }
}
