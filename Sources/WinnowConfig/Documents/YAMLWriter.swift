import WinnowCore
import WinnowEngine

extension JSONNode {
  /// The value as YAML for a person to edit: block style, with short lists and mappings on one line.
  package var yaml: String { (isBlock ? block(indent: 0).joined(separator: "\n") : flow) + "\n" }

  private static let lineLength = 100

  private var children: [JSONNode] { items ?? members?.map(\.value) ?? [] }
  private var isBlock: Bool { !children.isEmpty }

  private func block(indent: Int) -> [String] {
    let margin = String(repeating: " ", count: indent)
    if let members {
      return members.flatMap { member -> [String] in
        let key = Self.scalar(member.key)
        // A key of over 1,024 characters must be marked as one.
        let head = margin + (key.utf8.count > 1000 ? "? \(key)\n\(margin)" : key) + ":"
        if let line = member.value.oneLine(after: head) { return [line] }
        return [head] + member.value.block(indent: indent + 2)
      }
    }
    return children.flatMap { item -> [String] in
      if let line = item.oneLine(after: margin + "-") { return [line] }
      let lines = item.block(indent: indent + 2)
      return lines.prefix(1).map { margin + "- " + $0.dropFirst(indent + 2) } + lines.dropFirst()
    }
  }

  /// Nil for a value that reads better as a block: a long one, or one with a mapping inside it.
  private func oneLine(after head: String) -> String? {
    guard children.allSatisfy({ $0.members == nil && !$0.children.contains(where: \.isBlock) }) else { return nil }
    let line = head + " " + flow
    return isBlock && line.utf8.count > Self.lineLength ? nil : line
  }

  private var flow: String {
    switch value {
    case .null, .bool, .number: String(decoding: serialized, as: UTF8.self)
    case .string(let text): Self.scalar(text)
    case .array(let items): "[" + items.map(\.flow).joined(separator: ", ") + "]"
    case .object(let members):
      "{" + members.map { Self.scalar($0.key) + ": " + $0.value.flow }.joined(separator: ", ") + "}"
    }
  }

  /// Bare only if every YAML version reads it as this string. Escapes keep a sample's keys harmless in a terminal.
  private static func scalar(_ text: String) -> String {
    let keywords = ["null", "true", "false", "yes", "no", "on", "off", "y", "n"]
    if let first = text.first, first.isLetter || "_$".contains(first), !keywords.contains(text.lowercased()),
      text.allSatisfy({ $0.isASCII && ($0.isLetter || $0.isNumber || "_$-./".contains($0)) })
    {
      return text
    }
    let escaped = text.unicodeScalars.map { scalar -> String in
      if scalar == "\"" || scalar == "\\" { return "\\\(scalar)" }
      let isVisible = scalar.properties.isAlphabetic && !scalar.properties.isDefaultIgnorableCodePoint
      if isVisible || (" "..."~").contains(scalar) { return String(scalar) }
      let digits = String(scalar.value, radix: 16, uppercase: true)
      let (marker, width) = digits.count > 4 ? ("\\U", 8) : ("\\u", 4)
      return marker + String(repeating: "0", count: width - digits.count) + digits
    }
    return "\"" + escaped.joined() + "\""
  }
}
