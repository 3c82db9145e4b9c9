import WinnowCore

/// A value in a settings file, contract or OpenAPI document, with the place where it was written.
///
/// Bodies never take this form: they stay on a `Tape`. It is a class so that YAML aliases share one node, and so that
/// a schema has an identity to be compiled under.
package final class JSONNode: Sendable {
  package enum Value: Sendable {
    case null
    case bool(Bool)
    /// In JSON's spelling, so that no digit is lost.
    case number(String)
    case string(String)
    case array([JSONNode])
    /// In written order, with distinct keys.
    case object([Member])
  }

  package struct Member: Sendable {
    package let key: String
    package let value: JSONNode
    /// Where the key stands. In block YAML that is the line above a nested value.
    package let position: SourcePosition

    package init(_ key: String, _ value: JSONNode, at position: SourcePosition? = nil) {
      self.key = key
      self.value = value
      self.position = position ?? value.position
    }
  }

  package let value: Value
  package let position: SourcePosition
  /// A null that was written as nothing at all, as YAML allows and a mistake of indentation causes.
  package let isLeftEmpty: Bool

  package init(_ value: Value, at position: SourcePosition = .nowhere, isLeftEmpty: Bool = false) {
    self.isLeftEmpty = isLeftEmpty
    self.value = value
    self.position = position
  }

  package var isNull: Bool { if case .null = value { true } else { false } }
  package var bool: Bool? { if case .bool(let bool) = value { bool } else { nil } }
  package var number: String? { if case .number(let spelling) = value { spelling } else { nil } }
  package var string: String? { if case .string(let string) = value { string } else { nil } }
  package var items: [JSONNode]? { if case .array(let items) = value { items } else { nil } }
  package var members: [Member]? { if case .object(let members) = value { members } else { nil } }

  package subscript(key: String) -> JSONNode? {
    members?.first { $0.key.utf8.count == key.utf8.count && $0.key == key }?.value
  }

  /// The member or item that one JSON Pointer segment names.
  package func child(_ segment: String) -> JSONNode? {
    guard let items else { return self[segment] }
    return Int(segment).flatMap { items.indices.contains($0) ? items[$0] : nil }
  }
}

extension JSONNode {
  package static var null: JSONNode { JSONNode(.null) }
  package static func bool(_ bool: Bool) -> JSONNode { JSONNode(.bool(bool)) }
  package static func integer(_ integer: Int) -> JSONNode { JSONNode(.number(String(integer))) }
  package static func string(_ string: String) -> JSONNode { JSONNode(.string(string)) }
  package static func array(_ items: [JSONNode]) -> JSONNode { JSONNode(.array(items)) }

  /// An object of the members that have a value.
  package static func object(_ members: KeyValuePairs<String, JSONNode?>) -> JSONNode {
    JSONNode(.object(members.compactMap { key, value in value.map { Member(key, $0) } }))
  }

  /// Compact JSON in printable ASCII, so that it is safe in a header, a log line or a terminal.
  package var serialized: [UInt8] {
    var output: [UInt8] = []
    write(to: &output)
    return output
  }

  private func write(to output: inout [UInt8]) {
    switch value {
    case .null: output.append("null")
    case .bool(let bool): output.append(bool ? "true" : "false")
    case .number(let spelling): spelling.withBytes { output += $0 }
    case .string(let string): output.appendJSON(string)
    case .array(let items):
      output.append(.openBracket)
      for index in items.indices {
        if index > 0 { output.append(.comma) }
        items[index].write(to: &output)
      }
      output.append(.closeBracket)
    case .object(let members):
      output.append(.openBrace)
      for index in members.indices {
        if index > 0 { output.append(.comma) }
        output.appendJSON(members[index].key)
        output.append(.colon)
        members[index].value.write(to: &output)
      }
      output.append(.closeBrace)
    }
  }
}
