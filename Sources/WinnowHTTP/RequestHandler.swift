/// Answers requests. Each worker has its own handler, and every call in this file happens on that worker's thread.
package protocol RequestHandler: AnyObject {
  /// Called when a head has arrived. The answer may be given now or later.
  ///
  /// Returns whoever wants the request's body and the connection's events. With nil, the body is discarded.
  func handle(_ request: consuming RequestHead, responder: any Responder) -> (any RequestObserver)?

  /// Answers a request that the server turned away, such as a malformed one. The connection closes afterwards.
  func refuse(_ error: HTTPError, responder: any Responder)
}

extension RequestHandler {
  package func refuse(_ error: HTTPError, responder: any Responder) { responder.send(error) }
}

/// The way back to the client for one request. It must not be used after `send`, `end` or `abort`. Once the client
/// has left, it does nothing.
package protocol Responder: AnyObject {
  /// The client's IP address, as text.
  var peerAddress: [UInt8] { get }

  /// Sends a whole response. The body is left out where the method or the status rules one out.
  func send(_ head: ResponseHead, body: [UInt8])

  /// Keeps an object alive until the response has left the process, such as the claim on the memory that it takes.
  func hold(_ object: AnyObject)

  /// Sends a 1xx head other than 101, if the client can take one.
  func sendInterim(_ head: ResponseHead)

  /// Starts a streamed response, of unknown length if that is nil. A 101 turns the connection into a tunnel, whose
  /// bytes pass through `write` and `requestBody`.
  func begin(_ head: ResponseHead, length: Int?)

  /// Takes all of the bytes. The caller should then wait for `responseDrained` while `isCongested`.
  func write(_ bytes: [UInt8])
  var isCongested: Bool { get }
  func end()

  /// Closes the connection so that the response cannot look complete.
  func abort()

  /// Stops or resumes calls to `requestBody`.
  func pauseRequestBody(_ isPaused: Bool)
}

/// Hears of one request until its response has ended.
package protocol RequestObserver: AnyObject {
  func requestBody(_ bytes: Span<UInt8>)
  /// Called only for a request that `hasBody`.
  func requestEnded()
  /// The body is malformed or has stalled. The observer must end the response or abort it.
  func requestFailed(_ error: HTTPError)
  func responseDrained()
  func clientLeft()
}

extension Responder {
  package func send(status: Int = 200, contentType: String, body: [UInt8], headers: Headers = Headers()) {
    var head = ResponseHead(status: status, headers: headers)
    head.headers.add(.contentType, contentType)
    send(head, body: body)
  }

  package func send(_ error: HTTPError, headers: Headers = Headers()) {
    send(error.head(with: headers), body: error.body())
  }
}
