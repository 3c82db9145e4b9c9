import Foundation
import Testing
import WinnowTestSupport

/// Limits, time-outs and peers that misbehave.
struct FaultTests {
  private static let jsonHead = "HTTP/1.1 200 OK\r\nContent-Type: application/json\r\n"

  @Test(arguments: Poller.allCases) func aBrokenUpstreamIsA502(poller: Poller) throws {
    let answers = [
      "", "not HTTP\r\n\r\n", "HTTP/1.1 200 OK\r\nA: 1", "HTTP/1.1 200 OK\r\nA: 1\r2\r\n\r\n",
      "HTTP/1.1 101 Switching\r\n\r\n", "HTTP/1.1 200 OK\r\nContent-Length: 1\r\nContent-Length: 2\r\n\r\nab",
      "HTTP/1.1 200 OK\r\n" + String(repeating: "A: \(String(repeating: "a", count: 1000))\r\n", count: 400) + "\r\n",
      Self.jsonHead + "Content-Length: 9\r\n\r\n[]", Self.jsonHead + "Transfer-Encoding: chunked\r\n\r\n2\r\n[]\r\n",
      Self.jsonHead + "Transfer-Encoding: chunked\r\n\r\nzz\r\n", Self.jsonHead + "Content-Length : 50\r\n\r\n123",
      "HTTP/1.1 200 OK\r\nTransfer-Encoding : chunked\r\n\r\n2\r\nab",
    ]
    let rig = try Rig(poller) { request, connection in
      guard let index = Int(request.target.dropFirst()) else { return try connection.reply() }
      try connection.send(answers[index])
      if request["Reset"] == nil { connection.hangUp() } else { connection.reset() }
    }
    let client = try rig.winnow.connect()
    for index in answers.indices {
      for headers in [[], ["Reset: 1"]] {
        let response = try client.request("POST /\(index)", headers)
        check(
          [String(response.status), response.report?.verdict], ["502", "unchecked/upstream-error"], "answer \(index)")
      }
    }
    check(try client.request("GET /fine").status, 200)
  }

  @Test(arguments: Poller.allCases) func anUnreachableUpstreamIsA502(poller: Poller) throws {
    let winnow = try WinnowProcess.serve(
      upstream: "http://localhost:1", environment: ["WINNOW_POLLER": poller.rawValue])
    for headers in [[], ["Connection: Upgrade", "Upgrade: websocket"], []] {
      let response = try winnow.request("GET /", headers)
      check([String(response.status), response["Proxy-Status"]], ["502", "winnow; error=connection_refused"])
      check(response.text.contains("localhost"), false)
    }
  }

  @Test(arguments: Poller.allCases) func surplusBytesNeverReachAnotherClient(poller: Poller) throws {
    let (answered, dropped) = (Gate(), Gate())
    let rig = try Rig(poller) { request, connection in
      try connection.reply(json: "\"\(request.target)\"")
      guard request.target == "/first" else { return }
      try answered.pass()
      try connection.reply(json: "\"surplus\"")
      try connection.awaitClose()
      dropped.open()
    }
    check(try rig.winnow.request("GET /first").text, "\"/first\"")
    answered.open()
    try dropped.pass()
    check(try rig.winnow.request("POST /second").text, "\"/second\"")
  }

  @Test(arguments: Poller.allCases) func aSlowUpstreamIsA504(poller: Poller) throws {
    let rig = try Rig(poller, settings: "timeouts: {response: 200ms}") { request, connection in
      if request.target == "/trickle" {
        try connection.send(Self.jsonHead + "\r\n")
        while true {
          try connection.send(" ")
          Thread.sleep(forTimeInterval: 0.02)
        }
      }
      try connection.awaitClose()
    }
    for line in ["GET /silent", "POST /trickle"] {
      let response = try rig.winnow.request(line)
      check(response.status, 504)
      check(response.text, contains: "timeouts.response")
    }
  }

  @Test(arguments: Poller.allCases) func stalledClientsAreClosed(poller: Poller) throws {
    let abandoned = Gate()
    let rig = try Rig(poller, settings: "timeouts: {requestHead: 500ms, idle: 500ms}") { request, connection in
      guard request.target == "/endless" else { return try connection.reply() }
      defer { abandoned.open() }
      try connection.send("HTTP/1.1 200 OK\r\n\r\n")
      let block = pattern(count: 1 << 20)
      while true { try connection.send(block) }
    }
    let wires = [
      "", "GET / HTTP/1.1\r\nHost: a\r\n\r\n", "GET /endless HTTP/1.1\r\nHost: a\r\n\r\n", "GET / HTTP/1.1\r\nA: ",
    ]
    let clients = try wires.map { wire in
      let client = try rig.winnow.connect()
      try client.send(wire)
      return client
    }
    try eventually("a head that trickles is cut off") { (try? clients[3].send("a")) == nil }
    check(try rig.exchange("PUT / HTTP/1.1\r\nHost: a\r\nContent-Length: 9\r\n\r\na").status, 408)
    try abandoned.pass()
    for client in clients.prefix(3) { try client.awaitClose() }
  }

  @Test(arguments: Poller.allCases) func oversizedJSONIsRefusedOrStreamed(poller: Poller) throws {
    let body = "[" + String(repeating: "1,", count: 100_000) + "1]"
    let rig = try Rig(poller, settings: "mode: repair\nlimits: {jsonBody: 100KB, jsonDepth: 8}") {
      request, connection in
      switch request.target {
      case "/sized": try connection.reply(json: body)
      case "/deep": try connection.reply(json: "[[[[[[[[[[]]]]]]]]]]")
      default:
        try connection.send(Self.jsonHead + "Transfer-Encoding: chunked\r\n\r\n")
        try connection.sendChunk(body)
        try connection.sendChunk("")
      }
    }
    for target in ["/sized", "/chunked"] {
      let refused = try rig.winnow.request("GET \(target)")
      check([String(refused.status), refused.report?.verdict], ["502", "invalid/too-large"])
      check(refused.text, contains: "limits.jsonBody")
      let streamed = try rig.winnow.request("POST \(target)")
      check([String(streamed.text == body), streamed.report?.verdict], ["true", "unchecked/too-large"])
    }
    check(try rig.winnow.request("GET /deep").text, contains: "limits.jsonDepth")
  }

  @Test func bufferedMemoryIsSharedAndGivenBack() throws {
    let (holding, release) = (Gate(), Gate())
    let body = "\"" + String(repeating: "a", count: 400_000) + "\""
    let rig = try Rig(settings: "mode: repair\nlimits: {buffered: 2MB}") { request, connection in
      guard request.target == "/hold" else { return try connection.reply(json: body) }
      try connection.send(Self.jsonHead + "Content-Length: 950000\r\n\r\n[")
      holding.open()
      try release.pass()
      connection.hangUp()
    }
    let holder = try rig.winnow.connect()
    try holder.send("GET /hold HTTP/1.1\r\nHost: a\r\n\r\n")
    try holding.pass()
    let refused = try rig.winnow.request("GET /")
    check([String(refused.status), refused["Retry-After"]], ["503", "1"])
    check(refused.text, contains: "limits.buffered")
    check(try rig.winnow.request("POST /").text == body, true)
    release.open()
    check(try holder.readMessage().status, 502)
    for _ in 0..<8 { check(try rig.winnow.request("GET /").status, 200) }
  }

  @Test(arguments: Poller.allCases) func connectionsOverTheLimitGetA503(poller: Poller) throws {
    let rig = try Rig(poller, settings: "limits: {connections: 2}") { try $1.reply() }
    let held = try (0..<2).map { _ in try rig.winnow.connect() }
    let refused = try rig.winnow.request("GET /")
    check([String(refused.status), refused["Retry-After"]], ["503", "1"])
    check(refused.text, contains: "limits.connections")
    check(try held[0].request("GET /").status, 200)
    held[1].hangUp()
    try eventually("there is room again") { try rig.winnow.request("GET /").status == 200 }
  }

  @Test(arguments: Poller.allCases) func runningOutOfDescriptorsShedsLoad(poller: Poller) throws {
    let rig = try Rig(poller, descriptorLimit: 64) { try $1.reply() }
    let clients = try (0..<80).map { _ in try rig.winnow.connect() }
    check(try clients[79].readMessage().text, contains: "file descriptors")
    check(try clients[0].request("GET /").status, 503)
    for client in clients { client.hangUp() }
    try eventually("it recovers") { (try? rig.winnow.request("GET /").status) == 200 }
    try eventually("the log has caught up") { rig.winnow.standardOutput.contains("file descriptors") }
  }

  @Test(arguments: Poller.allCases) func shutdownFinishesRequestsInFlight(poller: Poller) throws {
    let (arrived, release) = (Gate(), Gate())
    let rig = try Rig(poller) { _, connection in
      arrived.open()
      try release.pass()
      try connection.reply(json: "[]")
    }
    let (busy, idle) = (try rig.winnow.connect(), try rig.winnow.connect())
    try busy.send("GET / HTTP/1.1\r\nHost: a\r\n\r\n")
    try arrived.pass()
    rig.winnow.signal(SIGTERM)
    try idle.awaitClose()
    release.open()
    let response = try busy.readMessage()
    check([response.text, response["Connection"]], ["[]", "close"])
    busy.hangUp()
    check(try rig.winnow.exitStatus(), 0)
  }

  @Test func shutdownDoesNotWaitForEver() throws {
    let rig = try Rig(settings: "timeouts: {shutdown: 200ms}") { _, connection in
      try connection.send("HTTP/1.1 200 OK\r\n\r\n")
      try connection.awaitClose()
    }
    let client = try rig.winnow.connect()
    try client.send("GET / HTTP/1.1\r\nHost: a\r\n\r\n")
    let head = try client.readHead()
    rig.winnow.signal(SIGTERM)
    check(try client.readBody(of: head).isComplete, false)
    check(try rig.winnow.exitStatus(), 0)
  }

  @Test(arguments: Poller.allCases) func concurrentClientsGetTheirOwnBodiesAcrossReloads(poller: Poller) throws {
    let upstream = try ScriptedUpstream { request, connection in
      let padding = String(repeating: " ", count: request.target.hasSuffix("7") ? 300_000 : 0)
      try connection.reply(json: "\"\(request.target)\"" + padding)
    }
    let winnow = try WinnowProcess.serve(
      upstream: upstream.url, arguments: ["--workers", "3"], environment: ["WINNOW_POLLER": poller.rawValue])
    let clients = try (0..<60).map { _ in try winnow.connect() }
    for round in 0..<4 {
      for (index, client) in clients.enumerated() {
        try client.send("GET /\(round)/\(index) HTTP/1.1\r\nHost: a\r\n\r\n")
      }
      winnow.signal(SIGHUP)
      let bodies = try clients.map { try $0.readMessage().body.prefix(12).filter { $0 != 32 }.string }
      check(bodies, clients.indices.map { "\"/\(round)/\($0)\"" })
    }
  }
}
