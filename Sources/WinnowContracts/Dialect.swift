import WinnowEngine

/// A draft of JSON Schema.
package enum Dialect: Comparable, Sendable {
  case draft4, draft6, draft7, draft2019, draft2020

  /// The draft that a well-known `$schema` names, with the mistakes that real documents make in it.
  init?(metaSchema uri: String) {
    let address = URIReference.split(uri).document.drop { $0 != ":" }
    var parts = address.trimmingPrefix("://").trimmingPrefix("www.").split(separator: "/")
    if parts.last == "schema" || parts.last == "hyper-schema" { parts.removeLast() }
    switch parts.joined(separator: "/") {
    case "json-schema.org/draft-04": self = .draft4
    case "json-schema.org/draft-06": self = .draft6
    case "json-schema.org/draft-07": self = .draft7
    case "json-schema.org/draft/2019-09": self = .draft2019
    case "json-schema.org/draft/2020-12", "json-schema.org": self = .draft2020
    case _ where address.hasPrefix("://spec.openapis.org/oas/3."): self = .draft2020
    default: return nil
    }
  }

  /// The draft of the schemas in an OpenAPI document. Nil for any other document.
  package init?(ofOpenAPI document: JSONNode) {
    guard let version = document.openAPIVersion else { return nil }
    let isOld = version.hasPrefix("2") || version.hasPrefix("3.0") || version == "3"
    self = isOld ? .draft4 : document["jsonSchemaDialect"]?.string.flatMap(Dialect.init(metaSchema:)) ?? .draft2020
  }
}

extension JSONNode {
  /// YAML reads an unquoted `2.0` as a number.
  package var openAPIVersion: String? { (self["openapi"] ?? self["swagger"]).flatMap { $0.string ?? $0.number } }
}

/// The groups of keywords that a meta-schema's `$vocabulary` turns on.
struct Vocabularies: OptionSet {
  let rawValue: UInt8

  static let applicator = Vocabularies(rawValue: 1)
  static let validation = Vocabularies(rawValue: 2)
  static let unevaluated = Vocabularies(rawValue: 4)
  static let formatAssertion = Vocabularies(rawValue: 8)
  static let standard: Vocabularies = [.applicator, .validation, .unevaluated]
}

extension Vocabularies {
  init(declaredIn list: [JSONNode.Member]) throws(Problem) {
    self = []
    for vocabulary in list {
      let isOfficial = vocabulary.key.hasPrefix("https://json-schema.org/draft/")
      switch isOfficial ? vocabulary.key.split(separator: "/").last : nil {
      case "applicator": insert(vocabulary.key.contains("2019-09") ? [.applicator, .unevaluated] : .applicator)
      case "validation": insert(.validation)
      case "unevaluated": insert(.unevaluated)
      case "format-assertion": insert(.formatAssertion)
      case "format": if vocabulary.value.bool == true { insert(.formatAssertion) }
      case "core", "meta-data", "content", "format-annotation": break
      default:
        guard vocabulary.value.bool == true, !vocabulary.key.hasPrefix("https://spec.openapis.org/") else { break }
        throw Problem("the required vocabulary \(vocabulary.key) is not supported", at: vocabulary.position)
      }
    }
  }
}

/// How the schemas of one resource are to be read.
struct Reading {
  var dialect: Dialect
  var isOpenAPI: Bool
  /// Whether it came from a URL, whatever its `$id` says.
  var isRemote = false
  var vocabularies = Vocabularies.standard

  func switching(to dialect: Dialect) -> Reading { Reading(dialect: dialect, isOpenAPI: isOpenAPI, isRemote: isRemote) }

  /// Before 2019-09, the keywords beside a `$ref` mean nothing.
  var ignoresSiblingsOfReference: Bool { dialect <= .draft7 }
}
