import Foundation
import Testing
import WinnowCore
import WinnowEngine
import WinnowTestSupport

struct ReloadTests {
  private let upstream: ScriptedUpstream

  init() throws { upstream = try ScriptedUpstream(json: #"["a","b"]"#) }

  private static func keeping(_ item: String) -> String { "{items: {enum: [\(item)]}}" }

  private func expect(_ item: String, from winnow: WinnowProcess) throws {
    try eventually("only \(item) is kept") { try winnow.request("GET /list").text == "[\"\(item)\"]" }
  }

  @Test func anEditAppliesAndABadOneKeepsTheOldRules() throws {
    let winnow = try WinnowProcess.serve(
      upstream: upstream.url, settings: "routes: [{match: /list, schema: a.yaml}]", files: ["a.yaml": Self.keeping("a")]
    )
    try expect("a", from: winnow)
    try winnow.write(Self.keeping("b"), to: "a.yaml")
    try expect("b", from: winnow)

    try winnow.write("routes: [{match: /list, schema: later.yaml}]", to: "winnow.yaml")
    try eventually("the problem is told") { winnow.standardError.contains("winnow.yaml:1: routes.schema: cannot read") }
    try expect("b", from: winnow)
    try winnow.write(Self.keeping("a"), to: "later.yaml")
    try expect("a", from: winnow)
  }

  /// The kubelet updates a ConfigMap by renaming a new link over `..data`.
  @Test func aSwappedLinkIsNoticed() throws {
    let versions = ["..1/a.yaml": Self.keeping("a"), "..2/a.yaml": Self.keeping("b")]
    let winnow = try WinnowProcess.serve(upstream: upstream.url, files: versions)
    let folder = winnow.folder.path
    for (link, target) in [("..data", "..1"), ("..new", "..2"), ("a.yaml", "..data/a.yaml")] {
      try FileManager.default.createSymbolicLink(atPath: "\(folder)/\(link)", withDestinationPath: target)
    }
    try winnow.write("schema: a.yaml", to: "winnow.yaml")
    try expect("a", from: winnow)
    #expect(rename("\(folder)/..new", "\(folder)/..data") == 0)
    try expect("b", from: winnow)
  }

  @Test func aDocumentIsFetchedAgainAndTheLastGoodCopyStays() throws {
    @Sendable func document(_ item: String) -> String {
      "openapi: 3.0.0\npaths: {/list: {get: {responses: {200: {content: {'*/*': {schema: \(Self.keeping(item))}}}}}}}"
    }
    let answer = Locked((status: 200, text: document("a")))
    let publisher = try ScriptedUpstream { _, connection in
      let (status, text) = answer.withLock { $0 }
      try connection.reply(status, body: Array(text.utf8))
    }
    let settings = "mode: repair\nopenapi: \(publisher.url)/api.yaml?key=hidden\nupstream: {headers: {X-Key: k}}"
    let winnow = try WinnowProcess.serve(upstream: upstream.url, settings: settings)
    try expect("a", from: winnow)
    for (status, text, message) in [(503, "", "it answered 503"), (200, "<html>", "not an OpenAPI document")] {
      answer.withLock { $0 = (status, text) }
      winnow.signal(SIGHUP)
      try eventually("the failure is told") { winnow.standardError.contains(message) }
      try expect("a", from: winnow)
    }
    try winnow.write(settings.replacing("repair", with: "report"), to: "winnow.yaml")
    try eventually("a local edit still applies") { try winnow.request("GET /list").report?.mode == "report" }
    try winnow.write(settings, to: "winnow.yaml")
    answer.withLock { $0 = (200, document("b")) }
    winnow.signal(SIGHUP)
    try expect("b", from: winnow)
    #expect(publisher.requests.allSatisfy { $0["X-Key"] == nil } && !winnow.standardError.contains("hidden"))
  }

  @Test(arguments: [SIGTERM, SIGINT]) func aSignalRightAfterStartUpStopsItCleanly(number: Int32) throws {
    let winnow = try WinnowProcess.serve(upstream: upstream.url)
    winnow.signal(number)
    #expect(try winnow.exitStatus() == 0)
  }

  @Test func aSecondCopyCannotShareEitherPort() throws {
    let first = try WinnowProcess.serve(upstream: upstream.url)
    for ports in [
      ["--listen", "\(first.port)", "--admin", "off"], ["--listen", "0", "--admin", "\(first.adminPort)"],
    ] {
      let second = try WinnowProcess(["serve", "--upstream", upstream.url] + ports)
      #expect(try second.exitStatus() == 2 && second.standardError.contains("in use"))
    }
  }
}
