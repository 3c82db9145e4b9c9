import Foundation
import WinnowContracts
import WinnowCore
import WinnowEngine

/// Makes one snapshot from flags, variables and files.
package final class Loader {
  package typealias Fetch = (WebURL, Settings) throws(Problem) -> [UInt8]

  /// The settings that can change a body, beside the documents that they name.
  private static let ruleKeys = [
    "mode", "text", "convert", "formats", "tolerate", "dates", "amend", "routes", "mapURLs",
  ]

  private let invocation: Invocation
  private let fetch: Fetch
  private let outage: (Settings) -> Outage?
  /// One for each service, since an amendment changes the documents of its store.
  private var serviceLoaders: [Loader] = []
  private let store = DocumentStore()
  private var problems: [Problem] = []
  private var overview = Overview()
  private var compilers: [SchemaCompiler] = []

  /// - Parameters:
  ///   - fetch: Gets the body at an OpenAPI document's URL.
  ///   - outage: Gives the failure of `fetch`, if any, that a service is to wait out in place of failing the load.
  package init(_ invocation: Invocation, fetch: @escaping Fetch, outage: @escaping (Settings) -> Outage? = { _ in nil })
  {
    self.outage = outage
    self.invocation = invocation
    self.fetch = fetch
  }

  /// Gives the base URLs in a recording by their mounts, for settings that replay it and name none.
  package var recordedUpstreams: (URL) throws(Problem) -> [String: String] = { file throws(Problem) in
    _ = try FileHandle.reading(file)
    return [:]
  }

  /// The files whose change could change the result, also after a load that failed.
  package var versions: [URL: FileVersion] {
    serviceLoaders.reduce(store.versions) { $0.merging($1.versions) { first, _ in first } }
  }

  package func load() throws(Problems) -> Snapshot {
    guard let file = attempt({ () throws(Problem) in try settingsFile() }) else { throw Problems(problems) }
    var written = invocation.overriding(file)
    if let replay = Field(name: "", node: written)["replay"] {
      written = written.addingUpstreams(attempt { () throws(Problem) in try upstreams(in: replay) } ?? [:])
    }
    let list = ServiceList(in: written)
    problems += list.problems
    let services = list.entries.compactMap { entry -> (mount: Mount, value: Snapshot)? in
      let loader = Loader(invocation, fetch: fetch, outage: outage)
      serviceLoaders.append(loader)
      do throws(Problems) { return (entry.mount, try loader.snapshot(of: entry.written, at: entry.mount)) } catch {
        problems += error.all
      }
      return nil
    }
    return try snapshot(of: written, at: nil, services: Mounted(services))
  }

  private func snapshot(of written: JSONNode, at mount: Mount?, services: Mounted<Snapshot> = Mounted())
    throws(Problems) -> Snapshot
  {
    let reader = SettingsReader(written, invocation: invocation, mount: mount)
    let settings = reader.settings
    var rules = reader.rules
    problems += reader.problems
    store.schemaRoots = rules.schemaRoots

    // This comes first, as a route's schema may be one that `amend` changes.
    let operations = attempt { () throws(Problem) in try self.operations(rules, settings) }
    let models = attempt { () throws(Problem) in try self.models(rules, settings) } ?? OperationRouter()
    let compiler = SchemaCompiler(assertsFormats: rules.assertsFormats, load: store.ownDocument)
    let secrets = Masker.Rules(
      settings, routes: rules.routes.map(\.name), document: overview.openAPI, services: services)
    rules.options.masker = Masker(secrets)
    for index in rules.routes.indices { rules.routes[index].options.masker = rules.options.masker }
    let routes = routes(rules, compiler, settings)
    let everywhere = rules.schema.flatMap { schema in
      let name = schema.node.string.map { String($0.split(separator: "/").last ?? "") } ?? "schema"
      return contract(schema, compiler, named: name).map { Responses(name: name, contract: $0, isOnlyJSON: false) }
    }
    overview.idleInClean = rules.idleInClean(
      rulesInDocument: compilers.contains(where: \.hasRepairRules), inOwnSchemas: compiler.hasRepairRules)
    overview.warnings = store.warnings
    compilers.append(compiler)
    for compiler in compilers {
      compiler.reviewLookups { lookupContract(at: $0, routes, everywhere, operations) }
      // What the review of a patch says of a line is closer to the mistake.
      let reviewed = Set(overview.mistakes.filter { $0.message.hasPrefix("amend.") }.map(\.position))
      overview.mistakes += compiler.mistakes.filter { !reviewed.contains($0.position) }
    }
    for route in rules.routes
    where route.schema == nil && route.each == nil && rules.schema == nil && route.respond == nil
      && route.variation == nil
    {
      guard let operations, !operations.isEmpty, !operations.hasOperation(under: route),
        !models.hasOperation(under: route)
      else { continue }
      let message = "the route \(route.name) has no schema, and matches no operation of the document"
      overview.mistakes.append(Problem(message, at: route.position))
    }
    overview.mistakes = overview.mistakes.inReadingOrder
    compilers = []
    store.isSealed = true
    let outage = outage(settings)
    if let outage { problems.removeAll { $0.message.contains(outage.problem.message) } }
    guard problems.isEmpty else { throw Problems(problems.inReadingOrder) }
    return Snapshot(
      settings: settings, revision: revision(of: written, rules, settings, services), overview: overview,
      routes: routes,
      fallback: Snapshot.Route(
        name: nil, options: rules.options, modeUnderModel: rules.modeUnderModel, requests: rules.requests,
        responses: everywhere,
        provenance: settings.provenance), operations: operations ?? OperationRouter(), models: models,
      services: services,
      outage: outage)
  }

  private func attempt<Value>(_ step: () throws(Problem) -> Value) -> Value? {
    do { return try step() } catch { problems.append(error) }
    return nil
  }

  private func upstreams(in replay: Field) throws(Problem) -> [String: String] {
    let file = replay.file(at: try replay.word())
    store.watch(file)
    do { return try recordedUpstreams(file) } catch { throw replay.locating(error) }
  }

  private func settingsFile() throws(Problem) -> JSONNode {
    guard let given = invocation[.config] else { return .object([:]) }
    let field = Field(name: "", node: given)
    let url = field.file(at: try field.text())
    store.watch(url)
    let text = try field.parsed { _ throws(Problem) in try [UInt8](contentsOf: url) }
    let root = try JSONNode.reading(document: text, file: url.displayPath)
    if root.isNull { return .object([:]) }
    guard root.members != nil else { throw Problem("expected settings, such as upstream: URL", at: root.position) }
    if let kind = DocumentKind(of: root), kind != .settings {
      throw field.problem(kind.misplaced(url.displayPath, in: field))
    }
    return root
  }

  private func operations(_ rules: Rules, _ settings: Settings) throws(Problem) -> OperationRouter {
    guard let field = rules.openAPI else {
      if let amend = rules.amend { throw amend.problem("there is no openapi document to amend") }
      return OperationRouter()
    }
    var document = try document(in: field, settings)
    let amend = try rules.amend.map(amendments)
    if let amend { problems += document.amend(with: amend) }
    overview.amendments = amend?.node

    let compiler = SchemaCompiler(
      dialect: document.dialect, openAPI: true, assertsFormats: rules.assertsFormats, load: store.document)
    let requests = RequestReader(
      document, store: store, assertsFormats: rules.assertsFormats,
      addedHeaders: settings.upstream?.headers.map(\.name) ?? [])
    let reader = try OperationReader(
      document, compiler: compiler, requests: requests,
      readsExamples: settings.mock || rules.routes.contains { $0.respond != nil })
    document.readAllFiles()
    overview.openAPI = reader.overview
    // A flaw in the document takes down only what reaches it, but one in `amend` is a fault in the settings.
    let amendFile = amend?.node.position.file
    let flaws = (reader.problems + compiler.flaws).inReadingOrder
    problems += flaws.filter { $0.position.file == amendFile }
    overview.mistakes += document.mistakes + reader.mistakes
    compilers.append(compiler)
    overview.openAPI?.problems = flaws
    return OperationRouter(reader.operations, upstreamPath: settings.upstream?.url.path ?? "")
  }

  private func document(in field: Field, _ settings: Settings) throws(Problem) -> OpenAPIDocument {
    let location = try field.word()
    var uri = field.file(at: location).absoluteString
    if location.contains("://") {
      let url = try field.parsed(by: WebURL.init)
      uri = url.description
      store.remote = (url.origin, { [fetch] url throws(Problem) in try fetch(url, settings) })
    }
    do { return try OpenAPIDocument(at: uri, in: store) } catch {
      if location.lowercased().hasSuffix(".swift") {
        throw field.problem("this is Swift; winnow probe shows how to get a contract from it")
      }
      guard let root = try? store.document(at: uri), let kind = DocumentKind(of: root), kind != .openAPI else {
        throw field.locating(error)
      }
      throw field.problem(kind.misplaced(root.position.file, in: field))
    }
  }

  /// They are the user's own, so any flaw in them is an error.
  private func models(_ rules: Rules, _ settings: Settings) throws(Problem) -> OperationRouter {
    guard let field = rules.models else { return OperationRouter() }
    let document = try document(in: field, settings)
    let compiler = SchemaCompiler(dialect: document.dialect, openAPI: true, load: store.document)
    let reader = try OperationReader(
      document, compiler: compiler, requests: nil, readsExamples: false)
    problems += reader.problems + compiler.flaws
    let unlearned = document.root["x-winnow-models"]?["unlearned"]?.members ?? []
    overview.models = Overview.Models(
      file: reader.overview.file, routes: reader.operations.map(\.responses.name), mode: rules.modeUnderModel,
      unlearned: unlearned.map { Overview.Entry(name: $0.key, detail: $0.value.string ?? "") })
    return OperationRouter(reader.operations, upstreamPath: settings.upstream?.url.path ?? "")
  }

  /// The patches that stand in the setting, or in the file that it names.
  private func amendments(_ setting: Field) throws(Problem) -> Field {
    guard setting.node.string != nil else { return setting }
    let uri = setting.file(at: try setting.word()).absoluteString
    do {
      let root = try store.ownDocument(at: uri)
      return Field(name: setting.name, node: root.isNull ? JSONNode(.object([]), at: root.position) : root)
    } catch {
      throw setting.locating(error)
    }
  }

  private func routes(_ rules: Rules, _ compiler: SchemaCompiler, _ settings: Settings) -> RouteTable {
    var router = RouteTable()
    for (index, route) in rules.routes.enumerated() {
      let contract = route.schema.flatMap { self.contract($0, compiler, named: route.name) }
      let responses = contract.map { Responses(name: route.name, contract: $0, isOnlyJSON: true) }
      let madeUp = route.respond.flatMap { field in
        attempt { () throws(Problem) in try MadeUpAnswer(field, store: store) }
      }
      if madeUp != nil { overview.madeUpRoutes += 1 }
      if route.variation != nil { overview.variedRoutes.append(route.name) }
      let each = route.each.map { ItemContract(self.contract($0.schema, compiler, named: route.name), mode: $0.mode) }
      let target = Snapshot.Route(
        name: route.name, options: route.options, modeUnderModel: route.modeUnderModel, treatAsRead: route.treatAsRead,
        writeBack: route.writeBack,
        requests: route.requests,
        responses: responses, each: each,
        answering: Answering(madeUp: madeUp, delay: route.delay, variation: route.variation),
        provenance: settings.provenance)
      router.add(target, as: route)

      let source = (rules.schema ?? route.schema).map { $0.node.string ?? "inline schema" } ?? "no schema of its own"
      let detail =
        "\(source), mode \(route.options.mode.rawValue)"
        + (route.each.map { "; each item: \($0.schema.node.string ?? "inline schema"), mode \($0.mode.rawValue)" } ?? "")
        + (madeUp.map { ", answers\($0.status.map { " \($0)" } ?? "") by itself" } ?? "")
        + (route.variation.map { ", varied by \($0.labels.joined(separator: ", "))" } ?? "")
      overview.routes.append(Overview.Entry(name: route.name, detail: detail))
      if route.each?.mode ?? route.options.mode != rules.options.mode { overview.routesInOtherModes += 1 }
      if let mistake = rules.mistake(
        inRoute: index, upstreamPath: settings.upstream?.url.path ?? "", mount: settings.mount)
      {
        overview.mistakes.append(Problem("the route \(route.name) \(mistake)", at: route.position))
      }
    }
    return router
  }

  /// The contract that the answer to a `references` lookup has.
  private func lookupContract(
    at target: String, _ routes: RouteTable, _ everywhere: Responses?, _ operations: OperationRouter?
  ) -> Contract? {
    let get = ("GET" as StaticString).bytes
    let responses = target.withBytes { target in
      RequestPath.reading(target) { path in
        everywhere ?? routes.route(method: get, path: path, operation: { nil })?.responses
          ?? operations?.target(method: get, path: path)
      }
    }
    return responses??.expectation(status: 200, mediaType: ("application/json" as StaticString).bytes).contract
  }

  private func contract(_ schema: Field, _ compiler: SchemaCompiler, named name: String) -> Contract? {
    do { return try schema.contract(from: compiler, store: store, named: name) } catch {
      problems += error.all.map(schema.locating)
    }
    return nil
  }

  private func revision(of written: JSONNode, _ rules: Rules, _ settings: Settings, _ services: Mounted<Snapshot>)
    -> String
  {
    let inline = rules.schema.flatMap { $0.node.string == nil ? $0.node : nil }
    let mapping =
      settings.mapURLs ? "\(settings.upstream?.url.path ?? "") \(settings.publicURL?.description ?? "")" : ""
    let parts = Self.ruleKeys.map { written[$0] ?? .null } + [inline ?? .null]
    let rest = [Winnow.version, mapping, settings.modeCeiling?.rawValue ?? "", String(store.digest)].map(
      JSONNode.string)
    let mounted = services.all.map { JSONNode.string($0.mount.path + " " + $0.value.revision) }
    let digest = Digest.of(JSONNode.array(parts + rest + mounted).serialized)
    // The extra bit keeps leading zeros.
    return String(String(digest >> 32 | 1 << 32, radix: 16).dropFirst())
  }
}
