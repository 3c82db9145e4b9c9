import WinnowCore

extension JSONNode {
  /// Reads a JSON file. A byte order mark is allowed, and the last of a repeated key stays.
  package convenience init(json: [UInt8], file: String) throws(Problem) {
    let root = try json.withBytes { bytes throws(Problem) in
      var reader = TreeReader(file: file)
      do throws(Halt) {
        return try reader.read(bytes)
      } catch {
        guard case .syntax(let expected, let offset) = error else {
          throw Problem(
            "the JSON is too large, or nested over \(Tape.valueDepth) deep", at: SourcePosition(file: file, line: 0))
        }
        let (line, column, cause) = expected.describe(in: bytes, at: Int(offset))
        throw Problem("invalid JSON at column \(column): \(cause)", at: SourcePosition(file: file, line: line))
      }
    }
    self.init(root.value, at: root.position)
  }
}

extension [UInt8] {
  /// Those members of a JSON object, where they are strings.
  package func strings(named names: [StaticString]) -> [String?] {
    members(named: names) { tape, member in tape[member].kind == .string ? tape.transientText(of: member).text : nil }
  }

  /// How many items a list in a JSON object has.
  package func count(ofList name: StaticString) -> Int {
    members(named: [name]) { tape, member in tape[member].kind == .array ? tape.count(of: member) : nil }[0] ?? 0
  }

  /// It builds no tree, since the other members can be large.
  private func members<Value>(named names: [StaticString], _ read: (inout Tape, NodeID) -> Value?) -> [Value?] {
    withBytes { json in
      var tape = Tape()
      tape.reset(to: json)
      tape.isLenient = true
      let isObject = (try? tape.scan(maxDepth: Filter.depthLimit)) != nil && tape[.root].kind == .object
      return names.map { name in
        let member = isObject ? [NodeID](tape.children(of: .root)).last { tape.key(of: $0).equals(name) } : nil
        return member.flatMap { read(&tape, $0) }
      }
    }
  }
}

private struct TreeReader: ~Copyable {
  let file: String
  private var tape = Tape()
  private var line = 1
  private var counted = 0

  init(file: String) { self.file = file }

  mutating func read(_ bytes: Bytes) throws(Halt) -> JSONNode {
    tape.reset(to: bytes)
    try tape.scan(maxDepth: Tape.valueDepth)
    for node in tape.irregular.all where tape[node].kind == .object { try tape.removeRepeatedKeys(of: node) }
    return tree(.root)
  }

  /// Offsets must be asked for in ascending order.
  private mutating func position(at offset: UInt32) -> SourcePosition {
    line += tape.source.slice(counted, Int(offset)).count { $0 == .newline }
    counted = Int(offset)
    return SourcePosition(file: file, line: line)
  }

  private mutating func tree(_ node: NodeID) -> JSONNode {
    let position = position(at: tape[node].start)
    let value: JSONNode.Value =
      switch tape[node].kind {
      case .null: .null
      case .boolean: .bool(tape.isTrue(node))
      case .integer, .decimal: .number(tape.spelling(of: node).text)
      case .string: .string(tape.transientText(of: node).text)
      case .array: .array(tape.children(of: node).map { tree($0) })
      case .object: .object(tape.children(of: node).map { member($0) })
      }
    return JSONNode(value, at: position)
  }

  private mutating func member(_ node: NodeID) -> JSONNode.Member {
    let position = position(at: tape.upstreamKeySpan(of: node)?.start ?? tape[node].start)
    return JSONNode.Member(tape.key(of: node).text, tree(node), at: position)
  }
}
