import Foundation
import Testing
import WinnowTestSupport

@testable import WinnowConfig
@testable import WinnowContracts
@testable import WinnowEngine

/// Keeps the schemas in `config/editor` true to the code.
struct EditorSchemaTests {
  private func read(_ path: String) throws -> JSONNode {
    try JSONNode.reading(document: [UInt8](contentsOf: Shared.checkout.appending(path: path)), file: path)
  }

  /// The members of the object that a schema describes: itself, its items, or one of its alternatives.
  private func properties(of schema: JSONNode) -> [JSONNode.Member] {
    ([schema, schema["items"] ?? .null] + (schema["anyOf"]?.items ?? [])).flatMap { $0["properties"]?.members ?? [] }
  }

  private func choices(_ schema: JSONNode?) -> [String]? { schema?["enum"]?.items?.compactMap(\.string) }

  @Test func theSettingsHaveTheReadersKeysAndChoices() throws {
    let schema = try read("config/editor/settings.schema.json")
    let described = properties(of: schema).flatMap { [$0] + properties(of: $0.value) }.map(\.key)
    let source = try [UInt8](
      contentsOf: Shared.checkout.appending(path: "Sources/WinnowConfig/Settings/SettingsReader.swift"))
    #expect(described.sorted() == source.string.matches(of: /"([$\w]+)": (?:\{|read)/).map { String($0.1) }.sorted())
    #expect(Set(properties(of: schema).map(\.key)) == Set(Settings.keys + ["$schema"]))
    let ownKeys = Settings.keys.filter { !ServiceList.sharedKeys.contains($0) }
    #expect(Set(properties(of: schema["$defs"]?["service"] ?? .null).map(\.key)) == Set(ownKeys + ["mount"]))
    #expect(choices(schema["$defs"]?["mode"]) == Mode.allCases.map(\.rawValue))
    #expect(choices(schema["$defs"]?["text"]) == TextProfile.allCases.map(\.rawValue))
    #expect(choices(schema["properties"]?["log"]) == Settings.Log.allCases.map(\.rawValue))
    #expect(choices(schema["properties"]?["capture"]) == Settings.Capture.allCases.map(\.rawValue))
    #expect(choices(schema["$defs"]?["requests"]) == RequestMode.allCases.map(\.rawValue))
    #expect(choices(schema["$defs"]?["writeBack"]) == WriteBackMode.allCases.map(\.rawValue))
    for key in ["epoch", "format"] {
      #expect(choices(schema["properties"]?["dates"]?["properties"]?[key]) == DateRules.Unit.allCases.map(\.rawValue))
    }
  }

  @Test func theManualHasEverySettingAndExtensionKeyword() throws {
    func page(_ name: String) throws -> String {
      try [UInt8](contentsOf: Shared.checkout.appending(path: "docs/reference/\(name).md")).string
    }
    let (settings, contracts) = try (page("settings"), page("contracts"))
    let route = try properties(of: read("config/editor/settings.schema.json")["properties"]?["routes"] ?? .null)
    #expect((Settings.keys + route.map(\.key)).filter { !settings.contains("`\($0)`") } == [])
    #expect(Option.allCases.filter { !settings.contains("`\($0.flag)`") && !settings.contains($0.variable) } == [])
    #expect(KeywordReader.Key.allCases.filter { !contracts.contains("`\($0.rawValue)`") } == [])
  }

  @Test func theStatedDefaultsAreTheRealOnes() throws {
    func defaults(of schema: JSONNode) -> JSONNode? {
      let members = (schema["properties"]?.members ?? []).compactMap { member in
        defaults(of: member.value).map { JSONNode.Member(member.key, $0) }
      }
      return members.isEmpty ? schema["default"] : JSONNode(.object(members))
    }
    let stated = try load(#require(defaults(of: read("config/editor/settings.schema.json"))).yaml)
    let real = try load("")
    #expect("\(stated.settings) \(stated.options)" == "\(real.settings) \(real.options)")
  }

  @Test func theExtensionHasTheCompilersKeysAndChoices() throws {
    let keys = try #require(read("config/editor/contract.schema.json")["$defs"]?["x-winnow"]?["properties"])
    #expect(keys.members?.map(\.key) == KeywordReader.Key.allCases.map(\.rawValue))
    #expect(choices(keys["text"]) == TextProfile.allCases.map(\.rawValue))
    #expect(choices(keys["lengthUnit"]) == LengthUnit.allCases.map(\.rawValue))
    #expect(choices(keys["onInvalid"]) == RepairRules.OnInvalid.allCases.map(\.rawValue))
  }

  @Test(arguments: [
    ("settings", "winnow"), ("settings", "openapi/winnow"), ("contract", "contracts/book"),
    ("contract", "contracts/loan"),
    ("contract", "contracts/meals"),
  ])
  func theSamplesConform(schema: String, sample: String) throws {
    let path = Shared.checkout.appending(path: "config/editor/\(schema).schema.json").path
    let snapshot = try Folder(["winnow.yaml": "mode: block"]).load(flags: [.schema: path])
    let body = try read("config/\(sample).yaml").serialized.string
    #expect(snapshot.filter(body, as: "GET /") == body)
    #expect(snapshot.filter(#"{"x-winnow":{"pik":true}}"#, as: "GET /") == "refused")
  }
}
