import Foundation
import Testing
import WinnowTestSupport

/// The real binary in front of a scripted upstream.
struct Rig {
  let upstream: ScriptedUpstream
  let winnow: WinnowProcess

  init(
    _ poller: Poller = .epoll, basePath: String = "", settings: String = "", files: [String: String] = [:],
    readsBodies: Bool = true,
    environment: [String: String] = [:], descriptorLimit: Int? = nil, script: @escaping ScriptedUpstream.Script
  ) throws {
    upstream = try ScriptedUpstream(readsBodies: readsBodies, script: script)
    winnow = try WinnowProcess.serve(
      upstream: upstream.url + basePath, settings: settings, arguments: ["--workers", "1"], files: files,
      environment: environment.merging(["WINNOW_POLLER": poller.rawValue]) { $1 }, descriptorLimit: descriptorLimit)
  }

  /// The request that the upstream gets for one that the client sends.
  func forwarded(_ line: String, _ headers: [String] = [], body: [UInt8]? = nil) throws -> Message {
    let before = upstream.requests.count
    _ = try winnow.request(line, headers, body: body)
    return try #require(upstream.requests.dropFirst(before).first)
  }

  /// Sends raw bytes on a new connection and reads one response.
  func exchange(_ wire: String) throws -> Message {
    let client = try winnow.connect()
    try client.send(wire)
    return try client.readMessage()
  }
}

/// On Linux, a debug build can run the kqueue poller over a stand-in for kqueue.
enum Poller: String, CaseIterable {
  case epoll, kqueue
}

/// A body that is repaired with or without a contract, and what it becomes.
let dirtyJSON = #"{"title":"No\u202ete"}"#
let cleanedJSON = #"{"title":"Note"}"#

/// `GET /books`, and a POST to it, must give an object with an integer `id`.
let bookRoutes = """
  routes:
    - match: /books
      schema: {type: object, required: [id], properties: {id: {type: integer}}}

  """

/// Bytes in which any loss, repeat or swap shows.
func pattern(count: Int) -> [UInt8] {
  var state: UInt32 = 1
  let block = (0..<65_521).map { _ in
    state = state &* 1_664_525 &+ 1_013_904_223
    return UInt8(state >> 24)
  }
  var bytes: [UInt8] = []
  while bytes.count < count { bytes += block }
  bytes.removeLast(bytes.count - count)
  return bytes
}

/// Lets a script and its test wait for each other.
final class Gate: Sendable {
  private let semaphore = DispatchSemaphore(value: 0)

  func open() { semaphore.signal() }

  func pass() throws {
    guard semaphore.wait(timeout: .now() + patience) == .success else { throw TestFailure("the gate stayed shut") }
  }
}
