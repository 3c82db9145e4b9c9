import Foundation
import Testing
import WinnowCore

@testable import WinnowEngine

/// The five guarantees, over generated contracts and damaged documents.
struct GuaranteeTests {
  private static let environment = ProcessInfo.processInfo.environment

  /// `WINNOW_TEST_CONTRACTS` asks for more; `WINNOW_TEST_DUMP` names a file for the cases, for another validator.
  @Test func guaranteesHold() throws {
    let filter = Filter()
    let options = FilterOptions { ($0.dates.zone, $0.dates.epoch) = (DateRules.Zone("UTC"), .seconds) }
    var dump: [UInt8] = []
    var outcomes: [Report.Outcome: Int] = [:]
    for seed in 0..<(Self.environment["WINNOW_TEST_CONTRACTS"].flatMap(UInt64.init) ?? 400) {
      var generator = ContractGenerator(seed: seed)
      let schema = try JSONNode(text: generator.contract())
      // Some generated defaults fail their own schemas.
      guard let contract = try? Contract.compile(schema) else { continue }
      for _ in 0..<12 {
        let body = generator.document(for: schema, in: schema)
        let result = filter.run(Array(body.utf8), contract: contract, options: options)
        let filtered = Filtered(input: Array(body.utf8), result: result)
        outcomes[filtered.report.outcome, default: 0] += 1
        if let broken = try brokenGuarantee(filtered, contract, filter) {
          Issue.record(
            "not \(broken), seed \(seed)\n\(schema.text)\n\(body)\n\(filtered.output ?? "")\n\(filtered.issues)")
        }
        // What a contract has learnt from earlier bodies must make no difference.
        let fresh = Filtered(body, try Contract.compile(schema), options)
        #expect(fresh.bytes == filtered.bytes && fresh.report.full == filtered.report.full, "\(schema.text)\n\(body)")
        let output = try filtered.output.map { try JSONNode(text: $0) }
        dump +=
          JSONNode.object(["schema": schema, "input": try JSONNode(text: body), "output": output]).serialized + [
            .newline
          ]
      }
    }
    #expect([.valid, .repaired, .invalid].allSatisfy { outcomes[$0, default: 0] > 300 }, "\(outcomes)")
    if let path = Self.environment["WINNOW_TEST_DUMP"] { try Data(dump).write(to: URL(filePath: path)) }
  }

  private func brokenGuarantee(_ filtered: Filtered, _ contract: Contract, _ filter: Filter) throws -> String? {
    guard let output = filtered.bytes else { return filtered.report.hasFaults ? nil : "accounted for" }
    if filter.run(output, contract: contract, options: FilterOptions()).report.hasIssues { return "stable" }
    if Filter().holds(try JSONNode(json: output, file: "").serialized, under: contract.root, in: contract) != true {
      return "sound"
    }
    guard filtered.report.hasIssues else { return filtered.isUnchanged ? nil : "faithful" }
    let (before, after) = (try JSONNode(json: filtered.input, file: ""), try JSONNode(json: output, file: ""))
    return Derivation(issues: Array(filtered.report.issues)).explains(after, from: before, at: "")
      ? nil : "faithful, accounted for and free of invention"
  }

  @Test func exactlyTheBooksWithAFatalDefectAreRejected() throws {
    let contract = try Contract.compile(
      JSONNode(contentsOf: Shared.checkout.appending(path: "Benchmarks/books.schema.json")))
    let fatal = [
      ("id", nil), ("id", #""""#), ("id", #""b0""#), ("title", nil), ("title", #"" \u200b ""#), ("title", "null"),
      ("title", "\"\(String(repeating: "x", count: 301))\""), ("totalCopies", "-1"), ("totalCopies", #""many""#),
      ("availableCopies", "99"), ("availableCopies", nil),
    ]
    let mendable: [(String, String?)] = [
      ("title", #""Pay\u202e  slip""#), ("subtitle", #"" ""#), ("isbn", #""9780306406158""#), ("rating", "7"),
      ("pages", "0"), ("pages", #""12""#), ("coverURL", #""http://other.example/""#),
    ]
    var random = SeededGenerator(seed: 1)
    var survivors: [String] = []
    let books = (0..<1000).map { index -> String in
      var book = ["id": #""b\#(index)""#, "title": #""A title""#, "totalCopies": "3", "availableCopies": "2"]
      for _ in 0..<random.pick([0, 0, 1, 2]) {
        let (name, value) = random.pick(mendable)
        book[name] = value
      }
      if index > 0, random.pick([true, false, false]) {
        let (name, value) = random.pick(fatal)
        book[name] = value
      } else {
        survivors.append("b\(index)")
      }
      return "{" + book.sorted { $0.key < $1.key }.map { #""\#($0)":\#($1)"# }.joined(separator: ",") + "}"
    }
    let filtered = Filtered("[" + books.joined(separator: ",") + "]", contract)
    #expect(try JSONNode(json: filtered.bytes ?? [], file: "").items?.compactMap { $0["id"]?.string } == survivors)
    #expect(filtered.report.rejected == 1000 - survivors.count)
  }
}
