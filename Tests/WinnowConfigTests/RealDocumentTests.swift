import Foundation
import Testing
import WinnowTestSupport

@testable import WinnowConfig

@Suite(.needsShared) struct RealDocumentTests {
  @Test(arguments: [
    ("oai/api-with-examples.json", 2), ("oai/petstore-expanded.yaml", 4), ("oai/tictactoe.yaml", 3),
    ("museum/museum.yaml", 8),
    ("realworld/realworld.yaml", 19), ("pokeapi/pokeapi.yaml", 100), ("spotify/spotify.yaml", 97),
    ("twilio/verify-v2.json", 57),
    ("adyen/checkout-v71.yaml", 28), ("xero/projects.yaml", 16), ("slack/slack-web.json", 174),
    ("netlify/netlify.yaml", 174),
    ("alertmanager/alertmanager.yaml", 9), ("discord/discord.json", 242), ("github/github.json", 874),
  ])
  func loadsAsWindowsSavesItAndEachOperationFindsItself(name: String, operations: Int) throws {
    let text = try [UInt8](contentsOf: Shared.url("corpora/openapi/" + name))
    let saved =
      "\u{FEFF}" + text.split(separator: 10, omittingEmptySubsequences: false).map(\.string).joined(separator: "\r\n")
    let snapshot = try load("openapi: " + name, files: [name: saved])
    let overview = try #require(snapshot.overview.openAPI)
    let names = overview.covered + overview.uncovered.map(\.name)
    #expect(names.count == operations)
    #expect(snapshot.overview.problems == [])
    #expect(names.filter { snapshot.match($0)?.name != $0 } == [])
  }
}
