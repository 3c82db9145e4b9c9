import WinnowContracts
import WinnowCore
import WinnowEngine

/// Finds the parts of an `amend` patch that apply, but cannot do what their author meant.
struct PatchReview {
  private typealias Located = OpenAPIDocument.Located

  /// The keywords whose value may be a mapping.
  private static let mappingKeywords: Set = [
    "properties", "patternProperties", "additionalProperties", "unevaluatedProperties", "propertyNames", "items",
    "additionalItems", "unevaluatedItems", "contains", "not", "if", "then", "else", "dependencies", "dependentRequired",
    "dependentSchemas", "$defs", "definitions", "contentSchema", "const", "default", "example", "examples",
    "discriminator", "xml", "externalDocs",
  ]

  private(set) var mistakes: [Problem] = []
  private let name: String
  private let document: OpenAPIDocument

  init(of patch: JSONNode.Member, on schema: OpenAPIDocument.Located, in document: OpenAPIDocument) {
    name = patch.key
    self.document = document
    review(patch.value, on: schema)
    if mistakes.isEmpty, schema.node.merging(patch.value).serialized == schema.node.serialized {
      add("this patch changes nothing; the document says so already", at: patch)
    }
  }

  private mutating func add(_ message: String, at member: JSONNode.Member) {
    mistakes.append(Problem("amend.\(name): \(message)", at: member.position))
  }

  private mutating func review(_ patch: JSONNode, on schema: Located) {
    let declared = memberNames(of: schema)
    for change in patch.members ?? [] {
      if change.value.isNull, schema.node[change.key] == nil {
        add("there is no '\(change.key)' here to remove; amend the schema that has it", at: change)
      } else if change.key == "properties" {
        for member in change.value.members ?? [] { review(member: member, of: schema, among: declared) }
      } else if change.key == "required" {
        let known = declared + (patch["properties"]?.members?.map(\.key) ?? [])
        let before = schema.node["required"]?.items?.compactMap(\.string) ?? []
        for name in change.value.items?.compactMap(\.string) ?? [] where !before.contains(name) {
          noteNearMiss(name, among: known, at: change)
        }
      } else if change.key == "items" || change.key == "additionalProperties", let inner = schema[change.key] {
        review(change.value, on: inner)
      } else if change.value.members != nil, !Self.mappingKeywords.contains(change.key), !change.key.hasPrefix("x-"),
        declared.contains(change.key)
      {
        add("'\(change.key)' is a member, and belongs under properties", at: change)
      }
    }
  }

  private mutating func review(member: JSONNode.Member, of schema: Located, among declared: [String]) {
    if let old = schema["properties"]?[member.key] { return review(member.value, on: old) }
    // Whoever describes a member means a new one, as `drift --amend` does.
    if member.value["description"] == nil, noteNearMiss(member.key, among: declared, at: member) { return }
    if member.value.isNull || member.value.members?.contains(where: \.value.isNull) == true {
      add("'\(member.key)' is not declared here, so nothing is removed; amend the schema that declares it", at: member)
    }
  }

  /// A patch on a misspelt member declares a new one, and leaves the old one as it was.
  @discardableResult
  private mutating func noteNearMiss(_ name: String, among declared: [String], at place: JSONNode.Member) -> Bool {
    guard let meant = declared.member(misspeltAs: name) else { return false }
    add("'\(name)' is not declared; did you mean '\(meant)'?", at: place)
    return true
  }

  /// With those that come in through `$ref` and `allOf`.
  private func memberNames(of schema: Located) -> [String] {
    document.parts(of: schema).flatMap { $0.node["properties"]?.members?.map(\.key) ?? [] }
  }
}
