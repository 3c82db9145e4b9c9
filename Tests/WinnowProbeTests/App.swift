import Foundation
import WinnowContracts
import WinnowEngine

@testable import WinnowProbe

/// One model with its decoder, and the contract that the probe learns from them.
struct App<Model: Decodable> {
  let decoder: JSONDecoder
  let document: [UInt8]
  private let contract: Contract
  private let filter = Filter()

  init(
    _ model: Model.Type, dates: JSONDecoder.DateDecodingStrategy = .custom(wholeSeconds), standIns: [any Decodable] = []
  ) throws {
    decoder = JSONDecoder()
    (decoder.keyDecodingStrategy, decoder.dateDecodingStrategy) = (.convertFromSnakeCase, dates)
    let file = FileManager.default.temporaryDirectory.appending(path: "winnow-test-\(UUID()).json")
    defer { try? FileManager.default.removeItem(at: file) }
    try Winnow.write(to: file, decoder: decoder, routes: ["GET /x": model], standIns: standIns)
    document = try Array(Data(contentsOf: file))
    let root = try JSONNode(json: document, file: "app.json")
    contract = try SchemaCompiler(openAPI: true) { _ in root }
      .contract(at: "file:///app.json#/paths/~1x/get/responses/2XX/content/application~1json/schema")
  }

  func decodes(_ body: [UInt8]) -> Bool { (try? decoder.decode(Model.self, from: Data(body))) != nil }

  /// What leaves, unless the body is refused.
  func filtered(_ body: [UInt8]) -> (body: [UInt8]?, report: Report) {
    let result = filter.run(body, contract: contract, options: FilterOptions())
    return switch result.body {
    case .unchanged: (body, result.report)
    case .changed(let bytes): (bytes, result.report)
    case .refused: (nil, result.report)
    }
  }

  func output(_ body: String) -> String? { filtered(body.bytes).body?.string }
}

/// As `.iso8601` is on iOS 15: a zone, and no fraction.
@Sendable func wholeSeconds(_ decoder: any Decoder) throws -> Date {
  guard try String(from: decoder).wholeMatch(of: /\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(Z|[+-]\d\d:\d\d)/) != nil else {
    throw CocoaError(.coderValueNotFound)
  }
  return .distantPast
}
