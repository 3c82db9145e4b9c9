import WinnowContracts
import WinnowEngine
import WinnowHTTP

/// One method on one path of a document.
struct Operation {
  let method: String
  let path: PathTemplate
  let servers: Servers
  let responses: Responses
}

/// Walks a document's paths and compiles the schema of each response that can be JSON.
struct OperationReader {
  private typealias Located = OpenAPIDocument.Located
  private typealias MediaType = (name: [UInt8], holder: Located)

  private struct Signature: Hashable {
    let method: String
    let path: PathTemplate
    let basePaths: [PathTemplate]
  }

  private static let methods = ["get", "put", "post", "delete", "options", "head", "patch", "trace", "query"]

  private(set) var operations: [Operation] = []
  private(set) var overview: Overview.OpenAPI
  private(set) var problems: [Problem] = []
  private(set) var mistakes: [Problem] = []
  private let document: OpenAPIDocument
  private let compiler: SchemaCompiler
  private let requests: RequestReader?
  private let readsExamples: Bool
  private var names: [Signature: String] = [:]

  init(_ document: OpenAPIDocument, compiler: SchemaCompiler, requests: RequestReader?, readsExamples: Bool)
    throws(Problem)
  {
    self.readsExamples = readsExamples
    self.document = document
    self.compiler = compiler
    self.requests = requests
    let root = document.root
    let servers =
      document.isSwagger ? Servers(swagger: root) : Servers(list: root["servers"], document: document.uri) ?? Servers()
    let offered = servers.urls.map { URIReference.resolve($0, against: document.uri) }.filter { $0.hasPrefix("http") }
    overview = Overview.OpenAPI(file: root.position.file, schemasPath: document.schemasPath, servers: offered)
    reviewExtension(in: document.schemas ?? .null)
    overview.secretParameters = Set(document.apiKeyNames)

    try compiler.open(document: document.base)
    let paths = try document.resolve(Located(node: root["paths"] ?? .object([:]), uri: document.base, path: ["paths"]))
    guard let members = paths.node.members else { throw Problem("paths must be a mapping", at: paths.node.position) }
    for member in members where !member.key.hasPrefix("x-") {
      do { try readPath(member, in: paths, servers: servers) } catch {
        let problem = error.placed(at: member.position)
        problems.append(problem)
        overview.uncovered.append(Overview.Entry(name: member.key, detail: problem.description))
      }
    }
  }

  private mutating func readPath(_ member: JSONNode.Member, in paths: Located, servers: Servers) throws(Problem) {
    let path = try PathTemplate(withQuery: member.key)
    if let foreign = member.key.prefix(while: { $0 != "?" }).split(separator: "/").first(where: {
      $0.count > 1 && ":<".contains($0.prefix(1))
    }) {
      let name = foreign.split { ":<>".contains($0) }.last ?? ""
      mistakes.append(
        Problem(
          "'\(foreign)' in \(member.key) matches only that text; write {\(name)} for a parameter", at: member.position))
    }
    // A path item may have operations of its own beside its `$ref`.
    let own = paths.child(member.key, member.value)
    let items = member.value["$ref"] == nil ? [own] : [own, try document.resolve(own)]
    let servers = items.compactMap { Servers(list: $0.node["servers"], document: document.uri) }.first ?? servers
    for item in items {
      let standard = (item.node.members ?? []).filter { Self.methods.contains($0.key.lowercased()) }
      let others = item["additionalOperations"]
      for (entry, owner) in standard.map({ ($0, item) }) + (others?.node.members ?? []).map({ ($0, others ?? item) }) {
        let method = entry.key.uppercased()
        let name = "\(method) \(member.key)"
        let operation = try document.resolve(owner.child(entry.key, entry.value))
        let servers = Servers(list: operation.node["servers"], document: document.uri) ?? servers
        let signature = Signature(method: method, path: path, basePaths: servers.basePaths)
        if member.key.contains("#") {
          overview.uncovered.append(
            Overview.Entry(name: name, detail: "no request has a fragment"))
        } else if let earlier = names[signature] {
          overview.uncovered.append(Overview.Entry(name: name, detail: "\(earlier) matches the same requests"))
        } else {
          names[signature] = name
          var path = path
          let parameters = (items + [operation]).flatMap(document.parameters)
          // Such a parameter brings its own semicolon: `/books/{id}` is sent as `/books/;id=7`.
          if parameters.contains(where: { $0.node["style"]?.string == "matrix" }) { path.hasSemicolon = true }
          for parameter in parameters {
            for secret in document.secretNames(of: parameter) {
              if parameter.node["in"]?.string == "path" {
                overview.secretsInPaths[name, default: []].append(secret)
              } else {
                overview.secretParameters.insert(secret)
              }
            }
          }
          let source = RequestReader.Source(name: name, template: member.key, path: path, owners: [operation] + items)
          let responses = try readResponses(
            of: operation, named: name, request: requests.map { LazyRequestContract(source, reader: $0) })
          operations.append(Operation(method: method, path: path, servers: servers, responses: responses))
        }
      }
    }
  }

  private mutating func readResponses(of operation: Located, named name: String, request: LazyRequestContract?)
    throws(Problem) -> Responses
  {
    let listed = try document.resolve(operation.child("responses", operation.node["responses"] ?? .null))
    reviewExtension(in: operation.node)
    var all: [Responses.Response] = []
    var faults: [String] = []
    for member in listed.node.members ?? [] {
      guard let status = Responses.Status(key: member.key) else { continue }
      let known = problems.count
      let contents = readContents(
        of: listed.child(member.key, member.value), in: operation.node, named: "\(name) \(member.key)")
      all.append(Responses.Response(status: status, contents: contents))
      if problems.count > known { faults.append("\(member.key) is unchecked: \(problems[known])") }
    }
    let responses = Responses(name: name, all, request: request, guarding: compiler.writeOnlyGuard)
    if let reason = faults.isEmpty ? responses.lackOfContract : faults.joined(separator: "; ") {
      overview.uncovered.append(Overview.Entry(name: name, detail: reason))
    } else {
      overview.covered.append(name)
    }
    return responses
  }

  private mutating func readContents(of reference: Located, in operation: JSONNode, named name: String) -> [Responses
    .Content]
  {
    let declared: [MediaType]
    do {
      let response = try document.resolve(reference)
      declared = try mediaTypes(of: response, in: operation)
      for place in [response] + declared.map(\.holder) { reviewExtension(in: place.node) }
    } catch {
      problems.append(error)
      return [
        Responses.Content(
          mediaType: Array("*/*".utf8), expectation: Expectation(isBroken: true), flaw: error.description)
      ]
    }
    let isOnlyJSON = declared.allSatisfy(\.name.isJSONMediaType)
    // A response that several operations share goes by its own pointer.
    let isShared = reference.node["$ref"] != nil
    return declared.map { written, holder in
      let type = Array(written.mediaTypeEssence)
      var expectation = Expectation()
      let known = problems.count
      if type.isJSONMediaType || type.last == UInt8(ascii: "*"), let schema = holder["schema"],
        !schema.node.isNull, !document.isFile(schema)
      {
        do throws(Problems) {
          let pointer = document.reference(to: schema)
          let contract = try compiler.contract(
            schema.node, in: holder.uri,
            named: SchemaName(isShared ? pointer.sharedResponseName : name, reference: pointer))
          // FastAPI writes an empty schema for every answer that it knows nothing about, downloads included.
          if !contract.allowsAnything || contract.isModel {
            expectation = Expectation(contract: contract, isOnlyJSON: isOnlyJSON)
          }
        } catch {
          problems += error.all
          expectation.isBroken = true
          expectation.writeOnlyGuard = compiler.flawedSchema(schema.node, in: holder.uri).flatMap {
            compiler.writeOnlyGuard(for: [$0])
          }
        }
      }
      var items: ItemContract?
      do throws(Problems) {
        items = try ItemSchemaReader(document: document, compiler: compiler, mediaType: type) { [document] in
          let pointer = document.reference(to: $0.isNew ? holder["schema"] ?? holder : $0)
          return SchemaName(isShared ? pointer.sharedResponseName : name, reference: pointer)
        }.contract(in: holder)
        expectation.isStream = items != nil && holder["schema"] == nil
      } catch {
        problems += error.all
        if expectation.contract == nil, type.isJSONMediaType { expectation.isBroken = true }
      }
      // In Swagger 2.0 every type has the same schema.
      let parameters = document.isSwagger ? [] : Responses.Content.parameters(of: written[...])
      return Responses.Content(
        mediaType: type, parameters: parameters, expectation: expectation, items: items,
        flaw: problems.dropFirst(known).first?.description,
        examples: readsExamples ? Example.all(in: holder, as: type, of: document) : [])
    }
  }

  /// Each media type with the object that holds its schema. Plain JSON comes first, as the one that others stand for.
  private func mediaTypes(of response: Located, in operation: JSONNode) throws(Problem) -> [MediaType] {
    var declared: [(name: String, holder: Located)] = []
    if document.isSwagger {
      let produces = (operation["produces"] ?? document.root["produces"])?.items?.compactMap(\.string) ?? []
      let types =
        response.node["schema"] == nil
        ? (readsExamples ? response.node["examples"]?.members ?? [] : []).map(\.key)
        : produces.isEmpty ? ["*/*"] : produces
      declared = types.map { ($0, response) }
    } else {
      for member in response.node["content"]?.members ?? [] {
        declared.append(
          (member.key, try document.resolve(response.child("content", .null).child(member.key, member.value))))
      }
    }
    let isPlain = { (name: String) in name.lowercased() == "application/json" }
    return (declared.filter { isPlain($0.name) } + declared.filter { !isPlain($0.name) })
      .map { (Array($0.name.utf8), $0.holder) }
  }

  /// For the places where an `x-winnow` lands if it is not indented far enough.
  private mutating func reviewExtension(in node: JSONNode) {
    guard let stray = node.members?.first(where: { $0.key == "x-winnow" }) else { return }
    mistakes.append(Problem("x-winnow does nothing here; it belongs inside a schema", at: stray.position))
  }
}

extension Responses.Status {
  fileprivate init?(key: String) {
    let key = key.lowercased()
    if key == "default" {
      self = .other
    } else if key.count == 3, key.hasSuffix("xx"), let digit = Int(key.prefix(1)) {
      self = .range(digit)
    } else if let status = Int(key) {
      self = .exact(status)
    } else {
      return nil
    }
  }
}

extension Responses {
  /// Why a successful answer has no contract. Nil if it has one, or has no body to need one.
  fileprivate var lackOfContract: String? {
    let withBody = successes.filter { $0.status != .exact(204) && $0.status != .exact(205) }
    let contents = withBody.flatMap(\.contents)
    if successes.isEmpty { return "it declares no 2xx response" }
    if withBody.isEmpty || contents.contains(where: { $0.expectation.contract != nil || $0.items != nil }) {
      return nil
    }
    if contents.isEmpty || contents.contains(where: \.mediaType.isJSONMediaType) { return "its 2xx has no JSON schema" }
    return "its 2xx is \(contents.map(\.mediaType.text).distinct.alternatives), with no JSON schema"
  }
}

extension String {
  /// `NotFound` for a reference into the response of that name, and otherwise the reference itself.
  fileprivate var sharedResponseName: String {
    let segments = JSONPointer.segments(URIReference.split(self).fragment)?.drop { $0 == "components" } ?? []
    return segments.first == "responses" ? segments.dropFirst().first ?? self : self
  }
}
