import Foundation
import WinnowConfig
import WinnowCore
import WinnowExchange
import WinnowHTTP
import WinnowNet

/// Passes calls on to an upstream, and hands the recorder a copy of each.
final class RecordingUpstream: Upstream {
  private let upstream: any Upstream
  private let recorder: Recorder
  private let match: Match
  private let service: ServiceRules
  private let isLookup: Bool

  init(_ upstream: any Upstream, to recorder: Recorder, match: Match, service: ServiceRules, isLookup: Bool) {
    (self.upstream, self.recorder, self.match, self.service, self.isLookup) = (
      upstream, recorder, match, service, isLookup
    )
  }

  func call(_ request: RequestHead, expectsJSON: Bool, delegate: any UpstreamDelegate) -> (any UpstreamCall)? {
    guard let capture = recorder.capture(request, match: match, service: service, isLookup: isLookup) else {
      return upstream.call(request, expectsJSON: expectsJSON, delegate: delegate)
    }
    let recorded = RecordedCall(capture, to: recorder, delegate: delegate)
    recorded.call = upstream.call(request, expectsJSON: expectsJSON, delegate: recorded)
    return recorded.call == nil ? nil : recorded
  }
}

/// Stands between a call and its delegate.
private final class RecordedCall: UpstreamCall, UpstreamDelegate {
  var call: (any UpstreamCall)?
  private var delegate: (any UpstreamDelegate)?
  private let recorder: Recorder
  /// Nil once the recorder has it.
  private var capture: Capture?

  init(_ capture: Capture, to recorder: Recorder, delegate: any UpstreamDelegate) {
    (self.capture, self.recorder, self.delegate) = (capture, recorder, delegate)
  }

  private func finishCapture(cutBy cause: String?) {
    guard let capture = capture.take() else { return }
    capture.end(cutBy: cause)
    recorder.add(capture)
  }

  func send(_ bytes: Span<UInt8>) -> Bool {
    capture?.append(requestBody: bytes)
    return call?.send(bytes) ?? true
  }

  func finishSending() {
    capture?.requestEnded()
    call?.finishSending()
  }

  func resume() { call?.resume() }
  func stopClock() { call?.stopClock() }

  func cancel() {
    call.take()?.cancel()
    delegate = nil
    finishCapture(cutBy: "The exchange ended before the upstream's answer did.")
  }

  var isCongested: Bool { delegate?.isCongested ?? false }
  func upstreamSent(interim head: ResponseHead) { delegate?.upstreamSent(interim: head) }
  func upstreamWantsBody() { delegate?.upstreamWantsBody() }

  func upstreamSent(head: consuming ResponseHead, length: Int?) {
    capture?.received(copy head, length: length)
    // What follows a switch of protocols is no body.
    if head.status == 101 { finishCapture(cutBy: nil) }
    delegate?.upstreamSent(head: head, length: length)
  }

  func upstreamSent(body bytes: Span<UInt8>) {
    if let cause = capture?.append(responseBody: bytes) { finishCapture(cutBy: cause) }
    // Once the client has the last byte, its next request could be recorded first.
    if capture?.hasWholeBody == true { finishCapture(cutBy: nil) }
    delegate?.upstreamSent(body: bytes)
  }

  func upstreamFinished(failure: UpstreamFailure?) {
    call = nil
    finishCapture(cutBy: failure.map { "The upstream failed: \($0.kind.rawValue)." })
    delegate.take()?.upstreamFinished(failure: failure)
  }
}
