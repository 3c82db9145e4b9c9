import Foundation
import Testing
import WinnowConfig
import WinnowCore
import WinnowEngine
import WinnowHTTP
import WinnowTestSupport

@testable import WinnowExchange

/// The item filter that the policy chooses for `GET /s`, with no socket.
struct StreamFixture {
  struct Result {
    var output: [UInt8] = []
    var report: Report
    var status = ItemBatch.Status.needsInput
  }

  /// An object with an integer `n`.
  static let item = "{type: object, required: [n], properties: {n: {type: integer}}}"

  private let policy: ResponsePolicy
  private let head: ResponseHead

  private init(_ type: String, settings: String, document: String?, isGzip: Bool = false) throws {
    let snapshot = try load(settings, document: document)
    check(
      snapshot.overview.mistakes.map(\.description) + (snapshot.overview.openAPI?.problems ?? []).map(\.description), []
    )
    let match = try #require(snapshot.match(method: "GET".utf8, path: "/s".utf8))
    policy = ResponsePolicy(match: match, mode: match.mode, limits: snapshot.settings.limits)
    head = ResponseHead(
      status: 200, headers: Headers(["Content-Type": type, "Content-Encoding": isGzip ? "gzip" : "identity"]))
  }

  init(_ type: String, each: String = item, settings: String = "", isGzip: Bool = false) throws {
    try self.init(type, settings: "routes: [{match: /s, each: \(each)}]\n\(settings)", document: nil, isGzip: isGzip)
  }

  /// `content` is what the document has under the media type.
  init(_ type: String, content: String, settings: String = "mode: mend") throws {
    let document = """
      openapi: 3.2.0
      paths: {/s: {get: {responses: {200: {content: {\(type): \(content)}}}}}}
      components:
        schemas:
          Item: \(Self.item)
          User: {properties: {pin: {writeOnly: true}}}
      """
    try self.init(type, settings: settings, document: document)
  }

  var isFiltered: Bool { if case .filterItems = policy.plan(for: head, length: nil) { true } else { false } }

  func makeFilter() throws -> ItemFilter {
    guard case .filterItems(let rules) = policy.plan(for: head, length: nil) else { throw TestFailure("not filtered") }
    return ItemFilter(rules, report: policy.report(forStreamIn: rules.options.mode), budget: MemoryBudget())
  }

  /// Without an ending, the stream stays open.
  func run(_ pieces: [[UInt8]], ending: ItemFilter.Ending? = .complete, workLimit: Int = .max) throws -> Result {
    let (items, limited, unlimited) = (try makeFilter(), Filter(workLimit: workLimit), Filter())
    var result = Result(report: Report(outcome: .unchecked))
    for (piece, ending) in pieces.map({ ($0, nil) }) + [([], ending)] {
      var batch = items.run(piece, ending: ending, with: limited, isOnLoop: true)
      while true {
        result.output += batch.output
        (result.report, result.status) = (batch.progress?.report ?? result.report, batch.status)
        guard batch.status == .hasBacklog else { break }
        batch = items.run([], ending: ending, with: unlimited, isOnLoop: false)
      }
      if result.status != .needsInput { break }
    }
    return result
  }

  /// Requires the same output and the same report however the input is split, and returns that report.
  @discardableResult
  func expect(_ input: String, _ expected: String? = nil, sourceLocation: SourceLocation = #_sourceLocation) throws
    -> Report
  {
    let (bytes, whole) = (input.bytes, try run([input.bytes]))
    check(whole.output.string, expected ?? input, sourceLocation: sourceLocation)
    let splits = (0...bytes.count).map { [Array(bytes[..<$0]), Array(bytes[$0...])] } + [bytes.map { [$0] }]
    let differing = try splits.first { pieces in
      let result = try run(pieces)
      return result.output != whole.output || result.report.full != whole.report.full || result.status != .ended
    }
    check(differing?.map(\.string), nil, sourceLocation: sourceLocation)
    return whole.report
  }
}
