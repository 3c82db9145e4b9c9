import Foundation
import Testing
import WinnowTestSupport

/// How responses are framed, and what becomes of the connection.
struct ConnectionTests {
  @Test(arguments: Poller.allCases) func pipelinedRequestsAreAnsweredInOrder(poller: Poller) throws {
    let rig = try Rig(poller) { try $1.reply(json: "\"\($0.target) \($0.text)\"") }
    let client = try rig.winnow.connect()
    let wire = (0..<300).map { "POST /\($0) HTTP/1.1\r\nHost: a\r\nContent-Length: 2\r\n\r\nhi" }.joined()
    try client.send(wire + "GET /../ HTTP/1.1\r\nHost: a\r\n\r\nGET /last HTTP/1.1\r\nHost: a\r\n\r\n")
    client.finishSending()
    check(try (0..<300).map { _ in try client.readMessage().text }, (0..<300).map { "\"/\($0) hi\"" })
    check(try client.readMessage().status, 400)
    check(try client.readMessage().text, "\"/last \"")
    check(try client.readToEnd(), [])
  }

  @Test(arguments: Poller.allCases) func aHalfClosedClientGetsItsAnswer(poller: Poller) throws {
    let rig = try Rig(poller) { _, connection in
      Thread.sleep(forTimeInterval: 0.4)
      try connection.reply(json: "[]")
    }
    let client = try rig.winnow.connect()
    try client.send("GET / HTTP/1.1\r\nHost: a\r\n\r\n")
    client.finishSending()
    let response = try client.readMessage()
    check([response.startLine, response.text], ["HTTP/1.1 200 Scripted", "[]"])
  }

  @Test(arguments: Poller.allCases) func oldClientsGetNoChunksOrInterimResponses(poller: Poller) throws {
    let rig = try Rig(poller) { request, connection in
      guard request.target == "/stream" else { return try connection.reply(json: "[]") }
      try connection.send("HTTP/1.1 103 Early Hints\r\nLink: </a.css>\r\n\r\n")
      try connection.send("HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nhi\r\n0\r\nLate: 1\r\n\r\n")
    }
    let old = try rig.winnow.connect()
    try old.send("GET / HTTP/1.0\r\nConnection: Keep-Alive\r\n\r\nGET /stream HTTP/1.0\r\n\r\n")
    check(try old.readMessage()["Connection"], "keep-alive")
    let streamed = try old.readMessage()
    check([streamed.text, streamed["Connection"], streamed["Transfer-Encoding"]], ["hi", "close", nil])
    check(rig.upstream.requests.last?["Via"], "1.0 winnow")

    let new = try rig.winnow.connect()
    check(try new.request("GET /stream").headerLines, ["Link: </a.css>"])
    let final = try new.readMessage()
    check([final.text, final["Link"], final["Late"]], ["hi", nil, nil])
  }

  @Test func bothLoopbackAddressesAreServed() throws {
    let rig = try Rig { try $1.reply() }
    // A machine may have no IPv6 at all.
    guard let client = try? RawSocket(port: rig.winnow.port, ipv6: true) else { try Test.cancel("no IPv6 loopback") }
    check(try client.request("GET /").status, 200)
    check(rig.upstream.requests.last?["X-Forwarded-For"], "::1")
    let byName = try WinnowProcess.serve(upstream: "http://localhost:\(rig.upstream.port)")
    check(try byName.request("GET /").status, 200)
  }

  @Test(arguments: Poller.allCases) func bodilessResponsesKeepTheConnection(poller: Poller) throws {
    let heads = [
      "/204": "204 No Content\r\nContent-Length: 0", "/205": "205 Reset Content\r\nContent-Length: 0",
      "/304": "304 Not Modified\r\nContent-Type: application/json\r\nContent-Length: 9\r\nX-Validation-Report: x",
      "/json": "200 OK\r\nContent-Type: application/json\r\nContent-Length: 9",
      "/own": "200 OK\r\nContent-Type: application/json\r\nContent-Length: 9",
      "/png": "200 OK\r\nContent-Type: image/png\r\nContent-Length: 9",
    ]
    let rig = try Rig(poller, settings: "routes: [{match: /own, schema: {}}]") {
      try $1.send("HTTP/1.1 \(heads[$0.target] ?? "")\r\n\r\n")
    }
    let client = try rig.winnow.connect()
    let cases = [
      ("GET /204", nil), ("GET /205", "0"), ("GET /304", nil), ("HEAD /json", "9"), ("HEAD /own", nil),
      ("HEAD /png", "9"),
    ]
    for (line, length) in cases + cases {
      let response = try client.request(line)
      check([response["Content-Length"], response["Transfer-Encoding"]], [length, nil], line)
      check(response.values("X-Validation-Report").count, response.status == 304 ? 0 : 1)
      check(response.report?.verdict, response.status == 304 ? nil : "unchecked/no-body")
    }
  }

  @Test(arguments: Poller.allCases) func sloppyHeadsAreWrittenAfresh(poller: Poller) throws {
    let rig = try Rig(poller) { _, connection in
      try connection.send("HTTP/1.0 299 Fine By Me\nA : 1\nB: 2\n\t3\nConnection: close, C\nC: 4\nDate: today\n\nbody")
      connection.hangUp()
    }
    let response = try rig.winnow.request("GET /")
    check([response.startLine, response.text], ["HTTP/1.1 299 Fine By Me", "body"])
    check(["A", "B", "C", "Connection", "Date"].map(response.values), [["1"], ["2 3"], [], [], ["today"]])
  }

  @Test func theChunkedAnswerToAnUploadIsWholeHoweverItIsSplit() throws {
    let wire = "Transfer-Encoding: chunked\r\n\r\n2;a=b\r\nhi\r\nA\r\n0123456789\r\n0\r\nLate: 1\r\n\r\n".bytes
    let rig = try Rig { request, connection in
      let cut = Int(request.target.dropFirst()) ?? 0
      try connection.send("HTTP/1.1 200 OK\r\n".bytes + wire[..<cut])
      Thread.sleep(forTimeInterval: 0.002)
      try connection.send(Array(wire[cut...]))
    }
    let client = try rig.winnow.connect()
    for cut in wire.indices {
      check(try client.request("POST /\(cut)", body: [1]).text, "hi0123456789", "cut at \(cut)")
    }
    check(rig.upstream.connectionCount, 1)
  }

  @Test func anUploadGoesOnAfterAnEarlyAcceptance() throws {
    let (answered, received) = (Gate(), Gate())
    let rig = try Rig(readsBodies: false) { _, connection in
      try connection.reply(202, json: "{}")
      answered.open()
      if try connection.read(4 << 20) == pattern(count: 4 << 20) { received.open() }
    }
    let (client, body) = (try rig.winnow.connect(), pattern(count: 4 << 20))
    try client.send("POST / HTTP/1.1\r\nHost: a\r\nContent-Length: \(body.count)\r\n\r\n")
    try answered.pass()
    try client.send(body)
    check(try client.readMessage().status, 202)
    try received.pass()
  }

  @Test(arguments: Poller.allCases) func anEarlyAnswerReachesTheUploader(poller: Poller) throws {
    let answers = [
      "/sized": "413 Too Large\r\nContent-Type: application/json\r\nContent-Length: 2\r\n\r\n{}",
      "/chunked":
        "413 Too Large\r\nContent-Type: application/json\r\nTransfer-Encoding: chunked\r\n\r\n2\r\n{}\r\n0\r\n\r\n",
      "/accepted": "202 Accepted\r\nContent-Type: application/json\r\nContent-Length: 2\r\n\r\n{}",
      "/accepted-in-chunks":
        "202 Accepted\r\nContent-Type: application/json\r\nTransfer-Encoding: chunked\r\n\r\n1\n{\n1\r\n}\r\n0\r\n\r\n",
    ]
    let rig = try Rig(poller, readsBodies: false) { request, connection in
      try connection.send("HTTP/1.1 \(answers[request.target] ?? "")")
      try connection.awaitClose()
    }
    for (target, answer) in answers {
      for sent in [10, 8 << 20] {
        let client = try rig.winnow.connect()
        try client.send("POST \(target) HTTP/1.1\r\nHost: a\r\nContent-Length: 99999999\r\n\r\n")
        try client.send(pattern(count: sent))
        let response = try client.readMessage()
        check(
          [String(response.status), response.text, response["Connection"]], [String(answer.prefix(3)), "{}", "close"])
      }
    }
  }
}
