import Foundation
import Testing
import WinnowTestSupport

@testable import WinnowConfig
@testable import WinnowEngine

/// The settings and contracts of 0.1.0 open whole, with their values intact.
struct FirstReleaseTests {
  private func text(_ name: String) throws -> String { try [UInt8](contentsOf: Shared.cases("0.1.0/\(name)")).string }

  /// The changelog's step for text is a flag here.
  private func open(_ name: String, text: String? = nil) throws -> Snapshot {
    var flags = [Option.config: Shared.cases("0.1.0/\(name)").path]
    flags[.text] = text
    let snapshot = try Folder([:]).load(flags: flags, environment: ["API_TOKEN": "t"])
    #expect(snapshot.overview.problems.isEmpty)
    return snapshot
  }

  @Test(arguments: [
    ("winnow", "books", "books"), ("winnow", "loans", "loans"), ("winnow", "lookup.php", "lookup.php"),
    ("openapi/winnow", "books", "books-by-document"),
  ])
  func theShippedContractsRepairAsTheyDid(settings: String, sample: String, output: String) throws {
    let body = try text("config/samples/\(sample).json")
    #expect(
      try open("config/\(settings).yaml", text: "strict").filter(body, as: "GET /\(sample)")
        == text("outputs/\(output).json"))
  }

  @Test func theShippedSettingsKeepTheirModes() throws {
    #expect(try open("config/winnow.yaml").match("GET /books")?.mode == .repair)
    #expect(try open("config/openapi/winnow.yaml").match("GET /books/b1")?.mode == .report)
    let manifests = try text("config/deploy/kubernetes.yaml")
    let settings = try load(String(#require(manifests.firstMatch(of: /winnow\.yaml: \|\n((?: {4}.*\n)+)/)).1)).settings
    #expect(settings.upstream?.url.description == "http://api.staging.svc.cluster.local")
    #expect(settings.mode == .report && settings.log == .json && settings.limits.buffered == 512 << 20)
  }

  @Test func theProcessesSettingsKeepTheirValues() throws {
    let settings = try open("settings/long.yaml").settings
    let upstream = try #require(settings.upstream)
    #expect(upstream.url.description == "https://api.example/v1")
    #expect(upstream.headers == [.init(name: "Authorization", value: "Bearer t")])
    #expect(
      [upstream.caFile, upstream.clientCert, upstream.clientKey]
        == ["ca.pem", "client.pem", "client.key"].map { Shared.cases("0.1.0/settings/\($0)").path })
    #expect(settings.listen == ListenAddress(host: "0.0.0.0", port: 9000))
    #expect(settings.admin == Settings.Admin(listen: ListenAddress(host: "0.0.0.0", port: 9100), token: "t"))
    #expect(settings.publicURL?.description == "https://proxy.example/api")
    #expect(settings.workers == 3 && settings.log == .json)
    #expect(settings.mapURLs && settings.insecureCookies && settings.debug)
    #expect(settings.webhook?.url.description == "https://alerts.example/in?team=a")
    #expect(settings.webhook?.every == .seconds(300))
    #expect(
      settings.limits
        == Settings.Limits(jsonBody: 2 << 20, jsonDepth: 40, requestHead: 8 << 10, connections: 50, buffered: 1 << 30))
    #expect(
      settings.timeouts
        == Settings.Timeouts(
          connect: .milliseconds(500), response: .seconds(120), requestHead: .seconds(3), idle: .seconds(3600),
          shutdown: .seconds(86400)))
  }

  @Test func theRulesKeepTheirValues() throws {
    let snapshot = try open("settings/long.yaml")
    let options = snapshot.options
    #expect(options.mode == .block && options.text == .line && !options.convert)
    #expect(options.tolerate.allows(.enum) && options.tolerate.allowsNulls && !options.tolerate.allows(.required))
    for request in ["POST /search/a.json", "GET /featured"] {
      let match = try #require(snapshot.match(request))
      let options = match.options(forStatus: 200)
      #expect(options.mode == .repair && options.text == .multiline && options.tolerate.allows(.required))
      #expect(match.mayReplace(status: 200))
    }
    #expect(snapshot.match("PUT /books/b1/cover/a/b")?.mode == .off)
    #expect(snapshot.filter(#"{"score":2,"site":"no link"}"#, as: "POST /search/a.json") == #"{"site":"no link"}"#)
    #expect(snapshot.filter(#"{"title":7}"#, as: "GET /featured") == "{}")
    #expect(snapshot.filter(#"[{"id":"a","rating":9}]"#, as: "GET /books") == #"[{"id":"a","rating":9}]"#)
    #expect(snapshot.filter(#"[{"id":"a"},{"id":"b"}]"#, as: "GET /books") == "refused")
  }

  @Test func theShortFormsKeepTheirValues() throws {
    let snapshot = try open("settings/short.json")
    let settings = snapshot.settings
    #expect(settings.upstream?.url.description == "http://localhost:8080")
    #expect(settings.listen == ListenAddress(host: "127.0.0.1", port: 9000))
    #expect(settings.admin == nil && settings.log == .off && settings.mode == .repair)
    #expect(try settings.webhook == Settings.Webhook(url: WebURL("https://alerts.example/in")))
    #expect(snapshot.filter(#"{"id":1,"score":2}"#, as: "GET /any") == #"{"id":1}"#)
  }

  /// The editor schemas of 0.1.0 list all that it read.
  @Test func theStoredFilesUseEveryKey() throws {
    func keys(in node: JSONNode) -> [String] {
      let children = node.items ?? node.members?.map(\.value) ?? []
      return (node["properties"]?.members?.map(\.key) ?? []) + children.flatMap(keys)
    }
    func unused(_ schema: JSONNode?, in files: String...) throws -> [String] {
      let used = try files.map(text).joined().matches(of: /([$\w]+)"?:/).map { String($0.1) }
      return keys(in: try #require(schema)).filter { !used.contains($0) }
    }
    func schema(_ name: String) throws -> JSONNode {
      try JSONNode.reading(document: Array(text("config/editor/\(name).schema.json").utf8), file: name)
    }
    #expect(try unused(schema("settings"), in: "settings/long.yaml", "settings/short.json") == [])
    #expect(try unused(schema("contract")["$defs"]?["x-winnow"], in: "examples.md") == [])
  }
}
