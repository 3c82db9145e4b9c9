import WinnowContracts
import WinnowCore
import WinnowEngine
import WinnowHTTP

/// Compiles what a document's operations ask of requests, for any thread.
final class RequestReader: Sendable {
  typealias Located = OpenAPIDocument.Located

  /// An operation as it is written.
  struct Source: Sendable {
    /// Such as `GET /books/{id}`.
    let name: String
    let template: String
    let path: PathTemplate
    /// The operation, and then the path items whose parameters it inherits.
    let owners: [Located]
  }

  /// SAFETY: once loading is over, the document's store and the compiler are used only under the lock.
  private struct Tools: @unchecked Sendable {
    let document: OpenAPIDocument
    let compiler: SchemaCompiler
  }

  private let tools: Locked<Tools>
  /// In lower case: the headers that a client need not send.
  private let ignoredHeaders: Set<String>

  /// - Parameter addedHeaders: Those that the proxy itself gives the upstream.
  init(_ document: OpenAPIDocument, store: DocumentStore, assertsFormats: Bool, addedHeaders: [String]) {
    let compiler = SchemaCompiler(
      dialect: document.dialect, openAPI: true, assertsFormats: assertsFormats, forRequests: true, load: store.document)
    tools = Locked(Tools(document: document, compiler: compiler))
    // OpenAPI 3 says that a parameter with one of these names is ignored.
    let reserved = ["accept", "content-type"] + (document.isSwagger ? [] : ["authorization"])
    ignoredHeaders = Set(reserved + addedHeaders.map { $0.lowercased() })
  }

  /// What cannot be read or compiled is not checked.
  func contract(for source: Source) -> RequestContract {
    tools.withLock { tools in
      try? tools.compiler.open(document: tools.document.base)
      let written = parameters(of: source, in: tools.document)
      var parameters: [RequestParameter] = []
      var locations: [(name: String, contract: Contract?, isRequired: Bool)] = []
      for location in RequestParameter.Location.allCases {
        var members: [(name: String, contract: Contract?, isRequired: Bool)] = []
        for (name, holder) in written where holder.node["in"]?.string == location.rawValue {
          let place = location == .path ? Self.place(of: name, in: source) : nil
          if location == .path && place == nil || location == .header && ignoredHeaders.contains(name.lowercased()) {
            continue
          }
          let contract = compile(
            schema(ofParameter: holder, in: tools.document), named: "\(source.name) \(name)", tools)
          let parameter = RequestParameter(
            holder.node, named: name, in: location, at: place, contract: contract, isSwagger: tools.document.isSwagger)
          guard parameter.isRequired || contract != nil else { continue }
          members.append((name, contract, parameter.isRequired))
          parameters.append(parameter)
        }
        guard !members.isEmpty else { continue }
        locations.append(
          (
            location.member.description, tools.compiler.contract(ofMembers: members, named: SchemaName(source.name)),
            false
          ))
      }
      let body =
        tools.document.isSwagger
        ? swaggerBody(of: source, among: written.map(\.holder), tools) : body(of: source, tools)
      return RequestContract(
        parameters: parameters,
        contract: locations.isEmpty
          ? nil : tools.compiler.contract(ofMembers: locations, named: SchemaName(source.name)),
        contents: body.contents, isBodyRequired: body.isRequired)
    }
  }

  /// An operation's own parameter takes the place of its path's.
  private func parameters(of source: Source, in document: OpenAPIDocument) -> [(name: String, holder: Located)] {
    var seen: Set<[String]> = []
    return source.owners.compactMap { $0["parameters"] }.flatMap { list in
      (list.node.items ?? []).enumerated().compactMap { index, item in
        guard let holder = try? document.resolve(list.child(String(index), item)),
          let name = holder.node["name"].flatMap({ $0.string ?? $0.number }), let location = holder.node["in"]?.string,
          seen.insert([location, location == "header" ? name.lowercased() : name]).inserted
        else { return nil }
        return (name, holder)
      }
    }
  }

  /// In Swagger 2.0 a parameter has its schema's keywords itself.
  private func schema(ofParameter holder: Located, in document: OpenAPIDocument) -> Located? {
    guard let content = holder["content"] else { return holder["schema"] ?? (document.isSwagger ? holder : nil) }
    guard let first = content.node.members?.first, Array(first.key.utf8).isJSONMediaType else { return nil }
    return (try? document.resolve(content.child(first.key, first.value)))?["schema"]
  }

  /// Nil where a parameter that runs over slashes leaves its place open.
  private static func place(of name: String, in source: Source) -> RequestParameter.Place? {
    for (fromEnd, (text, segment)) in zip(
      source.template.prefix { $0 != "?" }.split(separator: "/"), source.path.segments
    ).reversed()
      .enumerated()
    {
      guard segment.leastSpanned == nil else { return nil }
      let names = text.split(separator: "{", omittingEmptySubsequences: false).dropFirst().map {
        $0.prefix { $0 != "}" }
      }
      guard let index = names.firstIndex(of: name[...]), names.count < segment.parts.count else { continue }
      return RequestParameter.Place(
        fromEnd: fromEnd, segment: segment, index: index, keepsSemicolon: source.path.hasSemicolon)
    }
    return nil
  }

  private func body(of source: Source, _ tools: Tools) -> (contents: [RequestContract.Content], isRequired: Bool) {
    guard let body = source.owners[0]["requestBody"].flatMap({ try? tools.document.resolve($0) }),
      let content = body["content"]
    else { return ([], false) }
    let contents = (content.node.members ?? []).map { member in
      let schema = (try? tools.document.resolve(content.child(member.key, member.value)))?["schema"]
      return self.content(member.key, schema: schema, of: source, tools)
    }
    // Keys that differ only by a parameter leave it open which schema applies.
    let plain = contents.map { content in
      contents.count { $0.mediaType == content.mediaType } > 1
        ? .init(mediaType: content.mediaType, contract: nil) : content
    }
    return (plain, body.node["required"]?.bool == true)
  }

  private func swaggerBody(
    of source: Source, among parameters: [Located], _ tools: Tools
  ) -> (contents: [RequestContract.Content], isRequired: Bool) {
    let parts = parameters.filter { ["body", "formData"].contains($0.node["in"]?.string) }
    guard !parts.isEmpty else { return ([], false) }
    let types =
      (source.owners[0].node["consumes"] ?? tools.document.root["consumes"])?.items?.compactMap(\.string) ?? []
    let schema = parts.first { $0.node["in"]?.string == "body" }?["schema"]
    // A document's `consumes` is often JSON even for its forms.
    let forms = schema == nil ? ["application/x-www-form-urlencoded", "multipart/form-data"] : []
    let contents = ((types.isEmpty && schema != nil ? ["*/*"] : types) + forms).map { type in
      // One schema stands for all types, and cannot describe both a resource and a patch on it.
      content(type, schema: types.count > 1 && type.contains("patch+json") ? nil : schema, of: source, tools)
    }
    return (contents, parts.contains { $0.node["required"]?.bool == true })
  }

  private func content(_ type: String, schema: Located?, of source: Source, _ tools: Tools) -> RequestContract.Content {
    let essence = Array(Array(type.utf8).mediaTypeEssence)
    if essence.equalsIgnoringCase("application/x-www-form-urlencoded") {
      let form = compile(schema, named: "\(source.name) form", tools)
      return .init(mediaType: essence, contract: nil, formContract: form)
    }
    let mayBeJSON = essence.isJSONMediaType || essence.last == UInt8(ascii: "*")
    let schema = schema.flatMap { mayBeJSON && !tools.document.isFile($0) ? $0 : nil }
    return .init(mediaType: essence, contract: compile(schema, named: "\(source.name) body", tools))
  }

  private func compile(_ schema: Located?, named name: String, _ tools: Tools) -> Contract? {
    guard let schema, !schema.node.isNull else { return nil }
    let name = SchemaName(name, reference: tools.document.reference(to: schema))
    let contract = try? tools.compiler.contract(schema.node, in: schema.uri, named: name)
    return contract?.allowsAnything == false ? contract : nil
  }
}
