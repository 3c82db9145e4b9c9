import Foundation
import Testing
import WinnowContracts
import WinnowCore

@testable import WinnowEngine

/// The official JSON Schema Test Suite, and real schemas with documents of known verdict.
struct SchemaSuiteTests {
  private static let corpora = [Shared.checkout.appending(path: ".build/corpora"), Shared.url("corpora")]
    .first { FileManager.default.fileExists(atPath: $0.appending(path: "json-schema-suite").path) }
  private static let needsSuite = ConditionTrait.enabled(if: corpora != nil, "`make suite` gets the suite")

  private static let drafts: KeyValuePairs<String, Dialect> = [
    "draft4": .draft4, "draft7": .draft7, "draft2019-09": .draft2019, "draft2020-12": .draft2020,
  ]

  private static let roots = [
    "http://localhost:1234/": "json-schema-suite/remotes/",
    "http://json-schema.org/draft-04/": "meta-schemas/draft4/",
    "http://json-schema.org/draft-07/": "meta-schemas/draft7/",
    "https://json-schema.org/draft/2019-09/": "meta-schemas/draft2019-09/",
    "https://json-schema.org/draft/2020-12/": "meta-schemas/draft2020-12/",
  ]

  /// The optional cases that we miss, counted by file across the drafts. Draft 7 lets a validator assert
  /// `contentMediaType` and `contentEncoding`; later drafts forbid it, and we never do.
  private static let knownMisses = ["content.json": 4]

  @Test(needsSuite) func everyRequiredCasePasses() throws {
    let (count, misses) = try run { !$0.contains("/optional/") }
    #expect(count > 3900)
    #expect(misses.map(\.description) == [])
  }

  @Test(needsSuite) func optionalCasesPassButForTheKnownMisses() throws {
    let (count, misses) = try run { $0.contains("/optional/") }
    let byFile = Dictionary(grouping: misses, by: \.file).mapValues(\.count)
    #expect(byFile == Self.knownMisses, "\(misses.map(\.description).joined(separator: "\n"))")
    #expect(count > 2000 && misses.count * 20 < count)
  }

  @Test(.needsShared, arguments: ["dependabot-2.0", "webextension", "github-funding", "web-manifest", "unist"])
  func realSchemasGiveTheirKnownVerdicts(name: String) throws {
    let folder = Shared.url("corpora/schemas/\(name)")
    let contract = try Contract.compile(
      JSONNode(contentsOf: folder.appending(path: "schema.json")), assertsFormats: false)
    for file in try Shared.files(under: "corpora/schemas/\(name)", suffix: ".jsonl") {
      for (index, line) in try Data(contentsOf: file).split(separator: .newline).enumerated() {
        let filtered = Filtered(bytes: [UInt8](line), contract, .validating)
        #expect(
          filtered.report.outcome == (file.lastPathComponent == "invalid.jsonl" ? .invalid : .valid),
          "\(file.lastPathComponent):\(index + 1) \(filtered.issues)")
      }
    }
  }

  private func run(_ isWanted: (String) -> Bool) throws -> (count: Int, misses: [(file: String, description: String)]) {
    let filter = Filter()
    var count = 0
    var misses: [(file: String, description: String)] = []
    for (draft, dialect) in Self.drafts {
      let folder = try #require(Self.corpora).appending(path: "json-schema-suite/tests/\(draft)")
      let files = try FileManager.default.subpathsOfDirectory(atPath: folder.path).sorted().map {
        folder.appending(path: $0)
      }
      for file in files where file.pathExtension == "json" && isWanted(file.path) {
        for group in try JSONNode(contentsOf: file).items ?? [] {
          let compiler = SchemaCompiler(
            dialect: dialect, assertsFormats: file.path.contains("/format/"), load: Self.load)
          let contract = try? compiler.contract(try #require(group["schema"]), in: "file:///suite.json")
          for test in group["tests"]?.items ?? [] {
            count += 1
            let body = test["data"]?.serialized ?? []
            let outcome = contract.map { filter.run(body, contract: $0, options: .validating).report.outcome }
            guard outcome != (test["valid"]?.bool == true ? .valid : .invalid) else { continue }
            let names = [group, test].compactMap { $0["description"]?.string }
            misses.append((file.lastPathComponent, "\(draft) \(file.lastPathComponent) \(names)"))
          }
        }
      }
    }
    return (count, misses)
  }

  private static func load(_ uri: String) throws(Problem) -> JSONNode {
    for (prefix, folder) in roots where uri.hasPrefix(prefix) {
      let path = folder + uri.dropFirst(prefix.count)
      if let file = corpora?.appending(path: path.hasSuffix(".json") ? path : path + ".json"),
        let node = try? JSONNode(contentsOf: file)
      {
        return node
      }
    }
    throw Problem("there is no \(uri)")
  }
}
