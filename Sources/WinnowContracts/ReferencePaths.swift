import WinnowCore
import WinnowEngine

extension Schema {
  /// Why the path of a `references` cannot lead where it was meant to, in a body under this schema.
  func mistake(inPath path: [String]) -> String? {
    var schemas = [self]
    for segment in path {
      let parts = Schema.closure(of: schemas, through: \.inPlace)
      let lists = parts.flatMap { $0.subschemas.prefixItems + [$0.subschemas.items].compactMap(\.self) }
      let declared = parts.flatMap { $0.subschemas.propertyNames + $0.required }
      if segment == "*" || Int(segment) != nil && !lists.isEmpty {
        schemas = parts.flatMap(\.subschemas.children)
      } else if let meant = declared.member(misspeltAs: segment) {
        return "'\(segment)' is not declared; did you mean '\(meant)'?"
      } else if declared.isEmpty, !lists.isEmpty {
        return "'\(segment)' stands where there is a list; write */\(segment) for that member of each item"
      } else {
        schemas = parts.compactMap { $0.subschemas.properties[Array(segment.utf8)] }
      }
    }
    return nil
  }
}
