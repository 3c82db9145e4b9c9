import WinnowCore

/// The server's side of one HTTP/1 connection, with no socket and no clock. Its owner tells it what has happened, does
/// the `Action` that comes back, and sends what collects in `output`.
package struct ConnectionMachine: ~Copyable {
  package enum Action: Equatable {
    case wait
    /// Start the time-out that `timeout(isCongested:)` gives, if any.
    case restartClock
    case startHeadClock
    case flush
    /// Have the handler answer input that is no request.
    case refuse(HTTPError)
    /// Tell the request's observer, or close if it has none.
    case failRequest(HTTPError)
    case readNextRequest
    case finishSending
    case close
  }

  /// What the next part of the input amounts to. Ranges are of that input.
  package enum Input {
    case request(RequestHead)
    case body(Range<Int>, isLast: Bool)
    /// Nothing more can be taken for now.
    case stop(Action)
  }

  package enum Timeout: Equatable {
    case idle
    case after(Duration)
  }

  private enum State {
    case idle
    /// The clock runs from the head's first byte, or from the connection's start, however the rest trickles in.
    case readingHead
    case answering(RequestCycle)
    /// The last response has left. Closing with input unread would reset the connection and could lose it.
    case lingering(since: Int)
    case closed
  }

  private enum Peer {
    case sending
    /// It has closed its side, and its last bytes may be unread.
    case finished
    case fullyRead
  }

  package var output = OutputQueue()
  package var isBodyPaused = false
  private var isDraining = false
  private var state = State.readingHead
  private var peer = Peer.sending
  private var parser = RequestParser()

  /// Reading stops while this much is waiting behind the request in hand.
  private static let pipelineLimit = 16 << 10
  private static let lingerNanoseconds = 30_000_000_000

  package init() {}

  private var cycle: RequestCycle? {
    get {
      switch state {
      case .answering(let cycle): cycle
      case .idle, .readingHead, .lingering, .closed: nil
      }
    }
    set { if let newValue { state = .answering(newValue) } }
  }

  package var isClosed: Bool { if case .closed = state { true } else { false } }
  package var isPeerSending: Bool { peer == .sending }
  package var hasInputEnded: Bool { peer == .fullyRead }
  /// Whether a request is in hand whose response has not been queued in full.
  package var owesResponse: Bool { cycle != nil && !isResponseQueued }
  package var isResponseQueued: Bool { if case .queued = cycle?.response { true } else { false } }
  /// Whether input has to wait until the response has left.
  package var holdsInputBack: Bool { if case .over = cycle?.request { true } else { false } }

  // MARK: Reading

  /// How many bytes to read next, when `waiting` have been read and not yet taken.
  package func room(waiting: Int) -> Int {
    guard peer != .fullyRead else { return 0 }
    switch state {
    case .idle, .readingHead: return Self.pipelineLimit
    case .answering(let cycle):
      switch cycle.request {
      case .body, .tunnel: return isBodyPaused ? 0 : .max
      case .over: return waiting < Self.pipelineLimit ? Self.pipelineLimit : 0
      }
    case .lingering: return .max
    case .closed: return 0
    }
  }

  /// Takes input from `offset` on, and moves that past it. What is left after a `stop` must be offered again.
  package mutating func read(_ input: Span<UInt8>, from offset: inout Int, headLimit: Int) -> Input {
    // SAFETY: the parsers keep nothing that points into the input.
    input.withBytes { input in
      var rest = Bytes(rebasing: input[offset...])
      defer { offset = input.count - rest.count }
      do throws(HTTPError) {
        return try read(&rest, of: input.count, headLimit: headLimit)
      } catch {
        _ = rest.take(.max)
        return .stop(fail(error))
      }
    }
  }

  private mutating func read(_ rest: inout Bytes, of size: Int, headLimit: Int) throws(HTTPError) -> Input {
    switch state {
    case .idle, .readingHead:
      guard let head = try parser.parse(&rest, limit: headLimit) else { break }
      state = .answering(RequestCycle(head))
      return .request(head)
    case .answering(let cycle):
      switch cycle.request {
      case .body(var decoder):
        let count = try decoder.next(from: &rest)?.count ?? 0
        self.cycle?.request = decoder.isFinished ? .over : .body(decoder)
        let end = size - rest.count
        if count > 0 || decoder.isFinished { return .body(end - count..<end, isLast: decoder.isFinished) }
      case .tunnel: return .body(size - rest.take(.max).count..<size, isLast: false)
      case .over: break
      }
    case .lingering: _ = rest.take(.max)
    case .closed: break
    }
    return .stop(.wait)
  }

  /// All that can be taken has been. `now` is in nanoseconds, on any steady clock.
  package mutating func inputRanOut(waiting: Int, now: Int) -> Action {
    switch state {
    case .idle where hasInputEnded, .readingHead where hasInputEnded, .lingering where hasInputEnded: return .close
    case .idle where parser.isPartway || waiting > 0:
      state = .readingHead
      return .startHeadClock
    case .answering(let cycle):
      switch cycle.request {
      case .body where hasInputEnded:
        return fail(HTTPError(400, "The request ended before its body did. Send all of it."))
      case .body, .tunnel: return .restartClock
      case .over: return .wait
      }
    case .lingering(let since): return now - since < Self.lingerNanoseconds ? .restartClock : .wait
    case .idle, .readingHead, .closed: return .wait
    }
  }

  /// The peer's last byte has been read. Follow it with `inputRanOut` and `peerFinished`.
  package mutating func inputEnded() { peer = .fullyRead }

  /// The peer has closed its sending side, or all of its connection.
  package mutating func peerFinished() -> Action {
    if peer == .sending { peer = .finished }
    guard var cycle else { return .wait }
    defer { self.cycle = cycle }
    return cycle.peerFinished(output: &output)
  }

  /// Makes ready for an answer that closes the connection, whatever the input held.
  package mutating func refuse(_ error: HTTPError) -> Action {
    guard !isClosed else { return .wait }
    state = .answering(RequestCycle())
    return .refuse(error)
  }

  private mutating func fail(_ error: HTTPError) -> Action {
    guard cycle != nil else { return refuse(error) }
    cycle?.request = .over
    cycle?.afterwards = .close
    return isResponseQueued ? .wait : .failRequest(error)
  }

  // MARK: Responding

  /// `date` gives a whole `Date` line, for a head that has none.
  package mutating func send(_ head: ResponseHead, body: [UInt8], date: () -> [UInt8]) -> Action {
    // The kernel takes one piece for less than two, which outweighs a short copy.
    let copied = body.count <= 4096 ? body.count : 0
    guard var bytes = encode(head, length: head.forbidsBody ? nil : body.count, spare: copied, date: date) else {
      return .wait
    }
    let hasBody = cycle?.framing != .bodiless
    if hasBody, copied > 0 { bytes += body }
    output.append(bytes)
    if hasBody, copied == 0 { output.append(body) }
    return end()
  }

  package mutating func send(interim head: ResponseHead) -> Action {
    guard let bytes = cycle?.encode(interim: head) else { return .wait }
    output.append(bytes)
    return .flush
  }

  package mutating func begin(_ head: ResponseHead, length: Int?, date: () -> [UInt8]) -> Action {
    guard let bytes = encode(head, length: length, spare: 0, date: date) else { return .wait }
    output.append(bytes)
    return .flush
  }

  private mutating func encode(_ head: ResponseHead, length: Int?, spare: Int, date: () -> [UInt8]) -> [UInt8]? {
    if isDraining { cycle?.afterwards = .close }
    return cycle?.encode(head, length: length, spare: spare, date: date)
  }

  package mutating func write(_ bytes: [UInt8]) -> Action {
    switch cycle?.framing {
    case .sized, .untilClose: output.append(bytes)
    case .chunked where !bytes.isEmpty:
      output.append(Array("\(String(bytes.count, radix: 16))\r\n".utf8))
      output.append(bytes)
      output.append([.carriageReturn, .newline])
    case .chunked, .bodiless, nil: return .wait
    }
    return .flush
  }

  package mutating func end() -> Action {
    guard owesResponse else { return .wait }
    if cycle?.framing == .chunked { output.append(Array("0\r\n\r\n".utf8)) }
    cycle?.finishResponse()
    return .flush
  }

  /// Ends the response so that it cannot look complete.
  package mutating func abort() -> Action {
    switch cycle?.framing {
    // A missing last chunk or a short length shows the cut, so what did arrive can still be delivered.
    case .sized, .chunked:
      cycle?.afterwards = .close
      cycle?.finishResponse()
      return .flush
    case .bodiless, .untilClose, nil: return .close
    }
  }

  // MARK: Between requests

  /// The last byte of a queued response has been sent.
  package mutating func responseLeft(now: Int) -> Action {
    isBodyPaused = false
    switch cycle?.afterwards {
    case .keepAlive:
      state = .idle
      return .readNextRequest
    case .close:
      state = .lingering(since: now)
      return hasInputEnded ? .close : .finishSending
    case nil: return .wait
    }
  }

  /// The server is stopping, so the next response is the last.
  package mutating func drain(waiting: Int) -> Action {
    isDraining = true
    switch state {
    case .readingHead where !parser.isPartway && waiting == 0:
      state = .idle
      return .restartClock
    case .idle, .lingering: return .restartClock
    case .readingHead, .answering, .closed: return .wait
    }
  }

  /// Returns whether the close must be a reset, since the client could take an orderly one for the end of a body.
  package mutating func close(hasUnsentBytes: Bool) -> Bool {
    defer { (state, output) = (.closed, OutputQueue()) }
    guard let cycle else { return false }
    return cycle.framing == .untilClose || (cycle.isHTTP10 && (hasUnsentBytes || !output.isEmpty))
  }

  // MARK: Time-outs

  /// How long the client may take from now. Nil if progress gains it no time.
  package func timeout(isCongested: Bool) -> Timeout? {
    switch state {
    // A request may be on its way, and closing under it would fail it.
    case .idle where isDraining, .lingering where isDraining: .after(.milliseconds(500))
    case .idle: .idle
    case .answering: endsWhenQuiet && !isCongested ? .after(.seconds(2)) : .idle
    case .lingering: .after(.seconds(2))
    case .readingHead, .closed: nil
    }
  }

  /// Only the client's delays count. The handler may take its time, and a stream may be quiet.
  package mutating func timedOut(isCongested: Bool) -> Action {
    switch state {
    case .idle, .readingHead, .lingering: return .close
    case .answering(let cycle):
      if isCongested || (endsWhenQuiet && !isBodyPaused) { return .close }
      guard case .body = cycle.request, !isBodyPaused else { return .wait }
      return fail(HTTPError(408, "The request body stalled. Send it without long pauses, or raise timeouts.idle."))
    case .closed: return .wait
    }
  }

  private var endsWhenQuiet: Bool { if case .streamingUntilQuiet = cycle?.response { true } else { false } }
}
