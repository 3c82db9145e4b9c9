import WinnowCore

/// Takes the framing off a response's body, in whatever pieces that arrives.
package struct ResponseBodyReader {
  private var decoder: BodyDecoder
  private var partOfLine: [UInt8] = []

  /// Nil for a body that runs until the close, and so has no framing.
  package init?(_ framing: RequestHead.Framing) {
    guard framing != .none else { return nil }
    decoder = BodyDecoder(framing, allowsBareNewlines: true)
  }

  package var isFinished: Bool { decoder.isFinished }

  package mutating func read(_ bytes: Span<UInt8>, deliver: (Span<UInt8>) -> Void) throws(ResponseParser.Fault) {
    // SAFETY: the decoder keeps nothing that points into its input.
    try bytes.withBytes { bytes throws(ResponseParser.Fault) in
      guard !partOfLine.isEmpty else { return try decode(bytes, deliver) }
      try (partOfLine + bytes).withBytes { all throws(ResponseParser.Fault) in try decode(all, deliver) }
    }
  }

  private mutating func decode(_ bytes: Bytes, _ deliver: (Span<UInt8>) -> Void) throws(ResponseParser.Fault) {
    var rest = bytes
    do {
      while let piece = try decoder.next(from: &rest) { deliver(piece.buffer.span) }
    } catch {
      throw ResponseParser.Fault(description: "the response's chunks are malformed")
    }
    partOfLine = isFinished ? [] : Array(rest)
  }
}
