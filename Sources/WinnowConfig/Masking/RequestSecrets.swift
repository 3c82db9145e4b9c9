import WinnowEngine
import WinnowHTTP

extension Match {
  /// The contracts that say what is secret in a request's body. A response often shares its schema with the request.
  package func contractsOfRequestSecrets(_ head: RequestHead) -> [Contract] {
    var asJSON = head
    if head.headers[.contentType]?.isJSONMediaType != true { asJSON.headers.set(.contentType, "application/json") }
    let answers = [200, 201].map { expectation(status: $0, mediaType: "application/json".utf8).contract }
    return ([request?.bodyContract(for: asJSON)] + answers).compactMap(\.self)
  }
}
