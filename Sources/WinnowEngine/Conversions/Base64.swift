import Foundation
import WinnowCore

/// The other spellings of base64: URL-safe (RFC 4648 §5), without padding, and wrapped in lines.
enum Base64 {
  static func decoding(urlSafe text: String) -> Data? {
    Data(base64Encoded: text.replacing("-", with: "+").replacing("_", with: "/") + "==".prefix(-text.utf8.count & 3))
  }

  static func urlSafe(_ bytes: [UInt8]) -> String {
    Data(bytes).base64EncodedString().replacing("+", with: "-").replacing("/", with: "_").filter { $0 != "=" }
  }

  /// The usual spelling as a JSON string, which the walk still has to check. Nil for text that no encoder writes.
  static func json(for text: Bytes, _ output: inout Buffer<UInt8>) -> Bytes? {
    guard !text.contains(where: { $0.isAny(of: "-_") }) || !text.contains(where: { $0.isAny(of: "+/") }) else {
      return nil
    }
    output.truncate(to: 0)
    output.append(.quote)
    for byte in text where !byte.isAny(of: "\r\n") {
      guard byte.isLetter || byte.isDigit || byte.isAny(of: "+/-_=") else { return nil }
      output.append(byte == .minus ? .plus : byte == UInt8(ascii: "_") ? .slash : byte)
    }
    // The bits that the last digit has to spare are zero. In a word, they seldom are.
    let (padding, last) = ((5 - output.count % 4) % 4, output[output.count - 1])
    guard output.count > 1, padding == 0 || padding < 3 && last.isAny(of: padding == 1 ? "AEIMQUYcgkosw048" : "AQgw")
    else { return nil }
    output.append(UInt8(ascii: "="), times: padding)
    output.append(.quote)
    return output.bytes
  }
}
