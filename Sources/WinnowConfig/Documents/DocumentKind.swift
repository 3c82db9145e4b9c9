import WinnowContracts
import WinnowCore
import WinnowEngine

/// What a file evidently is, so that one given in another's place can be named for it.
enum DocumentKind {
  case settings, contract, openAPI

  /// Nil where the keys leave it open.
  init?(of root: JSONNode) {
    let keys = root.members?.map(\.key) ?? []
    let settings = keys.filter(Settings.keys.contains)
    let keywords = keys.filter(\.isSchemaKeyword)
    // In settings, `openapi` names a file. `text` may have slid out of `x-winnow`, and `format` may mean `formats`.
    if let version = root.openAPIVersion, root["paths"] != nil || Self.isVersion(version) {
      self = .openAPI
    } else if keywords.isEmpty, settings.contains(where: { $0 != "text" }) {
      self = .settings
    } else if settings.isEmpty, keywords.contains(where: { $0 != "format" }) {
      self = .contract
    } else {
      return nil
    }
  }

  private static func isVersion(_ text: String) -> Bool {
    !text.isEmpty && text.utf8.allSatisfy { $0.isDigit || $0 == .period }
  }

  /// For a file of this kind that `field` names, though it wants another.
  func misplaced(_ file: String, in field: Field) -> String {
    let (noun, option): (String, Option) =
      switch self {
      case .settings: ("a settings file", .config)
      case .contract: ("a JSON Schema", .schema)
      case .openAPI: ("an OpenAPI document", .openapi)
      }
    let place = field.isFromFile && option != .config ? "the \(option.rawValue) setting" : option.flag
    return "\(file) is \(noun); give it as \(place)"
  }
}
