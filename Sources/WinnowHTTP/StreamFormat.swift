/// How a stream of JSON values marks off its items.
package enum StreamFormat: Sendable {
  /// Server-sent events (HTML, §9.2).
  case events
  /// NDJSON and JSON Lines.
  case lines
  /// JSON text sequences (RFC 7464).
  case sequence

  private static let lineEndings: [StaticString] = [
    "ndjson", "jsonl", "jsonlines", "json-lines", "json-stream", "/stream+json",
  ]

  /// Nil for a media type that is no such stream.
  package init?(mediaType: ArraySlice<UInt8>) {
    let type = mediaType.mediaTypeEssence
    func ends(in ending: StaticString) -> Bool { type.suffix(ending.utf8CodeUnitCount).equalsIgnoringCase(ending) }
    if ends(in: "/event-stream") {
      self = .events
    } else if ends(in: "json-seq") {
      self = .sequence
    } else if Self.lineEndings.contains(where: ends) {
      self = .lines
    } else {
      return nil
    }
  }
}
