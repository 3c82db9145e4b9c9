import CCurl
import Foundation
import WinnowCore
import WinnowHTTP

/// One HTTP request through libcurl, streamed both ways. It is reused, with its easy handle, for later requests.
final class Transfer: CurlJob, UpstreamCall {
  /// How long a connection may have been idle and still be used for a request that can be sent again.
  static let idleSeconds = 50
  /// The same for one that cannot. Common servers close after five seconds, and racing that would fail the request.
  private static let cautiousIdleSeconds = 4

  private static let stallTime = Duration.seconds(1)

  /// Runs once the whole answer is in, while the upload is not.
  private var uploadStall: LoopTimer?
  private var headers = HeaderList()
  private var upload = UploadBuffer()
  private var mayRepeat = true
  private var sendCount = 0
  private var isReusable = false
  /// Finds the end of the answer to an upload, which libcurl does not report while the upload is unfinished.
  private var reader: ResponseBodyReader?
  private var isUpload = false
  private var pauses: CInt = 0
  private var isResuming = false
  private var thisTurn = (turn: 0, bytes: 0)
  /// The options as last set, since most requests change none of them.
  private var configured: (method: String, framing: RequestHead.Framing, bufferSize: Int)?

  override init?(origin: Origin, loop: EventLoop) {
    super.init(origin: origin, loop: loop)
    for option in [CURLOPT_HEADERDATA, CURLOPT_WRITEDATA, CURLOPT_READDATA, CURLOPT_SEEKDATA, CURLOPT_PREREQDATA] {
      easy.set(option, pointer: context(of: self))
    }
    easy.check(
      curl_set_data_callback(easy.handle, CURLOPT_HEADERFUNCTION) { start, _, count, context in
        withOwner(Transfer.self, of: context) { transfer in withSpan(start, count) { transfer.receive(line: $0) } } ?? 0
      })
    easy.check(
      curl_set_data_callback(easy.handle, CURLOPT_WRITEFUNCTION) { start, _, count, context in
        withSpan(start, count) { owner(Transfer.self, of: context)?.receive(body: $0) ?? 0 }
      })
    easy.check(
      curl_set_data_callback(easy.handle, CURLOPT_READFUNCTION) { start, _, count, context in
        owner(Transfer.self, of: context)?.supply(UnsafeMutableRawBufferPointer(start: start, count: count)) ?? 0
      })
    easy.check(
      curl_set_seek_callback(easy.handle) { context, offset, _ in
        offset == 0 && owner(Transfer.self, of: context)?.upload.rewind() == true
          ? CURL_SEEKFUNC_OK : CURL_SEEKFUNC_CANTSEEK
      })
    easy.check(
      curl_set_prerequest_callback(easy.handle) { context, _, _, _, _ in
        owner(Transfer.self, of: context)?.maySend() == true ? CURL_PREREQFUNC_OK : CURL_PREREQFUNC_ABORT
      })
  }

  func start(_ request: RequestHead, expectsJSON: Bool, client: UpstreamClient, delegate: any UpstreamDelegate) {
    // A large buffer saves a download system calls, but every slow client can pin one, and it crowds the cache.
    configure(
      request.method, request.framing,
      bufferSize: client.activeCount >= 64 ? 16 << 10 : expectsJSON ? 64 << 10 : 256 << 10)
    (sendCount, isReusable, reader, pauses) = (0, false, nil, 0)
    upload = UploadBuffer(isComplete: !isUpload)
    headers.load(request, for: origin) { target, list in
      easy.set(CURLOPT_REQUEST_TARGET, pointer: target)
      easy.set(CURLOPT_HTTPHEADER, pointer: list)
    }
    attach(to: client, for: request, delegate: delegate)
  }

  private func configure(_ method: String, _ framing: RequestHead.Framing, bufferSize: Int) {
    if let configured, configured == (method, framing, bufferSize) { return }
    configured = (method, framing, bufferSize)
    mayRepeat = ["GET", "HEAD", "OPTIONS", "PUT", "DELETE"].contains(method)
    easy.set(CURLOPT_MAXAGE_CONN, mayRepeat && framing == .none ? Self.idleSeconds : Self.cautiousIdleSeconds)
    easy.set(CURLOPT_BUFFERSIZE, bufferSize)
    easy.set(CURLOPT_UPLOAD_BUFFERSIZE, bufferSize)
    isUpload = framing.announcesBody && method != "HEAD"
    easy.set(CURLOPT_HTTP_TRANSFER_DECODING, isUpload ? 0 : 1)
    easy.set(CURLOPT_HTTPGET, 1)
    easy.set(CURLOPT_CUSTOMREQUEST, method)
    guard method != "HEAD" else { return easy.set(CURLOPT_NOBODY, 1) }
    let size: Int? =
      switch framing {
      // Many servers answer 411 to these without a length.
      case .none: ["POST", "PUT", "PATCH"].contains(method) ? 0 : nil
      case .length(let length): length
      case .chunked: -1
      }
    easy.set(CURLOPT_UPLOAD, size == nil ? 0 : 1)
    easy.set(CURLOPT_INFILESIZE_LARGE, size: size ?? -1)
  }

  override var leavesIdleConnection: Bool { status != nil && pauses == 0 }

  override var isReceivingPaused: Bool { pauses & CURLPAUSE_RECV != 0 }

  override func didDetach(from client: UpstreamClient) {
    uploadStall.take()?.cancel()
    upload = UploadBuffer()
    client.release(reusing: isReusable ? self : nil)
  }

  override func libcurlFinished(_ code: CURLcode) {
    guard code == CURLE_OK else { return end(uploadStall == nil ? failure(for: code) : nil) }
    guard !isReceivingPaused else {
      return end(UpstreamFailure(.incomplete, "libcurl dropped the part of the response that it held back"))
    }
    // A handle carries its count of retries, and any data that a pause held back, over to its next transfer.
    isReusable = sendCount == 1 && pauses == 0 && delegate != nil
    end(status == nil ? UpstreamFailure(.incomplete, "the response ended within its head") : nil)
  }

  // MARK: The request

  func send(_ bytes: Span<UInt8>) -> Bool {
    upload.append(bytes)
    unpause(CURLPAUSE_SEND)
    return !upload.isFull
  }

  func finishSending() {
    upload.isComplete = true
    unpause(CURLPAUSE_SEND)
  }

  /// libcurl silently repeats a request whose reused connection closed without an answer (RFC 9110 §9.2.2).
  private func maySend() -> Bool {
    if sendCount > 0, !mayRepeat { end(UpstreamFailure(.terminated, "the upstream closed without answering")) }
    sendCount += 1
    return delegate != nil
  }

  private func supply(_ buffer: UnsafeMutableRawBufferPointer) -> Int {
    guard let delegate else { return Int(CURL_READFUNC_ABORT) }
    let wasFull = upload.isFull
    let count = upload.take(into: buffer)
    guard count > 0 || upload.isComplete else {
      pauses |= CURLPAUSE_SEND
      if status == nil { suspendClock() }
      return Int(CURL_READFUNC_PAUSE)
    }
    restartClock()
    uploadStall?.start(after: Self.stallTime)
    if wasFull, !upload.isFull { delegate.upstreamWantsBody() }
    return count
  }

  // MARK: The response

  func resume() { unpause(CURLPAUSE_RECV) }

  private func receive(line: Span<UInt8>) -> Int {
    // Lines after the final head are trailers.
    guard delegate != nil, status == nil else { return delegate == nil ? 0 : line.count }
    let framing = receiveHead(upgrades: false) { parser throws(ResponseParser.Fault) in try parser.add(line) }
    if let framing, delegate != nil {
      if isUpload { reader = ResponseBodyReader(framing) }
      if !upload.isFinished { answeredEarly() }
    }
    return delegate == nil ? 0 : line.count
  }

  private func receive(body: Span<UInt8>) -> Int {
    guard let delegate else { return 0 }
    // What was held back is taken whole: libcurl reads once more after each resumption, even if that paused it again.
    guard isResuming || (!delegate.isCongested && !yields(before: body.count)) else {
      pauses |= CURLPAUSE_RECV
      multi?.updateWatch(of: self)
      return Int(CURL_WRITEFUNC_PAUSE)
    }
    multi?.bodyBytes += body.count
    if relay(body, through: &reader), !upload.isFinished, uploadStall == nil { answerIsComplete() }
    return self.delegate == nil ? 0 : body.count
  }

  /// libcurl reads for as long as there is data, and a fast upstream would keep the loop from everyone else.
  private func yields(before count: Int) -> Bool {
    thisTurn = (loop.turn, count + (thisTurn.turn == loop.turn ? thisTurn.bytes : 0))
    guard thisTurn.bytes > 1 << 20 else { return false }
    LoopTimer(on: loop, action: resume).start(nanoseconds: 1)
    return true
  }

  /// libcurl does not finish a transfer whose upload is unfinished or paused, though the whole answer is in.
  private func answeredEarly() {
    guard reader?.isFinished != true else { return answerIsComplete() }
    restartClock()
    unpause(CURLPAUSE_SEND)
  }

  /// An upstream that accepts a request may still be reading its body, so the upload goes on until it stalls.
  private func answerIsComplete() {
    guard let status, status < 300 else { return end(nil) }
    suspendClock()
    uploadStall = LoopTimer(on: loop) { [unowned self] in end(nil) }
    uploadStall?.start(after: Self.stallTime)
  }

  private func unpause(_ direction: CInt) {
    guard pauses & direction != 0, delegate != nil, let multi else { return }
    guard !multi.isBusy else { return loop.later { [self] in unpause(direction) } }
    pauses &= ~direction
    if direction == CURLPAUSE_SEND { restartClock() }
    isResuming = true
    let code = multi.pause(self, directions: pauses)
    isResuming = false
    if code != CURLE_OK { libcurlFinished(code) }
  }
}
