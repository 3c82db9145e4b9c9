import CCurl
import WinnowHTTP

/// One request to the upstream, in progress. It must not be used after `cancel` or `upstreamFinished`.
package protocol UpstreamCall: AnyObject {
  /// Takes all of the bytes. Returns false if the caller should wait for `upstreamWantsBody` before sending more.
  func send(_ bytes: Span<UInt8>) -> Bool
  func finishSending()
  /// Resumes a response that was held back while the delegate `isCongested`.
  func resume()
  /// Lifts the response time-out, for a body that is streamed.
  func stopClock()
  /// The delegate hears nothing more.
  func cancel()
}

/// Hears of a call's progress, on the loop's thread and never from inside the method that started it.
package protocol UpstreamDelegate: AnyObject {
  var isCongested: Bool { get }
  func upstreamSent(interim head: ResponseHead)
  /// `length` is the declared length of the body, also where the method or status leaves that out.
  func upstreamSent(head: consuming ResponseHead, length: Int?)
  func upstreamSent(body bytes: Span<UInt8>)
  func upstreamWantsBody()
  func upstreamFinished(failure: UpstreamFailure?)
}

extension UpstreamFailure {
  init(_ code: CURLcode, detail: String) {
    let kind: Kind =
      switch code {
      case CURLE_COULDNT_RESOLVE_HOST, CURLE_COULDNT_RESOLVE_PROXY: .dns
      case CURLE_COULDNT_CONNECT, CURLE_PROXY: .refused
      case CURLE_OPERATION_TIMEDOUT: .connectTimeout
      case CURLE_PEER_FAILED_VERIFICATION, CURLE_SSL_CACERT_BADFILE: .certificate
      case CURLE_SSL_CONNECT_ERROR, CURLE_SSL_CERTPROBLEM: .tls
      case CURLE_GOT_NOTHING, CURLE_SEND_ERROR, CURLE_RECV_ERROR, CURLE_SEND_FAIL_REWIND: .terminated
      case CURLE_PARTIAL_FILE: .incomplete
      default: .malformed
      }
    // Such a server begins with a binary frame, or refuses the protocols that TLS offers.
    guard detail.contains("HTTP/0.9") || detail.contains("no application protocol") else {
      self.init(kind, detail)
      return
    }
    let cause = "The upstream seems to speak only HTTP/2, and the proxy speaks HTTP/1.1. Put a gateway between them."
    self.init(kind, "it seems to speak only HTTP/2: " + detail, answer: HTTPError(502, cause))
  }
}
