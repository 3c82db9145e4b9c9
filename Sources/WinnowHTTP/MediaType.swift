extension BidirectionalCollection<UInt8> {
  /// A media type without its parameters.
  @inlinable public var mediaTypeEssence: SubSequence { prefix { $0 != UInt8(ascii: ";") }.trimmed }

  /// Whether a media type, with or without parameters, is one JSON text.
  @inlinable public var isJSONMediaType: Bool {
    let type = mediaTypeEssence
    return type.equalsIgnoringCase("application/json") || type.equalsIgnoringCase("text/json")
      || type.suffix(5).equalsIgnoringCase("+json")
  }
}
