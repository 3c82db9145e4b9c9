import Synchronization
import WinnowContracts
import WinnowCore
import WinnowEngine
import WinnowHTTP

/// What is done about a request that breaks its operation.
package enum RequestMode: String, CaseIterable, Sendable {
  case off, report, block
}

/// What an operation asks of a request.
package final class RequestContract: Sendable {
  struct Content {
    /// Without parameters. It may end in `*`.
    let mediaType: [UInt8]
    let contract: Contract?
    /// A form is not checked, but its schema says which fields are secret.
    var formContract: Contract?
  }

  /// In the order of their locations.
  package let parameters: [RequestParameter]
  /// For an object with a member for each location, which holds its parameters. Nil if there are none.
  package let parameterContract: Contract?
  /// Empty if the document does not describe the body.
  let contents: [Content]
  package let isBodyRequired: Bool

  init(parameters: [RequestParameter], contract: Contract?, contents: [Content], isBodyRequired: Bool) {
    self.parameters = parameters
    parameterContract = contract
    self.contents = contents
    self.isBodyRequired = isBodyRequired
  }

  package var mediaTypes: [String] { contents.map(\.mediaType.text) }

  package var bodyContracts: [Contract] { contents.compactMap { $0.contract ?? $0.formContract } }

  func content(for headers: borrowing Headers) -> Content? {
    let type = headers[.contentType]?.mediaTypeEssence ?? []
    return contents.first { $0.mediaType.equalsIgnoringCase(type) }
      ?? contents.first {
        $0.mediaType.count > 3 && $0.mediaType.last == UInt8(ascii: "*")
          && type.startsIgnoringCase(with: $0.mediaType.dropLast())
      }
      ?? contents.first { $0.mediaType.first == UInt8(ascii: "*") }
      ?? (type.isJSONMediaType ? content(standingFor: type) : nil)
  }

  /// Servers take one JSON type for another. The body is checked only where it is clear which schema is meant.
  private func content(standingFor type: ArraySlice<UInt8>) -> Content? {
    let json = contents.filter(\.mediaType.isJSONMediaType)
    let alike = json.filter { $0.mediaType.isJSONPatch == type.isJSONPatch }
    return alike.first { $0.mediaType.equalsIgnoringCase("application/json") } ?? (alike.count == 1 ? alike[0] : nil)
      ?? json.first.map { Content(mediaType: $0.mediaType, contract: nil) }
  }

  package func lists(typeOf request: borrowing RequestHead) -> Bool {
    contents.isEmpty || content(for: request.headers) != nil
  }

  /// Whether a null in the body deletes a member.
  package func isMergePatch(_ request: borrowing RequestHead) -> Bool {
    request.headers[.contentType]?.isMergePatch == true || content(for: request.headers)?.mediaType.isMergePatch == true
  }

  /// The contract of a request's body. Nil unless that is JSON, of a type that the document has a schema for.
  package func bodyContract(for request: borrowing RequestHead) -> Contract? {
    guard request.hasBody, request.headers[.contentType]?.isJSONMediaType == true else { return nil }
    return content(for: request.headers)?.contract
  }
}

extension Contract {
  package var asRequestSchema: any RequestSchema { SchemaView(self) }
}

/// An operation's request contract, compiled when a request first needs it. Most operations of a document are never used.
final class LazyRequestContract: Sendable {
  private let reader: RequestReader
  private let source: RequestReader.Source
  private let compiled = AtomicLazyReference<RequestContract>()

  init(_ source: RequestReader.Source, reader: RequestReader) { (self.source, self.reader) = (source, reader) }

  var value: RequestContract { compiled.load() ?? compiled.storeIfNil(reader.contract(for: source)) }
}

extension FilterOptions {
  /// For judging a request under the same rules: nothing is cleaned, converted or removed.
  var forRequests: FilterOptions {
    var options = FilterOptions()
    (options.mode, options.text) = (.clean, .raw)
    (options.tolerate, options.masker, options.maxDepth, options.maxMemory) = (tolerate, masker, maxDepth, maxMemory)
    return options
  }
}
