import Foundation
import Testing
import WinnowEngine
import WinnowTestSupport

@testable import WinnowConfig

/// What public APIs have answered, under the documents that they publish and with default settings.
@Suite(.needsShared) struct RecordingTests {
  @Test(arguments: ["corpora/responses", "corpora/more/responses"])
  func noneIsRefusedOrLosesAValue(folder: String) throws {
    func read(_ name: String) throws -> [UInt8] { try [UInt8](contentsOf: Shared.url("\(folder)/\(name)")) }
    let pairs = try #require(try JSONNode(json: read("pairs.json"), file: "pairs.json").items)
    try #require(!pairs.isEmpty)
    for (document, pairs) in Dictionary(grouping: pairs, by: { $0["openapi"]?.string ?? "" }) {
      let snapshot = try load("openapi: '\(Shared.url("\(folder)/\(document)").standardized.path)'")
      for pair in pairs {
        let (name, status) = (pair["response"]?.string ?? "", pair["status"]?.number.flatMap { Int($0) } ?? 200)
        let request = "\(pair["method"]?.string ?? "") \(pair["path"]?.string?.prefix { $0 != "?" } ?? "")"
        let match = try #require(snapshot.match(request), "\(request)")
        let contract = match.expectation(status: status, mediaType: "application/json".utf8).contract
        let body = try read(name)
        switch Filter().run(body, contract: contract, options: match.options(forStatus: status)).body {
        case .unchanged: break
        case .refused: Issue.record("\(name) is refused")
        case .changed(let output):
          let isKept = try JSONNode(json: body, file: name).isKept(in: JSONNode(json: output, file: name))
          #expect(isKept, "\(name)")
        }
      }
    }
  }
}

extension JSONNode {
  /// A string may lose characters that nobody sees, and a null may become an empty list.
  fileprivate func isKept(in after: JSONNode) -> Bool {
    if let members, let others = after.members {
      return members.elementsEqual(others) { $0.key == $1.key && $0.value.isKept(in: $1.value) }
    }
    if let items, let others = after.items { return items.elementsEqual(others) { $0.isKept(in: $1) } }
    if let visible, let other = after.visible { return visible == other }
    return serialized == after.serialized || isNull && after.items?.isEmpty == true
  }

  private var visible: [Unicode.Scalar]? {
    string.map { Array($0.unicodeScalars).filter { !$0.properties.isDefaultIgnorableCodePoint } }
  }
}
