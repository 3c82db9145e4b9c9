extension StringProtocol {
  package var percentDecoded: String {
    utf8.contains(UInt8(ascii: "%")) ? utf8.withBytes { $0.decodedText(keepingPlus: true) } : String(self)
  }
}

extension Bytes {
  /// The byte that a percent sign and two hex digits stand for.
  @inlinable package func escapedByte(at index: Int) -> UInt8? {
    guard self[index] == UInt8(ascii: "%"), index + 2 < count, let high = self[index + 1].hexValue,
      let low = self[index + 2].hexValue
    else { return nil }
    return high << 4 | low
  }

  /// Still encoded if it does not stand for UTF-8, so that different bytes stay different.
  func decodedText(keepingPlus: Bool) -> String {
    String(validating: percentDecoded(keepingPlus: keepingPlus), as: UTF8.self) ?? text
  }

  /// A malformed escape stands for itself.
  package func percentDecoded(keepingPlus: Bool) -> [UInt8] {
    var decoded: [UInt8] = []
    decoded.reserveCapacity(count)
    var index = 0
    while index < count {
      let escaped = escapedByte(at: index)
      decoded.append(escaped ?? (self[index] == .plus && !keepingPlus ? .space : self[index]))
      index += escaped == nil ? 1 : 3
    }
    return decoded
  }
}
