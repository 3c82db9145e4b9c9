import WinnowCore
import WinnowHTTP
import WinnowNet

/// Sends the admin port's answers.
final class AdminHandler: RequestHandler {
  private let pages: AdminPages
  private let loop: EventLoop
  /// Opening a report filters its body again, and drift waits for its surveys. That must not hold up health checks.
  private let pool = WorkerPool(threads: 1) {}

  init(_ admin: Admin, on loop: EventLoop) {
    pages = AdminPages(admin: admin)
    self.loop = loop
  }

  func handle(_ request: consuming RequestHead, responder: any Responder) -> (any RequestObserver)? {
    let isSlow = ["/reports/", "/exchanges/", "/drift", "/har", "/search"].contains {
      request.path.starts(with: $0.utf8)
    }
    let answer = { @Sendable [pages, request] in Result { () throws(HTTPError) in try pages.answer(request) } }
    if isSlow {
      pool.run(answer, thenOn: loop) { Self.send($0, to: responder) }
    } else {
      Self.send(answer(), to: responder)
    }
    return nil
  }

  private static func send(_ result: Result<AdminPages.Answer, HTTPError>, to responder: any Responder) {
    var headers = Headers(["X-Content-Type-Options": "nosniff", "Cache-Control": "no-store"])
    switch result {
    case .success(let answer):
      headers.add("Content-Security-Policy", answer.contentSecurityPolicy)
      responder.send(contentType: answer.contentType, body: answer.body, headers: headers)
    case .failure(let error):
      if error.status == 401 { headers.add("WWW-Authenticate", #"Basic realm="winnow", Bearer realm="winnow""#) }
      if error.status == 405 { headers.add(.allow, "GET, HEAD") }
      responder.send(error, headers: headers)
    }
  }
}
