import Foundation
import WinnowCore
import WinnowEngine
import WinnowHTTP

/// A declared character set other than UTF-8.
package struct Charset {
  private static let unassignedInWindows: Set<UInt8> = [0x81, 0x8D, 0x8F, 0x90, 0x9D]

  private let name: String

  /// Nil where the body can be read as it is.
  init?(contentType: ArraySlice<UInt8>) {
    // The usual label is told without taking the parameters apart.
    guard contentType.contains(UInt8(ascii: ";")), !contentType.suffix(13).equalsIgnoringCase("charset=utf-8"),
      let label = contentType.parameter("charset")
    else { return nil }
    name = label.filter { $0 != UInt8(ascii: "'") }.lowercased.text
    if ["", "utf-8", "utf8", "utf_8", "utf8mb4", "us-ascii", "ascii"].contains(name) { return nil }
  }

  /// Labels are often wrong, and text in another charset is hardly ever valid UTF-8. UTF-16 can be, but it has the zero
  /// bytes that JSON in UTF-8 cannot.
  static func isUTF8(_ bytes: [UInt8]) -> Bool {
    !bytes.prefix(4).contains(0) && String(validating: bytes, as: UTF8.self) != nil
  }

  /// The media type of a body that now is UTF-8, or nil if it says so already.
  package static func relabelledAsUTF8(_ contentType: ArraySlice<UInt8>) -> [UInt8]? {
    guard contentType.parameter("charset")?.equalsIgnoringCase("utf-8") == false else { return nil }
    let others = contentType.parameters.filter { !$0.name.equalsIgnoringCase("charset") }.map(\.spelling)
    return ([contentType.mediaTypeEssence] + others).joined(separator: ";".utf8) + Array("; charset=utf-8".utf8)
  }

  func convertToUTF8(_ body: BodyBuffer) throws(BodyFault) -> BodyBuffer {
    // A slash would pass options to iconv.
    guard !name.contains("/"), let converter = iconv_open("UTF-8", source(of: body.bytes)),
      Int(bitPattern: converter) != -1
    else { throw .badCharset }
    defer { iconv_close(converter) }
    var output = BodyBuffer(decoding: body, expectedLength: body.bytes.count)
    var fault = output.reserve()
    body.bytes.withUnsafeBytes { input in
      withUnsafeTemporaryAllocation(of: CChar.self, capacity: 64 << 10) { piece in
        // SAFETY: iconv only reads its input, though its signature does not say so.
        var next = UnsafeMutablePointer(mutating: input.baseAddress?.assumingMemoryBound(to: CChar.self))
        var remaining = input.count
        var isFlushed = false
        while !isFlushed, fault == nil {
          var (cursor, room) = (piece.baseAddress, piece.count)
          // Some converters hold the last letter back, in case an accent follows.
          isFlushed = remaining == 0
          let result =
            isFlushed ? iconv(converter, nil, nil, &cursor, &room) : iconv(converter, &next, &remaining, &cursor, &room)
          let isBad = result == -1 && errno != E2BIG
          fault =
            isBad
            ? .badCharset
            : piece.dropLast(room).withMemoryRebound(to: UInt8.self) { output.append(Bytes($0).buffer.span) }
        }
      }
    }
    if let fault { throw fault }
    return output
  }

  private func source(of bytes: [UInt8]) -> String {
    switch name {
    // Servers that say Latin-1 send Windows' quotes and euro sign in its control range, as browsers assume too.
    case "iso-8859-1", "latin1": bytes.contains(where: Self.unassignedInWindows.contains) ? name : "windows-1252"
    // Without a byte order mark, the order shows in the first character, which in JSON is ASCII.
    case "utf-16" where bytes.first == 0, "utf-32" where bytes.starts(with: [0, 0, 0]): name + "be"
    // JSON needs a backslash at 0x5C, where the strict standard has a yen sign.
    case "shift_jis", "shift-jis", "sjis", "x-sjis", "ms_kanji", "csshiftjis": "cp932"
    default: name
    }
  }
}
