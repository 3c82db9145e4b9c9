import WinnowConfig
import WinnowCore
import WinnowEngine

/// The least change to a schema under which the values that broke one of its rules would pass.
struct Loosening {
  let schema: WrittenSchema
  /// New values of keywords, where null removes one.
  let keywords: [(name: String, value: JSONNode)]

  /// Nil for a rule that is not the document's to loosen, such as one of `x-winnow`, or `writeOnly`.
  /// - Parameter current: A keyword's value in a schema, with the amendments so far.
  init?(_ breach: Breach, _ seen: Evidence, current: (WrittenSchema, String) -> JSONNode?) {
    guard let site = breach.site, let declaring = breach.declaring else { return nil }
    if breach.isNull {
      (schema, keywords) = (site, [("nullable", .bool(true))])
    } else if breach.rule == .type, site.node["$ref"] != nil, declaring.describesContainer {
      // Only this use of a shared object is wrong about the type.
      let branches = current(site, "anyOf")?.items ?? [.object(["$ref": site.node["$ref"]])]
      let added = JSONNode.object(["type": seen.types.asType])
      (schema, keywords) = (site, [("$ref", .null), ("anyOf", .array(branches + [added]))])
    } else {
      let changes = Self.changes(for: breach, seen, written: declaring.node) { current(declaring, $0) }
      guard !changes.isEmpty, declaring.node.members != nil else { return nil }
      (schema, keywords) = (declaring, changes)
    }
  }

  /// Members that share a schema each change it in turn, so `current` may lack a rule that is `written`.
  private static func changes(
    for breach: Breach, _ seen: Evidence, written: JSONNode, current: (String) -> JSONNode?
  ) -> [(String, JSONNode)] {
    let keyword = breach.rule.rawValue
    let removal = written[keyword] == nil ? [] : [(keyword, JSONNode.null)]
    switch breach.rule {
    case .type:
      let types = current("type").map { ($0.items ?? [$0]).map { $0.string ?? "null" } } ?? []
      return [("type", (types + seen.types).asType)]
    case .required:
      let rest = current(keyword)?.items?.filter { $0.string != breach.member } ?? []
      return [(keyword, rest.isEmpty ? .null : .array(rest))]
    case .enum, .const:
      guard let values = seen.allValues, let known = current("enum")?.items ?? current("const").map({ [$0] }) else {
        return removal + (breach.rule == .const && current("enum") != nil ? [("enum", .null)] : [])
      }
      let spellings = Set(known.map(\.serialized))
      let all = known + values.filter { !spellings.contains($0.serialized) }
      return (breach.rule == .const ? removal : []) + [("enum", .array(all))]
    case .minimum, .exclusiveMinimum: return bound("minimum", "exclusiveMinimum", to: seen.lowest, current)
    case .maximum, .exclusiveMaximum: return bound("maximum", "exclusiveMaximum", to: seen.highest, current)
    case .minLength, .minItems, .minProperties:
      return bound(keyword, nil, to: seen.sizes.map { .integer($0.lowerBound) }, current)
    case .maxLength, .maxItems, .maxProperties:
      return bound(keyword, nil, to: seen.sizes.map { .integer($0.upperBound) }, current)
    case .format where current(keyword)?.string == "int32" && seen.fitsInt64: return [(keyword, .string("int64"))]
    case .format, .pattern:
      // Many servers write an empty string for a value that they do not have.
      let hasMoved = written["anyOf"] == nil && current("anyOf") != nil
      guard seen.isOnlyEmptyText else { return removal + (hasMoved ? [("anyOf", .null)] : []) }
      guard current("anyOf") == nil, let rule = current(keyword) else { return removal }
      let branches = [JSONNode(.object([JSONNode.Member(keyword, rule)])), .object(["enum": .array([.string("")])])]
      return removal + [("anyOf", .array(branches))]
    case .anyOf, .oneOf:
      guard let branches = current(keyword)?.items else { return [] }
      return [(keyword, .array(branches + [branch(for: seen, tag: current("discriminator")?["propertyName"]?.string)]))]
    default: return removal.isEmpty || breach.rule == .writeOnly ? [] : removal
    }
  }

  /// A limit moves to the farthest value seen. With no such value, as for a secret, it goes.
  private static func bound(
    _ keyword: String, _ exclusive: String?, to extreme: JSONNode?, _ current: (String) -> JSONNode?
  ) -> [(String, JSONNode)] {
    let strict = exclusive.flatMap { current($0) == nil ? nil : [($0, JSONNode.null)] } ?? []
    guard let extreme, current(keyword) != nil || !strict.isEmpty else { return strict + [(keyword, .null)] }
    // Another member that shares the schema may have moved it further already.
    let (old, new) = (current(keyword)?.number.flatMap(Double.init), extreme.number.flatMap(Double.init) ?? 0)
    let isFurther = old.map { keyword.hasPrefix("min") ? $0 < new : $0 > new } ?? false
    return strict + [(keyword, isFurther ? current(keyword) ?? extreme : extreme)]
  }

  private static func branch(for seen: Evidence, tag: String?) -> JSONNode {
    guard let tag, let values = seen.allValues, seen.types == ["object"] else {
      return .object(["type": seen.types.asType])
    }
    let properties = JSONNode(.object([JSONNode.Member(tag, .object(["enum": .array(values)]))]))
    return .object(["type": .string("object"), "required": .array([.string(tag)]), "properties": properties])
  }
}

extension WrittenSchema {
  fileprivate var describesContainer: Bool { ["object", "array"].contains(node["type"]?.string) }
}

extension [String] {
  /// These names of types as the value of `type`.
  var asType: JSONNode {
    let names = distinct.filter { $0 != "integer" || !contains("number") }.map(JSONNode.string)
    return names.count == 1 ? names[0] : .array(names)
  }
}
