/// A name and a value of a query, a form, a cookie header or a matrix segment. Both are still percent-encoded.
package struct ParameterPair {
  package let name: Bytes
  package let value: Bytes
  package let isNameEncoded: Bool

  package init(name: Bytes, value: Bytes) { (self.name, self.value, isNameEncoded) = (name, value, name.isEncoded) }

  package func isNamed(_ wanted: [UInt8]) -> Bool {
    name.count == wanted.count && wanted.withBytes(name.equals)
      || isNameEncoded && name.percentDecoded(keepingPlus: false) == wanted
  }
}

extension [ParameterPair] {
  /// The pairs are valid for as long as `text` is.
  package mutating func replace(with text: Bytes, at separator: UInt8) {
    removeAll(keepingCapacity: true)
    var start = 0
    while start < text.count {
      var (equals, end) = (-1, start)
      while end < text.count, text[end] != separator {
        if equals < 0, text[end] == UInt8(ascii: "=") { equals = end }
        end &+= 1
      }
      while start < end, text[start].isAny(of: " \t") { start &+= 1 }
      if start < end {
        var value = text.slice(equals < 0 ? end : equals + 1, end)
        // A cookie may stand in quotes (RFC 6265, section 4.1.1), which servers take off.
        if separator == UInt8(ascii: ";"), value.count >= 2, value.first == .quote, value.last == .quote {
          value = value.slice(1, value.count - 1)
        }
        append(ParameterPair(name: text.slice(start, equals < 0 ? end : equals), value: value))
      }
      start = end + 1
    }
  }
}

extension Bytes {
  package var isEncoded: Bool { contains { $0 == UInt8(ascii: "%") || $0 == .plus } }

  /// Valid for as long as the query is.
  package var queryPairs: [ParameterPair] {
    var pairs: [ParameterPair] = []
    pairs.replace(with: self, at: UInt8(ascii: "&"))
    return pairs
  }

  /// A target's path and its query.
  package var pathAndQuery: (path: Bytes, query: Bytes) {
    let end = firstIndex(of: UInt8(ascii: "?")) ?? count
    return (slice(0, end), slice(Swift.min(end + 1, count), count))
  }

}

extension Collection<UInt8> {
  /// The decoded names and values of a query or a form.
  package func queryFields(keepingPlus: Bool = false) -> [(name: String, value: String)] {
    withBytes {
      $0.queryPairs.map {
        ($0.name.decodedText(keepingPlus: keepingPlus), $0.value.decodedText(keepingPlus: keepingPlus))
      }
    }
  }

  /// Whether a URL's query has a signature, as those of S3, Google Cloud and Azure do. Any change to it could break that.
  package var isPresignedURL: Bool {
    withBytes {
      $0.pathAndQuery.query.queryPairs.contains {
        $0.name.equalsIgnoringCase("sig") || $0.name.endsIgnoringCase(with: "signature")
      }
    }
  }
}
