import Foundation
import Testing
import WinnowTestSupport

/// What holds on plain HTTP holds for a client that speaks TLS.
struct HTTPSTests {
  private static let plainTests: [String: @Sendable (Poller) throws -> Void] = [
    "pipelining": ConnectionTests().pipelinedRequestsAreAnsweredInOrder,
    "half-close": ConnectionTests().aHalfClosedClientGetsItsAnswer,
    "HTTP/1.0": ConnectionTests().oldClientsGetNoChunksOrInterimResponses,
    "early answers": ConnectionTests().anEarlyAnswerReachesTheUploader,
    "large bodies": StreamingTests().largeBodiesPassIntactBothWays,
    "back-pressure": StreamingTests().aSlowReaderHoldsBackTheSender,
    "events": StreamingTests().eventsArriveAtOnceAndMayBeQuiet,
    "leaving": StreamingTests().aClientThatLeavesCancelsItsCall,
    "cut bodies": StreamingTests().aCutBodyNeverLooksComplete,
    "WebSockets": StreamingTests().webSocketsAreTunnelled,
    "stalls": FaultTests().stalledClientsAreClosed,
    "connection limit": FaultTests().connectionsOverTheLimitGetA503,
    "shutdown": FaultTests().shutdownFinishesRequestsInFlight,
  ]

  @Test(arguments: plainTests.keys.sorted()) func asOnPlainHTTP(name: String) throws {
    try WinnowProcess.$usesTLS.withValue(true) { try Self.plainTests[name]?(.epoll) }
  }

  private func secureRig(settings: String = "", script: @escaping ScriptedUpstream.Script = { try $1.reply() }) throws
    -> Rig
  {
    try WinnowProcess.$usesTLS.withValue(true) { try Rig(settings: settings, script: script) }
  }

  @Test func bothSidesLearnTheScheme() throws {
    let cookie = "__Host-id=1; Path=/; Secure"
    let rig = try secureRig { try $1.reply(302, ["Location: http://\($0["Host"] ?? "")/b", "Set-Cookie: \(cookie)"]) }
    let response = try rig.winnow.request("GET /a", ["X-Forwarded-Proto: http"])
    check([response["Location"], response["Set-Cookie"]], ["https://localhost/b", cookie])
    check(rig.upstream.requests.last?["X-Forwarded-Proto"], "https")
    check(rig.winnow.standardError, contains: "listening on https://127.0.0.1:")
  }

  @Test func plainHTTPIsToldWhatThePortSpeaks() throws {
    let rig = try secureRig()
    let response = try RawSocket(port: rig.winnow.port).request("PUT /", body: pattern(count: 1 << 20))
    check(response.status, 400)
    check(response.text, contains: "https://")
    check(rig.upstream.requests.count, 0)
  }

  @Test func runningOutOfDescriptorsStillGetsAnAnswer() throws {
    let rig = try WinnowProcess.$usesTLS.withValue(true) { try Rig(descriptorLimit: 40) { try $1.reply() } }
    var served: [RawSocket] = []
    for _ in 0..<40 {
      let client = try rig.winnow.connect()
      let response = try client.request("GET /")
      if response.status == 200 { served.append(client) } else { check(response.text, contains: "file descriptors") }
    }
    check((1..<40).contains(served.count), true)
  }

  @Test func aStalledOrBrokenHandshakeIsDropped() throws {
    let rig = try secureRig(settings: "timeouts: {requestHead: 500ms}")
    let header: [UInt8] = [0x16, 3, 1, 0x30, 0]
    let clients = try [[], header, header + pattern(count: 0x3000)].map { start in
      let client = try RawSocket(port: rig.winnow.port)
      try client.send(start)
      return client
    }
    try eventually("a handshake that trickles is cut off") { (try? clients[1].send([0])) == nil }
    for client in clients { try client.awaitClose() }
    try eventually("others are still served") { (try? rig.winnow.request("GET /").status) == 200 }
  }
}
