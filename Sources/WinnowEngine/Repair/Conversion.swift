import WinnowCore

/// Other spellings of a value that has the wrong type. Each loses nothing; the walk takes the first that is valid.
struct Conversion {
  enum Kind: CaseIterable { case unquoted, quoted, boolean }

  /// By the value's shape, and by the branch of it that was chosen.
  let allowed: Kinds
  let chosen: Kinds

  /// JSON, valid until the tape is next used. Nil if the value has no such spelling.
  func spelling(of node: NodeID, as kind: Kind, _ tape: inout Tape) throws(Halt) -> Bytes? {
    guard !tape.value(node, isOf: allowed.intersection(chosen)) else { return nil }
    switch kind {
    case .unquoted:
      guard tape[node].kind == .string, case let text = try tape.text(of: node) else { return nil }
      return text.equals("true") || text.equals("false") || text.isJSONNumber ? text : nil
    case .quoted:
      return tape[node].kind.isNumber && allowed.contains(Kinds(.string)) ? tape.quoted(tape.spelling(of: node)) : nil
    case .boolean:
      guard let bit = tape[node].smallInteger, tape.spelling(of: node).count == 1, bit <= 1 else { return nil }
      return (bit == 1 ? "true" as StaticString : "false").bytes
    }
  }
}
