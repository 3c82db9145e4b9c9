import Foundation
import Testing
import WinnowContracts

@testable import WinnowEngine

extension JSONNode {
  convenience init(text: String) throws { try self.init(json: Array(text.utf8), file: "schema.json") }

  convenience init(contentsOf url: URL) throws {
    try self.init(json: [UInt8](try Data(contentsOf: url)), file: url.lastPathComponent)
  }

  /// Compact, and exact about order and the spelling of numbers.
  var text: String { String(decoding: serialized, as: UTF8.self) }
}

extension Contract {
  static func compile(_ schema: JSONNode, assertsFormats: Bool = true) throws(Problems) -> Contract {
    let compiler = SchemaCompiler(assertsFormats: assertsFormats) { uri throws(Problem) in
      throw Problem("there is no \(uri)")
    }
    return try compiler.contract(schema, in: "file:///schema.json")
  }

  /// Reads a bare schema as an OpenAPI document's would be read.
  static func compile(asOpenAPI schema: JSONNode) throws(Problems) -> Contract {
    try SchemaCompiler(openAPI: true) { _ in schema }.contract(at: "file:///schema.json")
  }

  static func compile(_ schema: String) throws -> Contract { try compile(try JSONNode(text: schema)) }

  /// The contract of the schema named `Root` among an OpenAPI document's schemas.
  static func compile(openAPI version: String, schemas: String) throws -> Contract {
    let document = try JSONNode(text: #"{"openapi":"\#(version)","components":{"schemas":\#(schemas)}}"#)
    return try SchemaCompiler { _ in document }.contract(at: "file:///api.json#/components/schemas/Root")
  }
}

/// A body, and what the engine made of it.
struct Filtered {
  let input: [UInt8]
  let result: FilterResult
}

extension Filtered {
  init(bytes: [UInt8], _ contract: Contract?, _ options: FilterOptions = FilterOptions()) {
    self.init(input: bytes, result: Filter().run(bytes, contract: contract, options: options))
  }

  init(_ body: String, _ contract: Contract?, _ options: FilterOptions = FilterOptions()) {
    self.init(bytes: Array(body.utf8), contract, options)
  }

  init(_ body: String, schema: String, _ options: FilterOptions = FilterOptions()) throws {
    self.init(body, try .compile(schema), options)
  }

  var report: Report { result.report }
  var isUnchanged: Bool { if case .unchanged = result.body { true } else { false } }

  var bytes: [UInt8]? {
    switch result.body {
    case .unchanged: input
    case .changed(let bytes): bytes
    case .refused: nil
    }
  }

  var output: String? { bytes.map { String(decoding: $0, as: UTF8.self) } }

  /// Each as `path rule action`.
  var issues: [String] { report.issues.map { "\($0.path) \($0.rule) \($0.action.rawValue)" } }
}

extension FilterOptions {
  init(_ configure: (inout FilterOptions) -> Void) {
    self.init()
    configure(&self)
  }

  init(tolerating names: [String]) {
    self.init { for tolerance in names.compactMap(Tolerance.init(name:)) { $0.tolerate.formUnion(tolerance) } }
  }

  static let strict = FilterOptions { $0.text = .strict }

  /// Judges a body as a plain validator does.
  static let validating = FilterOptions { ($0.mode, $0.text) = (.report, .raw) }
}

/// A body under a schema, with the exact output and issues that it must give. A nil output is a refusal.
struct Example: Sendable, CustomTestStringConvertible {
  let testDescription: String
  let schema: String
  let input: String
  let output: String?
  let issues: [String]

  init(_ why: String, _ schema: String, _ input: String, _ output: String?, _ issues: String...) {
    (testDescription, self.schema, self.input, self.output, self.issues) = (why, schema, input, output, issues)
  }

  func check(_ contract: Contract? = nil, options: FilterOptions = FilterOptions()) throws {
    let filtered = Filtered(input, try contract ?? .compile(schema), options)
    #expect(filtered.output == output)
    #expect(filtered.issues.sorted() == issues.sorted())
  }
}
