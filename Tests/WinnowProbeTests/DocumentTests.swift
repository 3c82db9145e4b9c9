import Foundation
import Testing
import WinnowEngine
import WinnowTestSupport

@testable import WinnowProbe

/// What the probe writes, and what the binary does with it.
struct DocumentTests {
  private func unlearned(in document: [UInt8]) throws -> [String] {
    try JSONNode(json: document, file: "")["x-winnow-models"]?["unlearned"]?.members?.map(\.key) ?? []
  }

  @Test func itIsStableAndHasTheNamesOfTheTypes() throws {
    let document = try App(Feed.self).document
    check(try App(Feed.self).document, document)
    let names = try JSONNode(json: document, file: "")["components"]?["schemas"]?.members?.map(\.key) ?? []
    check(Set(["Account", "Page_Status", "Pet.GuideDog", "Role"]).subtracting(names), [])
    check(try unlearned(in: document), ["Shade"])
  }

  @Test func aStandInLetsItsOwnerBeLearned() throws {
    let (body, unaided) = (#"{"zip":"12345","floor":"2"}"#, try App(Address.self))
    check(unaided.output(body), body)
    check(try unlearned(in: unaided.document), ["Address", "Zip"])
    check(try App(Address.self, standIns: [Zip()]).output(body), #"{"zip":"12345","floor":2}"#)
  }

  @Test func aTrapNamesItsType() async {
    let result = await #expect(processExitsWith: .failure, observing: [\.standardErrorContent]) {
      struct Trapping: Decodable {
        init(from decoder: any Decoder) throws { precondition(Int(try! String(from: decoder)) != nil) }
      }
      try Winnow.write(
        to: FileManager.default.temporaryDirectory.appending(path: "never"), routes: ["/": [Trapping].self])
    }
    check(result?.standardErrorContent.string, contains: "Trapping.init(from:) trapped")
  }

  @Test func aPathCountsFromTheCallingFile() throws {
    let folder = FileManager.default.temporaryDirectory.appending(path: "winnow test \(UUID())")
    defer { try? FileManager.default.removeItem(at: folder) }
    try Winnow.write(to: "../app.json", routes: ["/": Puppy.self], from: folder.appending(path: "Tests/A.swift").path)
    check(FileManager.default.fileExists(atPath: folder.appending(path: "app.json").path), true)
    #expect(throws: Winnow.BadRoute.self) { try Winnow.write(to: folder, routes: ["GET accounts": Puppy.self]) }
  }

  @Test func aModelRepairsItsRouteAndSpeaksSwift() throws {
    let account =
      #"{"id":"1","user_name":"a","avatar":"https://a.example","created_at":"2030-01-02T03:04:05Z","bio":1}"#
    let broken = account.replacing(#""https://a.example""#, with: "null")
    let upstream = try ScriptedUpstream { _, connection in try connection.reply(json: "[\(account),\(broken)]") }
    let api =
      "openapi: 3.0.3\npaths: {/x: &a {get: {responses: {200: {content: {application/json: {schema: {maxItems: 0}}}}}}}, /y: *a}"
    let winnow = try WinnowProcess.serve(
      upstream: upstream.url, settings: "models: app.json\nopenapi: api.yaml",
      files: ["app.json": try App([Account].self).document.string, "api.yaml": api])
    check(try winnow.request("GET /x").text, "[\(account.replacing(#""1""#, with: "1"))]")
    for path in ["/y", "/y", "/users/1", "/users/2"] {
      check(try winnow.request("GET \(path)").text, "[\(account),\(broken)]")
    }
    try eventually("it is logged") { winnow.standardOutput.contains("/users/2") }
    check(winnow.standardOutput, contains: "`Account.avatar` would throw: expected URL, found null, at /1/avatar")
    check(winnow.standardError.split(separator: "\n").count { $0.contains("has no model") }, 2)
  }
}
