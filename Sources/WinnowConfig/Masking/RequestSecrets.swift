import WinnowContracts
import WinnowCore
import WinnowEngine

extension Match {
  /// The contracts that say what is secret in a request's body, whatever its label. A response often shares its schema
  /// with the request.
  package func contractsOfRequestSecrets(answeredWith status: Int? = nil) -> [Contract] {
    let answers = [status ?? 200, 200, 201].distinct.map {
      expectation(status: $0, mediaType: "application/json".utf8).contract
    }
    return ((request?.contents ?? []).map { $0.contract ?? $0.formContract } + answers).compactMap(\.self)
  }

  /// The names, decoded, that those contracts make secret in a body that may be a form.
  package func secretFields(inForm body: [UInt8]) -> Set<String> {
    let views = contractsOfRequestSecrets().filter(\.hasSecrets).map(SchemaView.init)
    guard !views.isEmpty else { return [] }
    let names = body.split(separator: UInt8(ascii: "&")).map {
      $0.prefix { $0 != UInt8(ascii: "=") }.text.percentDecoded
    }
    return Set(names).filter { name in views.contains { $0.isSecret(field: name) } }
  }
}
