import WinnowCore
import WinnowHTTP

/// One client's connection: tells its `ConnectionMachine` what the transport, the clock and the handler do, and
/// carries out what that decides.
///
/// The observer is called only from the loop, never from inside a `Responder` method, so a handler need not be re-entrant.
final class Connection: Watcher {
  private enum Flushing { case idle, scheduled, congested }

  let peerAddress: [UInt8]
  private let transport: any Transport
  private let identity: ClientConnection
  private let worker: Worker
  private let timer: LoopTimer

  private var machine = ConnectionMachine()
  private var flushing = Flushing.idle
  /// Received and not yet taken: part of a line, or pipelined requests.
  private var input: [UInt8] = []
  private var interest: Events?
  private var observer: (any RequestObserver)?
  private var held: AnyObject?
  /// The answer to whatever the first request is.
  private var refusal: HTTPError?

  init(_ transport: any Transport, peer: [UInt8], worker: Worker) {
    self.transport = transport
    self.worker = worker
    peerAddress = peer
    identity = ClientConnection(isSecure: transport.isSecure)
    timer = LoopTimer(on: worker.loop)
    timer.action = { [unowned self] in perform(machine.timedOut(isCongested: isCongested)) }
  }

  func start(refusing error: HTTPError? = nil) {
    refusal = error
    perform(.startHeadClock)
    updateInterest()
  }

  func refuse(_ error: HTTPError) { perform(machine.refuse(error)) }

  func drain() { perform(machine.drain(waiting: input.count)) }

  func close() {
    guard !machine.isClosed else { return }
    timer.cancel()
    worker.loop.unwatch(transport.descriptor)
    transport.close(resetting: machine.close(hasUnsentBytes: transport.hasUnsentBytes))
    identity.markClosed()
    held = nil
    observer.take()?.clientLeft()
    worker.closed(self)
  }

  func ready(_ descriptor: CInt, for events: Events) {
    // What the peer sent before it went is read first.
    guard events.isDisjoint(with: .broken) || (events.contains(.readable) && room > 0) else { return close() }
    if events.contains(.writable) { flush() }
    if events.contains(.readable), room > 0 { receive() }
    if events.contains(.peerFinished), machine.isPeerSending, room == 0 { perform(machine.peerFinished()) }
    updateInterest()
  }

  private func perform(_ action: ConnectionMachine.Action) {
    switch action {
    case .wait: break
    case .restartClock: restartClock()
    case .startHeadClock: timer.start(after: worker.limits.requestHeadTimeout)
    case .flush: flushSoon()
    case .refuse(let error): worker.handler.refuse(error, responder: self)
    case .failRequest(let error): if let observer { observer.requestFailed(error) } else { close() }
    case .readNextRequest:
      restartClock()
      if !input.isEmpty || machine.hasInputEnded { readWaitingInputLater() }
    case .finishSending:
      transport.finishSending()
      input = []
      restartClock()
    case .close: close()
    }
  }

  private func restartClock() {
    switch machine.timeout(isCongested: isCongested) {
    case .idle: timer.start(after: worker.limits.idleTimeout)
    case .after(let delay): timer.start(after: delay)
    case nil: break
    }
  }

  private func updateInterest() {
    guard !machine.isClosed else { return }
    var events: Events = machine.isPeerSending ? .peerFinished : []
    if room > 0 { events.insert(.readable) }
    if isCongested || transport.hasUnsentBytes { events.insert(.writable) }
    guard events != interest else { return }
    interest = events
    worker.loop.watch(transport.descriptor, for: events, by: self)
  }

  // MARK: Reading

  private var room: Int { machine.room(waiting: input.count) }

  private func receive() {
    let reception = transport.receive(atMost: room) { bytes in
      guard !input.isEmpty else { return read(bytes) }
      input.append(copying: bytes)
      readWaitingInput()
    }
    switch reception {
    case .open: break
    case .finished:
      machine.inputEnded()
      readWaitingInput()
      perform(machine.peerFinished())
    case .broken: close()
    case .refused(let error): refuse(error)
    }
  }

  private func readWaitingInput() {
    guard !machine.holdsInputBack else { return }
    let waiting = input
    input = []
    waiting.withSpan { read($0) }
  }

  private func readWaitingInputLater() {
    worker.loop.later { [self] in
      readWaitingInput()
      updateInterest()
    }
  }

  private func read(_ bytes: Span<UInt8>) {
    var offset = 0
    reading: while offset < bytes.count {
      switch machine.read(bytes, from: &offset, headLimit: worker.limits.requestHeadBytes) {
      case .request(let head): dispatch(consume head)
      case .body(let range, let isLast):
        if !range.isEmpty { observer?.requestBody(bytes.extracting(range)) }
        if isLast { observer?.requestEnded() }
      case .stop(let action):
        perform(action)
        break reading
      }
    }
    if offset < bytes.count { input = Array(copying: bytes.extracting(offset...)) }
    perform(machine.inputRanOut(waiting: input.count, now: worker.loop.now.nanoseconds))
  }

  private func dispatch(_ head: consuming RequestHead) {
    if let refusal { return refuse(refusal) }
    head.connection = identity
    let awaitsContinue = head.hasBody && head.headers.contains(.expect)
    let interested = worker.handler.handle(consume head, responder: self)
    guard machine.owesResponse else { return }
    observer = interested
    if awaitsContinue { sendInterim(ResponseHead(status: 100)) }
  }

  // MARK: Writing

  func flush() {
    guard !machine.isClosed else { return }
    let wasCongested = isCongested
    guard let sent = sendOutput() else { return close() }
    if !isCongested, machine.isResponseQueued {
      held = nil
      perform(machine.responseLeft(now: worker.loop.now.nanoseconds))
    } else {
      if sent > 0 || isCongested != wasCongested { restartClock() }
      if wasCongested, !isCongested { observer?.responseDrained() }
    }
    updateInterest()
  }

  private func sendOutput() -> Int? {
    let sent = transport.send(&machine.output)
    flushing = sent != nil && machine.output.isEmpty && !transport.hasUnsentBytes ? .idle : .congested
    return sent
  }

  /// Lets all that one turn yields leave in one system call.
  private func flushSoon() {
    guard flushing == .idle else { return }
    flushing = .scheduled
    worker.loop.batch(self)
  }
}

extension Connection: BatchedWork {
  func runBatched() {
    // `write` may have sent it all already.
    if machine.owesResponse { restartClock() }
    flush()
  }
}

extension Connection: Responder {
  var isCongested: Bool { flushing == .congested }

  func send(_ head: ResponseHead, body: [UInt8]) { finish(machine.send(head, body: body) { worker.dateLine }) }
  func sendInterim(_ head: ResponseHead) { perform(machine.send(interim: head)) }
  func end() { finish(machine.end()) }
  func hold(_ object: AnyObject) { held = object }

  func begin(_ head: ResponseHead, length: Int?) {
    perform(machine.begin(head, length: length) { worker.dateLine })
    if head.status == 101 { readWaitingInputLater() }
  }

  func write(_ bytes: [UInt8]) {
    perform(machine.write(bytes))
    // libcurl reads on for as long as there is data, so congestion must show before it returns. A failure here is met
    // again by the flush that is on its way.
    if machine.output.size >= 256 << 10, !isCongested { _ = sendOutput() }
  }

  func abort() {
    observer = nil
    finish(machine.abort())
  }

  func pauseRequestBody(_ isPaused: Bool) {
    guard isPaused != machine.isBodyPaused else { return }
    machine.isBodyPaused = isPaused
    restartClock()
    updateInterest()
  }

  private func finish(_ action: ConnectionMachine.Action) {
    guard case .flush = action else { return perform(action) }
    observer = nil
    // A large body leaves while it is still in the cache. Others leave together, which wakes a local client once.
    if machine.output.size > 128 << 10, !isCongested { flush() } else { flushSoon() }
  }
}
