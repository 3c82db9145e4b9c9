import WinnowCore
import WinnowEngine

/// Slips that JSON Schema passes over in silence, though each leaves a rule that does nothing.
extension KeywordReader {
  fileprivate static let keywordNames = Rule.keywords.map(\.rawValue).filter { Key(rawValue: $0) == nil } + ["x-winnow"]

  func addSlip(_ message: String, at keyword: Keyword) {
    compiler.mistakes.append(Problem(message, at: keyword.position))
  }

  func review(unknown keyword: Keyword) {
    guard !compiler.strayExtensions.contains(ObjectIdentifier(site.node)) else { return }
    if let key = Key(rawValue: keyword.key) {
      // In someone else's document, an everyday word is more likely their own annotation.
      if isInOpenAPIDocument(keyword), [.text, .url, .from, .references].contains(key) { return }
      addSlip("'\(keyword.key)' does nothing here; it belongs under x-winnow", at: keyword)
    } else if keyword.key == "title" || keyword.key == "description", !isInOpenAPIDocument(keyword),
      keyword.value.members?.contains(where: \.describesMember) == true
    {
      addSlip("'\(keyword.key)' is only a note here; a member of that name belongs under properties", at: keyword)
    } else if keyword.key.isSchemaKeyword || isInOpenAPIDocument(keyword) && !isMisspeltType(keyword) {
      return
    } else if keyword.key == "nullable", keyword.value.bool == true, allows(.null) == false {
      addSlip(#"nullable does nothing outside OpenAPI; add "null" to type, as in [string, "null"]"#, at: keyword)
    } else if keyword.value.members?.contains(where: \.describesMember) == true,
      sibling("properties") != nil || allows(.object) == true,
      !keyword.key.hasPrefix("x-")
    {
      addSlip("'\(keyword.key)' is not a keyword, and does nothing; a member belongs under properties", at: keyword)
    } else if keyword.key.utf8.count >= 4,
      let meant = Self.keywordNames.nearest(to: keyword.key, within: keyword.key.utf8.count < 7 ? 1 : 2)
    {
      addSlip("'\(keyword.key)' is not a keyword, and does nothing; did you mean '\(meant)'?", at: keyword)
    }
  }

  private func isMisspeltType(_ keyword: Keyword) -> Bool {
    site.node["type"] == nil && Kinds.named.contains { $0.key == keyword.value.string }
      && ["type"].nearest(to: keyword.key, within: 1) != nil
  }

  func review(maskingWriteOnly keyword: Keyword) {
    addSlip(
      "outside OpenAPI, writeOnly only masks the value in reports, and the client still gets it; to remove a member, "
        + "give it the schema false; to mask it, write format: password", at: keyword)
  }

  /// Finds a sample body that was given as a contract.
  func reviewLackOfKeywords() {
    guard site.node === site.resource.root, !reading.isOpenAPI, let keywords = site.node.members,
      !keywords.contains(where: { $0.key.isSchemaKeyword || $0.key.hasPrefix("$") }),
      // A mistake in one of its keys says more.
      let first = keywords.first, compiler.mistakes.last?.position.file != first.position.file
    else { return }
    addSlip("this has no schema keyword, and so allows anything; winnow infer drafts a contract from a body", at: first)
  }

  /// Finds a rule that stands under the wrong schema or name.
  func reviewMemberRules() {
    for keyword in ["required", "properties"].compactMap(sibling) where !isInOpenAPIDocument(keyword) {
      guard allows(.object) == false, allows(.array) == true else { return }
      addSlip("'\(keyword.key)' does nothing on an array; put it under items", at: keyword)
    }
  }

  /// Finds an `x-winnow` that is indented one level too far, or under the wrong schema.
  func reviewPlaceOfExtension() {
    for keyword in site.node.members ?? [] {
      switch keyword.key {
      case "properties", "patternProperties", "dependentSchemas", "$defs", "definitions":
        // A body can have a member of this name, but its schema has none of our keys.
        guard let entry = keyword.value.members?.first(where: { $0.key == "x-winnow" }),
          entry.value.members?.contains(where: { Key(rawValue: $0.key) != nil }) == true
        else { continue }
        compiler.strayExtensions.insert(ObjectIdentifier(entry.value))
        addSlip(
          "x-winnow is an entry of \(keyword.key) here, and does nothing; put it beside \(keyword.key)", at: entry)
      case "x-winnow":
        for entry in keyword.value.members ?? [] {
          if let kind = Key(rawValue: entry.key)?.subject { review(entry, named: entry.key, unlessOn: kind) }
        }
      default: break
      }
    }
  }

  /// A rule that reads an absent member is skipped, so a misspelt or misplaced one is switched off.
  func review(membersOf assertion: Assertion, at entry: Keyword) {
    if let name = assertion.members.first { review(entry, named: "self.\(name)", unlessOn: .object) }
    for name in assertion.members { review(name, at: entry, unlessAmong: site.node.memberNames, in: "assert reads") }
    for (name, other) in assertion.orderings {
      guard let declared = site.node["properties"]?[name], declared["type"]?.string == "string" else { continue }
      if case .literal(let value) = other, value.compare(.integer(0)) != nil {
        addSlip(
          "assert compares the string '\(name)' with a number, which always fails; declare it as a number", at: entry)
      } else if declared["format"]?.string == "date-time" {
        addSlip("assert compares '\(name)' as text, whatever its time zone; write timestamp(self.\(name))", at: entry)
      }
    }
  }

  func review(uniqueKeys names: [String], at entry: Keyword) {
    for name in names {
      review(name, at: entry, unlessAmong: site.node["items"]?.memberNames ?? [], in: "uniqueBy reads")
    }
  }

  func review(format name: String, at keyword: Keyword) {
    guard !isInOpenAPIDocument(keyword),
      let meant = Format.allCases.map(\.rawValue).first(where: { $0.bareName == name.bareName })
    else { return }
    addSlip("the format '\(name)' is unknown, and checks nothing; did you mean '\(meant)'?", at: keyword)
  }

  private func review(_ name: String, at entry: Keyword, unlessAmong declared: [String], in use: String) {
    guard let meant = declared.member(misspeltAs: name) else { return }
    addSlip("\(use) '\(name)', which is not declared; did you mean '\(meant)'?", at: entry)
  }

  /// Nil where no `type` stands here.
  private func allows(_ kind: Node.Kind) -> Bool? {
    guard let type = site.node["type"], case let names = (type.items ?? [type]).map({ $0.string ?? "null" }) else {
      return nil
    }
    return Kinds.named.contains { names.contains($0.key) && $0.value.contains(Kinds(kind)) }
  }

  private func review(_ entry: Keyword, named name: String, unlessOn kind: Node.Kind) {
    guard allows(kind) == false, let types = try? sibling("type")?.oneOrMoreNames() else { return }
    let type = types.joined(separator: " or ")
    addSlip("'\(name)' needs \(kind.phrase), but its x-winnow is on a schema of type \(type)", at: entry)
  }
}

extension JSONNode {
  fileprivate var memberNames: [String] {
    (self["properties"]?.members?.map(\.key) ?? []) + (self["required"]?.items?.compactMap(\.string) ?? [])
  }
}

extension JSONNode.Member {
  /// Whether it makes the mapping that holds it look like a member's schema.
  fileprivate var describesMember: Bool {
    key == "nullable" || key == "x-winnow" || key == "$ref" && value.string != nil
      || key == "type" && Kinds.named.contains { $0.key == (value.items?.first ?? value).string }
  }
}

extension KeywordReader.Key {
  /// The only type that it acts on.
  fileprivate var subject: Node.Kind? {
    switch self {
    case .uniqueBy, .maxRejected: .array
    case .pick, .sameBy: .object
    case .url, .lengthUnit: .string
    case .text, .assert, .references, .warn, .onInvalid, .from, .gather, .times: nil
    }
  }
}

extension String {
  private static let otherKeywords: Set = [
    "$ref", "$defs", "$id", "$comment", "$anchor", "$dynamicAnchor", "$dynamicRef", "$recursiveRef",
    "if", "definitions", "title", "description", "default", "examples", "deprecated", "readOnly", "writeOnly",
    "contentEncoding", "contentMediaType", "contentSchema",
  ]

  var isAnnotation: Bool { ["title", "description", "examples", "deprecated", "readOnly", "$comment"].contains(self) }

  /// Whether a key means something in a schema, in any draft.
  package var isSchemaKeyword: Bool {
    KeywordReader.keywordNames.contains(self) || Self.otherKeywords.contains(self)
  }
}
