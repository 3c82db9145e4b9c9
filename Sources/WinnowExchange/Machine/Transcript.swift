import WinnowCore
import WinnowHTTP

/// What the client sent, and the head that it got. Nothing in it is masked.
///
/// Only its exchange writes to it, and that lets go of it before a sink sees it.
package final class Transcript: @unchecked Sendable {
  package static var requestBodyLimit: Int { 64 << 10 }

  package let request: RequestHead
  /// Nil if it went past `requestBodyLimit`.
  package private(set) var requestBody: [UInt8]? = []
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
  }

  func append(requestBody bytes: Span<UInt8>) {
    if (requestBody?.count ?? 0) + bytes.count > Self.requestBodyLimit { requestBody = nil }
    requestBody?.append(copying: bytes)
  }
}
