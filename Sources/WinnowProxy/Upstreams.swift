import WinnowConfig
import WinnowEngine
import WinnowExchange
import WinnowHTTP
import WinnowNet

/// What answers for the services of one snapshot, on one worker. Each has a client to itself, so no connection that shows
/// one service's certificate carries another's requests.
final class Upstreams {
  let setup: Proxy.Setup
  private let loop: EventLoop
  /// By the index of a service.
  private let clients: [UpstreamClient?]
  /// Checks what is made up.
  private lazy var filter = Filter()

  init(_ setup: Proxy.Setup, on loop: EventLoop) {
    (self.setup, self.loop) = (setup, loop)
    clients = setup.origins.map { $0.map { UpstreamClient(origin: $0, on: loop) } }
  }

  /// Under the route's `respond` and `delay`, and with the recorder listening. A lookup is recorded as one, and neither
  /// waits nor uses up a replayed answer.
  func upstream(of service: ServiceRules, for match: borrowing Match, isLookup: Bool = false) -> any Upstream {
    var source: any Upstream
    if match.isMadeUp {
      source = MadeUpUpstream(for: copy match, filter: filter, on: loop)
    } else if let replay = setup.replay {
      source = ReplayUpstream(replay, for: service, on: loop, advances: !isLookup)
    } else if let client = clients[service.index] {
      source = client
      if let recorder = setup.recorder {
        source = RecordingUpstream(client, to: recorder, match: copy match, service: service, isLookup: isLookup)
      }
    } else {
      source = MadeUpUpstream(for: copy match, filter: filter, on: loop)
    }
    guard let delay = match.delay, !isLookup else { return source }
    return DelayedUpstream(source, by: delay, on: loop)
  }

  /// The read before a write is no part of a recording.
  func upstream(for request: SideRequest) -> any Upstream {
    (request.route == nil ? clients[request.service.index] : nil)
      ?? upstream(of: request.service, for: request.match, isLookup: true)
  }

  func retire() { for client in clients { client?.retire() } }
}
