import WinnowCore
import WinnowHTTP

/// One client's connection: reads its requests one at a time, and keeps its clocks.
///
/// The observer is called only from the loop, never from inside a `Responder` method, so a handler need not be re-entrant.
final class Connection: Watcher {
  enum Reading {
    case head, body
    /// The request is complete, or is beyond reading. Further input waits for its turn.
    case paused
    case tunnel
    /// The last response has left. Closing with input unread would reset the connection and could lose it.
    case lingering(since: Instant)
    case closed
  }

  enum Writing {
    /// No request is waiting for an answer.
    case nothing
    case awaitingHead
    case bodiless, sized, chunked, untilClose
    /// All of the response is in the queue.
    case finished
  }

  let socket: Socket
  let peerAddress: [UInt8]
  let worker: Worker
  let isCounted: Bool

  var reading = Reading.head
  var writing = Writing.nothing
  var request = (isHead: false, isHTTP10: false, keepsAlive: false)
  var observer: (any RequestObserver)?
  var held: AnyObject?
  var output = OutputQueue()
  var isCongested = false
  var isBodyPaused = false
  var isFlushScheduled = false
  /// Whether the first byte of the next response has left already: see `peerDidFinish`.
  var hasSentProbe = false

  private let identity = ClientConnection(isSecure: false)
  private let timer: LoopTimer
  private var parser = RequestParser()
  private var decoder = BodyDecoder(.none)
  /// Received and not yet consumed: part of a line, or pipelined requests.
  private var input: [UInt8] = []
  private var interest: Events?
  private var isConsuming = false
  private var isHeadOnTheClock = true
  private var hasPeerFinished = false
  private var hasInputEnded = false
  private var isProbablyGone = false

  /// Reading stops while this much is waiting behind the request in hand.
  private static let pipelineLimit = 16 << 10

  init(_ socket: Socket, peer: [UInt8], worker: Worker, isCounted: Bool) {
    self.socket = socket
    self.worker = worker
    self.isCounted = isCounted
    peerAddress = peer
    timer = LoopTimer(on: worker.loop)
    timer.action = { [unowned self] in timedOut() }
  }

  var isClosed: Bool { if case .closed = reading { true } else { false } }

  func start() {
    timer.start(after: worker.limits.requestHeadTimeout)
    updateInterest()
  }

  func refuse(_ error: HTTPError) {
    request = (isHead: false, isHTTP10: false, keepsAlive: false)
    reading = .paused
    writing = .awaitingHead
    worker.handler.refuse(error, responder: self)
  }

  func close() {
    guard !isClosed else { return }
    reading = .closed
    if writing == .untilClose || (request.isHTTP10 && !output.isEmpty) { socket.resetOnClose() }
    writing = .nothing
    timer.cancel()
    worker.loop.unwatch(socket.descriptor)
    socket.release()
    (output, held) = (OutputQueue(), nil)
    observer.take()?.clientLeft()
    worker.closed(self)
  }

  func ready(_ descriptor: CInt, for events: Events) {
    // What the peer sent before it went is read first.
    guard events.isDisjoint(with: .broken) || (events.contains(.readable) && wantsInput) else { return close() }
    if events.contains(.writable) { flush() }
    if events.contains(.readable), wantsInput { receive() }
    if !events.isDisjoint(with: .peerFinished), !wantsInput { peerDidFinish() }
    updateInterest()
  }

  // MARK: Reading

  private var isLingering: Bool { if case .lingering = reading { true } else { false } }

  private var wantsInput: Bool {
    switch reading {
    case .head, .lingering: !hasInputEnded
    case .body, .tunnel: !hasInputEnded && !isBodyPaused
    case .paused: !hasInputEnded && input.count < Self.pipelineLimit
    case .closed: false
    }
  }

  func updateInterest() {
    guard !isClosed else { return }
    var events: Events = hasPeerFinished ? [] : .peerFinished
    if wantsInput { events.insert(.readable) }
    if isCongested { events.insert(.writable) }
    guard events != interest else { return }
    interest = events
    worker.loop.watch(socket.descriptor, for: events, by: self)
  }

  private func receive() {
    let scratch = worker.loop.scratch
    let room =
      switch reading {
      case .head, .paused, .closed: Self.pipelineLimit
      case .body, .tunnel, .lingering: scratch.count
      }
    switch socket.receive(into: UnsafeMutableBufferPointer(rebasing: scratch[..<room])) {
    case .moved(0):
      hasInputEnded = true
      consumeInput()
      peerDidFinish()
    case .moved(let count) where input.isEmpty: consume(Bytes(rebasing: scratch[..<count]))
    case .moved(let count):
      input += scratch[..<count]
      consumeInput()
    case .wouldBlock: break
    case .failed: close()
    }
  }

  private func consumeInput() {
    if case .paused = reading { return }
    var waiting: [UInt8] = []
    swap(&waiting, &input)
    waiting.withUnsafeBufferPointer(consume)
  }

  private func consume(_ bytes: Bytes) {
    var rest = bytes
    isConsuming = true
    do {
      while !rest.isEmpty, try step(&rest) {}
    } catch {
      fail(error)
      rest = Bytes(start: nil, count: 0)
    }
    isConsuming = false
    if !rest.isEmpty { input = Array(rest) }
    switch reading {
    case .head where hasInputEnded, .lingering where hasInputEnded: close()
    case .head where !isHeadOnTheClock && (parser.isPartway || !input.isEmpty):
      isHeadOnTheClock = true
      timer.start(after: worker.limits.requestHeadTimeout)
    case .body where hasInputEnded: fail(HTTPError(400, "The request ended before its body did. Send all of it."))
    case .body, .tunnel: noteProgress()
    case .lingering(let since): if worker.loop.now - since < .seconds(30) { noteProgress() }
    case .head, .paused, .closed: break
    }
  }

  /// Returns false when nothing more can be taken for now.
  private func step(_ bytes: inout Bytes) throws(HTTPError) -> Bool {
    switch reading {
    case .head:
      guard let head = try parser.parse(&bytes, limit: worker.limits.requestHeadBytes) else { return false }
      dispatch(head)
    case .body:
      let piece = try decoder.next(from: &bytes)
      if decoder.isFinished { reading = .paused }
      if let piece { observer?.requestBody(piece.span) }
      guard decoder.isFinished else { return piece != nil }
      observer?.requestEnded()
    case .tunnel:
      let piece = bytes.take(.max)
      observer?.requestBody(piece.span)
    case .lingering: _ = bytes.take(.max)
    case .paused, .closed: return false
    }
    return true
  }

  private func dispatch(_ head: consuming RequestHead) {
    request = (head.method == "HEAD", head.isHTTP10, head.wantsKeepAlive)
    decoder = BodyDecoder(head.framing)
    reading = decoder.isFinished ? .paused : .body
    writing = .awaitingHead
    isHeadOnTheClock = false
    head.connection = identity
    let awaitsContinue = head.hasBody && head.headers.contains(.expect)
    let interested = worker.handler.handle(consume head, responder: self)
    guard writing != .nothing, writing != .finished else { return }
    observer = interested
    if awaitsContinue { sendInterim(ResponseHead(status: 100)) }
  }

  private func fail(_ error: HTTPError) {
    guard writing != .nothing else { return refuse(error) }
    reading = .paused
    request.keepsAlive = false
    if let observer {
      observer.requestFailed(error)
    } else if writing != .finished {
      close()
    }
  }

  /// A client that has closed looks the same as one that has only finished sending and still wants its answer. Writing
  /// tells them apart, since the first kind resets. Every response starts with "H", so that byte can go ahead.
  private func peerDidFinish() {
    guard !hasPeerFinished, !isClosed else { return }
    hasPeerFinished = true
    if writing == .awaitingHead {
      output.append([UInt8(ascii: "H")])
      hasSentProbe = true
      flush()
    } else if writing != .finished, writing != .nothing {
      // Within a body there is no byte to spare, so a stream that then goes quiet is given up.
      isProbablyGone = true
      noteProgress()
    }
  }

  // MARK: Between requests

  /// Called when the last byte of a response has left.
  func responseDidLeave() {
    (writing, held, isBodyPaused, isProbablyGone) = (.nothing, nil, false, false)
    guard request.keepsAlive else { return linger() }
    reading = .head
    noteProgress()
    if !isConsuming, !input.isEmpty || hasInputEnded { resumeInput() }
  }

  func resumeInput() {
    worker.loop.later { [self] in
      consumeInput()
      updateInterest()
    }
  }

  private func linger() {
    guard !hasInputEnded else { return close() }
    socket.finishSending()
    input = []
    reading = .lingering(since: worker.loop.now)
    noteProgress()
  }

  func serverIsDraining() {
    if writing == .nothing, !parser.isPartway, input.isEmpty { noteProgress() }
  }

  // MARK: Time-outs

  /// Restarts the clock.
  func noteProgress() {
    guard !isClosed else { return }
    if writing == .nothing, worker.isDraining {
      // A request may be on its way, and closing under it would fail it.
      isHeadOnTheClock = false
      timer.start(after: .milliseconds(500))
    } else if isLingering {
      timer.start(after: .seconds(2))
    } else {
      timer.start(after: isProbablyGone && !isCongested ? .milliseconds(250) : worker.limits.idleTimeout)
    }
  }

  /// Only the client's delays count. The handler may take its time, and a stream may be quiet.
  private func timedOut() {
    if isCongested || (isProbablyGone && !isBodyPaused) { return close() }
    switch reading {
    case .head, .lingering: close()
    case .body where !isBodyPaused:
      fail(HTTPError(408, "The request body stalled. Send it without long pauses, or raise timeouts.idle."))
    case .body, .paused, .tunnel, .closed: break
    }
  }
}
