import WinnowCore

/// One request and its response, which advance side by side: an answer may start before an upload has ended.
struct RequestCycle {
  enum Request {
    case body(BodyDecoder)
    /// It is complete, or beyond reading. Further input waits for its turn.
    case over
    case tunnel
  }

  enum Response {
    case awaited
    /// Only its first byte has been queued: see `peerFinished`.
    case probed
    case streaming(Framing)
    /// The client may have left, so a silence ends it.
    case streamingUntilQuiet(Framing)
    /// All of it is in the queue.
    case queued
  }

  enum Framing { case bodiless, sized, chunked, untilClose }
  enum Afterwards { case keepAlive, close }

  var request: Request
  var afterwards: Afterwards
  private(set) var response = Response.awaited
  let isHTTP10: Bool
  private let isHEAD: Bool

  init(_ head: borrowing RequestHead) {
    request = head.hasBody ? .body(BodyDecoder(head.framing)) : .over
    afterwards = head.wantsKeepAlive ? .keepAlive : .close
    (isHTTP10, isHEAD) = (head.isHTTP10, head.method == "HEAD")
  }

  /// For an answer to input that is no request.
  init() { (request, afterwards, isHTTP10, isHEAD) = (.over, .close, false, false) }

  /// Nil unless a body is under way.
  var framing: Framing? {
    switch response {
    case .streaming(let framing), .streamingUntilQuiet(let framing): framing
    case .awaited, .probed, .queued: nil
    }
  }

  /// A client that has closed looks the same as one that has only finished sending and still wants its answer. Writing
  /// tells them apart, since the first kind resets. Every response starts with "H", so that byte can go ahead.
  mutating func peerFinished(output: inout OutputQueue) -> ConnectionMachine.Action {
    switch response {
    case .awaited:
      response = .probed
      output.append([UInt8(ascii: "H")])
      return .flush
    // Within a body there is no byte to spare. One of a declared length will end by itself, and others may not.
    case .streaming(let framing) where framing == .chunked || framing == .untilClose:
      response = .streamingUntilQuiet(framing)
      return .restartClock
    case .probed, .streaming, .streamingUntilQuiet, .queued: return .wait
    }
  }

  mutating func encode(interim head: ResponseHead) -> [UInt8]? {
    guard !isHTTP10, var bytes = encodeStart(of: head, spare: 0) else { return nil }
    response = .awaited
    bytes.append("\r\n")
    return bytes
  }

  /// Chooses how the body is framed and whether the connection stays open, and says both in the head. The result has
  /// room for `spare` more bytes. Nil if a response has begun already.
  mutating func encode(_ head: ResponseHead, length: Int?, spare: Int, date: () -> [UInt8]) -> [UInt8]? {
    guard var bytes = encodeStart(of: head, spare: spare) else { return nil }
    if head.status == 101 {
      (request, response, afterwards) = (.tunnel, .streaming(.untilClose), .close)
      bytes.append("Connection: Upgrade\r\n\r\n")
      return bytes
    }
    if !head.headers.contains(.date) { bytes += date() }
    if let length, head.status != 204 {
      bytes.append("Content-Length: ")
      bytes.append(decimal: length)
      bytes.append("\r\n")
    }
    let framing: Framing =
      isHEAD || head.forbidsBody ? .bodiless : length != nil ? .sized : isHTTP10 ? .untilClose : .chunked
    response = .streaming(framing)
    if framing == .chunked { bytes.append("Transfer-Encoding: chunked\r\n") }
    if framing == .untilClose { afterwards = .close }
    // The rest of an upload that was answered early could be any size, or never come.
    if case .body = request { afterwards = .close }
    switch afterwards {
    case .close: bytes.append("Connection: close\r\n")
    case .keepAlive: if isHTTP10 { bytes.append("Connection: keep-alive\r\n") }
    }
    bytes.append("\r\n")
    return bytes
  }

  mutating func finishResponse() { response = .queued }

  private func encodeStart(of head: ResponseHead, spare: Int) -> [UInt8]? {
    let alreadySent: Int
    switch response {
    case .awaited: alreadySent = 0
    case .probed: alreadySent = 1
    case .streaming, .streamingUntilQuiet, .queued: return nil
    }
    var bytes: [UInt8] = []
    bytes.reserveCapacity(head.headers.sizeBound + 160 + spare)
    head.write(to: &bytes)
    if alreadySent > 0 { bytes.removeFirst(alreadySent) }
    return bytes
  }
}
