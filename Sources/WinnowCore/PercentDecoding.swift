import Foundation

extension StringProtocol {
  /// Unchanged if an escape is malformed. Foundation's decoding is slow even where there is nothing to decode.
  package var percentDecoded: String {
    (utf8.contains(UInt8(ascii: "%")) ? removingPercentEncoding : nil) ?? String(self)
  }
}
