import Foundation
import WinnowCore
import WinnowEngine

/// Reads the body of a message in the ways that tools store one.
struct HARBody {
  let message: JSONNode?
  let content: JSONNode?
  let mediaType: String
  let coding: String
  let declaredLength: String?
  /// Polly keeps a compressed body as it came, in a list of chunks.
  let isPollys: Bool

  private static let decodedLimit = 256 << 20

  private var text: String? { content?["text"]?.string }
  private var isBase64: Bool { content?["encoding"]?.string?.lowercased() == "base64" }
  private var isCoded: Bool { !coding.isEmpty && coding != "identity" }
  private var size: Int { content?["size"]?.number.flatMap { Int($0) } ?? 0 }

  /// Whether the file has it as text, which is UTF-8 whatever charset it came in.
  var isText: Bool { !isBase64 && content?["_isBinary"]?.bool != true && chunks == nil }

  /// Whether there was one, though the file may not have it.
  var wasSent: Bool {
    if size > 0 || declaredLength.flatMap({ Int($0) }) ?? 0 > 0 || text?.isEmpty == false { return true }
    // Playwright names a file beside the archive. Firefox counts the headers in `bodySize`, and writes an empty text.
    return content?["_file"] != nil || content?["_sha1"] != nil
      || text == nil
        && (content?["comment"]?.string?.isEmpty == false || message?["bodySize"]?.number.flatMap { Int($0) } ?? 0 > 0)
  }

  /// Without any content coding. Nil unless the file has all of it, in a form that can be read.
  var bytes: [UInt8]? {
    guard let text else { return nil }
    guard !isText else {
      return isWhole(Array(text.utf8)) && !(isCoded && text.utf8.first == 0x1F) ? Array(text.utf8) : nil
    }
    let pieces = (chunks ?? [text]).map { isBase64 ? Self.decoding(base64: $0) : Self.decoding(hex: $0) }
    guard !pieces.contains(nil), case let bytes = pieces.flatMap({ $0 ?? [] }) else { return nil }
    let isReadable = ["json", "text/", "xml"].contains(where: mediaType.contains)
    if bytes.starts(with: [0x1F, 0x8B]), isCoded || isReadable { return Self.gunzip(bytes) }
    // Browsers decode a body and keep its `Content-Encoding`, so only the bytes tell.
    let isStillCoded = isCoded && (chunks != nil || isReadable && String(validating: bytes, as: UTF8.self) == nil)
    return !isStillCoded && (chunks != nil || isWhole(bytes)) ? bytes : nil
  }

  private var chunks: [String]? {
    guard let text, text.hasPrefix("[\""),
      isBase64 || content?["_isBinary"]?.bool == true || isCoded && (isPollys || text.hasPrefix("[\"1f8b"))
    else { return nil }
    let chunks = (try? JSONNode(json: Array(text.utf8), file: ""))?.items?.map { $0.string ?? "?" }
    return isBase64 || chunks?.allSatisfy({ Self.decoding(hex: $0) != nil }) == true ? chunks : nil
  }

  /// Firefox cuts a long text short. Others lose only a byte order mark, the width of UTF-16, or the spaces in JSON.
  private func isWhole(_ bytes: [UInt8]) -> Bool {
    size <= bytes.count || size == text?.utf8.count || mediaType.contains("utf-16")
      || (mediaType.contains("json") ? (try? JSONNode(json: bytes, file: "")) != nil : size == bytes.count + 3)
  }

  /// Some tools break it into lines.
  private static func decoding(base64 text: String) -> [UInt8]? {
    Data(base64Encoded: Data(text.utf8.filter { $0 > .space })).map(Array.init)
  }

  private static func decoding(hex text: String) -> [UInt8]? {
    let digits = text.utf8.compactMap(\.hexValue)
    guard digits.count == text.utf8.count, digits.count % 2 == 0 else { return nil }
    return stride(from: 0, to: digits.count, by: 2).map { digits[$0] << 4 | digits[$0 + 1] }
  }

  private static func gunzip(_ bytes: [UInt8]) -> [UInt8]? {
    guard let reader = try? GzipReader() else { return nil }
    var text: [UInt8] = []
    reader.append(bytes)
    return (try? reader.read(upTo: decodedLimit, into: &text)) != nil && reader.isComplete && !reader.hasMore
      ? text : nil
  }
}
