import WinnowCore
import WinnowHTTP

/// Frames and sends responses.
extension Connection: Responder, BatchedWork {
  func send(_ head: ResponseHead, body: [UInt8]) {
    guard writing == .awaitingHead else { return }
    // The kernel takes one piece for less than two, which outweighs a short copy.
    let isShort = body.count <= 4096
    var bytes = serialize(head, length: head.forbidsBody ? nil : body.count, spare: isShort ? body.count : 0)
    if writing != .bodiless, isShort { bytes += body }
    output.append(bytes)
    if writing != .bodiless, !isShort { output.append(body) }
    end()
  }

  func hold(_ object: AnyObject) { held = object }

  func sendInterim(_ head: ResponseHead) {
    guard writing == .awaitingHead, !request.isHTTP10 else { return }
    var bytes = startOfHead(head)
    bytes.append("\r\n")
    output.append(bytes)
    flushSoon()
  }

  func begin(_ head: ResponseHead, length: Int?) {
    guard writing == .awaitingHead else { return }
    output.append(serialize(head, length: length))
    if head.status == 101 {
      reading = .tunnel
      resumeInput()
    }
    flushSoon()
  }

  func write(_ bytes: [UInt8]) {
    switch writing {
    case .sized, .untilClose: output.append(bytes)
    case .chunked where !bytes.isEmpty:
      output.append(Array("\(String(bytes.count, radix: 16))\r\n".utf8))
      output.append(bytes)
      output.append([.carriageReturn, .newline])
    case .chunked, .bodiless, .nothing, .awaitingHead, .finished: return
    }
    flushSoon()
    // libcurl reads on for as long as there is data, so congestion must show before it returns. A failure here is met
    // again by the flush that is on its way.
    if output.size >= 256 << 10, !isCongested { isCongested = output.flush(to: socket) == nil || !output.isEmpty }
  }

  func end() {
    guard writing != .nothing, writing != .finished else { return }
    if writing == .chunked { output.append(Array("0\r\n\r\n".utf8)) }
    writing = .finished
    observer = nil
    // A large body leaves while it is still in the cache. Others leave together, which wakes a local client once.
    if output.size > 128 << 10, !isCongested { flush() } else { flushSoon() }
  }

  func abort() {
    observer = nil
    request.keepsAlive = false
    // A missing last chunk or a short length shows the cut, so what did arrive can still be delivered.
    guard writing == .sized || writing == .chunked else { return close() }
    writing = .sized
    end()
  }

  func pauseRequestBody(_ isPaused: Bool) {
    guard isPaused != isBodyPaused, !isClosed else { return }
    isBodyPaused = isPaused
    noteProgress()
    updateInterest()
  }

  func flush() {
    guard !isClosed else { return }
    guard let sent = output.flush(to: socket) else { return close() }
    let wasCongested = isCongested
    isCongested = !output.isEmpty
    if !isCongested, writing == .finished {
      responseDidLeave()
    } else {
      if sent > 0 || isCongested != wasCongested { noteProgress() }
      if wasCongested, !isCongested { observer?.responseDrained() }
    }
    updateInterest()
  }

  func runBatched() {
    isFlushScheduled = false
    guard writing != .nothing else { return }
    // `write` may have sent it all already.
    if writing != .finished { noteProgress() }
    flush()
  }

  /// Lets all that one turn yields leave in one system call.
  private func flushSoon() {
    guard !isFlushScheduled, !isCongested else { return }
    isFlushScheduled = true
    worker.loop.batch(self)
  }

  private func startOfHead(_ head: ResponseHead, spare: Int = 0) -> [UInt8] {
    var bytes: [UInt8] = []
    bytes.reserveCapacity(head.headers.sizeBound + 160 + spare)
    head.write(to: &bytes)
    if hasSentProbe { bytes.removeFirst() }
    hasSentProbe = false
    return bytes
  }

  /// Chooses how the body is framed and whether the connection stays open, and says both in the head.
  private func serialize(_ head: ResponseHead, length: Int?, spare: Int = 0) -> [UInt8] {
    var bytes = startOfHead(head, spare: spare)
    if head.status == 101 {
      (writing, request.keepsAlive) = (.untilClose, false)
      bytes.append("Connection: Upgrade\r\n\r\n")
      return bytes
    }
    if !head.headers.contains(.date) { bytes += worker.dateLine }
    if let length, head.status != 204 {
      bytes.append("Content-Length: ")
      bytes.append(decimal: length)
      bytes.append("\r\n")
    }
    writing =
      request.isHead || head.forbidsBody
      ? .bodiless : length != nil ? .sized : request.isHTTP10 ? .untilClose : .chunked
    if writing == .chunked { bytes.append("Transfer-Encoding: chunked\r\n") }
    // The rest of an upload that was answered early could be any size, or never come.
    if case .body = reading { request.keepsAlive = false }
    if writing == .untilClose || worker.isDraining { request.keepsAlive = false }
    if !request.keepsAlive {
      bytes.append("Connection: close\r\n")
    } else if request.isHTTP10 {
      bytes.append("Connection: keep-alive\r\n")
    }
    bytes.append("\r\n")
    return bytes
  }
}
