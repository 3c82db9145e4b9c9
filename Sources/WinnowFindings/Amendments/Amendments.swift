import WinnowConfig
import WinnowContracts
import WinnowCore
import WinnowEngine

/// A file for the `amend` setting: the amendments in force, and those that make the document true of some traffic.
struct Amendments {
  private let schemasPath: [String]
  private var patches: PatchTree
  private var advice: [String] = []

  private static let listKeywords: Set = ["allOf", "anyOf", "oneOf", "prefixItems", "items"]

  init(of document: Overview.OpenAPI, extending existing: JSONNode?) {
    schemasPath = document.schemasPath
    patches = existing.map(PatchTree.init) ?? PatchTree()
  }

  /// - Parameter evidence: What was seen, as a phrase.
  mutating func loosen(_ breach: Breach, _ seen: Evidence, evidence: String) {
    guard let loosening = Loosening(breach, seen, current: current) else { return note(evidence) }
    let cure = Self.datesCure(for: breach, seen).map {
      ["Or strike this out and set \($0), which gives the app a standard date-time."]
    }
    keepReference(of: loosening.schema)
    for (index, keyword) in loosening.keywords.enumerated() {
      let path = path(to: loosening.schema.name) + [keyword.name]
      patches.set(path[...], to: keyword.value, because: index == 0 ? [evidence] + (cure ?? []) : [])
    }
  }

  mutating func add(member: String, to owner: WrittenSchema, types: [String], evidence: String) {
    let known = types.filter { $0 != "null" }
    // A member that was only ever null may be anything.
    // Without a description, `lint` takes a name that is close to another for a mistake.
    let isNearMiss = owner.node["properties"]?.members?.map(\.key).member(misspeltAs: member) != nil
    let schema = JSONNode.object([
      "type": known.isEmpty ? nil : known.asType, "nullable": known.isEmpty || known == types ? nil : .bool(true),
      "description": isNearMiss ? .string("Seen in traffic") : nil,
    ])
    keepReference(of: owner)
    patches.set((path(to: owner.name) + ["properties", member])[...], to: schema, because: [evidence])
  }

  /// For a finding that no amendment answers.
  mutating func note(_ evidence: String) { advice.append(evidence) }

  func text(basis: String) -> String {
    let heading = [
      "# Amendments that make the document true of \(basis).",
      "# Strike out those that are really the server's bugs, and name this file in the amend setting.",
    ]
    let rest = advice.isEmpty ? [] : [["# No amendment answers these:"] + advice.map { "#   " + $0.harmless }]
    return ([heading] + patches.entries() + rest).map { $0.joined(separator: "\n") + "\n" }.joined(separator: "\n")
  }

  private func current(_ schema: WrittenSchema, _ keyword: String) -> JSONNode? {
    guard let amended = patches.value(at: (path(to: schema.name) + [keyword])[...]) else { return schema.node[keyword] }
    return amended.isNull ? nil : amended
  }

  /// `amend` follows a key that names only a `$ref`, unless the patch has one too.
  private mutating func keepReference(of schema: WrittenSchema) {
    let path = path(to: schema.name)
    guard path.count == 1, let reference = current(schema, "$ref") else { return }
    patches.set((path + ["$ref"])[...], to: reference, because: [])
  }

  /// A key of `amend`, and the way through its patch. A merge patch cannot reach into a list, so the key does that.
  private func path(to name: SchemaName) -> [String] {
    let pointer = name.pointer
    let index = pointer.indices.dropFirst().last {
      Self.listKeywords.contains(pointer[$0 - 1]) && Int(pointer[$0]) != nil
    }
    guard let index else { return [name.reference] + pointer }
    let isComponent =
      name.reference == name.declaration && !name.reference.contains(where: "#/".contains)
      && ![".yaml", ".yml", ".json"].contains(where: name.reference.hasSuffix)
    let start =
      isComponent
      ? "#" + JSONPointer.string(schemasPath + [name.reference])
      : name.reference + (name.reference.contains("#") ? "" : "#")
    return [start + JSONPointer.string(Array(pointer[...index]))] + pointer[(index + 1)...]
  }

  private static func datesCure(for breach: Breach, _ seen: Evidence) -> String? {
    guard let schema = breach.declaring?.node,
      ([schema] + (schema["anyOf"]?.items ?? [])).contains(where: { $0["format"]?.string == "date-time" })
    else { return nil }
    if breach.rule == .type || breach.rule == .anyOf, let highest = seen.highest?.number.flatMap(Double.init) {
      // A count of seconds stays below this until the year 5138.
      return "dates: {epoch: \(highest < 1e11 ? "seconds" : "milliseconds")}"
    }
    let lacksZone = seen.values.contains {
      $0.value.string?.wholeMatch(of: /\d{4}-\d\d-\d\d[Tt ]\d\d:\d\d(:\d\d([.,]\d+)?)?/) != nil
    }
    return breach.rule == .format && lacksZone ? "dates: {zone: UTC} with the server's zone" : nil
  }
}
