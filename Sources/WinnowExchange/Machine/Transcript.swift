import WinnowCore
import WinnowEngine
import WinnowHTTP

/// What the client sent, and the head that it got. Nothing in it is masked.
///
/// Only its exchange writes to it, and that lets go of it before a sink sees it.
package final class Transcript: @unchecked Sendable {
  package static var requestBodyLimit: Int { 64 << 10 }

  private static var errorBodyLimit: Int { 32 << 10 }

  package let request: RequestHead
  /// Nil if it went past `requestBodyLimit`.
  package private(set) var requestBody: [UInt8]? = []
  /// The start of an error's body, as it came, and its coding. Nil for any other response.
  var errorBody: (bytes: [UInt8], coding: ContentCoding)?
  package internal(set) var responseHeaders = Headers()

  init(_ request: consuming RequestHead) {
    // An upstream connection that the client logged in stays open for as long as anything refers to the client's.
    request.connection = nil
    self.request = consume request
  }

  package var hasRequestBody: Bool { request.hasBody }

  /// About how much memory it holds.
  package var byteCount: Int {
    request.target.count + request.headers.sizeBound + (requestBody?.capacity ?? 0) + responseHeaders.sizeBound
      + (errorBody?.bytes.capacity ?? 0)
  }

  /// What may be shown of an error's body that is text. One that seems to hold a secret is cut down to its heading.
  package func errorText(maskedBy masker: Masker) -> String? {
    guard var body = errorBody?.bytes, let coding = errorBody?.coding else { return nil }
    if coding == .gzip, let reader = try? GzipReader() {
      reader.append(exchange(&body, with: []))
      try? reader.read(upTo: Self.errorBodyLimit, into: &body)
    }
    // Half of a secret would not be known for one.
    if body.count >= Self.errorBodyLimit {
      body = Array(body.prefix(Self.errorBodyLimit).reversed().drop { $0 > .space }.reversed())
    }
    guard coding != .unknown, !body.isEmpty, !body.contains(0), !BodyMasker.beginsAsJSON(body) else { return nil }
    guard case let text = body.text, masker.text(text) != text else { return body.text }
    let heading = text.firstMatch(of: /<title>([^<]*)<\/title>/.ignoresCase())?.1 ?? text.prefix { !$0.isNewline }
    return masker.text(heading.split(whereSeparator: \.isWhitespace).joined(separator: " "))
      + "\n\n(The rest seems to hold a secret.)"
  }

  package func forgetErrorBody() { errorBody = nil }

  func append(errorBody bytes: Span<UInt8>) {
    if let count = errorBody?.bytes.count {
      errorBody?.bytes.append(copying: bytes.extracting(first: Self.errorBodyLimit - count))
    }
  }

  func append(requestBody bytes: Span<UInt8>) {
    if (requestBody?.count ?? 0) + bytes.count > Self.requestBodyLimit { requestBody = nil }
    requestBody?.append(copying: bytes)
  }
}
