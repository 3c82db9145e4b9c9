import WinnowCore

extension FormatReader {
  /// Dotted decimal without leading zeros, which some parsers read as octal.
  mutating func ipv4() -> Bool {
    octet() && take(".") && octet() && take(".") && octet() && take(".") && octet()
  }

  /// RFC 4291, section 2.2.
  mutating func ipv6() -> Bool {
    var groups = 0
    var isCompressed = take(":")
    if isCompressed && !take(":") { return false }
    while next.hexValue != nil {
      var ahead = self
      if ahead.ipv4() {
        self = ahead
        groups += 2
        break
      }
      guard skipHex() <= 4 else { return false }
      groups += 1
      guard take(":") else { break }
      if !isCompressed && take(":") {
        isCompressed = true
      } else if next.hexValue == nil {
        return false
      }
    }
    return isCompressed ? groups < 8 : groups == 8
  }

  /// RFC 5321, section 4.1.2; RFC 6531 adds every character beyond ASCII.
  mutating func mailbox(isInternational: Bool) -> Bool {
    let extra: ByteClass = isInternational ? .nonASCII : []
    if take("\"") {
      while !take("\"") {
        _ = take("\\")
        guard take(where: { $0 >= .space && $0 < 0x7F }) || skip(extra) > 0 else { return false }
      }
    } else {
      repeat {
        guard skip(extra.union(.atom)) > 0 else { return false }
      } while take(".")
    }
    guard take("@") else { return false }
    if take("[") {
      let isIPv6 = next.isLetter
      return (isIPv6 ? "ipv6:".unicodeScalars.allSatisfy { take(letter: $0) } && ipv6() : ipv4()) && take("]")
    }
    let domain = text.slice(index, text.count)
    index = text.count
    return isInternational ? Hostname.isValidInternational(domain) : Hostname.isValid(domain)
  }

  private mutating func octet() -> Bool {
    if take("0") { return true }
    var ahead = self
    let digits = ahead.skip(while: \.isDigit)
    return (1...3).contains(digits) && number(digits: digits, in: 1...255) != nil
  }
}
