import WinnowCore

/// Where the parts of a well-formed URI reference lie (RFC 3986, section 4.1). It judges a value for `format` as it goes, while
/// `URLParts` takes any text apart.
struct URIParts {
  private(set) var scheme: Range<Int>?
  private(set) var hasUserInfo = false
  /// Empty if there is no authority.
  private(set) var host = 0..<0

  /// An international reference (RFC 3987) may hold any character beyond ASCII.
  init?(_ text: Bytes, isInternational: Bool = false) {
    let name: ByteClass = isInternational ? [.host, .nonASCII] : .host
    var reader = FormatReader(text)
    if reader.next.isLetter, reader.skip(.scheme) > 0, reader.take(":") {
      scheme = 0..<reader.index - 1
    } else {
      // A colon in the first segment would make it read as a scheme.
      guard text.first(where: { $0 == .colon || Self.endsSegment($0) }) != .colon else { return nil }
      reader.index = 0
    }
    if reader.take("/") && reader.take("/") {
      let start = reader.index
      if !readHostAndPort(&reader, name: name) {
        reader.index = start
        reader.skipEncoded(name.union(.colon))
        hasUserInfo = true
        guard reader.take("@"), readHostAndPort(&reader, name: name) else { return nil }
      }
    }
    reader.skipEncoded(name.union(.path))
    if reader.take("#") { reader.skipEncoded(name.union(.path)) }
    guard reader.isAtEnd else { return nil }
  }

  /// Succeeds only if the authority ends there.
  @inline(__always)
  private mutating func readHostAndPort(_ reader: inout FormatReader, name: ByteClass) -> Bool {
    let start = reader.index
    if reader.take("[") {
      guard reader.ipLiteral(), reader.take("]") else { return false }
    } else {
      reader.skipEncoded(name)
    }
    host = start..<reader.index
    if reader.take(":") { reader.skip(while: \.isDigit) }
    return reader.isAtEnd || Self.endsSegment(reader.next)
  }

  static func endsSegment(_ byte: UInt8) -> Bool {
    byte == .slash || byte == UInt8(ascii: "?") || byte == UInt8(ascii: "#")
  }
}

extension FormatReader {
  /// RFC 6570, up to level 4.
  mutating func uriTemplate() -> Bool {
    while !isAtEnd {
      if skipEncoded([.path, .bracket, .nonASCII]) > 0 || take("#") { continue }
      guard take("{") else { return false }
      _ = take(where: "+#./;?&=,!@|".utf8.contains)
      repeat {
        repeat {
          guard skipEncoded(.word) > 0 else { return false }
        } while take(".")
        if !take("*"), take(":"), next == .digitZero || !(1...4).contains(skip(while: \.isDigit)) { return false }
      } while take(",")
      guard take("}") else { return false }
    }
    return true
  }

  /// Passes allowed bytes and whole percent-escapes, and returns how many.
  @inline(__always) @discardableResult
  mutating func skipEncoded(_ allowed: ByteClass) -> Int {
    let start = index
    while true {
      skip(allowed)
      var ahead = self
      guard ahead.take("%"), ahead.take(where: { $0.hexValue != nil }), ahead.take(where: { $0.hexValue != nil }) else {
        return index - start
      }
      self = ahead
    }
  }

  fileprivate mutating func ipLiteral() -> Bool {
    take(letter: "v") ? skipHex() > 0 && take(".") && skip([.host, .colon]) > 0 : ipv6()
  }
}
