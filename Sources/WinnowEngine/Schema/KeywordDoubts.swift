/// Slips that JSON Schema passes over in silence, though each leaves a rule that does nothing.
extension KeywordReader {
  fileprivate static let keywordNames = Rule.keywords.map(\.rawValue).filter { Key(rawValue: $0) == nil } + ["x-winnow"]

  func doubt(_ message: String, at keyword: Keyword) { compiler.doubts.append(Problem(message, at: keyword.position)) }

  func doubt(unknown keyword: Keyword) {
    guard !compiler.strayExtensions.contains(ObjectIdentifier(site.node)) else { return }
    if let key = Key(rawValue: keyword.key) {
      // In someone else's document, an everyday word is more likely their own annotation.
      if isInOpenAPIDocument(keyword), [.text, .url, .from, .references].contains(key) { return }
      doubt("'\(keyword.key)' does nothing here; it belongs under x-winnow", at: keyword)
    } else if !isInOpenAPIDocument(keyword), keyword.key.utf8.count >= 4, !keyword.key.isSchemaKeyword,
      let meant = Self.keywordNames.nearest(to: keyword.key, within: keyword.key.utf8.count < 7 ? 1 : 2)
    {
      doubt("'\(keyword.key)' is not a keyword, and does nothing; did you mean '\(meant)'?", at: keyword)
    }
  }

  /// Finds an `x-winnow` that is indented one level too far, or under the wrong schema.
  func doubtPlaceOfExtension() {
    for keyword in site.node.members ?? [] {
      switch keyword.key {
      case "properties", "patternProperties", "dependentSchemas", "$defs", "definitions":
        // A body can have a member of this name, but its schema has none of our keys.
        guard let entry = keyword.value.members?.first(where: { $0.key == "x-winnow" }),
          entry.value.members?.contains(where: { Key(rawValue: $0.key) != nil }) == true
        else { continue }
        compiler.strayExtensions.insert(ObjectIdentifier(entry.value))
        doubt("x-winnow is an entry of \(keyword.key) here, and does nothing; put it beside \(keyword.key)", at: entry)
      case "x-winnow":
        for entry in keyword.value.members ?? [] {
          if let kind = Key(rawValue: entry.key)?.subject { doubt(entry, named: entry.key, unlessOn: kind) }
        }
      default: break
      }
    }
  }

  /// A rule that reads an absent member is skipped, so a misspelt or misplaced one is switched off.
  func doubt(membersOf assertion: Assertion, at entry: Keyword) {
    if let name = assertion.members.first { doubt(entry, named: "self.\(name)", unlessOn: .object) }
    let declared = site.node["properties"]?.members?.map(\.key) ?? []
    for name in assertion.members where !declared.contains(name) {
      guard let meant = declared.nearest(to: name, within: name.utf8.count / 4) else { continue }
      doubt("assert reads '\(name)', which is not declared; did you mean '\(meant)'?", at: entry)
    }
  }

  private func doubt(_ entry: Keyword, named name: String, unlessOn kind: Node.Kind) {
    guard let types = try? sibling("type")?.oneOrMoreNames(),
      !Kinds.named.contains(where: { types.contains($0.key) && $0.value.contains(Kinds(kind)) })
    else { return }
    let type = types.joined(separator: " or ")
    doubt("'\(name)' needs \(kind.phrase), but its x-winnow is on a schema of type \(type)", at: entry)
  }
}

extension KeywordReader.Key {
  /// The only type that it acts on.
  fileprivate var subject: Node.Kind? {
    switch self {
    case .uniqueBy, .maxRejected: .array
    case .pick: .object
    case .url, .lengthUnit: .string
    case .text, .assert, .references, .warn, .onInvalid, .from, .gather: nil
    }
  }
}

extension String {
  private static let otherKeywords: Set = [
    "$ref", "$defs", "$id", "$comment", "$anchor", "$dynamicAnchor", "$dynamicRef", "$recursiveRef",
    "if", "definitions", "title", "description", "default", "examples", "deprecated", "readOnly", "writeOnly",
    "contentEncoding", "contentMediaType", "contentSchema",
  ]

  /// Whether a key means something in a schema, in any draft.
  public var isSchemaKeyword: Bool {
    KeywordReader.keywordNames.contains(self) || Self.otherKeywords.contains(self)
  }
}
