import Testing

@testable import WinnowEngine

/// What one item teaches a shape about its choices must not mislead it about the next.
struct ChoiceShortcutTests {
  private static let branches = """
    [{"properties":{"k":{"const":"a"},"n":{"type":"integer"}},"required":["n"]},
     {"properties":{"k":{"const":"b"},"v":{"const":"a"},"n":{"type":"string"}}}]
    """

  private static let items = [
    #"{"k":"a","n":1}"#, #"{"n":"1","k":"a"}"#, #"{"k":"a"}"#, #"{"k":"b","v":"a","n":"x"}"#, #"{"k":"b","v":"b"}"#,
    #"{"k":"b","n":[]}"#, #"{"k":"A","n":1}"#, #"{"k":" a","n":1}"#, #"{"k":"\u0061","n":true}"#, #"{"k":"c"}"#,
    #"{"k":"a\u200b","n":1}"#, #"{"k":1,"n":2}"#, #"{"k":null}"#, #"{"n":1}"#, #"{"k":"a","v":"b","n":7}"#,
    #"{"n":null}"#, #"{"n":"long"}"#, #"{"n":" a"}"#, #"{"n":9}"#, #"{"n":1.5}"#, #""a""#, "null",
  ]

  @Test(
    arguments: [
      #"{"oneOf":\#(branches)}"#,
      #"{"anyOf":\#(branches),"if":{"required":["v"]},"then":{"properties":{"n":{"maximum":5}}}}"#,
      #"{"oneOf":[{"required":["n"]},{"required":["k","v"]},{"type":"string"}]}"#,
      """
      {"allOf":[{"if":{"properties":{"k":{"const":"a"}}},"then":{"required":["n"]},"else":{"required":["v"]}},
       {"if":{"properties":{"k":{"enum":["b","c"]}},"required":["k"]},"then":{"properties":{"n":{"type":"string"}}}}]}
      """,
      """
      {"allOf":[{"if":{"properties":{"k":{"const":"a"}}},"then":{"required":["n"]}},
       {"if":{"properties":{"v":{"const":"b"}},"required":["v"]},"then":{"properties":{"n":{"maximum":5}}}}]}
      """,
      """
      {"properties":{"n":{"anyOf":[{"type":"null"},{"type":"integer","maximum":5},
       {"type":"string","maxLength":3,"pattern":"[a1]","x-winnow":{"text":"line"}}]}}}
      """,
    ], [Mode.repair, .mend])
  func aWarmTableGivesWhatNoShortcutsGive(schema: String, mode: Mode) throws {
    let contract = try Contract.compile(#"{"items":\#(schema)}"#)
    let body = Array("[\((Self.items + Self.items.reversed()).joined(separator: ","))]".utf8)
    for profile in [TextProfile.line, .raw, .safe] {
      let results = [Shortcuts.none, .usual].map { shortcuts in
        let engine = Filter()
        engine.shortcuts = shortcuts
        let options = FilterOptions { ($0.mode, $0.text) = (mode, profile) }
        return Filtered(input: body, result: engine.run(body, contract: contract, options: options))
      }
      #expect(results[1].output == results[0].output)
      #expect(results[1].issues.sorted() == results[0].issues.sorted())
    }
  }
}
