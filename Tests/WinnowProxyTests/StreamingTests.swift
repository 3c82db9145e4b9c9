import Foundation
import Testing
import WinnowTestSupport

struct StreamingTests {
  @Test(arguments: Poller.allCases) func largeBodiesPassIntactBothWays(poller: Poller) throws {
    let rig = try Rig(poller) { try $1.reply(body: $0.body) }
    let body = pattern(count: 24 << 20)
    let client = try rig.winnow.connect()
    try client.send("PUT / HTTP/1.1\r\nHost: a\r\nContent-Length: \(body.count)\r\n\r\n".bytes + body)
    let head = try client.readHead()
    // Long enough for every buffer on the way to fill.
    Thread.sleep(forTimeInterval: 0.2)
    check(Data(try client.readBody(of: head).body) == Data(body), true)
    check(head.report?.verdict, "unchecked/not-json")
    check(try client.request("PUT /", body: [1]).body, [1])
  }

  /// An answer that is there at once fills the buffers before libcurl has asked for its connection to be watched.
  @Test(arguments: Poller.allCases) func promptDownloadsOnAReusedConnectionAreWhole(poller: Poller) throws {
    let size = 3 << 20
    let wire = "HTTP/1.1 200 OK\r\nContent-Length: \(size)\r\n\r\n".bytes + pattern(count: size)
    let rig = try Rig(poller) { try $1.send(wire) }
    let client = try rig.winnow.connect()
    for _ in 0..<40 { check(try client.request("GET /").body.count, size) }
  }

  @Test(arguments: Poller.allCases) func aSlowReaderHoldsBackTheSender(poller: Poller) throws {
    let (blocked, done) = (Gate(), Gate())
    let block = pattern(count: 1 << 20)
    let rig = try Rig(poller, readsBodies: false) { request, connection in
      if request.method == "GET" {
        try connection.send("HTTP/1.1 200 OK\r\n\r\n")
        if connection.sendUntilBlocked(block, atMost: 256 << 20) < 128 << 20 { blocked.open() }
      }
      try done.pass()
    }
    let (downloader, uploader) = (try rig.winnow.connect(), try rig.winnow.connect())
    try downloader.send("GET / HTTP/1.1\r\nHost: a\r\n\r\n")
    try uploader.send("PUT / HTTP/1.1\r\nHost: a\r\nContent-Length: 999999999\r\n\r\n")
    check(uploader.sendUntilBlocked(block, atMost: 256 << 20) < 128 << 20, true)
    try blocked.pass()
    done.open()
    done.open()
  }

  /// libcurl 8.5 reads on when it is told of a paused transfer's socket, and drops what it holds at the close.
  @Test(arguments: ["Connection: close", "Content-Length: 6000000"], ["GET", "PUT"])
  func aSlowReaderGetsTheWholeDownload(header: String, method: String) throws {
    let body = pattern(count: 6_000_000)
    let rig = try Rig { _, connection in
      try connection.send("HTTP/1.1 200 OK\r\n\(header)\r\n\r\n".bytes + body)
      connection.hangUp()
    }
    let client = try rig.winnow.connect()
    try client.send(
      "\(method) / HTTP/1.1\r\nHost: a\r\nContent-Length: \(method == "PUT" ? "1\r\n\r\na" : "0\r\n\r\n")")
    let head = try client.readHead()
    Thread.sleep(forTimeInterval: 0.5)
    let response = try client.readBody(of: head)
    check([response.body.count, response.isComplete ? 1 : 0], [body.count, 1])
    check(Data(response.body) == Data(body), true)
  }

  @Test func aSlowReaderThatGoesOnUploadingGetsTheWholeDownload() throws {
    let body = pattern(count: 6_000_000)
    let rig = try Rig(readsBodies: false) { _, connection in
      try connection.send("HTTP/1.1 200 OK\r\n\r\n".bytes + body)
      connection.finishSending()
      try connection.awaitClose()
    }
    let client = try rig.winnow.connect()
    try client.send("PUT / HTTP/1.1\r\nHost: a\r\nContent-Length: 60\r\n\r\n")
    let head = try client.readHead()
    for _ in 0..<60 {
      Thread.sleep(forTimeInterval: 0.01)
      try client.send("a")
    }
    let response = try client.readBody(of: head)
    check([response.body.count, response.isComplete ? 1 : 0], [body.count, 1])
  }

  @Test(arguments: Poller.allCases) func eventsArriveAtOnceAndMayBeQuiet(poller: Poller) throws {
    let gate = Gate()
    let rig = try Rig(poller, settings: "timeouts: {response: 1s, idle: 500ms}") { request, connection in
      try connection.send(
        "HTTP/1.1 200 OK\r\nContent-Type: \(request.target.dropFirst())\r\nTransfer-Encoding: chunked\r\n\r\n")
      for event in ["1\n", "2\n", ""] {
        try gate.pass()
        try connection.sendChunk(event)
      }
    }
    for (type, pause) in [("text/event-stream", 1.2), ("application/x-ndjson", 0)] {
      let client = try rig.winnow.connect()
      try client.send("GET /\(type) HTTP/1.1\r\nHost: a\r\n\r\n")
      check(try client.readHead().report?.verdict, "unchecked/not-json")
      Thread.sleep(forTimeInterval: pause)
      for event in ["1\n", "2\n", ""] {
        gate.open()
        check(try client.readChunk()?.string, event)
      }
    }
  }

  @Test(arguments: Poller.allCases) func aClientThatLeavesCancelsItsCall(poller: Poller) throws {
    let (started, cancelled) = (Gate(), Gate())
    let starts = [
      "GET /silent": "", "PUT /upload": "", "GET /stream": "HTTP/1.1 200 OK\r\n\r\n",
      "GET /json": "HTTP/1.1 200 OK\r\nContent-Type: application/json\r\n\r\n[",
    ]
    let rig = try Rig(poller, readsBodies: false) { request, connection in
      try connection.send(starts["\(request.method) \(request.target)"] ?? "")
      started.open()
      try connection.awaitClose()
      cancelled.open()
    }
    for line in starts.keys {
      for leave in [RawSocket.hangUp, RawSocket.reset] {
        let client = try rig.winnow.connect()
        try client.send(
          "\(line) HTTP/1.1\r\nHost: a\r\n" + (line.hasPrefix("PUT") ? "Content-Length: 9\r\n\r\na" : "\r\n"))
        try started.pass()
        if line == "GET /stream" { _ = try client.readHead() }
        leave(client)()
        try cancelled.pass()
      }
    }
  }

  @Test(arguments: Poller.allCases) func aClientThatHalfClosesWithinABodyGetsTheRest(poller: Poller) throws {
    let halfClosed = Gate()
    let rig = try Rig(poller) { request, connection in
      let isSized = request.target == "/sized"
      try connection.send("HTTP/1.1 200 OK\r\n\(isSized ? "Content-Length: 4\r\n" : "")\r\nab")
      try halfClosed.pass()
      Thread.sleep(forTimeInterval: isSized ? 2.3 : 0.4)
      try connection.send("cd")
      connection.hangUp()
    }
    for target in ["/sized", "/unsized"] {
      let client = try rig.winnow.connect()
      try client.send("GET \(target) HTTP/1.1\r\nHost: a\r\n\r\n")
      let head = try client.readHead()
      client.finishSending()
      halfClosed.open()
      check(try client.readBody(of: head).text, "abcd", target)
    }
  }

  @Test(arguments: Poller.allCases) func aCutBodyNeverLooksComplete(poller: Poller) throws {
    let starts = [
      "/sized": "Content-Length: 9\r\n\r\npart", "/chunked": "Transfer-Encoding: chunked\r\n\r\n4\r\npart\r\n",
    ]
    let rig = try Rig(poller) { request, connection in
      try connection.send("HTTP/1.1 200 OK\r\n\(starts[request.target] ?? "")")
      connection.hangUp()
    }
    for target in starts.keys {
      let response = try rig.winnow.request("GET \(target)")
      check([response.text, String(response.isComplete)], ["part", "false"])
    }
    #expect(throws: RawSocket.ConnectionReset.self) { try rig.exchange("GET /chunked HTTP/1.0\r\n\r\n") }
  }

  private static let upgrade = ["Connection: keep-alive, Upgrade", "Upgrade: WebSocket", "Sec-WebSocket-Key: k"]

  @Test(arguments: Poller.allCases) func webSocketsAreTunnelled(poller: Poller) throws {
    let closed = Gate()
    let payload = pattern(count: 12 << 20)
    let rig = try Rig(poller, basePath: "/v1", settings: "timeouts: {response: 1s, idle: 1s}") { request, connection in
      try connection.send(
        "HTTP/1.1 101 Switching\r\nUpgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Accept: a\r\n\r\nhello")
      guard request.target == "/v1/echo" else {
        try connection.awaitClose()
        return closed.open()
      }
      try connection.send(connection.read(payload.count))
      connection.hangUp()
    }
    let client = try rig.winnow.connect()
    let head = try client.request("GET /echo", Self.upgrade)
    check(["Upgrade", "Connection", "Sec-WebSocket-Accept"].map { head[$0] }, ["websocket", "Upgrade", "a"])
    check(
      ["Upgrade", "Connection", "Sec-WebSocket-Key"].map { rig.upstream.requests.last?[$0] },
      ["websocket", "Upgrade", "k"])
    check(try client.read(5).string, "hello")
    Thread.sleep(forTimeInterval: 1.2)
    try client.send(payload)
    check(Data(try client.readToEnd()) == Data(payload), true)

    let leaver = try rig.winnow.connect()
    _ = try leaver.request("GET /quiet", Self.upgrade)
    _ = try leaver.read(5)
    leaver.hangUp()
    try closed.pass()
  }

  /// Bytes that follow a refused upgrade are the next request, and must not bypass the proxy's rules.
  @Test(arguments: Poller.allCases) func aRefusedUpgradeIsAnOrdinaryResponse(poller: Poller) throws {
    let rig = try Rig(poller) { _, connection in
      try connection.send("HTTP/1.1 401 No\r\nContent-Type: application/json\r\nTransfer-Encoding: chunked\r\n\r\n")
      try connection.sendChunk(dirtyJSON)
      try connection.sendChunk("")
    }
    let client = try rig.winnow.connect()
    let response = try client.request("GET /", Self.upgrade)
    check([String(response.status), response.text], ["401", cleanedJSON])
    check(try client.request("TRACE /").status, 405)
  }
}
