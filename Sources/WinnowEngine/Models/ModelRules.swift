import Foundation
import WinnowCore

/// What a schema has that was learned from a Swift type. A body is then read as `JSONDecoder` reads it.
package struct ModelRules {
  /// As Swift spells it, such as `[Status]`.
  package let type: String?
  package let convertsKeys: Bool

  package init(type: String?, convertsKeys: Bool) { (self.type, self.convertsKeys) = (type, convertsKeys) }
}

extension Fault {
  /// The same fault, as one of the Swift member that these schemas describe, if they describe one.
  func ofMember(describedBy parts: [Schema]) -> Fault {
    guard let site = parts.first(where: { $0.model?.type != nil }) else { return self }
    var fault = self
    (fault.origin, fault.swiftType) = (site.name, site.model?.type)
    // To Swift, an optional is one type and no union.
    if rule == .anyOf { fault.rule = .type }
    return fault
  }

  /// What the app's decoder would say. Nil unless it is a model's.
  /// - Parameter value: A scalar that may be shown.
  func decodingError(_ action: Report.Action, found kind: Node.Kind, _ value: String? = nil, at path: String) -> String?
  {
    guard let swiftType, let origin else { return nil }
    let found =
      if rule == .required { "no such key" } else if let value, kind != .null {
        kind == .string ? "\"\(value.abridged(to: 40))\"" : value.abridged(to: 40)
      } else { kind.phrase + (rule == .type || kind == .null ? "" : " that it does not take") }
    // The schemas of a route are named after it.
    let subject = origin.declaration.contains(" ") ? swiftType : origin.description
    return
      "`\(subject)` \(action == .warned ? "may" : "would") throw: expected \(swiftType), found \(found), at \(path.isEmpty ? "the root" : path)"
  }
}

extension [UInt8] {
  /// Foundation overlooks some faults of syntax, such as a comma before a bracket, and any in a value that is not read.
  var isJSONToFoundation: Bool {
    (try? JSONDecoder().decode(Anything.self, from: Data(self))) != nil
  }
}

private struct Anything: Decodable { init(from decoder: any Decoder) {} }
