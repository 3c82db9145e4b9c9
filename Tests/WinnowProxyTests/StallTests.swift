import Foundation
import Testing
import WinnowTestSupport

struct StallTests {
  @Test func anItemsContractOnOneObjectLooksNothingUp() throws {
    let document = """
      openapi: 3.2.0
      paths: {/a: {get: {responses: {200: {content: {application/x-ndjson: {itemSchema: {properties: {
        pin: {writeOnly: true}, to: {x-winnow: {references: {route: /b, in: /*}}}}}}}}}}}}
      """
    let upstream = try ScriptedUpstream(json: #"{"pin":1,"to":2}"#)
    let winnow = try WinnowProcess.serve(
      upstream: upstream.url, settings: "openapi: api.yaml\nmode: mend", files: ["api.yaml": document])
    #expect(try winnow.request("GET /a").text == #"{"to":2}"#)
  }

  @Test func whatArrivedWhileTheProcessWasStoppedIsAnswered() throws {
    let upstream = try ScriptedUpstream(json: "{}")
    let winnow = try WinnowProcess.serve(upstream: upstream.url, settings: "workers: 1\ntimeouts: {requestHead: 3s}")
    let clients = try (0..<100).map { _ in try winnow.connect() }
    for client in clients { try client.send("GET /a HTTP/1.1\r\n") }
    _ = try winnow.request("GET /a")
    winnow.signal(SIGSTOP)
    defer { winnow.signal(SIGCONT) }
    for client in clients { try client.send("Host: a\r\n\r\n") }
    sleep(4)
    winnow.signal(SIGCONT)
    #expect(try clients.map { try $0.readMessage().status } == Array(repeating: 200, count: 100))
  }
}
