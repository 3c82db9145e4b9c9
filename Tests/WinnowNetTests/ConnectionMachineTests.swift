import Testing
import WinnowCore
import WinnowHTTP

/// A machine with the little that its owner does: keeping the input that it has not taken.
private final class Driver {
  var machine = ConnectionMachine()
  var waiting: [UInt8] = []

  init(_ input: String = "") { _ = feed(input) }

  /// Returns the requests and pieces of body, then each action other than `wait`.
  func feed(_ text: String, now: Int = 0) -> [String] {
    let input = waiting + text.utf8
    var (offset, events) = (0, [String]())
    reading: while offset < input.count {
      switch input.withSpan({ machine.read($0, from: &offset, headLimit: 200) }) {
      case .request(let head): events.append("\(head.method) \(head.target.text)")
      case .body(let range, let isLast): events.append(input[range].text + (isLast ? "." : ""))
      case .stop(let action):
        events.append(action.name)
        break reading
      }
    }
    waiting = Array(input[offset...])
    return (events + [machine.inputRanOut(waiting: waiting.count, now: now).name]).filter { $0 != "wait" }
  }

  func begin(_ status: Int = 200, length: Int? = nil) {
    _ = machine.begin(ResponseHead(status: status), length: length) { [] }
  }

  func send(_ status: Int = 200, _ body: String = "hi") -> String {
    _ = machine.send(ResponseHead(status: status), body: Array(body.utf8)) { [] }
    return sent()
  }

  /// Empties the output, and returns it with | for each line end.
  func sent() -> String {
    defer { machine.output.drop(machine.output.size) }
    return machine.output.pieces.flatMap(\.self).text.replacing("\r\n", with: "|")
  }
}

extension ConnectionMachine.Action {
  fileprivate var name: String {
    if case .refuse(let error) = self { return "refuse \(error.status)" }
    if case .failRequest(let error) = self { return "fail \(error.status)" }
    return "\(self)"
  }
}

private func expect<Value: Equatable>(_ actual: Value, _ expected: Value, at place: SourceLocation = #_sourceLocation) {
  #expect(actual == expected, sourceLocation: place)
}

struct ConnectionMachineTests {
  private static let get = "GET / HTTP/1.1\r\nHost: a\r\n\r\n"
  private static let oldGet = "GET / HTTP/1.0\r\n\r\n"
  private static let upload = "PUT / HTTP/1.1\r\nHost: a\r\nContent-Length: 4\r\n\r\n"

  @Test func pipelinedRequestsWaitForTheirTurn() {
    let driver = Driver()
    expect(driver.feed(Self.upload + "ab"), ["PUT /", "ab", "restartClock"])
    expect(driver.feed("cd" + Self.get), ["cd."])
    expect([driver.machine.room(waiting: 100), driver.machine.room(waiting: 16 << 10)], [16 << 10, 0])
    expect(driver.send(), "HTTP/1.1 200 OK|Content-Length: 2||hi")
    expect(driver.feed(""), [])
    expect(driver.machine.responseLeft(now: 0), .readNextRequest)
    expect(driver.feed(""), ["GET /"])
  }

  @Test func chunkedUploadsReadTheSameAtEverySplit() {
    let wire = Array(
      "PUT / HTTP/1.1\r\nHost: a\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nab\r\n1\r\nc\r\n0\r\n\r\n".utf8)
    for cut in 0...wire.count {
      let driver = Driver()
      let events = driver.feed(wire[..<cut].text) + driver.feed(wire[cut...].text)
      expect(events.filter { $0 != "restartClock" }.joined(), "PUT /abc.")
    }
  }

  private static let streams = [
    (get, 200, "Transfer-Encoding: chunked||2|hi|0||", true), (get, 204, "|", true),
    ("HEAD / HTTP/1.1\r\nHost: a\r\n\r\n", 200, "|", true), (oldGet, 200, "Connection: close||hi", false),
    ("GET / HTTP/1.0\r\nConnection: keep-alive\r\n\r\n", 304, "Connection: keep-alive||", true),
    (upload, 200, "Transfer-Encoding: chunked|Connection: close||2|hi|0||", false),
  ]

  @Test func aStreamIsFramedForItsRequest() {
    for (request, status, wire, staysOpen) in Self.streams {
      let driver = Driver(request)
      driver.begin(status)
      _ = (driver.machine.write([]), driver.machine.write(Array("hi".utf8)))
      expect([driver.machine.end(), driver.machine.end()], [.flush, .wait])
      expect(String(driver.sent().drop { $0 != "|" }.dropFirst()), wire)
      expect(driver.machine.responseLeft(now: 0), staysOpen ? .readNextRequest : .finishSending)
    }
  }

  @Test func badInputIsRefusedOrFailsItsRequest() {
    let (head, body, cut) = (Driver(), Driver(), Driver(Self.upload))
    expect(head.feed("nonsense\r\n" + Self.get), ["refuse 400"])
    expect(head.send(400, ""), "HTTP/1.1 400 Bad Request|Content-Length: 0|Connection: close||")
    expect(body.feed("PUT / HTTP/1.1\r\nHost: a\r\nTransfer-Encoding: chunked\r\n\r\nzz\r\n"), ["PUT /", "fail 400"])
    cut.machine.inputEnded()
    expect(cut.feed(""), ["fail 400"])
  }

  @Test func aHeadThatTricklesGainsNoTime() {
    let driver = Driver(Self.get)
    _ = (driver.send(), driver.machine.responseLeft(now: 0))
    expect(driver.machine.timeout(isCongested: false), .idle)
    expect([driver.feed("GE"), driver.feed("T / HTTP/1.1\r\n")], [["startHeadClock"], []])
    expect(driver.machine.timeout(isCongested: false), nil)
    expect(driver.machine.timedOut(isCongested: false), .close)
  }

  @Test func onlyTheClientsDelaysTimeOut() {
    let (waiting, uploading) = (Driver(Self.get), Driver(Self.upload))
    expect([false, true].map { waiting.machine.timedOut(isCongested: $0) }, [.wait, .close])
    uploading.machine.isBodyPaused = true
    expect(uploading.machine.room(waiting: 0), 0)
    expect(uploading.machine.timedOut(isCongested: false), .wait)
    uploading.machine.isBodyPaused = false
    expect(uploading.machine.timedOut(isCongested: false).name, "fail 408")
  }

  @Test func aFinishedPeerIsSentTheFirstByteAheadAndOnlyOnce() {
    let driver = Driver(Self.get)
    expect([driver.machine.peerFinished(), driver.machine.peerFinished()], [.flush, .wait])
    expect(driver.sent(), "H")
    _ = driver.machine.send(interim: ResponseHead(status: 100))
    expect(driver.send(), "TTP/1.1 100 Continue||HTTP/1.1 200 OK|Content-Length: 2||hi")
  }

  @Test func quietEndsOnlyAStreamOfUnknownLengthWhosePeerHasFinished() {
    let (sized, unsized) = (Driver(Self.get), Driver(Self.get))
    sized.begin(length: 9)
    unsized.begin()
    expect(unsized.machine.timedOut(isCongested: false), .wait)
    expect([sized.machine.peerFinished(), unsized.machine.peerFinished()], [.wait, .restartClock])
    expect([false, true].map { unsized.machine.timeout(isCongested: $0) }, [.after(.seconds(2)), .idle])
    expect(
      [sized.machine.timedOut(isCongested: false), unsized.machine.timedOut(isCongested: false)], [.wait, .close])
  }

  @Test func anAbortedBodyCannotLookComplete() {
    let (new, old) = (Driver(Self.get), Driver(Self.oldGet))
    new.begin()
    old.begin()
    expect([new.machine.abort(), old.machine.abort()], [.flush, .close])
    expect(new.sent(), "HTTP/1.1 200 OK|Transfer-Encoding: chunked||")
    expect(new.machine.responseLeft(now: 0), .finishSending)
    expect([new.machine.close(hasUnsentBytes: false), old.machine.close(hasUnsentBytes: false)], [false, true])
    expect(
      [old.machine.write([1]), old.machine.end(), old.machine.timedOut(isCongested: true)], [.wait, .wait, .wait])
  }

  @Test func bytesBehindAnUpgradeEnterTheTunnelOnlyAfterA101() {
    let driver = Driver()
    expect(driver.feed(Self.get + "early"), ["GET /"])
    driver.begin(101)
    expect(driver.feed("!"), ["early!", "restartClock"])
  }

  @Test func lingeringDiscardsInputForAWhile() {
    let driver = Driver(Self.oldGet)
    _ = (driver.send(), driver.machine.responseLeft(now: 0))
    expect([driver.feed(Self.get, now: 1), driver.feed(Self.get, now: 31_000_000_000)], [["restartClock"], []])
    driver.machine.inputEnded()
    expect(driver.feed(""), ["close"])
  }

  @Test func drainingGivesAnIdleClientAMomentAndThenOneAnswer() {
    let (idle, partway) = (Driver(), Driver("GET / HTTP/1.1\r\n"))
    expect([idle.machine.drain(waiting: 0), partway.machine.drain(waiting: 0)], [.restartClock, .wait])
    expect(idle.machine.timeout(isCongested: false), .after(.milliseconds(500)))
    expect(idle.feed(Self.get), ["GET /"])
    expect(idle.send(), "HTTP/1.1 200 OK|Content-Length: 2|Connection: close||hi")
  }
}
