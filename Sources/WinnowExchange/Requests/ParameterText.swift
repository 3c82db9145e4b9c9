import WinnowConfig
import WinnowCore
import WinnowHTTP

extension ParameterPair {
  /// The keys of a name such as `filter[size][max]`, with the value.
  func nested(in parent: [UInt8]) -> (keys: [[UInt8]], value: Bytes)? {
    guard isNameEncoded || name.last == .closeBracket else { return nil }
    let whole = name.percentDecoded(keepingPlus: false)
    guard whole.starts(with: parent + [.openBracket]), whole.last == .closeBracket else { return nil }
    let keys = whole.dropFirst(parent.count + 1).split(separator: .openBracket, omittingEmptySubsequences: false)
    return (keys.prefix(8).map { Array($0.dropLast()) }, value)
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
