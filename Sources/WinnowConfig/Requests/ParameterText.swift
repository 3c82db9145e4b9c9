import WinnowCore
import WinnowHTTP

/// A name and a value of a query, a cookie header or a matrix segment. Both are still percent-encoded.
struct ParameterPair {
  let name: Bytes
  let value: Bytes
  private let isNameEncoded: Bool

  init(name: Bytes, value: Bytes) { (self.name, self.value, isNameEncoded) = (name, value, name.isEncoded) }

  @inline(always)
  func isNamed(_ wanted: [UInt8]) -> Bool {
    name.count == wanted.count && wanted.withUnsafeBufferPointer(name.equals)
      || isNameEncoded && name.percentDecoded(keepingPlus: false) == wanted
  }

  var mayHaveBrackets: Bool { isNameEncoded || name.last == .closeBracket }

  /// The keys of a name such as `filter[size][max]`, with the value.
  func nested(in parent: [UInt8]) -> (keys: [[UInt8]], value: Bytes)? {
    guard mayHaveBrackets else { return nil }
    let whole = name.percentDecoded(keepingPlus: false)
    guard whole.starts(with: parent + [.openBracket]), whole.last == .closeBracket else { return nil }
    let keys = whole.dropFirst(parent.count + 1).split(separator: .openBracket, omittingEmptySubsequences: false)
    return (keys.prefix(8).map { Array($0.dropLast()) }, value)
  }
}

extension [ParameterPair] {
  /// The pairs are valid for as long as `text` is.
  mutating func replace(with text: Bytes, at separator: UInt8) {
    removeAll(keepingCapacity: true)
    var start = 0
    while start < text.count {
      var (equals, end) = (-1, start)
      while end < text.count, text[end] != separator {
        if equals < 0, text[end] == UInt8(ascii: "=") { equals = end }
        end &+= 1
      }
      while start < end, text[start].isBlank { start &+= 1 }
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

extension RequestParameter {
  func decoded(_ text: Bytes) -> [UInt8] {
    isPercentEncoded ? text.percentDecoded(keepingPlus: keepsPlus) : Array(text)
  }

  /// Nil if the path does not show it.
  func text(inPath path: Bytes) -> Bytes? {
    guard let place else { return nil }
    var (start, end) = (path.count, path.count)
    for _ in 0...place.fromEnd {
      end = start
      while end > 0, path[end - 1] == .slash { end -= 1 }
      start = end
      while start > 0, path[start - 1] != .slash { start -= 1 }
    }
    var text = path.slice(start, end)
    if !place.keepsSemicolon { text = text.slice(0, text.firstIndex(of: UInt8(ascii: ";")) ?? text.count) }
    return place.segment.value(ofParameter: place.index, in: text)
  }
}

extension Bytes {
  var isEncoded: Bool { contains { $0 == UInt8(ascii: "%") || $0 == .plus } }

  /// Valid for as long as the query is.
  var queryPairs: [ParameterPair] {
    var pairs: [ParameterPair] = []
    pairs.replace(with: self, at: UInt8(ascii: "&"))
    return pairs
  }

  /// A target's path and its query.
  var pathAndQuery: (path: Bytes, query: Bytes) {
    let end = firstIndex(of: UInt8(ascii: "?")) ?? count
    return (slice(0, end), slice(Swift.min(end + 1, count), count))
  }

  /// A number without its sign and leading zeros, which servers take and JSON does not. Nil if it is no number.
  var magnitudeAsJSON: Bytes? {
    func endOfDigits(from start: Int) -> Int? {
      var end = start
      while end < count, self[end].isDigit { end += 1 }
      return end > start ? end : nil
    }
    func skippingSign(at index: Int) -> Int {
      index < count && (self[index] == .minus || self[index] == .plus) ? index + 1 : index
    }
    var start = skippingSign(at: 0)
    guard var end = endOfDigits(from: start) else { return nil }
    while start + 1 < end, self[start] == .digitZero { start += 1 }
    if end < count, self[end] == .period { end = endOfDigits(from: end + 1) ?? end }
    if end < count, self[end].lowercased == UInt8(ascii: "e") {
      end = endOfDigits(from: skippingSign(at: end + 1)) ?? end
    }
    return end == count ? slice(start, end) : nil
  }
}

extension Headers {
  var cookies: ArraySlice<UInt8> {
    combinedValue(of: ("cookie" as StaticString).bytes, separator: UInt8(ascii: ";")) ?? []
  }
}
