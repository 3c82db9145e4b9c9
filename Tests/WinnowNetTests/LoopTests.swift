import Foundation
import Testing
import WinnowHTTP
import WinnowTestSupport

@testable import WinnowCore
@testable import WinnowNet

struct LoopTests {
  @Test func timersFireInTheOrderOfTheirLastDeadlines() throws {
    let loop = try EventLoop()
    var fired: [Int] = []
    let timers = (0..<200).map { index in LoopTimer(on: loop) { fired.append(index) } }
    let deadline = { (index: Int) in index * 77 % 200 }
    for (index, timer) in timers.enumerated() { timer.start(after: .microseconds(index * 31 % 200)) }
    for (index, timer) in timers.enumerated() { timer.start(after: .microseconds(deadline(index))) }
    for index in stride(from: 0, to: 200, by: 3) { timers[index].cancel() }
    LoopTimer(on: loop, action: loop.stop).start(after: .milliseconds(1))
    loop.run()
    #expect(fired == (0..<200).filter { $0 % 3 != 0 }.sorted { deadline($0) < deadline($1) })
  }

  @Test(arguments: [
    ([:], 16), (["/proc/self/status": "Name:\tw\nCpus_allowed:\t0000,0b00\nCpus_allowed_list:\t8-9,11\n"], 3),
    (["/sys/fs/cgroup/cpu.max": "150000 100000\n"], 2), (["/sys/fs/cgroup/cpu.max": "max 100000\n"], 16),
    (["/proc/self/cgroup": "0::/a/b\n", "/sys/fs/cgroup/a/b/cpu.max": "10000 100000\n"], 1),
    (["/sys/fs/cgroup/cpu/cpu.cfs_quota_us": "400000\n", "/sys/fs/cgroup/cpu/cpu.cfs_period_us": "100000\n"], 4),
    (["/sys/fs/cgroup/cpu/cpu.cfs_quota_us": "-1\n", "/sys/fs/cgroup/cpu/cpu.cfs_period_us": "100000\n"], 16),
  ])
  func workersRespectTheContainersLimit(files: [String: String], expected: Int) {
    #expect(ProcessResources.processors(installed: 16) { files[$0] } == expected)
  }

  @Test func connectionsAreSpreadEvenly() throws {
    final class Namer: RequestHandler {
      let name = Array(UUID().uuidString.utf8)

      func handle(_ request: RequestHead, responder: any Responder) -> (any RequestObserver)? {
        responder.send(contentType: "text/plain", body: name)
        return nil
      }
    }
    let listener = try Listener(host: "127.0.0.1", port: 0)
    #expect(throws: NetError.self) { try Listener(host: "127.0.0.1", port: listener.port) }
    let server = try Server(listener, workers: 3) { _ in Namer() }
    defer { server.shutDown(within: .zero) }
    let clients = try (0..<12).map { _ in try RawSocket(port: listener.port) }
    let names = try clients.map { try $0.request("GET /").text }
    #expect(Dictionary(grouping: names, by: \.self).values.map(\.count) == [4, 4, 4])
  }

  @Test func fetchKeepsItsHeadersFromOtherOrigins() throws {
    let other = try ScriptedUpstream(json: "[]")
    let first = try ScriptedUpstream { try $1.reply(302, ["Location: \($0.target == "/a" ? "/b" : other.url)"]) }
    let answer = try Fetch.get(first.url + "/a", headers: [("X-Key", "k")], timeout: .seconds(30))
    #expect(answer.body.string == "[]")
    #expect((first.requests + other.requests).map { $0["X-Key"] } == ["k", "k", nil])
    #expect(throws: NetError.self) { try Fetch.get(other.url, timeout: .seconds(30), limit: 1) }
    #expect(try Fetch.post(other.url, json: Array("{}".utf8), timeout: .seconds(30)) == 200)
    #expect(other.requests.last?.text == "{}")
  }
}
