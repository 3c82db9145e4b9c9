import Foundation
import Testing
import WinnowCore

@testable import WinnowEngine

/// The work budget is proportional to the body, so a verdict on these shows that the work is too.
struct LimitTests {
  /// Runs on a thread with the stack that the engine asks for.
  private func filter(_ body: String, schema: String, _ options: FilterOptions = FilterOptions()) async throws
    -> Filtered
  {
    let contract = try Contract.compile(schema)
    return await withCheckedContinuation { continuation in
      let thread = Thread { continuation.resume(returning: Filtered(body, contract, options)) }
      thread.stackSize = ProcessResources.stackSize
      thread.start()
    }
  }

  private func nested(_ depth: Int, around core: String) -> String {
    String(repeating: #"{"a":"#, count: depth) + core + String(repeating: "}", count: depth)
  }

  @Test func depthAndMemoryLimitsNameTheirSettings() async throws {
    #expect(try await filter(nested(512, around: "1"), schema: "{}").isUnchanged)
    let deep = try await filter(nested(513, around: "1"), schema: "{}").report
    #expect(deep.reason == .tooComplex && deep.issues.first?.message.contains("limits.jsonDepth") == true)
    let wide = "[" + String(repeating: "1,", count: 50_000) + "1]"
    let large = try await filter(wide, schema: "{}", FilterOptions { $0.maxMemory = 100_000 }).report
    #expect(large.reason == .tooLarge && large.issues.first?.message.contains("limits.buffered") == true)
  }

  @Test func aPatternsStackCountsAsMemory() async throws {
    let (body, schema) = ("\"" + String(repeating: "ab", count: 250_000) + "\"", #"{"pattern":"^(a|b)*$"}"#)
    #expect(try await filter(body, schema: schema).report.outcome == .valid)
    #expect(try await filter(body, schema: schema, FilterOptions { $0.maxMemory = 2 << 20 }).report.reason == .tooLarge)
  }

  @Test func unionsThatNestWithoutEndDoNotOverflowTheStack() async throws {
    let link = ##""dN":{"anyOf":[{"$ref":"#/$defs/dM"},{"minProperties":9}]},"##
    let links = (0..<200).map { link.replacing("N", with: "\($0)").replacing("M", with: "\($0 + 1)") }.joined()
    let schema = ##"{"$ref":"#/$defs/d0","$defs":{\##(links)"d200":{"properties":{"a":{"$ref":"#"}}}}}"##
    #expect(try await filter(nested(500, around: "1"), schema: schema).report.reason == .tooComplex)
  }

  @Test(arguments: [
    (
      ##"{"required":["next"],"properties":{"next":{"default":{},"x-winnow":{"onInvalid":"default"}}},"##
        + ##""patternProperties":{"^next$":{"$ref":"#"}}}"##, "{}"
    ),
    (
      ##"{"properties":{"parts":{"x-winnow":{"gather":{"part1":"part{n}"}},"items":{"$ref":"#"}}}}"##, #"{"part1":"a"}"#
    ),
  ])
  func aRemedyThatNeedsItselfDoesNotOverflowTheStack(schema: String, body: String) async throws {
    #expect(try await filter(body, schema: schema).report.reason == .tooComplex)
  }

  @Test(arguments: [#""dependentRequired":{"pN":["id"]}"#, #""if":{"required":["pN"]},"then":{"required":["id"]}"#])
  func rulesThatCombineInAMillionWaysTakeLittleMemory(rule: String) async throws {
    let properties = (0..<100).map { #""p\#($0)":{"type":"integer"}"# }.joined(separator: ",")
    let rules = (0..<20).map { "{" + rule.replacing("N", with: "\($0)") + "}" }.joined(separator: ",")
    var random = SeededGenerator(seed: 1)
    let items = (0..<1500).map { _ in
      "{" + (0..<20).filter { _ in random.pick([true, false]) }.map { #""p\#($0)":1,"# }.joined() + #""id":1}"#
    }
    let schema = #"{"items":{"properties":{\#(properties)},"allOf":[\#(rules)]}}"#
    let options = FilterOptions { $0.maxMemory = 24 << 20 }
    #expect(
      try await filter("[" + items.joined(separator: ",") + "]", schema: schema, options).report.outcome == .valid)
  }

  @Test func uniqueListsThatNestHashEachValueOnce() async throws {
    let leaf = "\"" + String(repeating: "x", count: 1_300_000) + "\""
    let body = String(repeating: "[0,", count: 300) + leaf + String(repeating: "]", count: 300)
    let options = FilterOptions { $0.maxMemory = 1 << 20 }
    let filtered = try await filter(body, schema: ##"{"uniqueItems":true,"items":{"$ref":"#"}}"##, options)
    #expect(filtered.report.outcome == .valid)
  }

  @Test func filtersShareOneMemoryBudget() {
    let (budget, body) = (MemoryBudget(), Array(("[" + String(repeating: "0,", count: 100_000) + "0]").utf8))
    let claims = (0..<2).map { _ in MemoryClaim(on: budget, limit: 6 << 20) }
    let reasons = claims.map {
      Filter().run(body, contract: nil, options: FilterOptions(), memory: MemoryShare($0, prepaid: 0)).report.reason
    }
    #expect(reasons == [.noContract, .tooLarge])
  }

  @Test func listsThatLoseTooManyReferencesDoNotRescanTheLog() async throws {
    let lists = (0..<5000).map { _ in #"{"l":[{},"gone","a"]}"# }.joined(separator: ",")
    let list = #"{"items":{"type":"string","x-winnow":{"references":{"in":"/ids/*"}}},"x-winnow":{"maxRejected":1}}"#
    let schema = #"{"properties":{"all":{"items":{"properties":{"l":\#(list)}}}}}"#
    let filtered = try await filter(#"{"ids":["a"],"all":[\#(lists)]}"#, schema: schema)
    #expect(filtered.report.outcome == .repaired && filtered.report.repaired == 5000)
  }

  @Test(arguments: [
    #"{"items":{"if":{"required":["to"]},"then":LINK}}"#, #"{"if":{"type":"array"},"then":{"items":LINK}}"#,
    #"{"items":{"anyOf":[LINK,{"required":["none"]}]}}"#, #"{"items":{"if":LINK,"else":false}}"#,
    #"{"items":{"if":{"not":LINK},"then":false}}"#,
  ])
  func aChainUnderAChoiceFallsInOneGo(schema: String) async throws {
    let items = (0..<2000).map { #"{"id":\#($0),"to":\#($0 + 1)}"# }.joined(separator: ",")
    let link = #"{"required":["to"],"properties":{"to":{"x-winnow":{"references":{"in":"/*/id"}}}}}"#
    let filtered = try await filter(#"[\#(items),{"id":"a","to":"a"}]"#, schema: schema.replacing("LINK", with: link))
    #expect(filtered.output == #"[{"id":"a","to":"a"}]"# && filtered.report.rejected == 2000)
  }

  @Test func aListThatKeepsGettingItsItemsBackEnds() async throws {
    let link = #"{"required":["to"],"properties":{"to":{"x-winnow":{"references":{"in":"/*/id"}}}}}"#
    let body = "[" + (0..<9).map { #"{"id":\#($0),"to":\#($0 + 1)}"# }.joined(separator: ",") + "]"
    let filtered = try await filter(body, schema: #"{"items":\#(link)}"#, FilterOptions { $0.mode = .mend })
    #expect(filtered.output == body && filtered.report.outcome == .invalid)
  }

  @Test func recursiveUnionsAreRepairedAtDepth() async throws {
    let depth = 500
    let branch = ##"{"type":"object","properties":{"a":{"$ref":"#"},"n":{"type":"integer"}},"required":[NAME]}"##
    let branches = [#""a","b""#, #""a""#, ""].map { branch.replacingOccurrences(of: "NAME", with: $0) }
    let schema = #"{"anyOf":[\#(branches.joined(separator: ","))]}"#
    let filtered = try await filter(nested(depth, around: #"{"n":"1"}"#), schema: schema)
    #expect(filtered.output == nested(depth, around: #"{"n":1}"#))
  }

  @Test(arguments: [
    ##"{"items":{"$ref":"#"},"contains":{"$ref":"#"}}"##,
    ##"{"items":{"$ref":"#"},"not":{"items":{"not":{"$ref":"#"}},"type":"array"}}"##,
    ##"{"anyOf":[{"type":"null"},{"type":"array","items":{"$ref":"#"},"contains":{"$ref":"#"}}]}"##,
  ])
  func aRecursiveTestWalksEachLevelOnce(schema: String) async throws {
    let body = String(repeating: "[", count: 500) + "null" + String(repeating: "]", count: 500)
    #expect(try await filter(body, schema: schema).report.outcome == .valid)
  }

  @Test func aLongChainOfReferencesFallsInOneGo() async throws {
    let items = (0..<10_000).map { #"{"id":\#($0),"to":\#($0 + 1)}"# }.joined(separator: ",")
    let schema = #"{"items":{"required":["to"],"properties":{"to":{"x-winnow":{"references":{"in":"/*/id"}}}}}}"#
    let filtered = try await filter(#"[\#(items),{"id":"a","to":"a"}]"#, schema: schema)
    #expect(filtered.output == #"[{"id":"a","to":"a"}]"# && filtered.report.rejected == 10_000)
  }

  @Test func aChainThatFallsThroughMinItemsNeedsNoPassForEachLink() async throws {
    let items = (0..<3000).map { #"{"id":"\#($0)","needs":["\#($0 + 1)"]}"# }.joined(separator: ",")
    let needs = #"{"minItems":1,"items":{"x-winnow":{"references":{"in":"/*/id"}}}}"#
    let schema = #"{"items":{"required":["needs"],"properties":{"needs":\#(needs)}},"x-winnow":{"maxRejected":"100%"}}"#
    #expect(try await filter("[\(items)]", schema: schema).output == "[]")
  }

  @Test func manyConditionsAndManyConstantsAreOrdinary() async throws {
    let conditions = (0..<150).map { #"{"if":{"properties":{"t":{"const":\#($0)}}},"then":{"required":["v\#($0)"]}}"# }
    let items = (0..<150).map { #"{"t":\#($0),"v\#($0)":1}"# }.joined(separator: ",")
    #expect(
      try await filter("[\(items)]", schema: #"{"items":{"allOf":[\#(conditions.joined(separator: ","))]}}"#)
        .isUnchanged)
    let constants = (0..<1000).map { #"{"const":\#($0)}"# }.joined(separator: ",")
    let sevens = "[" + String(repeating: "7,", count: 100_000) + "7]"
    #expect(try await filter(sevens, schema: #"{"items":{"oneOf":[\#(constants)]}}"#).isUnchanged)
  }

  @Test func secretsAreFoundInARecursiveTupleOnce() async throws {
    let schema = ##"{"prefixItems":[{"$ref":"#"}],"items":{"$ref":"#"},"properties":{"p":{"format":"password"}}}"##
    let body = String(repeating: "[", count: 60) + #""\u202e""# + String(repeating: "]", count: 60)
    #expect(try await filter(body, schema: schema).report.outcome == .repaired)
  }

  @Test func enormousNumbersAreComparedWithoutBeingExpanded() async throws {
    let long = "1" + String(repeating: "0", count: 100_000)
    let schema = #"{"uniqueItems":true,"items":{"multipleOf":0.5,"minimum":1e99}}"#
    let kept = "\(long),1e99999999999999999999,1e99999999999999999998"
    let filtered = try await filter("[\(kept),1e100000,\(long).1,1e-99999999999999999999]", schema: schema)
    #expect(filtered.output == "[\(kept)]")
  }

  @Test func aBacktrackingPatternExhaustsTheBudget() async throws {
    let body = "\"" + String(repeating: "a", count: 60) + "!\""
    let filtered = try await filter(body, schema: #"{"pattern":"^(a+)+$"}"#)
    #expect(filtered.output == nil && filtered.report.reason == .tooComplex)
  }

  @Test func aFilterWithAWorkLimitSaysWhenItGaveUp() throws {
    let (filter, contract) = (Filter(workLimit: 100_000), try Contract.compile(#"{"pattern":"^(a+)+$"}"#))
    let gaveUp = [16, 2].map { length in
      _ = filter.run(
        Array("\"\(String(repeating: "a", count: length))!\"".utf8), contract: contract, options: FilterOptions())
      return filter.gaveUp
    }
    #expect(gaveUp == [true, false])
  }

  @Test func repairsThatGoInCirclesFail() async throws {
    let schema = #"{"if":{"type":"string"},"then":{"type":"integer"},"else":{"type":"string"}}"#
    #expect(try await filter(#"{"a":"1"}"#, schema: #"{"properties":{"a":\#(schema)}}"#).output == "{}")
  }
}
