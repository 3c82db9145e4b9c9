import WinnowCore
import WinnowEngine

/// The parts of an OpenAPI document that are for people to read. A fault there cannot change what is checked.
enum Prose {
  static let keys: Set = ["description", "summary", "title"]
  /// What a control character is read as.
  static let replacement: Unicode.Scalar = "\u{FFFD}"

  /// Whether the value at the end of these keys is or lies in an example, and not in a member of that name.
  static func isExample(at path: [String]) -> Bool {
    zip([""] + path, path).contains { holder, key in
      holder != "properties" && ["example", "examples", "x-example", "x-examples"].contains(key)
    }
  }

  /// Whether a text, with `replacement` for its control characters, has any outside prose and examples.
  static func hasControlElsewhere(_ node: JSONNode, at path: [String] = []) -> Bool {
    if isExample(at: path) { return false }
    if let text = node.string { return text.unicodeScalars.contains(replacement) && !keys.contains(path.last ?? "") }
    return (node.items ?? []).contains { hasControlElsewhere($0, at: path + [""]) }
      || (node.members ?? []).contains {
        $0.key.unicodeScalars.contains(replacement) || hasControlElsewhere($0.value, at: path + [$0.key])
      }
  }

  /// The text with `replacement` for each control character that its syntax does not allow. Nil if it has none.
  static func replacingControls(in text: [UInt8], isJSON: Bool) -> [UInt8]? {
    var (output, nesting) = (String.UnicodeScalarView(), JSONNesting())
    guard let source = String(validating: text, as: UTF8.self) else { return nil }
    for scalar in source.unicodeScalars {
      let isAllowed =
        isJSON
        ? nesting.pass(UInt8(clamping: scalar.value)) || scalar >= " "
        : scalar.properties.generalCategory != .control || "\t\n\r\u{85}".unicodeScalars.contains(scalar)
      output.append(isAllowed ? scalar : replacement)
    }
    let replaced = Array(String(output).utf8)
    return replaced.count == text.count ? nil : replaced
  }
}
