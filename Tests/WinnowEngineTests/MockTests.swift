import Testing
import WinnowContracts
import WinnowTestSupport

@testable import WinnowEngine
@testable import WinnowMocks

struct MockTests {
  private let filter = Filter()

  private func mock(_ schema: String) throws -> String { try Mock(under: .compile(schema), filter: filter).body().text }

  private func vary(_ body: String, _ names: Variation.Name..., under schema: String? = nil) throws -> JSONNode {
    let varied = try #require(Variation(names)).apply(
      to: JSONNode(text: body), under: schema.map(Contract.compile), filter: filter, limit: 1 << 20)
    return try JSONNode(json: varied, file: "")
  }

  @Test func mocksAndVariationsAreValidUnderRandomContracts() throws {
    var (possible, made, changed) = (0, 0, Set<Variation.Name>())
    for seed in UInt64(0)..<400 {
      var generator = ContractGenerator(seed: seed, extensions: seed % 2 == 0 ? .text : .all)
      let schema = try JSONNode(text: generator.contract())
      guard let contract = try? Contract.compile(schema) else { continue }
      func isValid(_ body: [UInt8]) -> Bool { !Filtered(bytes: body, contract, .validating).report.hasFaults }
      let mock = try? Mock(under: contract, filter: filter).body()
      let samples = try (0..<8).map { _ in try JSONNode(text: generator.document(for: schema, in: schema)) }.filter {
        isValid($0.serialized)
      }
      if !samples.isEmpty { (possible, made) = (possible + 1, made + (mock == nil ? 0 : 1)) }
      for body in samples.prefix(2) + [mock].compactMap(\.self) {
        check(isValid(body.serialized), true, "seed \(seed): \(body.text)")
        for name in Variation.Name.allCases where name != .unknown {
          let varied = try #require(Variation([name])).apply(to: body, under: contract, filter: filter, limit: 1 << 24)
          check(isValid(varied), true, "seed \(seed), \(name): \(body.text) under \(schema.text)")
          if varied != body.serialized { changed.insert(name) }
        }
      }
    }
    check(changed.count, 6)
    check(made * 100 >= possible * 95, true, "\(made) of \(possible)")
  }

  @Test(
    arguments: [
      #"{"type":"string","pattern":"^[A-Z]{2}-\\d{4}(-[a-f]+)?$"}"#,
      #"{"type":"string","pattern":"^cus_","minLength":18}"#,
      #"{"type":"string","pattern":"^(?=.*\\d)(?=.*[A-Z])\\w{8,}$"}"#, #"{"type":"string","pattern":"^\\p{Greek}+$"}"#,
      #"{"type":"number","exclusiveMinimum":0,"exclusiveMaximum":0.01}"#,
      #"{"type":"integer","minimum":1000,"multipleOf":7}"#,
      #"{"type":"number","multipleOf":0.01,"maximum":-5}"#, #"{"type":"integer","minimum":9007199254740993}"#,
      #"{"type":"array","minItems":5,"uniqueItems":true,"items":{"type":"string","maxLength":2}}"#,
      #"{"type":"array","contains":{"const":9},"items":{"type":"integer"}}"#, #"{"type":"object","minProperties":2}"#,
      #"{"format":"email","pattern":"@acme\\.example$"}"#, #"{"format":"date-time","pattern":"\\.\\d{3}Z$"}"#,
      #"{"pattern":"^[A-Z]{2}\\d+$","minLength":10,"maxLength":10}"#,
      #"{"minItems":10,"uniqueItems":true,"items":{"type":"integer","minimum":1,"maximum":10}}"#,
      #"{"required":["a","b"],"properties":{"a":{"type":"integer"},"b":{"type":"integer"}},"x-winnow":{"assert":["self.a < self.b"]}}"#,
      #"{"required":["k"],"properties":{"k":{"enum":["a"]}},"if":{"properties":{"k":{"const":"a"}}},"then":{"required":["x"]}}"#,
      ##"{"type":"object","required":["next"],"properties":{"next":{"anyOf":[{"$ref":"#"},{"type":"null"}]}}}"##,
    ] + Format.allCases.map { #"{"type":"string","format":"\#($0.rawValue)"}"# })
  func aMockMeets(schema: String) throws {
    check(Filtered(try mock(schema), try .compile(schema), .validating).report.outcome, .valid)
  }

  @Test func aMockHasOptionalMembersDifferentIDsAndAnEnd() throws {
    let schema =
      ##"{"items":{"properties":{"id":{"type":"string","example":"b09"},"on":{"type":"boolean"},"more":{"$ref":"#"}}}}"##
    check(
      try mock(schema),
      #"[{"id":"b09","on":true,"more":[]},{"id":"b10","on":false,"more":[]},{"id":"b11","on":true,"more":[]}]"#)
  }

  @Test(arguments: [
    (#"{"required":["a"],"properties":{"a":{"type":"string","minLength":3,"maxLength":2}}}"#, "maxLength at /a"),
    (##"{"type":"object","required":["a"],"properties":{"a":{"$ref":"#"}}}"##, "required at /a/a/a/a"),
  ])
  func whatCannotBeMetIsNamed(schema: String, rule: String) throws {
    check(#expect(throws: Problem.self) { try mock(schema) }?.message, contains: rule)
  }

  @Test func eachVariationDoesWhatItsNameSays() throws {
    let schema = """
      {"required":["id","tags"],"properties":{"id":{"type":"string"},"title":{"type":["string","null"],"maxLength":12},
      "tier":{"enum":["A","B"]},"tags":{"minItems":1,"maxItems":3,"items":{"type":"integer"}}}}
      """
    let body = #"{"id":"a b","title":"Emma","tier":"A","tags":[1,2]}"#
    check(try vary(body, .empty, under: schema).text, body.replacing("1,2", with: "1"))
    check(try vary(body, .many, under: schema).text, body.replacing("1,2", with: "1,2,1"))
    check(try vary(body, .nulls, under: schema).text, body.replacing(#""Emma""#, with: "null"))
    check(try vary(body, .minimal, under: schema).text, #"{"id":"a b","tags":[1,2]}"#)
    check(try vary(body, .long, under: schema).text, body.replacing("Emma", with: "Emma and so."))
    check(try vary(body, .scripts, under: schema)["title"]?.string, "مرحبا 你好 🎉")
    check(try vary(body, .unknown, under: schema).text, body.replacing(#""A""#, with: #""UNLISTED""#))
  }

  @Test func withoutAContractOnlyFreeTextGrows() throws {
    let body =
      #"{"userId":"x","status":"open","a":"https://a.example","b":"2030-01-02 03:04:05","c":"a@b.example","d":"IN_USE","e":"1.5","f":"Emma"}"#
    let (before, after) = try (JSONNode(text: body), vary(body, .long))
    check(after.members?.filter { $0.value.string != before[$0.key]?.string }.map(\.key), ["f"])
    check(after["f"]?.string?.count, 300)
  }

  @Test(arguments: [
    (#"{"id":7,"tags":[1]}"#, #"{"id":2146999902,"tags":[1]}"#),
    (#"{"node":{"id":"7"}}"#, #"{"node":{"id":"2146999902"}}"#),
    (#"{"idMeal":"m1"}"#, #"{"idMeal":"m199999098"}"#),
    (#"{"_id":"507f1f77bcf86cd799439011"}"#, #"{"_id":"507f1f77bcf86cd799999098"}"#),
  ])
  func manyInventsIDsThatNoRecordHas(item: String, last: String) throws {
    let items = try vary(#"{"data":[\#(item)]}"#, .many)["data"]?.items?.map(\.text) ?? []
    check([items.first, items.last], [item, last])
    check(Set(items).count, 100)
  }

  @Test func aMockTakesOneBranchOfAnOpenAPIUnion() throws {
    let schema = #"{"properties":{"a":{"const":1},"b":{"const":2}},"oneOf":[{"required":["a"]},{"required":["b"]}]}"#
    check(try Mock(under: .compile(asOpenAPI: JSONNode(text: schema)), filter: filter).body().text, #"{"a":1}"#)
  }

  @Test func aKeyThatCannotDifferShortensNoList() throws {
    let schema = #"{"items":{"properties":{"user_id":{"const":7}}}}"#
    check(try [JSONNode(text: mock(schema)), vary(mock(schema), .many, under: schema)].map(\.items?.count), [3, 100])
  }

  @Test func anAnswerCannotGrowPastTheLimit() throws {
    #expect(throws: Problem.self) { try vary(#"["\#(String(repeating: "x", count: 20_000))"]"#, .many) }
  }
}
