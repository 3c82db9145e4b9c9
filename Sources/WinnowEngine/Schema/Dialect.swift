/// A draft of JSON Schema.
public enum Dialect: Comparable, Sendable {
  case draft4, draft6, draft7, draft2019, draft2020

  /// The draft that a well-known `$schema` names, with either scheme and with or without its `#`.
  init?(metaSchema uri: String) {
    switch URIReference.split(uri).document.drop(while: { $0 != ":" }) {
    case "://json-schema.org/draft-04/schema": self = .draft4
    case "://json-schema.org/draft-06/schema": self = .draft6
    case "://json-schema.org/draft-07/schema": self = .draft7
    case "://json-schema.org/draft/2019-09/schema": self = .draft2019
    case "://json-schema.org/draft/2020-12/schema", "://json-schema.org/schema": self = .draft2020
    case let rest where rest.hasPrefix("://spec.openapis.org/oas/3."): self = .draft2020
    default: return nil
    }
  }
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
