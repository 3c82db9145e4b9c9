import WinnowCore

/// Points the URLs in a body at another base, for `mapURLs`.
struct URLMapper {
  private let mappings: [(from: [UInt8], to: [UInt8])]

  init(_ mappings: [(from: String, to: String)]) { self.mappings = mappings.map { (Array($0.utf8), Array($1.utf8)) } }

  /// - Parameter willChange: Is given each string that is mapped, as it was. The values that a walk removed count then.
  func map(_ node: NodeID, _ tape: inout Tape, willChange: ((NodeID, Node) -> Void)? = nil) throws(Halt) {
    for child in tape.children(of: node, includingRemoved: willChange != nil) {
      try map(child, &tape, willChange: willChange)
    }
    guard tape[node].kind == .string, case let text = tape.transientText(of: node) else { return }
    for (from, to) in mappings where text.starts(with: from) {
      let rest = text.dropFirst(from.count)
      // `https://api.example` must not match `https://api.example.org`.
      guard from.last == .slash || rest.first.map("/?#".utf8.contains) ?? true else { continue }
      // A signed token repeats its issuer, and a client compares the two.
      let key = node != .root && tape[tape.parent(of: node)].kind == .object ? tape.key(of: node) : Bytes()
      guard !rest.isPresignedURL, !key.equals("issuer"), !key.equals("iss") else { return }
      willChange?(node, tape[node])
      return try (to + rest).withBytes { url throws(Halt) in try tape.replace(node, withText: url) }
    }
  }
}
