import WinnowCore
import WinnowEngine
import WinnowHTTP
import WinnowMocks

package struct DocumentedOperation {
  let responses: Responses

  /// Such as `GET /books/{id}`.
  package var name: String { responses.name }

  /// Whether its contracts are those of the match, and no schema in the settings takes their place.
  package func holds(_ match: Match) -> Bool { match.responses === responses }

  package func declares(status: Int) -> Bool { responses.declares(status) }

  /// Those of its 2xx JSON answers.
  package var contracts: [Contract] { responses.successes.flatMap(\.contents).compactMap(\.expectation.contract) }

  /// Why a schema for this status could not be compiled.
  package func flaw(status: Int, ofStream: Bool = false) -> String? {
    responses.response(for: status)?.contents.first {
      $0.flaw != nil && (StreamFormat(mediaType: $0.mediaType[...]) != nil) == ofStream
    }?.flaw
  }
}

/// The rules for one request.
package struct Match: Sendable {
  var route: Snapshot.Route
  let responses: Responses?
  let operation: Responses?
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

  package var provenance: Provenance? { route.provenance }
  package var isMadeUp: Bool { route.answering.madeUp != nil }
  package var delay: Duration? { route.answering.delay }
  package var variation: Variation? { route.answering.variation }

  package mutating func override(with answering: Answering) { route = route.overridden(by: answering) }

  /// The name that the live page steers it by: that of its operation, or else its own method and path.
  package func endpoint(of request: borrowing RequestHead) -> String {
    let names = [dependsOnBody ? route.name : nil, operation?.name, responses?.name, route.name].compactMap(\.self)
    return names.first { $0.contains("/") && !$0.contains("**") }
      ?? "\(request.method) \((route.options.masker.path(request.path) ?? request.path).text)"
  }

  /// For one that `isMadeUp`.
  package func madeUpReply(to request: RequestHead, filter: Filter) throws(HTTPError) -> (
    head: ResponseHead, body: [UInt8]
  ) {
    let mock = responses.map { MockAnswer(request: request, described: operation ?? $0, inForce: $0, filter: filter) }
    return try (route.answering.madeUp ?? MadeUpAnswer()).reply(by: mock)
  }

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
