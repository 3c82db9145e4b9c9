/// Where a schema is written, in the terms that a person would use: `Task`, and its member `created_at`.
///
/// It holds no part of the document, so a kept report can hold it.
package final class SchemaName: Sendable {
  /// The component or definition that the schema is declared in, or else its file, route or operation.
  package let declaration: String
  /// The key under which `amend` reaches it: the name of a component, or a `$ref`.
  package let reference: String
  private let parent: SchemaName?
  private let keyword: String
  private let key: String?

  package init(_ declaration: String, reference: String? = nil) {
    (self.declaration, self.reference) = (declaration, reference ?? declaration)
    (parent, keyword, key) = (nil, "", nil)
  }

  /// For the schema under a keyword of `parent`, and under `key` there if the keyword holds several.
  package init(_ keyword: String, _ key: String? = nil, in parent: SchemaName) {
    let isDefinition = keyword == "$defs" || keyword == "definitions"
    (declaration, reference) = ((isDefinition ? key : nil) ?? parent.declaration, parent.reference)
    (self.parent, self.keyword, self.key) = (parent, keyword, key)
  }

  /// The way from `reference` to the schema, such as `properties`, `tags`, `items`.
  package var pointer: [String] { steps.flatMap { [$0.keyword] + ($0.key.map { [$0] } ?? []) } }

  /// The way from the declaration's value to this schema's, such as `tags`, `*`. Empty for that value itself.
  package var members: [String] {
    steps.filter { $0.declaration == declaration }.compactMap { step in
      switch step.keyword {
      case "properties", "prefixItems": step.key
      case "items": step.key ?? "*"
      case "patternProperties", "additionalProperties", "unevaluatedProperties", "additionalItems", "unevaluatedItems",
        "contains":
        "*"
      default: nil
      }
    }
  }

  private var steps: [SchemaName] { sequence(first: self, next: \.parent).dropLast().reversed() }
}

extension SchemaName: Hashable, CustomStringConvertible {
  /// Such as `Task.created_at` or `Task.tags.*`.
  package var description: String { ([declaration] + members).joined(separator: ".") }

  package static func == (left: SchemaName, right: SchemaName) -> Bool {
    left === right
      || (left.reference, left.keyword, left.key) == (right.reference, right.keyword, right.key)
        && left.parent == right.parent
  }

  package func hash(into hasher: inout Hasher) {
    hasher.combine(reference)
    hasher.combine(key)
  }
}
