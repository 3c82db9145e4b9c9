import Foundation
import Testing
import WinnowTestSupport

/// `mapURLs`, and the ways to reach an upstream.
struct StayingOnTheProxyTests {
  private let upstream: ScriptedUpstream

  init() throws {
    upstream = try ScriptedUpstream { request, connection in
      let own = "http://\(request["Host"] ?? "")"
      let json = #"{"next":"\#(own)/2","issuer":"\#(own)/o","n":"1"}"#
      switch request.target {
      case "/events": try connection.reply(200, ["Content-Type: text/event-stream"], body: "data: \(json)\n\n".bytes)
      case "/lines": try connection.reply(200, ["Content-Type: application/x-ndjson"], body: "\(json)\n".bytes)
      case "/file": try connection.reply(200, ["Content-Disposition: attachment"], json: json)
      default: try connection.reply(json: json)
      }
    }
  }

  @Test(arguments: ["report", "clean", "repair"])
  func linksAreMappedInEveryModeAndNeverStored(mode: String) throws {
    let winnow = try WinnowProcess.serve(
      upstream: upstream.url, settings: "mapURLs: true", arguments: ["--mode", mode])
    let mapped = #"{"next":"http://localhost/2","issuer":"\#(upstream.url)/o","n":"1"}"#
    check(
      try ["/", "/events", "/lines"].map { try winnow.request("GET \($0)").text },
      [mapped, "data: \(mapped)\n\n", mapped + "\n"])
    check(try winnow.request("GET /file").text.contains("localhost"), false)
    _ = try winnow.request("PUT /a", ["Content-Type: application/json"], body: mapped.bytes)
    check(upstream.requests.last?.text, mapped.replacing("http://localhost", with: upstream.url))
  }

  @Test func aLinkPastTheProxyIsMentionedOnce() throws {
    let winnow = try WinnowProcess.serve(upstream: upstream.url)
    for _ in 1...2 { _ = try winnow.request("GET /") }
    check(winnow.standardError.ranges(of: "set mapURLs: true").count, 1)
    for path in ["live", "drift"] { check(try winnow.adminRequest("GET /\(path)").text, contains: "set mapURLs: true") }
  }

  @Test func keepHostSendsTheClients() throws {
    let winnow = try WinnowProcess.serve(upstream: upstream.url, settings: "upstream: {keepHost: true}")
    check(try winnow.request("GET /", ["Host: mac.local:4800"]).text, contains: "http://mac.local:4800/o")
    check(winnow.standardError.contains("mapURLs"), false)
  }

  @Test func anEgressProxyGetsTheWholeURL() throws {
    let proxy = upstream.url.replacing("//", with: "//ada:hunter2@")
    let winnow = try WinnowProcess.serve(upstream: "http://api.invalid/v1", settings: "upstream: {proxy: '\(proxy)'}")
    check(try winnow.request("GET /a?b").status, 200)
    check(
      [upstream.requests.last?.target, upstream.requests.last?["Proxy-Authorization"]],
      ["http://api.invalid/v1/a?b", "Basic YWRhOmh1bnRlcjI="])
    check(winnow.standardError.contains("hunter2"), false)
  }

  @Test func whatCannotWorkIsSaid() throws {
    let settingsFrame: [UInt8] = [0, 0, 6, 4, 0, 0, 0, 0, 0, 0, 3, 0, 0, 0, 100]
    let other = try ScriptedUpstream { _, connection in try connection.send(settingsFrame) }
    let winnow = try WinnowProcess.serve(upstream: other.url)
    check(try winnow.request("GET /").text, contains: "only HTTP/2")
    let named = try WinnowProcess.serve(upstream: other.url, settings: "tls: true\npublicURL: https://dev.example")
    check(named.standardError, contains: "cannot vouch for dev.example")
  }
}
