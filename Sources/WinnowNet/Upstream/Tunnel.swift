import CCurl
import WinnowCore
import WinnowHTTP

/// A request to upgrade, on a connection that libcurl opens (TLS included) and then only carries bytes on.
final class Tunnel: CurlJob, UpstreamCall, Watcher {
  private var descriptor: CInt?
  private var outgoing = UploadBuffer()
  /// Nil while bytes pass untouched.
  private var refusal: ResponseBodyReader?

  init?(_ request: RequestHead, client: UpstreamClient, delegate: any UpstreamDelegate) {
    super.init(origin: client.origin, loop: client.loop)
    var head = Array("\(request.method) ".utf8) + request.target
    head += " HTTP/1.1\r\n".utf8
    if !request.headers.contains(.host) { head += "Host: \(client.origin.authority)\r\n".utf8 }
    request.headers.write(to: &head)
    head.append("\r\n")
    head.withSpan { outgoing.append($0) }
    easy.set(CURLOPT_CONNECT_ONLY, 1)
    if !origin.targetPrefix.isEmpty { easy.set(CURLOPT_HTTPPROXYTUNNEL, 1) }
    attach(to: client, for: request, delegate: delegate)
  }

  /// The connection is made. The handle stays in its multi, since removing it would close the connection.
  override func libcurlFinished(_ code: CURLcode) {
    guard delegate != nil else { return }
    let socket = curl_get_socket(easy.handle)
    guard code == CURLE_OK, socket >= 0 else { return end(failure(for: code == CURLE_OK ? CURLE_RECV_ERROR : code)) }
    descriptor = socket
    transmit()
  }

  override func didDetach(from client: UpstreamClient) {
    if let descriptor = descriptor.take() { loop.unwatch(descriptor) }
    super.didDetach(from: client)
  }

  func send(_ bytes: Span<UInt8>) -> Bool {
    outgoing.append(bytes)
    transmit()
    return !outgoing.isFull
  }

  func finishSending() {}

  func resume() { receive() }

  func ready(_ descriptor: CInt, for events: Events) {
    if !events.isDisjoint(with: [.readable, .broken]) { receive() }
    let wasFull = outgoing.isFull
    transmit()
    if wasFull, !outgoing.isFull { delegate?.upstreamWantsBody() }
  }

  private func transmit() {
    var code = CURLE_OK
    while code == CURLE_OK, descriptor != nil, delegate != nil, !outgoing.isEmpty {
      _ = outgoing.take { waiting in
        var count = 0
        code = easy.send(waiting, sent: &count)
        return count
      }
    }
    // After a failed send, reading still yields what the upstream said last, and then the error.
    if code != CURLE_OK, code != CURLE_AGAIN { outgoing = UploadBuffer(isComplete: true) }
    updateInterest()
  }

  /// Reads until libcurl has nothing, since TLS can hold data that the socket no longer announces.
  private func receive() {
    let scratch = loop.scratch
    var total = 0
    while delegate?.isCongested == false, descriptor != nil {
      // Others get their turn.
      guard total < scratch.size else { return LoopTimer(on: loop, action: receive).start(nanoseconds: 1) }
      var count = 0
      let code = easy.receive(into: scratch, received: &count)
      if code == CURLE_AGAIN { break }
      guard code == CURLE_OK else { return end(failure(for: code)) }
      guard count > 0 else {
        return end(status != nil && refusal == nil ? nil : UpstreamFailure(.terminated, "the upstream closed early"))
      }
      total += count
      scratch.withFirst(count) { read($0) }
    }
    updateInterest()
  }

  private func read(_ bytes: Span<UInt8>) {
    var offset = 0
    while status == nil, delegate != nil, offset < bytes.count {
      let framing = receiveHead(upgrades: true) { parser throws(ResponseParser.Fault) in
        try parser.read(bytes, from: &offset)
      }
      if let framing, status != 101 { refusal = ResponseBodyReader(framing) }
    }
    if status != nil, relay(bytes.extracting(offset...), through: &refusal) { end(nil) }
  }

  private func updateInterest() {
    guard let descriptor, let delegate else { return }
    var events: Events = delegate.isCongested ? [] : .readable
    if !outgoing.isEmpty { events.insert(.writable) }
    if events.isEmpty { loop.unwatch(descriptor) } else { loop.watch(descriptor, for: events, by: self) }
  }
}
