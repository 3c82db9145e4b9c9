import WinnowCore

/// Host names (RFC 1123) and their international form (RFC 5890).
enum Hostname {
  private static var longestName: Int { 253 }
  private static var longestLabel: Int { 63 }

  static func isValid(_ text: Bytes) -> Bool {
    var hasEncodedLabel = false
    let isWellFormed = FormatReader.readsAll(text) { reader in
      repeat {
        let start = reader.index
        reader.skip { $0.isLetter || $0.isDigit || $0 == .minus }
        let label = text.slice(start, reader.index)
        guard (1...longestLabel).contains(label.count), label.first != .minus, label.last != .minus else {
          return false
        }
        if label.count > 3 && label[2] == .minus && label[3] == .minus { hasEncodedLabel = true }
      } while reader.take(".")
      return true
    }
    return isWellFormed && text.count <= longestName && (!hasEncodedLabel || isValidInternational(text))
  }

  static func isValidInternational(_ text: Bytes) -> Bool {
    guard text.count <= longestName * 4 else { return false }
    let written = String(decoding: text, as: UTF8.self).unicodeScalars
      .map { $0.isASCII ? UInt32(UInt8(ascii: $0).lowercased) : $0.value }
      .split(omittingEmptySubsequences: false) { [0x2E, 0x3002, 0xFF0E, 0xFF61].contains($0) }
    var labels: [InternationalLabel] = []
    var length = written.count - 1
    for scalars in written {
      // Punycode is quadratic in a label's length.
      guard scalars.count <= longestLabel else { return false }
      let isEncoded = scalars.starts(with: "xn--".unicodeScalars.map(\.value))
      guard let decoded = isEncoded ? Punycode.decode(scalars.dropFirst(4)) : Array(scalars) else { return false }
      let label = InternationalLabel(scalars: decoded)
      let labelLength = label.isASCII ? decoded.count : 4 + Punycode.encodedLength(of: decoded)
      guard labelLength <= longestLabel, label.isValid, !isEncoded || !label.isASCII && labelLength == scalars.count
      else { return false }
      labels.append(label)
      length += labelLength
    }
    return length <= longestName
      && (!labels.contains(where: \.hasRightToLeft) || labels.allSatisfy(\.keepsOneDirection))
  }
}

/// A label in Unicode. The rules of RFC 5892 and 5893 are approximated from general categories and script blocks.
private struct InternationalLabel {
  let scalars: [UInt32]

  var isASCII: Bool { scalars.allSatisfy { $0 < 0x80 } }
  var hasRightToLeft: Bool { scalars.contains(where: Self.isRightToLeftLetter) }

  var isValid: Bool {
    guard let first = scalars.first, first != 0x2D, scalars.last != 0x2D else { return false }
    if !isASCII && scalars.dropFirst(2).starts(with: [0x2D, 0x2D]) { return false }
    let startsWithMark = [.nonspacingMark, .spacingMark].contains(Self.properties(first)?.generalCategory)
    return !startsWithMark && scalars.indices.allSatisfy(isAllowed)
  }

  var keepsOneDirection: Bool {
    let directed = scalars.filter { Neighbour(value: $0).isLetter && !Neighbour(value: $0).isMark }
    guard directed.first == scalars.first else { return false }
    guard hasRightToLeft else { return true }
    return directed.allSatisfy(Self.isRightToLeftLetter) && !(has(0x30...0x39) && has(0x660...0x669))
  }

  private func isAllowed(at index: Int) -> Bool {
    let before = index > 0 ? scalars[index - 1] : 0
    let after = scalars.dropFirst(index + 1).first ?? 0
    let followsVirama = Self.properties(before)?.canonicalCombiningClass == .virama
    switch scalars[index] {
    case 0x2D, 0x6FD, 0x6FE, 0xF0B, 0x3007: return true
    case 0x640, 0x7FA, 0x302E, 0x302F, 0x3031...0x3035, 0x303B: return false
    case 0xB7: return before == 0x6C && after == 0x6C  // Middle dot, in Catalan
    case 0x375: return (0x370...0x3FF).contains(after)  // Greek keraia
    case 0x5F3, 0x5F4: return (0x591...0x5F4).contains(before)  // Hebrew geresh and gershayim
    case 0x30FB: return scalars.contains { $0 != 0x30FB && Neighbour(value: $0).isCJK }  // Katakana middle dot
    case 0x660...0x669: return !has(0x6F0...0x6F9)  // The two sets of Arabic digits do not mix.
    case 0x200C: return followsVirama || Self.isRightToLeftLetter(before) && Self.isRightToLeftLetter(after)
    case 0x200D: return followsVirama
    case let scalar:
      let allowed: [Unicode.GeneralCategory?] = [
        .lowercaseLetter, .otherLetter, .modifierLetter, .decimalNumber, .nonspacingMark, .spacingMark,
      ]
      return allowed.contains(Self.properties(scalar)?.generalCategory) && !ScalarTraits.of(scalar).contains(.hidden)
    }
  }

  private func has(_ range: ClosedRange<UInt32>) -> Bool { scalars.contains(where: range.contains) }

  private static func properties(_ scalar: UInt32) -> Unicode.Scalar.Properties? { Unicode.Scalar(scalar)?.properties }

  private static func isRightToLeftLetter(_ scalar: UInt32) -> Bool {
    Neighbour(value: scalar).isRightToLeft && Neighbour(value: scalar).isLetter
  }
}
