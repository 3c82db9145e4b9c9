import WinnowCore
import WinnowExchange
import WinnowHTTP
import WinnowNet

/// One worker's part of the proxy: starts an exchange for each request that is admitted.
final class ProxyHandler: RequestHandler {
  let loop: EventLoop
  let context: WorkerContext
  /// A small body can still be a lot of work, as under a pattern that backtracks.
  let filter = BodyFilter(workLimit: 4_000_000)
  /// Those that no exchange is using.
  var spareTimers: [QuietTimer] = []
  private(set) var upstreams: Upstreams
  private let proxy: Proxy
  private var generation: Int

  init(_ proxy: Proxy, on loop: EventLoop) {
    (self.proxy, self.loop) = (proxy, loop)
    context = WorkerContext(budget: proxy.budget, sink: proxy.sink, notices: proxy.notices)
    generation = proxy.generation.load(ordering: .acquiring)
    upstreams = Upstreams(proxy.current.withLock { $0 }, on: loop)
  }

  var pool: WorkerPool<BodyFilter> { proxy.pool }

  func handle(_ request: consuming RequestHead, responder: any Responder) -> (any RequestObserver)? {
    noticeReload()
    let top = upstreams.setup.rules
    let service = top.service(for: &request.target)
    let exchange: Exchange
    do {
      let admission = try Admission(
        request, from: responder.peerAddress, to: service, under: top, overrides: proxy.overrides.ifAny)
      exchange = Exchange(request, consume admission, handler: self, responder: responder)
    } catch {
      responder.send(error, headers: context.noteRefusal(of: request, by: service, with: error))
      return nil
    }
    exchange.start(consume request)
    return exchange
  }

  func refuse(_ error: HTTPError, responder: any Responder) {
    responder.send(
      error,
      headers: context.noteRefusal(of: RequestHead(method: "", target: []), by: upstreams.setup.rules, with: error))
  }

  private func noticeReload() {
    let latest = proxy.generation.load(ordering: .acquiring)
    guard latest != generation else { return }
    generation = latest
    upstreams.retire()
    upstreams = Upstreams(proxy.current.withLock { $0 }, on: loop)
  }
}
