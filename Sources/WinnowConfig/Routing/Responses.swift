import WinnowCore
import WinnowEngine
import WinnowHTTP

/// What one response is held to.
package struct Expectation: Sendable {
  package var contract: Contract?
  /// The response has a schema, which could not be compiled.
  package var isBroken = false
  /// The body is to be read as JSON whatever type it claims.
  package var isOnlyJSON = false
  /// It is labelled as JSON, and only its items are described.
  package var isStream = false
  /// For a response without a contract, whose operation has `writeOnly` members. It removes those and checks nothing.
  package var writeOnlyGuard: Contract?

  fileprivate var root: Schema? { (contract ?? writeOnlyGuard)?.root }
}

/// The contracts of a route or an operation, by status and media type.
final class Responses: Sendable {
  /// Ordered from the most specific.
  enum Status: Comparable {
    case exact(Int)
    /// The first digit, as in `2XX`.
    case range(Int)
    case other

    /// The first status that it stands for.
    var lowest: Int {
      switch self {
      case .exact(let status): status
      case .range(let digit): digit * 100
      case .other: 200
      }
    }

    var isSuccess: Bool {
      switch self {
      case .exact(let status): status / 100 == 2
      case .range(let digit): digit == 2
      case .other: false
      }
    }
  }

  struct Content {
    /// Without parameters. It may end in `*`.
    let mediaType: [UInt8]
    /// Those that can tell it from another of its type, each as `name=value` in lower case.
    var parameters: Set<[UInt8]> = []
    let expectation: Expectation
    var items: ItemContract?
    /// Why its schema, or that of its items, could not be compiled.
    var flaw: String?
    /// Read only if some route may answer with them.
    var examples: [Example] = []

    static func parameters(of mediaType: ArraySlice<UInt8>) -> Set<[UInt8]> {
      let telling = mediaType.parameters.filter { !$0.name.equalsIgnoringCase("charset") }
      return Set(telling.map { ($0.name + "=".utf8 + $0.value).lowercased })
    }
  }

  struct Response {
    let status: Status
    let contents: [Content]
  }

  let name: String
  /// The answers that a 2xx can get: `default` is one only if no other is declared.
  let successes: [Response]
  let expectsOnlyJSON: Bool
  let hasLookups: Bool
  let hasItemContracts: Bool
  /// Only an operation has one.
  let request: LazyRequestContract?
  let all: [Response]
  /// The bodies that have been made up so far.
  let mocks = Locked<[MockAnswer.Source: Result<JSONNode, Problem>]>([:])
  private let hasParameters: Bool
  private let writeOnlyGuard: Contract?

  init(
    name: String, _ responses: [Response], request: LazyRequestContract? = nil,
    guarding: ([Schema]) -> Contract? = { _ in nil }
  ) {
    self.name = name
    self.request = request
    all = responses.sorted { $0.status < $1.status }
    hasParameters = all.contains { $0.contents.contains { !$0.parameters.isEmpty } }
    let declared = all.filter(\.status.isSuccess)
    successes = declared.isEmpty ? all.filter { $0.status == .other } : declared
    let contents = successes.flatMap(\.contents)
    writeOnlyGuard = guarding(contents.compactMap(\.expectation.root))
    expectsOnlyJSON =
      contents.contains(where: \.expectation.isOnlyJSON) && contents.allSatisfy(\.mediaType.isJSONMediaType)
    hasItemContracts = all.contains { $0.contents.contains { $0.items != nil } }
    hasLookups = all.flatMap(\.contents).contains { $0.expectation.contract?.lookupRoutes.isEmpty == false }
  }

  /// One contract for every 2xx.
  convenience init(name: String, contract: Contract, isOnlyJSON: Bool) {
    let expectation = Expectation(contract: contract, isOnlyJSON: isOnlyJSON)
    let content = Content(mediaType: Array("application/json".utf8), expectation: expectation)
    self.init(name: name, [Response(status: .range(2), contents: [content])])
  }

  func response(for status: Int) -> Response? {
    (status / 100 == 2 ? successes : all).first {
      $0.status == .exact(status) || $0.status == .range(status / 100) || $0.status == .other
    }
  }

  func declares(_ status: Int) -> Bool { response(for: status) != nil }

  /// JSON lines go by many names, so the contract of one serves for the others.
  func itemContract(status: Int, mediaType: ArraySlice<UInt8>) -> ItemContract? {
    guard let contents = response(for: status)?.contents else { return nil }
    let own = contents.filter { $0.mediaType.equalsIgnoringCase(mediaType.mediaTypeEssence) }
    if let items = own.lazy.compactMap(\.items).first { return items }
    guard own.isEmpty || mediaType.isJSONMediaType else { return nil }
    let isEvents = StreamFormat(mediaType: mediaType) == .events
    return contents.first { $0.items != nil && (StreamFormat(mediaType: $0.mediaType[...]) == .events) == isEvents }?
      .items
  }

  func expectation(status: Int, mediaType: Bytes) -> Expectation {
    let (contents, type) = (response(for: status)?.contents ?? [], mediaType.mediaTypeEssence)
    if hasParameters, case let alike = contents.filter({ $0.mediaType.equalsIgnoringCase(type) }), alike.count > 1 {
      // The key that names most of the parameters wins. Judging by another version's schema could delete good data.
      let sent = Content.parameters(of: Array(mediaType)[...])
      return alike.filter { $0.parameters.isSubset(of: sent) }.max { $0.parameters.count < $1.parameters.count }?
        .expectation ?? unlisted(status, isJSON: type.isJSONMediaType, among: contents)
    }
    let index =
      contents.firstIndex { $0.mediaType.equalsIgnoringCase(type) }
      ?? contents.firstIndex {
        $0.mediaType.last == UInt8(ascii: "*") && type.startsIgnoringCase(with: $0.mediaType.dropLast())
      }
      ?? contents.firstIndex { $0.mediaType.first == UInt8(ascii: "*") }
      ?? contents.firstIndex { $0.expectation.isOnlyJSON || ($0.mediaType.isJSONMediaType && type.isJSONMediaType) }
    return index.map { contents[$0].expectation } ?? unlisted(status, isJSON: type.isJSONMediaType, among: contents)
  }

  /// A 201 where the document lists only a 200, or JSON under a type that it does not list, holds the same secrets.
  private func unlisted(_ status: Int, isJSON: Bool, among contents: [Content]) -> Expectation {
    guard let writeOnlyGuard, status / 100 == 2,
      isJSON || contents.contains(where: { $0.expectation.root?.reachesWriteOnly == true })
    else { return Expectation() }
    return Expectation(writeOnlyGuard: writeOnlyGuard)
  }
}
