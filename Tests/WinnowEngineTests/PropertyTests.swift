import Foundation
import Testing

@testable import WinnowEngine

/// What must hold of any body under any contract, whatever rules it has.
struct PropertyTests {
  private struct Sample {
    let contract: Contract
    let body: String
    let account: Comment
  }

  private static let zone = DateRules.Zone("Europe/Oslo")

  /// `WINNOW_TEST_CONTRACTS` asks for more.
  private func samples(_ extensions: ContractGenerator.Extensions) throws -> [Sample] {
    let count = ProcessInfo.processInfo.environment["WINNOW_TEST_CONTRACTS"].flatMap(UInt64.init) ?? 250
    return try (0..<count).flatMap { seed -> [Sample] in
      var generator = ContractGenerator(seed: seed, extensions: extensions)
      let schema = try JSONNode(text: generator.contract())
      // Some generated defaults fail their own schemas, and some source keys clash.
      guard let contract = try? seed % 2 == 0 ? Contract.compile(schema) : .compile(asOpenAPI: schema) else {
        return []
      }
      return (0..<10).map { _ in
        let body = generator.document(for: schema, in: schema)
        return Sample(contract: contract, body: body, account: "seed \(seed)\n\(schema.text)\n\(body)")
      }
    }
  }

  private func filter(_ body: String, _ contract: Contract, _ mode: Mode, _ filter: Filter) -> Filtered {
    let bytes = Array(body.utf8)
    var options = FilterOptions { $0.mode = mode }
    (options.dates.zone, options.dates.epoch) = (Self.zone, .seconds)
    return Filtered(input: bytes, result: filter.run(bytes, contract: contract, options: options))
  }

  @Test func mendKeepsEverythingAndSaysWhetherItIsValid() throws {
    let engine = Filter()
    var outcomes: [Report.Outcome: Int] = [:]
    for sample in try samples(.text) {
      let mended = filter(sample.body, sample.contract, .mend, engine)
      let output = try #require(mended.output, sample.account)
      let (before, after) = (try JSONNode(text: sample.body), try JSONNode(text: output))
      #expect(after.outline == before.outline, sample.account)
      let again = filter(output, sample.contract, .mend, engine)
      #expect(again.output == output && again.report.kept == mended.report.kept, sample.account)
      let holds = engine.holds(after.serialized, under: sample.contract.root, in: sample.contract)
      #expect((mended.report.outcome == .invalid) == (holds == false), sample.account)
      #expect((mended.report.outcome == .invalid) == (mended.report.kept > 0), sample.account)
      outcomes[mended.report.outcome, default: 0] += 1
    }
    #expect([.valid, .repaired, .invalid].allSatisfy { outcomes[$0, default: 0] > 50 }, "\(outcomes)")
  }

  @Test func cleanChangesOnlyTextThatDeceives() throws {
    let engine = Filter()
    // What `mend` or `strict` would change, in values, in keys and between them.
    let damages = [
      (#""xy""#, #""x\u200by""#), (#""x""#, #""\u0001x""#), (#""y""#, "\"y\n\""), ("null", "NaN"), (#""z""#, #""a""#),
      (#""b""#, #""b\ufeff""#), (#"" X""#, #""\ud800""#), (": ", " : "), (#"x\u202e"#, #"\ud800\/\u202e\u200b"#),
    ]
    var (random, changed) = (SeededGenerator(seed: 3), 0)
    for sample in try samples(.all) where !sample.body.contains(/"[\[{]/) {
      let body = damages.reduce(random.pick(["", " ", "\u{FEFF}"]) + sample.body) { body, damage in
        random.pick([true, false]) ? body.replacing(damage.0, with: damage.1) : body
      }
      let harmless = body.replacing(#"\u202e"#, with: "")
      #expect(filter(harmless, sample.contract, .clean, engine).isUnchanged, "\(sample.account)\n\(body)")
      // A contract may spare some of the overrides.
      let cleaned = filter(body, sample.contract, .clean, engine)
      let (before, after) = (body.ranges(of: #"\u202e"#).count, cleaned.output?.ranges(of: #"\u202e"#).count ?? 0)
      #expect(cleaned.output?.replacing(#"\u202e"#, with: "") == harmless, "\(sample.account)\n\(body)")
      #expect(cleaned.report.sanitized == before - after, "\(sample.account)\n\(body)")
      #expect(cleaned.report.rejected + cleaned.report.repaired == 0, "\(sample.account)\n\(body)")
      changed += before - after
    }
    #expect(changed > 20)
  }

  @Test(arguments: [Mode.repair, .mend]) func whatLeavesNeedsNoMoreRepair(mode: Mode) throws {
    let engine = Filter()
    for sample in try samples(.all) {
      let filtered = filter(sample.body, sample.contract, mode, engine)
      guard let output = filtered.output else {
        #expect(mode == .repair && filtered.report.hasFaults, sample.account)
        continue
      }
      let again = filter(output, sample.contract, mode, engine)
      #expect(again.output == output, sample.account)
      #expect((again.report.outcome == .invalid) == (filtered.report.outcome == .invalid), sample.account)
    }
  }

  @Test(arguments: [Mode.repair, .mend]) func nearlyJSONEndsAsTheJSONThatItMeans(mode: Mode) throws {
    let (engine, guardLine) = (Filter(), ")]}',\n")
    func value(_ text: String?) throws -> String? { try text.map { try JSONNode(text: $0).text } }
    // A string that holds JSON would be damaged inside.
    for sample in try samples(.text) where !sample.body.contains(/"[\[{]/) {
      let meant = filter(sample.body.replacing(#""xy""#, with: #""x\ny""#), sample.contract, mode, engine).output
      let body = sample.body.replacing(#""xy""#, with: "\"x\ny\"").replacing("null", with: "NaN")
      let guarded = filter(guardLine + body, sample.contract, mode, engine).output
      #expect(guarded?.hasPrefix(guardLine) != false, sample.account)
      #expect(try value(guarded.map { String($0.dropFirst(guardLine.count)) }) == value(meant), sample.account)
      guard mode == .repair, meant?.contains(/^[\[{]/) == true, body.contains(/^[\[{]/) else { continue }
      #expect(
        try value(filter("Warning: x\n" + body, sample.contract, mode, engine).output) == value(meant), sample.account)
    }
  }

  @Test(arguments: [Mode.repair, .mend]) func aFormatForDatesChangesOnlyTheirSpelling(mode: Mode) throws {
    let engine = Filter()
    let (time, cut) = ("04:05:06.5+01:00", "04:05:06+01:00")
    var respelled = 0
    for sample in try samples(.all) where sample.body.contains(time) {
      let plain = Filtered(sample.body, sample.contract, FilterOptions { $0.mode = mode })
      let options = FilterOptions { ($0.mode, $0.dates.format) = (mode, .seconds) }
      let spelled = Filtered(
        input: plain.input, result: engine.run(plain.input, contract: sample.contract, options: options))
      let values = try [plain, spelled].map {
        try $0.output.map { try JSONNode(text: $0).text.replacing(time, with: cut) }
      }
      #expect(values[0] == values[1] && spelled.issues == plain.issues, sample.account)
      if spelled.output != plain.output { respelled += 1 }
    }
    #expect(respelled > 5)
  }

  @Test(arguments: [Mode.repair, .mend, .clean]) func noShortcutChangesAResult(mode: Mode) throws {
    let engines = [Shortcuts.none, .usual, .eager].map { shortcuts in
      let engine = Filter()
      engine.shortcuts = shortcuts
      return engine
    }
    for sample in try samples(.all) {
      let results = engines.map { filter(sample.body, sample.contract, mode, $0) }
      for result in results.dropFirst() {
        #expect(result.output == results[0].output, sample.account)
        #expect(result.issues.sorted() == results[0].issues.sorted(), sample.account)
      }
    }
  }
}

extension JSONNode {
  /// Its members and items, without their values. An empty container has none, as a scalar has.
  fileprivate var outline: String {
    let children = members?.map { "\($0.key):\($0.value.outline)" } ?? items?.map(\.outline) ?? []
    return "(" + children.joined(separator: ",") + ")"
  }
}
