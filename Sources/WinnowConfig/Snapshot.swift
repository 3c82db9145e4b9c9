import WinnowContracts
import WinnowCore
import WinnowEngine
import WinnowHTTP

/// Settings and compiled contracts as they were at one moment. A reload makes a new one, and each exchange keeps the
/// one that it began with. Each service has a snapshot of its own, which matches paths that have lost their mount.
package final class Snapshot: Sendable {
  /// How the requests that one route matches are treated.
  final class Route: Sendable {
    let name: String?
    let options: FilterOptions
    let treatAsRead: Bool
    let writeBack: WriteBackMode?
    let requests: RequestMode
    let requestOptions: FilterOptions
    /// Nil leaves the contract to a model or to the OpenAPI document.
    let responses: Responses?
    let each: ItemContract?
    let answering: Answering
    let provenance: Provenance?
    /// The same for the requests that have a model, in the mode that they get.
    let underModel: Route?

    init(
      name: String?, options: FilterOptions, modeUnderModel: Mode?, treatAsRead: Bool = false,
      writeBack: WriteBackMode? = nil,
      requests: RequestMode, responses: Responses?, each: ItemContract? = nil, answering: Answering = Answering(),
      provenance: Provenance?
    ) {
      var options = options
      self.provenance = answering.madeUp == nil ? provenance : Provenance(service: provenance?.service, source: .madeUp)
      options.tolerate.allowsMasks = self.provenance?.source == .replayed
      // A body must be read to be varied.
      if answering.variation != nil { options.mode = max(options.mode, .report) }
      (self.name, self.options, self.treatAsRead, self.writeBack) = (name, options, treatAsRead, writeBack)
      (self.responses, self.each, self.answering) = (responses, each, answering)
      (self.requests, requestOptions) = (options.mode == .off ? .off : requests, options.forRequests)
      underModel = modeUnderModel.map { mode in
        options.mode = mode
        return Route(
          name: name, options: options, modeUnderModel: nil, treatAsRead: treatAsRead, writeBack: writeBack,
          requests: requests, responses: responses, each: each, answering: answering, provenance: provenance)
      }
    }

    func overridden(by other: Answering) -> Route {
      let answering = Answering(
        madeUp: other.madeUp ?? answering.madeUp, delay: other.delay ?? answering.delay,
        variation: other.variation ?? answering.variation)
      return Route(
        name: name, options: options, modeUnderModel: nil, treatAsRead: treatAsRead, writeBack: writeBack,
        requests: requests, responses: responses, each: each, answering: answering, provenance: provenance)
    }
  }

  package let settings: Settings
  /// A hash of the rules and the program's version, equal on every instance that has the same ones.
  package let revision: String
  package let overview: Overview
  /// Empty but at the top level.
  package let services: Mounted<Snapshot>
  /// While this is set, the rules are incomplete and no request may pass.
  package let outage: Outage?
  private let routes: RouteTable
  private let fallback: Route
  private let operations: OperationRouter
  private let models: OperationRouter

  init(
    settings: Settings, revision: String, overview: Overview, routes: RouteTable, fallback: Route,
    operations: OperationRouter, models: OperationRouter, services: Mounted<Snapshot>, outage: Outage?
  ) {
    self.services = services
    self.outage = outage
    self.settings = settings
    self.revision = revision
    self.overview = overview
    self.routes = routes
    self.fallback = fallback
    (self.operations, self.models) = (operations, models)
  }

  /// The top level, and then each service.
  package var withServices: [Snapshot] {
    [self] + services.values.sorted { $0.settings.mount?.path ?? "" < $1.settings.mount?.path ?? "" }
  }

  /// The service that a client's target leads to, and the target as that service matches it.
  package func service(for target: ArraySlice<UInt8>) -> (snapshot: Snapshot, target: ArraySlice<UInt8>) {
    services.find(target).map { ($0.value, $0.rest) } ?? (self, target)
  }

  /// The routes whose answers may lose values, as people would name them.
  package var deleting: [String] {
    func mayDelete(_ route: String) -> Bool {
      let words = route.split(separator: " ").map(String.init)
      let (method, path) = route.hasPrefix("/") ? ("GET", words[0]) : (words[0], words[1])
      let body = words.count > 2 ? JSONNode.object(["operationName": .string(words[2])]).serialized : []
      let match = match(method: method.utf8, path: path.replacing(/\{[^}]*\}|\*\*/, with: "0~0").utf8, body: body)
      return match?.mayHide == true || match?.itemContract(status: 200, mediaType: [])?.mode == .repair
    }
    let own = (overview.routes.map(\.name) + (overview.models?.routes ?? [])).distinct.filter(mayDelete)
    if fallback.responses != nil, mayDelete("/0~0") { return ["every response"] }
    return own
      + (overview.openAPI.flatMap {
        options.mode == .repair ? ["every \(own.isEmpty ? "" : "other ")operation of \($0.file)"] : nil
      } ?? [])
  }

  /// The options for a request that no route matches.
  package var options: FilterOptions { fallback.options }

  /// Finds the rules for a client's request. Nil if the path has a dot segment, which the upstream would resolve to a
  /// path with other rules.
  /// - Parameter body: For a match that `dependsOnBody`.
  package func match(method: some Collection<UInt8>, path: some Collection<UInt8>, body: [UInt8] = []) -> Match? {
    method.withBytes { method in path.withBytes { match(methodBytes: method, target: $0, body: body) } }
  }

  /// The same for each proxied request, since a generic function is slow when it is called from another module.
  package func match(_ request: borrowing RequestHead) -> Match? {
    match(method: request.method.utf8, path: request.target)
  }

  /// The rules for a GET of a request's URL.
  package func match(reading request: borrowing RequestHead) -> Match? {
    match(method: "GET".utf8, path: request.target)
  }

  private func match(methodBytes method: Bytes, target: Bytes, body: [UInt8]) -> Match? {
    RequestPath.reading(target) { path in
      var dependsOnBody = false
      var route =
        routes.route(method: method, path: path) {
          dependsOnBody = true
          return GraphQL.operationName(urlQuery: Array(target).drop { $0 != UInt8(ascii: "?") }.dropFirst(), body: body)
        } ?? fallback
      let operation = operations.isEmpty ? nil : operations.target(method: method, path: path)
      var responses = fallback.responses ?? route.responses
      if responses == nil, !models.isEmpty, let model = models.target(method: method, path: path) {
        (responses, route) = (model, route.underModel ?? route)
      }
      if settings.mock, route.answering.madeUp == nil, operation != nil || responses !== fallback.responses {
        route = route.overridden(by: Answering(madeUp: MadeUpAnswer()))
      }
      let isRead =
        method.equals("GET") || method.equals("HEAD") || method.equals("QUERY")
      return Match(
        route: route, responses: responses ?? operation, operation: operation,
        lacksModel: responses == nil && !models.isEmpty, isRead: isRead || route.treatAsRead,
        dependsOnBody: dependsOnBody)
    }
  }

  /// For a request without a contract: the cure, if only a prefix of its path keeps it from an operation.
  package func prefixHint(method: String, target: [UInt8]) -> String? {
    let operations = operations.isEmpty ? models : operations
    guard !operations.isEmpty else { return nil }
    let path = target.prefix { $0 != UInt8(ascii: "?") }
    guard options.masker.path(path) ?? path == path else { return nil }
    return method.withBytes { method in
      target.withBytes {
        operations.prefixHint(method: method, target: $0, upstreamPath: settings.upstream?.url.path ?? "")
      }
    }
  }
}
