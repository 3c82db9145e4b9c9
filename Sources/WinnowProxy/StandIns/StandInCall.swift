import WinnowCore
import WinnowExchange
import WinnowHTTP
import WinnowNet

/// A call that is answered from memory. It tells its delegate what libcurl would, at the pace that the client reads.
final class StandInCall: UpstreamCall {
  typealias Answer = Result<Reply, UpstreamFailure>

  private let loop: EventLoop
  private let isHEAD: Bool
  private var delegate: (any UpstreamDelegate)?
  /// Nil once the head has been sent.
  private var answer: ((_ requestBody: [UInt8]) -> Answer)?
  private var requestBody: [UInt8] = []
  private let requestBodyLimit: Int
  private var unsent: ArraySlice<UInt8> = []
  private var isPaused = false

  private static let pieceSize = 256 << 10

  /// `answer` is asked once the request has ended, with as much of its body as `requestBodyLimit` allows.
  init(
    _ request: RequestHead, on loop: EventLoop, delegate: any UpstreamDelegate, requestBodyLimit: Int = 0,
    answer: @escaping (_ requestBody: [UInt8]) -> Answer
  ) {
    self.loop = loop
    self.delegate = delegate
    self.requestBodyLimit = requestBodyLimit
    self.answer = answer
    isHEAD = request.method == "HEAD"
    if !request.hasBody { finishSending() }
  }

  func send(_ bytes: Span<UInt8>) -> Bool {
    requestBody.append(copying: bytes.extracting(first: requestBodyLimit - requestBody.count))
    return true
  }

  func finishSending() { loop.later { [self] in sendHead() } }

  func resume() {
    guard isPaused else { return }
    isPaused = false
    loop.later { [self] in sendBody() }
  }

  func stopClock() {}
  func cancel() { (delegate, answer, unsent) = (nil, nil, []) }

  private func sendHead() {
    switch answer.take()?(requestBody) {
    case nil: return
    case .failure(let failure): delegate.take()?.upstreamFinished(failure: failure)
    case .success(let reply):
      unsent = isHEAD || reply.head.forbidsBody ? [] : reply.body[...]
      let length = isHEAD && reply.body.isEmpty ? reply.head.headers[.contentLength]?.decimalValue : reply.body.count
      delegate?.upstreamSent(head: reply.head, length: reply.head.forbidsBody ? nil : length)
      sendBody()
    }
  }

  private func sendBody() {
    while let delegate, !unsent.isEmpty {
      isPaused = delegate.isCongested
      guard !isPaused else { return }
      let piece = unsent.prefix(Self.pieceSize)
      unsent = unsent[piece.endIndex...]
      piece.withSpan { delegate.upstreamSent(body: $0) }
    }
    delegate.take()?.upstreamFinished(failure: nil)
  }
}
