import CCurl
import Foundation
import WinnowCore
import WinnowHTTP

/// What a transfer and a tunnel share: an easy handle aimed at the origin, its place in a multi handle, the response
/// clock, the head, and a single way to end.
class CurlJob {
  final let easy: Easy
  final let loop: EventLoop
  final let origin: Origin
  final private(set) var client: UpstreamClient?
  final private(set) var multi: Multi?
  /// Nil once the job has ended, though libcurl may still be on the stack.
  final private(set) var delegate: (any UpstreamDelegate)?
  /// The status of the final head, once that has arrived.
  final private(set) var status: Int?
  /// The socket that libcurl last asked the loop to watch for this job, and for what. Nil until it has asked.
  final var watched: (descriptor: CInt, events: Events)?

  private let clock: LoopTimer
  private let responseTimeout: Int
  private var isClockStopped = false
  private var parser = ResponseParser()

  init?(origin: Origin, loop: EventLoop) {
    guard let easy = Easy(options: origin.options) else { return nil }
    self.easy = easy
    self.loop = loop
    self.origin = origin
    responseTimeout = origin.responseTimeout.nanoseconds
    clock = LoopTimer(on: loop)
    clock.action = { [unowned self] in end(.timedOut) }
    // SAFETY: libcurl keeps both pointers. The job owns the handle, and holds on to the origin.
    easy.set(CURLOPT_PRIVATE, pointer: context(of: self))
    easy.set(CURLOPT_CURLU, pointer: UnsafeRawPointer(origin.url))
    if let address = origin.address { easy.connect(to: address) }
    easy.set(CURLOPT_CONNECTTIMEOUT_MS, max(1, origin.connectTimeout.milliseconds))
    easy.set(CURLOPT_TCP_KEEPALIVE, 1)
    // With a folder of certificates as well as the bundle, libcurl loads the bundle again for each connection.
    _ = curl_set_pointer(easy.handle, CURLOPT_CAPATH, nil)
    // A connection outlives its job, so these two belong to the loop. libcurl closes a socket that failed to connect
    // without a word, so a new one may have a number that is still being watched.
    easy.set(CURLOPT_SOCKOPTDATA, pointer: context(of: loop))
    easy.check(
      curl_set_sockopt_callback(easy.handle) { context, descriptor, _ in
        owner(EventLoop.self, of: context)?.renewWatch(descriptor)
        return CURL_SOCKOPT_OK
      })
    easy.set(CURLOPT_CLOSESOCKETDATA, pointer: context(of: loop))
    easy.check(
      curl_set_close_callback(easy.handle) { context, descriptor in
        owner(EventLoop.self, of: context)?.unwatch(descriptor)
        return close(descriptor)
      })
  }

  // MARK: For subclasses to override

  func libcurlFinished(_ code: CURLcode) { end(code == CURLE_OK ? nil : failure(for: code)) }

  /// Whether a socket that libcurl has just lost interest in is going back to its cache of connections.
  var leavesIdleConnection: Bool { false }

  /// Whether libcurl holds back part of the response, and must read no more of it.
  var isReceivingPaused: Bool { false }

  /// Called once the job has left its multi handle.
  func didDetach(from client: UpstreamClient) { client.release(reusing: nil) }

  // MARK: Life cycle

  final func attach(to client: UpstreamClient, for request: borrowing RequestHead, delegate: any UpstreamDelegate) {
    self.client = client
    self.delegate = delegate
    (status, watched, isClockStopped, parser) = (nil, nil, false, ResponseParser())
    restartClock()
    if let multi = client.admit(request), easy.refusal == nil, multi.add(self) {
      self.multi = multi
    } else {
      loop.later { [self] in end(failure(for: easy.refusal ?? CURLE_FAILED_INIT)) }
    }
  }

  final func end(_ failure: UpstreamFailure?) {
    let delegate = delegate
    cancel()
    delegate?.upstreamFinished(failure: failure)
  }

  final func cancel() {
    guard delegate.take() != nil else { return }
    clock.cancel()
    if multi?.isBusy == false { detach() } else { loop.later(detach) }
  }

  private func detach() {
    multi.take()?.remove(self)
    if let client = client.take() { didDetach(from: client) }
  }

  final func failure(for code: CURLcode) -> UpstreamFailure {
    if status == nil, [CURLE_COULDNT_CONNECT, CURLE_COULDNT_RESOLVE_HOST, CURLE_FAILED_INIT].contains(code) {
      // libcurl reports a lack of descriptors as whichever step it broke.
      guard let (first, second) = try? Socket.pair() else { return .outOfDescriptors }
      first.release()
      second.release()
    }
    return UpstreamFailure(code, detail: easy.explain(code))
  }

  // MARK: The response clock

  final func restartClock() {
    if !isClockStopped { clock.start(nanoseconds: responseTimeout) }
  }

  /// While the upload waits for the client, the delay is not the upstream's.
  final func suspendClock() { clock.cancel() }

  final func stopClock() {
    isClockStopped = true
    clock.cancel()
  }

  // MARK: The head

  /// Lets the parser take some input. Returns the framing of the final head once the delegate has been given that.
  @inline(always)
  final func receiveHead(upgrades: Bool, parse: (inout ResponseParser) throws(ResponseParser.Fault) -> ResponseHead?)
    -> RequestHead.Framing?
  {
    do {
      guard let head = try parse(&parser) else { return nil }
      guard head.status != 101 || upgrades else {
        end(UpstreamFailure(.malformed, "the upstream switched protocols unasked"))
        return nil
      }
      guard head.status >= 200 || head.status == 101 else {
        delegate?.upstreamSent(interim: head)
        return nil
      }
      let framing = try ResponseParser.framing(of: head)
      let length: Int? = if case .length(let length) = framing { length } else { nil }
      let forbidsBody = head.forbidsBody
      status = head.status
      delegate?.upstreamSent(head: consume head, length: length)
      return forbidsBody ? .length(0) : framing
    } catch {
      end(UpstreamFailure(error))
      return nil
    }
  }

  // MARK: The body

  /// Gives the delegate part of a body, unframed if there is a reader. Returns whether that has found its end.
  final func relay(_ bytes: Span<UInt8>, through reader: inout ResponseBodyReader?) -> Bool {
    if reader == nil, !bytes.isEmpty { delegate?.upstreamSent(body: bytes) }
    do {
      try reader?.read(bytes) { delegate?.upstreamSent(body: $0) }
    } catch {
      end(UpstreamFailure(error))
    }
    return reader?.isFinished == true
  }
}
