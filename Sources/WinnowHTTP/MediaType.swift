import WinnowCore

extension BidirectionalCollection<UInt8> {
  /// A media type without its parameters.
  @inlinable package var mediaTypeEssence: SubSequence { prefix { $0 != UInt8(ascii: ";") }.trimmed }

  /// Whether a media type, with or without parameters, is one JSON text. Streams of them, such as NDJSON, are not.
  @inlinable package var isJSONMediaType: Bool {
    let type = mediaTypeEssence
    return type.equalsIgnoringCase("application/json") || type.equalsIgnoringCase("text/json")
      || (type.suffix(5).equalsIgnoringCase("+json") && !type.equalsIgnoringCase("application/stream+json")
        && !type.isFramedMediaType)
  }

  /// RFC 6902.
  package var isJSONPatch: Bool { mediaTypeEssence.suffix(15).equalsIgnoringCase("json-patch+json") }

  /// RFC 7396, or a dialect of it such as Kubernetes'.
  package var isMergePatch: Bool { mediaTypeEssence.suffix(16).equalsIgnoringCase("merge-patch+json") }

  /// Connect's streams and gRPC-Web put a binary header before each message.
  @inlinable package var isFramedMediaType: Bool {
    startsIgnoringCase(with: "application/connect+".utf8) || startsIgnoringCase(with: "application/grpc".utf8)
  }
}

/// One of the parts that follow semicolons in a media type, a cookie or a weighted list.
package struct Parameter {
  package let name: ArraySlice<UInt8>
  /// Without its quotes.
  package let value: ArraySlice<UInt8>
  /// All that stands between the semicolons.
  package let spelling: ArraySlice<UInt8>
}

extension ArraySlice<UInt8> {
  /// The parameters that follow the first part of a header value.
  package var parameters: [Parameter] {
    drop { $0 != UInt8(ascii: ";") }.split(separator: UInt8(ascii: ";")).map { part in
      let name = part.prefix { $0 != UInt8(ascii: "=") }
      let value = part.dropFirst(name.count + 1).trimmed
      let isQuoted = value.count > 1 && value.first == .quote && value.last == value.first
      return Parameter(name: name.trimmed, value: isQuoted ? value.dropFirst().dropLast() : value, spelling: part)
    }
  }

  package func parameter(_ name: StaticString) -> ArraySlice<UInt8>? {
    guard contains(UInt8(ascii: ";")) else { return nil }
    return parameters.first { $0.name.equalsIgnoringCase(name) }?.value
  }
}
