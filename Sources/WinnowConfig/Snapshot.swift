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
    /// The same for the requests that have a model, in the mode that they get.
    let underModel: Route?

    init(
      name: String?, options: FilterOptions, modeUnderModel: Mode?, treatAsRead: Bool = false,
      writeBack: WriteBackMode? = nil,
      requests: RequestMode, responses: Responses?, each: ItemContract? = nil, answering: Answering
    ) {
      var options = options
      options.tolerate.allowsMasks = answering.provenance?.source == .replayed
      (self.name, self.options, self.treatAsRead, self.writeBack) = (name, options, treatAsRead, writeBack)
      (self.responses, self.each, self.answering) = (responses, each, answering)
      (self.requests, requestOptions) = (options.mode == .off ? .off : requests, options.forRequests)
      underModel = modeUnderModel.map { mode in
        options.mode = mode
        return Route(
          name: name, options: options, modeUnderModel: nil, treatAsRead: treatAsRead, writeBack: writeBack,
          requests: requests, responses: responses, each: each, answering: answering)
      }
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

package struct DocumentedOperation {
  fileprivate let responses: Responses

  /// Such as `GET /books/{id}`.
  package var name: String { responses.name }

  /// Whether its contracts are those of the match, and no schema in the settings takes their place.
  package func holds(_ match: Match) -> Bool { match.responses === responses }

  package func declares(status: Int) -> Bool { responses.response(for: status) != nil }

  /// Why a schema for this status could not be compiled.
  package func flaw(status: Int, ofStream: Bool = false) -> String? {
    responses.response(for: status)?.contents.first {
      $0.flaw != nil && (StreamFormat(mediaType: $0.mediaType[...]) != nil) == ofStream
    }?.flaw
  }
}

/// The rules for one request.
package struct Match: Sendable {
  fileprivate let route: Snapshot.Route
  fileprivate let responses: Responses?
  fileprivate let operation: Responses?
  /// Whether there are models, and neither one of them nor a schema in the settings is for this request.
  package let lacksModel: Bool
  package let isRead: Bool
  /// Whether the GraphQL operation that the request's body names could lead to another route.
  package let dependsOnBody: Bool
  /// Set for an entry of a HAR file, whose secrets may be masked.
  package var isRecorded = false

  /// The route or operation, such as `GET /books/{id}`.
  package var name: String? { responses?.name ?? route.name }
  package var mode: Mode { route.options.mode }
  /// Whether an operation, or a schema in the settings, describes the request's answers.
  package var isDescribed: Bool { responses != nil }
  /// Nil leaves it to the setting.
  package var writeBack: WriteBackMode? { route.writeBack }
  /// Whether some 2xx answer has a contract, in a mode that lets it change the body.
  package var mayRepair: Bool {
    mode >= .mend && responses?.successes.contains { $0.contents.contains { $0.expectation.contract != nil } } == true
  }
  /// Whether such a contract can hide data from the app.
  package var mayHide: Bool {
    mayRepair
      && (mode == .repair
        || responses?.successes.flatMap(\.contents).contains { $0.expectation.contract?.root.reachesRemoval == true }
          == true)
  }
  package var text: TextProfile { route.options.text }
  /// Whether its route or its operation names one thing among several, as `/posts/{id}` does.
  package var endsInParameter: Bool {
    [route.name, responses?.name, operation?.name].contains {
      $0?.prefix { $0 != "?" }.split(separator: "/").last?.contains("{") == true
    }
  }
  package var routeNamesMethod: Bool { route.name?.hasPrefix("/") == false }
  /// Whether every 2xx body is JSON under a contract.
  package var expectsOnlyJSON: Bool { responses?.expectsOnlyJSON ?? false }
  package var hasItemContracts: Bool { route.each != nil || responses?.hasItemContracts == true }
  package var hasLookups: Bool { responses?.hasLookups ?? false }

  /// The document's operation, even where a route's own schema takes its place.
  package var documentedOperation: DocumentedOperation? { operation.map(DocumentedOperation.init) }
  /// What the document asks of the request.
  package var request: RequestContract? { operation?.request?.value }
  package var requestMode: RequestMode { operation == nil ? .off : route.requests }
  package var requestOptions: FilterOptions { route.requestOptions }

  package var provenance: Provenance? { route.answering.provenance }
  package var madeUp: MadeUpAnswer? { route.answering.madeUp }
  package var delay: Duration? { route.answering.delay }

  /// The document's example of an answer.
  package func example(forStatus status: Int) -> MadeUpAnswer.Content? { operation?.response(for: status)?.example }

  /// Whether an error may stand in for a response. A 401 must reach the app, and a payment that went through must not
  /// look failed.
  package func mayReplace(status: Int) -> Bool { status / 100 == 2 && (isRead || mode == .block) }

  package func options(forStatus status: Int) -> FilterOptions {
    var options = route.options
    options.neverRefuses = !mayReplace(status: status)
    if isRecorded { options.tolerate.allowsMasks = true }
    return options
  }

  /// What each item is held to, if the response is a stream.
  package func itemContract(status: Int, mediaType: ArraySlice<UInt8>) -> ItemContract? {
    (status / 100 == 2 ? route.each : nil) ?? responses?.itemContract(status: status, mediaType: mediaType)
  }

  /// `mediaType` is the value of `Content-Type`, or empty.
  package func expectation(status: Int, mediaType: ArraySlice<UInt8>) -> Expectation {
    mediaType.withBytes { responses?.expectation(status: status, mediaType: $0) } ?? Expectation()
  }

  package func expectation(status: Int, mediaType: String.UTF8View) -> Expectation {
    expectation(status: status, mediaType: ArraySlice(mediaType))
  }
}
