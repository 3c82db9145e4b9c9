import Foundation
import WinnowCore

/// The string formats that are asserted (JSON Schema Validation 2020-12, section 7.3, and a few more).
package enum Format: String, CaseIterable, BitwiseCopyable {
  case dateTime = "date-time"
  case date, time, duration
  case isoTime = "iso-time"
  case isoDuration = "iso-duration"
  case email, hostname, ipv4, ipv6
  case idnEmail = "idn-email"
  case idnHostname = "idn-hostname"
  case uri, iri
  case uriReference = "uri-reference"
  case iriReference = "iri-reference"
  case uriTemplate = "uri-template"
  case jsonPointer = "json-pointer"
  case relativeJSONPointer = "relative-json-pointer"
  case uuid, regex, byte
  /// What Foundation's `URL(string:)` takes.
  case swiftURL = "swift-url"
  case isbn13, isbn10, iban, luhn

  /// Whether cleaning could turn the text into another link or other data.
  var checksTextAsItCame: Bool { self == .uri || self == .uriReference || self == .byte }

  package func accepts(_ text: Bytes) -> Bool {
    switch self {
    case .dateTime: FormatReader.readsAll(text) { $0.dateTime() != nil }
    case .date: FormatReader.readsAll(text) { $0.date() != nil }
    case .time: FormatReader.readsAll(text) { $0.time() != nil }
    case .duration: FormatReader.readsAll(text) { $0.duration() }
    case .isoTime: FormatReader.readsAll(text) { $0.time(needsOffset: false) != nil }
    case .isoDuration: FormatReader.readsAll(text) { $0.isoDuration() }
    case .email: FormatReader.readsAll(text) { $0.mailbox(isInternational: false) }
    case .idnEmail: FormatReader.readsAll(text) { $0.mailbox(isInternational: true) }
    case .hostname: Hostname.isValid(text)
    case .idnHostname: Hostname.isValidInternational(text)
    case .ipv4: FormatReader.readsAll(text) { $0.ipv4() }
    case .ipv6: FormatReader.readsAll(text) { $0.ipv6() }
    case .uri: text.first?.isLetter == true && URIParts(text)?.scheme != nil
    case .uriReference: URIParts(text) != nil
    case .swiftURL: !text.isEmpty && (URIParts(text) != nil || URL(string: text.text) != nil)
    case .iri: URIParts(text, isInternational: true)?.scheme != nil
    case .iriReference: URIParts(text, isInternational: true) != nil
    case .uriTemplate: FormatReader.readsAll(text) { $0.uriTemplate() }
    case .jsonPointer: FormatReader.readsAll(text) { $0.jsonPointer() }
    case .relativeJSONPointer: FormatReader.readsAll(text) { $0.relativeJSONPointer() }
    case .uuid: FormatReader.readsAll(text) { $0.uuid() }
    case .regex: PatternTranslator.isWellFormed(String(decoding: text, as: UTF8.self))
    case .byte: FormatReader.readsAll(text) { $0.base64() }
    case .isbn13: Checksum.isISBN13(text)
    case .isbn10: Checksum.isISBN10(text)
    case .iban: Checksum.isIBAN(text)
    case .luhn: Checksum.isLuhn(text)
    }
  }
}

/// A format that is checked, by the name that a contract gives it.
package struct FormatName: Hashable, BitwiseCopyable {
  static let all = Format.allCases.map(\.rawValue) + ["int32", "int64"]

  private let index: UInt8

  package init?(_ name: String) {
    guard let index = Self.all.firstIndex(of: name) else { return nil }
    self.index = UInt8(index)
  }

  var bit: UInt32 { 1 << index }
  var stringFormat: Format? { Format(rawValue: Self.all[Int(index)]) }
}

extension FormatReader {
  /// RFC 6901.
  fileprivate mutating func jsonPointer() -> Bool {
    guard take("/") else { return true }
    while !isAtEnd {
      skip { $0 != UInt8(ascii: "~") }
      if take("~") && !take("0") && !take("1") { return false }
    }
    return true
  }

  fileprivate mutating func relativeJSONPointer() -> Bool {
    guard take("0") || skip(while: \.isDigit) > 0 else { return false }
    // An offset to a sibling item.
    if take("+") || take("-"), next == .digitZero || skip(while: \.isDigit) == 0 { return false }
    return take("#") || jsonPointer()
  }

  /// RFC 9562, of any version.
  fileprivate mutating func uuid() -> Bool {
    skipHex() == 8 && take("-") && skipHex() == 4 && take("-") && skipHex() == 4 && take("-") && skipHex() == 4
      && take("-") && skipHex() == 12
  }

  /// RFC 4648, section 4.
  fileprivate mutating func base64() -> Bool {
    skip(.base64)
    return skip { $0 == UInt8(ascii: "=") } <= 2 && index % 4 == 0
  }
}
