import WinnowCore
import WinnowEngine

extension JSONNode {
  /// Reads JSON or YAML.
  package static func reading(document text: [UInt8], file: String) throws(Problem) -> JSONNode {
    let (root, warnings) = try reading(faultyProse: text, file: file)
    if let first = warnings.first { throw first }
    return root
  }

  /// The same, past the faults that `Prose` excuses.
  static func reading(faultyProse text: [UInt8], file: String) throws(Problem) -> (root: JSONNode, warnings: [Problem])
  {
    let byteOrderMark: [UInt8] = [0xEF, 0xBB, 0xBF]
    let first = text.first { $0 > .space && !byteOrderMark.contains($0) }
    let mayBeJSON = first == .openBrace || first == .openBracket || first == .slash
    let isJSON = mayBeJSON && file.lowercased().hasSuffix(".json")
    // libyaml misreads some valid JSON, so whatever looks like JSON is tried as that first.
    func read(_ text: [UInt8]) throws(Problem) -> (root: JSONNode, warnings: [Problem]) {
      if isJSON { return (try JSONNode(json: text, file: file), []) }
      if mayBeJSON, let root = try? JSONNode(json: text, file: file) { return (root, []) }
      var reader = YAMLReader(sizeLimit: YAMLReader.aliasAllowance + text.count)
      try YAMLEvent.each(in: text, file: file) { event, position throws(Problem) in
        try reader.receive(event, at: position)
      }
      return (reader.root ?? JSONNode(.null, at: SourcePosition(file: file, line: 1)), reader.warnings)
    }
    do { return try read(text) } catch {
      guard let replaced = Prose.replacingControls(in: text, isJSON: isJSON),
        let (root, warnings) = try? read(replaced),
        !Prose.hasControlElsewhere(root)
      else { throw error }
      return (root, [error] + warnings)
    }
  }
}

/// Builds nodes from events. An alias shares its anchor's node, but counts as a copy against the limits, since
/// whatever walks the document later sees it as one.
private struct YAMLReader {
  static let depthLimit = 256
  /// What aliases may add to a document's size, which counts one for each value and for each 16 bytes of text.
  static let aliasAllowance = 2_000_000

  private struct Value {
    let node: JSONNode
    /// A scalar's text, which is what it means as a key.
    var spelling: String?
    var isMergeKey = false
    let size: Int
    var height = 0
  }

  private struct Collection {
    let isMapping: Bool
    let anchor: String?
    let position: SourcePosition
    let sizeBefore: Int
    var children: [Value] = []
  }

  let sizeLimit: Int
  private(set) var root: JSONNode?
  private(set) var warnings: [Problem] = []
  private var open: [Collection] = []
  private var anchors: [String: Value] = [:]
  private var size = 0

  init(sizeLimit: Int) { self.sizeLimit = sizeLimit }

  mutating func receive(_ event: YAMLEvent, at position: SourcePosition) throws(Problem) {
    switch event {
    case .scalar(let text, let isPlain, let tag, let anchor):
      guard !isPlain || !Self.misusesNoBreakSpace(text) else {
        throw Problem("a no-break space (U+00A0) stands where YAML needs an ordinary one", at: position)
      }
      let type = try Self.standardType(tag, at: position)
      let isTyped = type.map(["null", "bool", "int", "float"].contains) ?? isPlain
      let node = JSONNode(
        isTyped ? JSONNode.Value(plainYAML: text) : .string(text), at: position, isLeftEmpty: isTyped && text.isEmpty)
      let value = Value(node: node, spelling: text, isMergeKey: isPlain && text == "<<", size: 1 + text.utf8.count / 16)
      size += value.size
      try add(value, anchor: anchor)
    case .alias(let name):
      guard let value = anchors[name] else {
        throw Problem("the alias *\(name) needs an anchor &\(name) that ends before it", at: position)
      }
      size += value.size
      guard size <= sizeLimit else {
        throw Problem("aliases expand this file past \(Self.aliasAllowance) values; use $ref instead", at: position)
      }
      try checkDepth(adding: value.height, at: position)
      try add(value, anchor: nil)
    case .collectionStart(let isMapping, let tag, let anchor):
      _ = try Self.standardType(tag, at: position)
      try checkDepth(adding: 1, at: position)
      open.append(Collection(isMapping: isMapping, anchor: anchor, position: position, sizeBefore: size))
      size += 1
    case .collectionEnd:
      guard let collection = open.popLast() else { return }
      let children = collection.children
      let content: JSONNode.Value = collection.isMapping ? .object(try members(children)) : .array(children.map(\.node))
      let height = 1 + children.reduce(0) { max($0, $1.height) }
      let node = JSONNode(content, at: collection.position)
      try add(Value(node: node, size: size - collection.sizeBefore, height: height), anchor: collection.anchor)
    }
  }

  /// As an indent or after a colon, one turns a keyword into other text, and its rule would silently be gone.
  private static func misusesNoBreakSpace(_ text: String) -> Bool {
    guard text.utf8.contains(0xA0), let index = text.firstIndex(of: YAMLEvent.noBreakSpace) else { return false }
    return index == text.startIndex || (text[..<index].last == ":" && !text[..<index].contains(" "))
  }

  private func checkDepth(adding height: Int, at position: SourcePosition) throws(Problem) {
    guard open.count + height <= Self.depthLimit else {
      throw Problem("nested more than \(Self.depthLimit) levels deep", at: position)
    }
  }

  private mutating func add(_ value: Value, anchor: String?) throws(Problem) {
    if let anchor { anchors[anchor] = value }
    if !open.isEmpty {
      open[open.count - 1].children.append(value)
    } else if !value.node.isNull {
      guard root == nil else { throw Problem("a second YAML document; a file holds one", at: value.node.position) }
      root = value.node
    }
  }

  /// Pairs keys with values. A mapping's own keys beat merged ones, and an earlier merge beats a later one.
  private mutating func members(_ children: [Value]) throws(Problem) -> [JSONNode.Member] {
    let pairs = stride(from: 1, to: children.count, by: 2).map { (key: children[$0 - 1], value: children[$0].node) }
    var lines: [String: Int] = [:]
    for (key, value) in pairs where !key.isMergeKey {
      guard let name = key.spelling else {
        throw Problem("a key must be plain text; put quotes around one that has { or [", at: key.node.position)
      }
      guard let first = lines.updateValue(key.node.position.line, forKey: name) else { continue }
      let repeated = Problem("the key \"\(name)\" is already on line \(first)", at: key.node.position)
      let path = open.map { $0.isMapping ? $0.children.last?.spelling ?? "" : "" }
      guard Prose.isExample(at: path) || Prose.keys.contains(name) && value.string != nil else { throw repeated }
      warnings.append(repeated)
    }
    var members: [JSONNode.Member] = []
    for (key, value) in pairs {
      guard key.isMergeKey else {
        members.append(JSONNode.Member(key.spelling ?? "", value, at: key.node.position))
        continue
      }
      for source in value.items ?? [value] {
        guard let merged = source.members else {
          throw Problem("<< takes a mapping or a list of mappings", at: key.node.position)
        }
        members += merged.filter { lines.updateValue($0.position.line, forKey: $0.key) == nil }
      }
    }
    // As in JSON, the last of a repeated key stays.
    var seen = Set<String>()
    return lines.count == members.count
      ? members : members.reversed().filter { seen.insert($0.key).inserted }.reversed()
  }

  /// The name of a tag such as `!!str`. Any other, such as `!include`, has a meaning that we cannot know.
  private static func standardType(_ tag: String?, at position: SourcePosition) throws(Problem) -> String? {
    let prefix = "tag:yaml.org,2002:"
    guard let tag else { return nil }
    if tag == "!" { return "str" }
    guard tag.hasPrefix(prefix) else {
      throw Problem("unknown YAML tag \(tag); put quotes around text that starts with !", at: position)
    }
    return String(tag.dropFirst(prefix.count))
  }
}

extension JSONNode.Value {
  /// Types an unquoted scalar (YAML 1.2, §10.3.2). `.inf` and `.nan`, which JSON lacks, stay strings.
  init(plainYAML text: String) {
    switch text {
    case "", "~", "null", "Null", "NULL": self = .null
    case "true", "True", "TRUE": self = .bool(true)
    case "false", "False", "FALSE": self = .bool(false)
    default: self = Self.jsonSpelling(ofNumber: text).map(Self.number) ?? .string(text)
    }
  }

  private static func jsonSpelling(ofNumber text: String) -> String? {
    var rest = text[...].unicodeScalars
    func take(_ choices: String) -> Unicode.Scalar? {
      rest.first.map(choices.unicodeScalars.contains) == true ? rest.removeFirst() : nil
    }
    func digits() -> String {
      let run = rest.prefix { ("0"..."9").contains($0) }
      rest = rest[run.endIndex...]
      return String(run)
    }
    let sign = take("+-")
    let whole = digits()
    if sign == nil, whole == "0", let base = take("xo") {
      return take("+-") == nil ? UInt128(String(rest), radix: base == "x" ? 16 : 8).map { String($0) } : nil
    }
    let fraction = take(".") == nil ? "" : digits()
    if whole.isEmpty, fraction.isEmpty { return nil }
    let significant = whole.drop { $0 == "0" }
    var spelling = (sign == "-" ? "-" : "") + (significant.isEmpty ? "0" : significant)
    if !fraction.isEmpty { spelling += "." + fraction }
    if let marker = take("eE") {
      spelling += String(marker) + (take("+-").map(String.init) ?? "")
      let exponent = digits()
      if exponent.isEmpty { return nil }
      spelling += exponent
    }
    return rest.isEmpty ? spelling : nil
  }
}
